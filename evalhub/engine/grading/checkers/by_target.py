"""The `answer` grader, which picks a way of grading for each row from the row's own target."""

import re
from dataclasses import replace
from typing import Any

from evalhub.engine.audit.questions import options_in
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import alternatives
from evalhub.engine.grading.checkers.choice import Choice, letter_of
from evalhub.engine.grading.checkers.final_answer import READ
from evalhub.engine.grading.checkers.function_call import FunctionCall
from evalhub.engine.grading.checkers.json_value import JsonValue
from evalhub.engine.grading.checkers.maths import ASKS_FOR_LIST, Math, NotMathsError, Sequence, is_ordered
from evalhub.engine.grading.checkers.numeric import Numeric, number_target
from evalhub.engine.grading.checkers.short_text import Boolean, ShortText
from evalhub.engine.grading.grader import NO_ANSWER, Grader, Result
from evalhub.engine.grading.reading.phrases import polarity_of

_GRADERS: dict[str, tuple[type[Grader], str]] = {
    "choice": (Choice, "the option picked"),
    "number": (Numeric, "a number"),
    "expression": (Math, "a mathematical expression"),
    "sequence": (Sequence, "values in order"),
    "boolean": (Boolean, "a yes or no"),
    "text": (ShortText, "a short text"),
    "json": (JsonValue, "JSON"),
    "calls": (FunctionCall, "tool calls"),
}
KINDS = {kind: words for kind, (_, words) in _GRADERS.items()}
"""What a row's reply is graded as, in words, by the kind of its target."""
_LETTER = re.compile(r"\([A-Za-z]\)|[A-Z]\)?")
_UNIT = re.compile(r"\.?|%|\u00b0 ?[CF]?|\s?[a-z][a-z/\u00b2\u00b3]*(?: [a-z]+)?\.?| \([a-z ]+\)| [A-Z][A-Za-z]?")
_NOT_A_UNIT = re.compile(r"(?:st|nd|rd|th) \w.*|s| ?[abcijnrtxyz]|pac")
_LATEX = re.compile(r"(?<![:\w]\w)(?<!:)\\[a-zA-Z]{2}|\\(?:frac|sqrt|pi|times|cdot|text|boxed|\{)|\A\$[^$]+\$\Z|[√π∞]")
_FORMULA = re.compile(r"(?:[-+*/^=<>()\[\]{},.|! \d\u00b2\u00b3]|sqrt|pi|sin|cos|tan|log|ln|[a-z]{1,2}(?![a-z]))+")
_OPERATION = re.compile(
    r"[\w)] ?[+*^=<>] ?[-\w({]|\w - \w|\d[a-z]\b|\d\)?/\(?[a-z]|[a-z]/\d|\d ?, ?-?\d|sqrt\(|[a-z][\u00b2\u00b3]"
)
_ASKS_SYMBOL = re.compile(r"(?i)vitamin|symbol|blood (?:type|group)|programming language|abbreviation")
_UNEVALUATED = re.compile(r"\\(?:sqrt|[dt]?binom|[dt]?frac|overline|log|ln|sin|cos|tan)|√")
"""In an answer to a numeric target, what only the `math` grader can work out."""


def kind_of(row: Row) -> str:
    """A key of `KINDS`. Of a list of accepted answers, the first one's."""
    return next(iter(_targets_by_kind(row)))


def _targets_by_kind(row: Row) -> dict[str, Any]:
    target = row.scenario.target
    if row.scenario.choices:
        return {"choice": target}
    if row.scenario.tools and _are_calls(row):
        return {"calls": target}
    items = target if isinstance(target, list) else [target]
    if not items or any(isinstance(item, dict | list) for item in items):
        return {"json": target}
    question, texts = row.scenario.prompt, alternatives(target)
    options, grouped = options_in(question), dict[str, Any]()
    if len(texts) > 1 and ASKS_FOR_LIST.search(question) and "," not in "".join(texts):
        texts = [", ".join(texts)]  # the list is the answer, and not a choice of answers
    for text in texts:
        kind = _kind_of_text(text.strip(), options)
        grouped.setdefault("sequence" if kind == "expression" and is_ordered(text, question) else kind, []).append(text)
    return grouped | ({"json": target} if len(items) > 1 else {})


