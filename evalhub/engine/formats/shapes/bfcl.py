from evalhub.engine.core.text import as_text, maybe_json
from evalhub.engine.formats.shape import Shape, Values, without


class Bfcl(Shape):
    """The Berkeley Function Calling Leaderboard's single-turn tasks. Most have their answers in a file apart."""

    title = "BFCL"
    grader = "function-call"

    def matches(self, values: Values) -> bool:
        return {"question", "function"} <= values.keys() and isinstance(maybe_json(values["function"]), list | dict)

    def convert(self, values: Values) -> Values:
        question = maybe_json(values.get("question"))
        if not isinstance(question, list):
            question = values.get("question")
        elif question and isinstance(question[0], list):
            if len(question) > 1:
                raise ValueError("this BFCL task has several turns, and only single-turn tasks can be run")
            question = question[0]
        row = without(values, "question", "function") | {"input": question, "tools": values.get("function")}
        # The irrelevance sets have no answer file: none of a row's tools fits, so the right reply calls none.
        is_irrelevance = "irrelevance" in as_text(values.get("id")) and not row.keys() & {"ground_truth", "answer"}
        return {"target": []} | row if is_irrelevance else row
