import re
from typing import Any

from evalhub.engine.core.text import as_text, maybe_json
from evalhub.engine.formats.shape import Shape, Values, without

PROMPT = (
    "Make {target} from the numbers {numbers}. Use each number exactly once, with only + - * / and brackets. "
    "End your reply with the expression alone between <answer> and </answer>."
)
_QUESTIONS = {"input", "question", "prompt"}


class Countdown(Shape):
    """Puzzles as {"nums": [30, 100, 93], "target": 23} or {"input": "30,100,93", "output": "23"}."""

    title = "Countdown"
    grader = "countdown"

    def matches(self, values: Values) -> bool:
        """Whether a row is a puzzle. One with a question of its own must state there the number to make."""
        if not (puzzle := _puzzle(values)):
            return False
        own = [as_text(values[name]) for name in values.keys() & _QUESTIONS - set(puzzle[2])]
        return all(
            re.search(rf"(?<![\d.]){puzzle[1]}(?!\.?\d)", re.sub(r"(?<=\d),(?=\d{3})", "", text)) for text in own
        )

    def convert(self, values: Values) -> Values:
        if not (puzzle := _puzzle(values)):
            raise ValueError("a Countdown row needs a list of whole numbers and a whole number as its target")
        numbers, target, used = puzzle
        row = without(values, *used) | {"target": {"numbers": numbers, "target": target}}
        if not row.keys() & _QUESTIONS:
            row["input"] = PROMPT.format(target=target, numbers=", ".join(map(str, numbers)))
        return row


def _puzzle(values: Values) -> tuple[list[int], int, tuple[str, ...]] | None:
    numbers: Any
    used: tuple[str, ...]
    truth = maybe_json(values.get("ground_truth"))
    if {"nums", "target"} <= values.keys():
        numbers, target, used = values["nums"], values["target"], ("nums", "target")
    elif {"input", "output"} <= values.keys() and not values.keys() & {"target", "answer", "expected", "ground_truth"}:
        numbers, target, used = values["input"], values["output"], ("input", "output")
    elif isinstance(truth, list) and len(truth) == 2 and isinstance(truth[0], list):
        (numbers, target), used = truth, ("ground_truth",)
    else:
        return None
    listed, goal = as_text(numbers).strip("[] "), as_text(target).strip()
    if not re.fullmatch(r"[0-9]{1,9}([, ]+[0-9]{1,9})+", listed) or not re.fullmatch(r"-?[0-9]{1,18}", goal):
        return None
    return [int(number) for number in re.findall("[0-9]+", listed)], int(goal), used