def _are_calls(row: Row) -> bool:
    try:
        calls = FunctionCall().expect(row)
    except ValueError:
        return False
    return {call.name for call in calls} <= {tool.name for tool in row.scenario.tools}


def _kind_of_text(text: str, options: dict[str, str]) -> str:
    if _LETTER.fullmatch(text) or (options and letter_of(text, options) in options):
        return "choice"
    if polarity_of(text) is not None:
        return "boolean"
    number = number_target(text)
    if number and _UNIT.fullmatch(number.suffix) and not _NOT_A_UNIT.fullmatch(number.suffix):
        return "number"
    if re.search(r"(?:\A|\n)#### *\S+\Z", text) and number_target(text.rpartition("####")[2]):
        return "number"
    is_formula = len(text) < 300 and _FORMULA.fullmatch(text) and _OPERATION.search(text)
    return "expression" if _LATEX.search(text) or (is_formula and not re.fullmatch(r"\d+s", text)) else "text"


def _second_reading(grader: Grader, wanted: Any, failure: Result, question: str) -> tuple[str, list[str]] | None:
    """Another kind of answer as which a failed reply may be right, with the target for it."""
    if isinstance(grader, Numeric) and _UNEVALUATED.search(failure.details.get(READ, {}).get("words", "")):
        return "expression", [str(each.value) for each in wanted]
    # With no options, a letter may be a vitamin or an element. "A" and "I" would be found in any sentence.
    may_be_symbol = isinstance(grader, Choice) and not wanted.options and not {"A", "I"} & set(wanted.right)
    if may_be_symbol and failure.mistake == NO_ANSWER and _ASKS_SYMBOL.search(question):
        return "text", wanted.right
    return None


class ByTarget(Grader):
    """The reply's final answer is the target, compared row by row as an option, a number, an expression or text."""

    reads_answers = True
    takes_extractor = True

    class Settings(Numeric.Settings, Math.Settings, ShortText.Settings, JsonValue.Settings):
        pass

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        super().__init__(settings)
        own = self.settings.model_dump()
        self._graders = {
            kind: grader({name: own[name] for name in grader.Settings.model_fields})
            for kind, (grader, _) in _GRADERS.items()
        }

    def expect(self, row: Row) -> list[tuple[Grader, Any]]:
        """A grader for each kind of answer that the row accepts, with what it expects."""
        return [
            (grader := self._graders[kind], grader.expect(replace(row, scenario=replace(row.scenario, target=target))))
            for kind, target in _targets_by_kind(row).items()
        ]

    def reader_for(self, row: Row) -> Grader | None:
        return self._graders[kind_of(row)] if row.scenario.target is not None or row.scenario.choices else self

    def answer_in(self, transcript: Transcript) -> str | None:
        """With no target to give the kind of answer, it is a number unless it is plainly text."""
        text = self._graders["text"].answer_in(transcript)
        return text if text and not re.search(r"\d", text) else self._graders["number"].answer_in(transcript) or text

    async def grade(self, expected: list[tuple[Grader, Any]], transcript: Transcript) -> Result:
        results = [await self._graded_by(grader, wanted, transcript) for grader, wanted in expected]
        if len(results) > 1 and isinstance(expected[-1][0], JsonValue) and not results[-1].value:
            results.pop()  # a list of accepted answers was tried as one answer too
        has_failed = not any(result.value for result in results)
        if has_failed and (other := _second_reading(*expected[0], results[0], transcript.question)):
            results.append(await self._graders[other[0]].grade(other[1], transcript))
        return max(results, key=lambda result: (result.value or 0, result.mistake != NO_ANSWER))

    async def _graded_by(self, grader: Grader, wanted: Any, transcript: Transcript) -> Result:
        try:
            return await grader.grade(wanted, transcript)
        except NotMathsError:  # a text that only looks like LaTeX
            return await self._graders["text"].grade(wanted, transcript)

    async def aclose(self) -> None:
        for grader in self._graders.values():
            await grader.aclose()
