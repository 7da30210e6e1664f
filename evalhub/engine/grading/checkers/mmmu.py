"""The `mmmu` grader: MMMU's option questions and open questions, by its authors' rules but without their guesses."""

import re
from typing import Any

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.grading.answers import alternatives, quoted
from evalhub.engine.grading.checkers.choice import Choice, Question
from evalhub.engine.grading.checkers.final_answer import READ, either
from evalhub.engine.grading.checkers.numeric import number_target
from evalhub.engine.grading.grader import NO_ANSWER, Grader, Result, failed, passed
from evalhub.engine.grading.reading.numbers import Numbers
from evalhub.engine.grading.reading.prose import declines
from evalhub.engine.grading.reading.reader import Reply, find_answer, marked_answer
from evalhub.engine.grading.reading.reply import answering_part, plain, unformatted
from evalhub.engine.grading.reading.span import Reading, Span

_NUMBER = re.compile(r"(?:(?<![\w)])-)?(?<![\w.^])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[-+]?\d+)?")
_LEADS_TO_ANSWER = re.compile(r"\b(?:could be|so|is|thus|therefore|final|answer|result) ")
_MENTIONS = (
    re.compile(r"\(([A-Z])\)"),
    re.compile(r"(?<!\S)(?![AI] [a-z])([A-Z])(?=\s|\W*\Z)"),  # "A" and "I" are also words
)
_FEW_WORDS = 5


class Mmmu(Grader):
    """The reply picks the right option, or states an open question's answer, by the rules of MMMU's authors."""

    reads_answers = True
    takes_extractor = True

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        super().__init__(settings)
        self._choice = Choice()

    def expect(self, row: Row) -> Question | list[str]:
        if row.scenario.choices:
            return self._choice.expect(row)
        listed = structure_in(row.scenario.target)
        are_texts = isinstance(listed, list) and listed and all(isinstance(each, str) for each in listed)
        return alternatives(listed if are_texts else row.scenario.target)

    def reader_for(self, row: Row) -> Grader:
        return self._choice if row.scenario.choices else self

    def answer_in(self, transcript: Transcript) -> str | None:
        whole = answering_part(transcript.output, transcript.question)
        return "".join(_statements(whole)[-1:]).removesuffix(".") or None

    async def grade(self, expected: Question | list[str], transcript: Transcript) -> Result:
        reply = Reply.of(transcript)
        if not isinstance(expected, Question):
            return _open_question(expected, reply)
        result = await self._choice.grade(expected, transcript)
        if result.mistake == NO_ANSWER and (reading := _last_mention(expected.options, reply)):
            result = await self._choice.compare(expected, reading)
            result.details[READ] = {"words": reading.span.text, "start": reading.span.offset + reading.span.start}
        return result


def _last_mention(options: dict[str, str], reply: Reply) -> Reading | None:
    """The authors' reading of a reply that commits to no option: the last "(B)", or else "B", or else option's text."""
    whole = answering_part(reply.text, reply.question)
    if reply.is_cut_off or marked_answer(whole) or declines(whole):
        return None
    for mention in _MENTIONS:
        if found := [each for each in mention.finditer(whole.text) if each[1] in options]:
            return Reading(found[-1][1], whole.part(*found[-1].span(1)))
    if len(whole.text.split()) <= _FEW_WORDS:
        return None
    places = [(each.span(), letter) for letter, text in options.items() for each in _places_of(text, whole.text)]
    return Reading(max(places)[1], whole.part(*max(places)[0])) if places else None


def _places_of(words: str, text: str) -> list[re.Match[str]]:
    """Where the words are, in any case. One character must stand alone, and a number be no part of a longer one."""
    edge = r"\w" if len(words := plain(words).strip()) == 1 else r"\d"
    return list(re.finditer(rf"(?<!{edge}){re.escape(words)}(?!{edge})", text, re.IGNORECASE)) if words else []


def _statements(whole: Span) -> list[str]:
    """What a reply offers as an open question's answer: the marked one, or else what follows words such as "is"."""
    if marked := marked_answer(whole):
        return [unformatted(marked.text).lower()]
    lines = unformatted(whole.text).lower().split("\n")
    tails = [_LEADS_TO_ANSWER.split(line)[1:] for line in lines[:-1]]
    tails.append(re.split(rf"{_LEADS_TO_ANSWER.pattern}|=", lines[-1])[1:])
    return [tail[-1].strip() for tail in tails if tail and tail[-1].strip(" :,.!?;'")] or ["\n".join(lines)]


def _open_question(accepted: list[str], reply: Reply) -> Result:
    whole = answering_part(reply.text, reply.question).strip()
    if not whole or (reply.is_cut_off and not marked_answer(whole)):
        return failed(NO_ANSWER, "The reply was cut off before its answer." if whole else "The reply is empty.")
    said = _statements(whole)
    numbers = {round(float(each.replace(",", "")), 2) for text in said for each in _NUMBER.findall(text)}
    # The authors' patterns miss a number such as \frac{1}{64} or 2 million.
    reading = find_answer(reply, Numbers(reply.question))
    values = reading.value.values if reading else ()
    numbers |= {round(float(value), 2) for value in values if abs(value) < 1e300}
    for answer in accepted:
        if _NUMBER.fullmatch(answer := answer.strip()):
            is_right = round(float(answer.replace(",", "")), 2) in numbers
        else:
            is_stated = any(_places_of(unformatted(answer), text) for text in said)
            is_right = is_stated or bool("/" in answer and (target := number_target(answer)) and target.value in values)
        if is_right:
            return passed(f"The reply states {quoted(answer)}.")
    return failed("wrong_answer", f"The answer is {quoted(said[-1])}, not {either(list(map(quoted, accepted)))}.")
