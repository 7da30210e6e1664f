"""Which replies give the same answer. No target is involved."""

from collections.abc import Sequence

from evalhub.engine.core.events import Transcript
from evalhub.engine.grading.answers import marked_answers, visible
from evalhub.engine.grading.checkers.function_call import FunctionCall
from evalhub.engine.grading.checkers.numeric import Numeric
from evalhub.engine.grading.grader import Grader


def _plain_answer(transcript: Transcript) -> str | None:
    """The calls, or else what is marked as the answer, or else the whole reply. A bare number is read as a number."""
    if transcript.final_calls:
        return FunctionCall().answer_in(transcript)
    marked = next(marked_answers(transcript.output), None) or visible(transcript.output)
    text = " ".join(marked.casefold().split()).strip("*$ .")
    is_number = text.replace(",", "").replace(".", "").replace("/", "").removeprefix("-").isdecimal()
    return (is_number and Numeric().answer_in(transcript)) or text or None


def answer_of(transcript: Transcript, grader: Grader | None) -> str | None:
    return reader.answer_in(transcript) if (reader := grader and grader.reader) else _plain_answer(transcript)


async def classes_of(transcripts: Sequence[Transcript], grader: Grader | None) -> list[int | None]:
    """For each, the index of the first that agrees with it, or None if it gives no answer."""
    reader = grader and grader.reader
    answers = [answer_of(each, grader) for each in transcripts]
    firsts: dict[str, int] = {}
    classes: list[int | None] = []
    for index, answer in enumerate(answers):
        if answer is not None and answer not in firsts:
            alike = [n for other, n in list(firsts.items()) if reader and await reader.alike(other, answer)]
            firsts[answer] = alike[0] if alike else index
        classes.append(None if answer is None else firsts[answer])
    return classes
