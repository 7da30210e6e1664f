"""The base of the graders that find a reply's final answer and compare it with the target."""

from typing import Any

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.grading.grader import NO_ANSWER, Grader, Result, failed
from evalhub.engine.grading.reading.reader import AnswerKind, Reply, find_answer
from evalhub.engine.grading.reading.span import Reading

READ = "read"
"""The key, in a verdict's details, of the words that were read as the answer and of their position in the reply."""


class FinalAnswerGrader(Grader):
    reads_answers = True
    takes_extractor = True
    nothing_found = "The reply gives no single answer."

    def kind(self, expected: Any, reply: Reply) -> AnswerKind:
        """What to look for. `expected` is None for a vote, which knows no target."""
        raise NotImplementedError

    async def compare(self, expected: Any, reading: Reading) -> Result:
        raise NotImplementedError

    def spelled(self, reading: Reading) -> str:
        """The answer as a vote counts it."""
        return as_text(reading.value)

    def answer_in(self, transcript: Transcript) -> str | None:
        reply = Reply.of(transcript)
        reading = find_answer(reply, self.kind(None, reply))
        return self.spelled(reading) if reading else None

    async def grade(self, expected: Any, transcript: Transcript) -> Result:
        reply = Reply.of(transcript)
        if not (reading := find_answer(reply, self.kind(expected, reply))):
            return failed(NO_ANSWER, self.nothing_found if reply.text.strip() else "The reply is empty.")
        result, span = await self.compare(expected, reading), reading.span
        result.details[READ] = {"words": span.text[:400], "start": span.offset + span.start}
        return result


def either(targets: list[str]) -> str:
    return shorten(" or ".join(targets), 300)
