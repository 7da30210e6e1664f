"""The Countdown numbers game. The expression is parsed and walked with exact fractions; it is never executed."""

import ast
import operator
import re
import warnings
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import quoted, structured
from evalhub.engine.grading.grader import Grader, Result, failed, passed
from evalhub.engine.grading.reading.markers import marked_passages
from evalhub.engine.grading.reading.prose import sentence_texts, without_reason
from evalhub.engine.grading.reading.reply import answering_part, json_answer

MAX_EXPRESSION = 300
_OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SPELLINGS = {"\\times": "*", "\\cdot": "*", "\u00d7": "*", "\\div": "/", "÷": "/", "\u2212": "-", "[": "(", "]": ")"}
# Between two operands, ** is a power and not bold type.
_DECORATION = re.compile(r"\\left|\\right|\\[()\[\],;! ]|[$`]|(?<![\d)])\*\*|\*\*(?![\d(])")
_ARITHMETIC = re.compile(r"\d[)\]]* ?(?:[-+*/\u00d7÷\u2212]|\\(?:times|cdot|div)) ?[-\d(\[\\]|frac\{")
_FRACTION = re.compile(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}")


class Countdown(Grader):
    """The reply's expression uses each given number once, with + - * / and brackets, and equals the target."""

    reads_answers = True

    def expect(self, row: Row) -> tuple[list[int], int]:
        try:
            target = structured(row.scenario.target)
            if isinstance(target, dict):
                numbers, goal = target.get("numbers") or target["nums"], target["target"]
            elif isinstance(target, list):
                numbers, goal = target
            else:
                numbers, goal = row.metadata.get("nums") or row.metadata.get("numbers") or row.scenario.prompt, target
            if isinstance(numbers, str):
                numbers = re.split(r"[,\s]+", numbers.strip("[] "))
            return sorted(int(str(number)) for number in numbers), int(str(goal))
        except (KeyError, TypeError, ValueError):
            raise ValueError('should be like {"numbers": [30, 100, 93], "target": 23}') from None

    def answer_in(self, transcript: Transcript) -> str | None:
        """The reply's expression. The goal is not known here, so a sentence without arithmetic is passed over."""
        expression = _expression(_answer(transcript.output, None))
        try:
            return ast.unparse(_parse(expression))
        except (SyntaxError, ValueError):
            return None

    async def grade(self, expected: tuple[list[int], int], transcript: Transcript) -> Result:
        numbers, goal = expected
        expression = _expression(_answer(transcript.output, goal))
        used: list[int] = []
        try:
            value = _evaluate(_parse(expression), used)
        except ZeroDivisionError:
            return failed("invalid_equation", f"Invalid equation: {quoted(expression)} divides by zero.")
        except (SyntaxError, ValueError):
            return failed("invalid_equation", f"Invalid equation: {quoted(expression)} is not plain arithmetic.")
        if sorted(used) != numbers:
            return failed("wrong_numbers", f"Wrong numbers: {expression} uses {sorted(used)}, not {numbers}.")
        if value != goal:
            return failed("missed_target", f"Missed target: {expression} is {value}, not {goal}.")
        return passed(f"{expression} = {goal}.")


def _answer(reply: str, goal: int | None) -> str:
    """The sentence with the answer. It is chosen before any is evaluated, so that a list of guesses gains nothing."""
    whole = answering_part(reply)
    passages = (each.passage for each in marked_passages(whole) if not each.opens_working)
    marked = [each.text for each in (json_answer(whole), *passages) if each]
    for answer in marked:
        # "The answer is 23" only repeats the goal, and the expression is elsewhere.
        for sentence in sentence_texts(answer.replace("\n", " ")):
            if _ARITHMETIC.search(sentence) if goal is None else set(re.findall(r"\d+", sentence)) - {str(abs(goal))}:
                return sentence
    written = sentence_texts(whole.text)
    arithmetic = [sentence for sentence in written if _ARITHMETIC.search(_DECORATION.sub("", sentence))]
    return (arithmetic or marked[:1] or written or [""])[-1]


def _expression(answer: str) -> str:
    text = _DECORATION.sub("", answer[: MAX_EXPRESSION * 4])
    while _FRACTION.search(text):
        text = _FRACTION.sub(r"((\1)/(\2))", text)
    for written, plain in _SPELLINGS.items():
        text = text.replace(written, plain)
    # Either side of "=" may be the claimed result, and words may lead in or follow.
    sides = [without_reason(side) for side in re.split(r"=|: | (?:equals|gives|is|makes) ", text)]
    side = max(sides, key=lambda part: (bool(_ARITHMETIC.search(part)), len(re.findall(r"\d+", part))))
    return re.sub(r"^[A-Za-z ,']+[ :]|,? [A-Za-z ,'!]+$", "", " ".join(side.split()))


def _parse(expression: str) -> ast.expr:
    if len(expression) > MAX_EXPRESSION or not re.fullmatch(r"[0-9+\-*/() ]+", expression):
        raise ValueError(expression)
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(expression, mode="eval").body


def _evaluate(node: Any, used: list[int]) -> Fraction:
    if isinstance(node, ast.Constant) and type(node.value) is int:
        used.append(node.value)
        return Fraction(node.value)
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _OPERATORS[type(node.op)](_evaluate(node.left, used), _evaluate(node.right, used))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.UAdd):
        return _evaluate(node.operand, used) * (-1 if isinstance(node.op, ast.USub) else 1)
    raise ValueError(type(node).__name__)
