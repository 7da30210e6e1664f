"""The `pattern` grader, which reads a reply as a benchmark's authors do, and also as a chat model formats it."""

import re
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import regex
from pydantic import Field, field_validator

from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import TAIL, alternatives, quoted
from evalhub.engine.grading.checkers.by_target import kind_of
from evalhub.engine.grading.checkers.choice import Choice
from evalhub.engine.grading.checkers.final_answer import READ, FinalAnswerGrader, either
from evalhub.engine.grading.checkers.numeric import Numeric
from evalhub.engine.grading.checkers.short_text import Boolean
from evalhub.engine.grading.checkers.text import REGEX_SECONDS
from evalhub.engine.grading.grader import NO_ANSWER, Grader, Result, failed, passed
from evalhub.engine.grading.reading.prose import sentences, without_reason
from evalhub.engine.grading.reading.reader import Reply, find_answer, marked_answer
from evalhub.engine.grading.reading.reply import answering_part, own_part, plain, unformatted, without_emphasis
from evalhub.engine.grading.reading.span import Span

_READERS: dict[str, FinalAnswerGrader] = {"choice": Choice(), "number": Numeric(), "boolean": Boolean()}
_TOKEN = re.compile(r"""\w+|[^\w\s,"'`]""")
_MAX_BARE = 400


class Expected(NamedTuple):
    targets: list[str]
    reader: FinalAnswerGrader | None
    """For an option, a number, or a yes or no, the grader that knows its spellings."""
    wanted: Any
    """What that grader expects."""


class Pattern(Grader):
    """What a regular expression finds in the reply is the target, as in a benchmark's own script."""

    reads_answers = True
    takes_extractor = True

    class Settings(Options):
        pattern: str = Field(r"(?i)answer is (.+)", min_length=1, max_length=1000)
        """Its first group is the answer, or the whole match if it has no group."""
        match: Literal["first", "last"] = "last"

        @field_validator("pattern")
        @classmethod
        def _compiles(cls, pattern: str) -> str:
            try:
                regex.compile(pattern)
            except (regex.error, RecursionError) as error:
                raise ValueError(f"{quoted(pattern)} is not a regular expression ({error})") from None
            return pattern

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        super().__init__(settings)
        self._pattern = regex.compile(self.settings.pattern)

    def expect(self, row: Row) -> Expected:
        reader = _READERS.get(kind_of(row))
        return Expected(alternatives(row.scenario.target), reader, reader and reader.expect(row))

    def reader_for(self, row: Row) -> Grader:
        return _READERS.get(kind_of(row), self) if row.scenario.target is not None else self

    def answer_in(self, transcript: Transcript) -> str | None:
        place = self._answer(reply := Reply.of(transcript), self._match(reply))
        return " ".join(_tokens(place.text)) or None if place else None

    async def grade(self, expected: Expected, transcript: Transcript) -> Result:
        reply = Reply.of(transcript)
        place = self._answer(reply, found := self._match(reply))
        result = await _compare(place.text, expected, reply.question) if place else None
        if found and not result:
            result = failed("wrong_answer", f"The reply gives {quoted((place or found).text)}, and no single answer.")
        if not place or not result:
            reason = f"Nothing in the reply matches {quoted(self.settings.pattern)}, and it marks no single answer."
            return failed(NO_ANSWER, reason if reply.text.strip() else "The reply is empty.")
        return replace(result, details={READ: {"words": place.text[:400], "start": place.offset + place.start}})

    def _answer(self, reply: Reply, found: Span | None) -> Span | None:
        """What the pattern found. Failing that, the answer that the reply marks, or the reply if it is only that."""
        if found and (self.settings.match == "first" or not found.after(TAIL).strip(" \t\r\n.*)")):
            return found
        whole = answering_part(reply.text, reply.question).strip()
        if (marked := marked_answer(whole)) and _is_final(marked):
            # The last match may be a passing remark, above a closing "Answer: B".
            return found if found and marked.offset + marked.start <= found.end else marked
        is_bare = len(reply.text) <= _MAX_BARE and "\n" not in whole.text.strip("`\n") and not reply.is_cut_off
        return found or (whole if is_bare and len(sentences(whole)) <= 2 else None)

    def _match(self, reply: Reply) -> Span | None:
        """The last match is sought first above any question that a base model has run on into."""
        text = plain(reply.text)
        own = own_part(text, reply.question) if self.settings.match == "last" else text
        return self._match_in(own) or (self._match_in(text) if own != text else None)

    def _match_in(self, text: str) -> Span | None:
        kept = without_emphasis(text)
        searched = text if kept is None else "".join(text[at] for at in kept)
        try:
            matches = self._pattern.finditer(searched, timeout=REGEX_SECONDS)
            found = next(matches, None) if self.settings.match == "first" else [None, *matches][-1]
        except TimeoutError:
            raise GradingError(f"The pattern {quoted(self.settings.pattern)} took over {REGEX_SECONDS:g} s.") from None
        start, end = found.span(next((n for n, group in enumerate(found.groups(), 1) if group), 0)) if found else (0, 0)
        if start == end:
            return None
        return (Span(text, start, end) if kept is None else Span(text, kept[start], kept[end - 1] + 1)).strip()


def _is_final(marked: Span) -> bool:
    """Whether a marked passage is a final answer, unlike that of "the answer should be" or "the answer to part (a)"."""
    return not re.search(r"\bbe\W*\Z", marked.before(10).text) and not marked.text.startswith("part ")


async def _compare(said: str, expected: Expected, question: str) -> Result | None:
    """None where it is no single option, number, or yes or no, and the target is one."""
    bare = said.removesuffix(".")
    if bare in expected.targets:
        return passed(f"The answer is {quoted(bare)}.")
    if reader := expected.reader:
        reply = Reply(f"Final answer: {said}", question)
        reading = find_answer(reply, reader.kind(expected.wanted, reply))
        return await reader.compare(expected.wanted, reading) if reading else None
    spellings = map(_tokens, (said, without_reason(sentences(Span.of(said))[0].text)))
    if any(each in list(map(_tokens, expected.targets)) for each in spellings):
        return passed(f"The answer is {quoted(bare)}.")
    return failed("wrong_answer", f"The answer is {quoted(bare)}, not {either(list(map(quoted, expected.targets)))}.")


def _tokens(text: str) -> list[str]:
    """A text's words and signs, apart from case, spaces, commas, quotes, formatting and a closing full stop."""
    return _TOKEN.findall(unformatted(plain(text)).strip("\"'").removesuffix(".").casefold())
