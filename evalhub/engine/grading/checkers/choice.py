import re
from typing import NamedTuple

from evalhub.engine.audit.questions import options_in, options_of
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import alternatives
from evalhub.engine.grading.checkers.final_answer import FinalAnswerGrader, either
from evalhub.engine.grading.grader import Result, failed, passed
from evalhub.engine.grading.reading.letter_sets import LetterSets
from evalhub.engine.grading.reading.letters import Letters
from evalhub.engine.grading.reading.reader import AnswerKind, Reply
from evalhub.engine.grading.reading.span import Reading

_LETTER = re.compile(r"[(\[]?([A-Za-z])[)\].:]*")
_LETTER_AND_TEXT = re.compile(r"\(?([A-Z])[).:] +(.+)")


class Question(NamedTuple):
    right: list[str]
    options: dict[str, str]
    """By letter. Empty where they are not known."""
    needs_several: bool = False
    """`right` then has one item, such as "A, C"."""


def letter_of(target: str, options: dict[str, str]) -> str | None:
    """The option that a target names: by its letter, by its text, or by both."""
    target = target.strip()
    same = [letter for letter, text in options.items() if text.strip(" .").casefold() == target.strip(".").casefold()]
    if (alone := _LETTER.fullmatch(target)) and (alone[1].upper() in options or not same):
        return alone[1].upper()
    if (both := _LETTER_AND_TEXT.fullmatch(target)) and options.get(both[1], "").strip(" .") == both[2].strip("."):
        return both[1]
    return same[0] if len(same) == 1 else None


class Choice(FinalAnswerGrader):
    """The reply picks the target's option in a multiple-choice question, by its letter or its text."""

    nothing_found = "The reply does not pick exactly one option."

    def expect(self, row: Row) -> Question:
        options = options_of(row)
        if row.scenario.needs_several_options:
            return Question([row.scenario.target], options, needs_several=True)
        right = [letter_of(answer, options) for answer in alternatives(row.scenario.target)]
        if not all(right):
            raise ValueError("should be the letter of the right option, such as B")
        letters = [letter for letter in right if letter]
        return Question(letters, options if options.keys() >= set(letters) else {})

    def kind(self, expected: Question | None, reply: Reply) -> AnswerKind:
        if expected.needs_several if expected else '"Answer: LETTERS"' in reply.question:
            return LetterSets()
        return Letters(expected.options if expected else options_in(reply.question), reply.question)

    async def compare(self, expected: Question, reading: Reading) -> Result:
        if reading.value in expected.right:
            return passed(f"The reply picks {reading.value}.")
        return failed("wrong_answer", f"The reply picks {reading.value}, not {either(expected.right)}.")
