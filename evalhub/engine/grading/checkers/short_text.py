"""How the `answer` grader compares a target that is a word or a few: a name, a term, or a yes or no."""

from evalhub.engine.grading.answers import quoted
from evalhub.engine.grading.checkers.final_answer import FinalAnswerGrader, either
from evalhub.engine.grading.checkers.text import TextGrader
from evalhub.engine.grading.grader import Result, failed, passed
from evalhub.engine.grading.reading.phrases import Phrases, YesOrNo, polarity_of
from evalhub.engine.grading.reading.reader import AnswerKind, Reply
from evalhub.engine.grading.reading.span import Reading


class ShortText(FinalAnswerGrader, TextGrader):
    """The reply's answer is the target's word or few words, such as a name or a term."""

    def kind(self, expected: list[str] | None, reply: Reply) -> AnswerKind:
        return Phrases(expected or (), reply.question, self.settings.case_sensitive)

    def spelled(self, reading: Reading) -> str:
        return " ".join(reading.value)

    async def compare(self, expected: list[str], reading: Reading) -> Result:
        accepted = Phrases(expected, "", self.settings.case_sensitive).accepted
        return _verdict(reading.value in accepted, expected, reading)


class Boolean(FinalAnswerGrader, TextGrader):
    nothing_found = "The reply gives no plain yes or no."

    def kind(self, expected: list[str] | None, reply: Reply) -> AnswerKind:
        return YesOrNo()

    async def compare(self, expected: list[str], reading: Reading) -> Result:
        return _verdict(reading.value in map(polarity_of, expected), expected, reading)


def _verdict(is_right: bool, expected: list[str], reading: Reading) -> Result:
    if is_right:
        return passed(f"The answer is {reading.shown}.")
    return failed("wrong_answer", f"The answer is {reading.shown}, not {either(list(map(quoted, expected)))}.")
