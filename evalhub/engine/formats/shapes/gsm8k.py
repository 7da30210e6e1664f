from evalhub.engine.formats.shape import Shape, Values, without


class Gsm8k(Shape):
    """GSM8K's rows, in which `answer` is a worked solution whose last line is "#### 18"."""

    title = "GSM8K"
    grader = "numeric"

    def matches(self, values: Values) -> bool:
        answer = values.get("answer")
        if not isinstance(answer, str) or "question" not in values or "target" in values:
            return False
        _, mark, last = answer.strip().rpartition("#### ")
        return bool(mark) and "\n" not in last and last.lstrip("-$")[:1].isdigit()

    def convert(self, values: Values) -> Values:
        answer = values.get("answer")
        target = answer.rpartition("####")[2].strip() if isinstance(answer, str) else answer
        return {"solution": answer} | without(values, "answer") | {"target": target}
