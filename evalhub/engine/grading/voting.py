"""Which replies give the same answer. No target is involved."""

from collections.abc import Sequence

from evalhub.engine.core.events import Transcript
from evalhub.engine.grading.checkers.function_call import FunctionCall
from evalhub.engine.grading.checkers.numeric import Numeric, number_target
from evalhub.engine.grading.grader import Grader
from evalhub.engine.grading.reading.reader import final_words
from evalhub.engine.grading.reading.tokens import phrase_of


def _plain_answer(transcript: Transcript) -> str | None:
    """A reply's tool calls, or else its marked answer, or else all of it. A bare number is read as a number."""
    if transcript.final_calls:
        return FunctionCall().answer_in(transcript)
    text = final_words(transcript.output).strip("*$ .\n")
    is_number = (number := number_target(text)) and not number.suffix
    return (is_number and Numeric().answer_in(transcript)) or " ".join(phrase_of(text)) or None


def answer_of(transcript: Transcript, reader: Grader | None) -> str | None:
    """A reply's answer as a vote counts it. `reader` is what `Grader.reader_for` gave."""
    return reader.answer_in(transcript) if reader else _plain_answer(transcript)


async def classes_of(transcripts: Sequence[Transcript], reader: Grader | None) -> list[int | None]:
    """For each transcript, the index of the first that agrees with it, or None if it gives no answer."""
    answers = [answer_of(each, reader) for each in transcripts]
    firsts: dict[str, int] = {}
    classes: list[int | None] = []
    for index, answer in enumerate(answers):
        if answer is not None and answer not in firsts:
            alike = [n for other, n in list(firsts.items()) if reader and await reader.alike(other, answer)]
            firsts[answer] = alike[0] if alike else index
        classes.append(None if answer is None else firsts[answer])
    return classes
