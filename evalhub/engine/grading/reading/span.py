"""A part of a reply, and the answer that was read in one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

PADDING = " \t\r\n*_"

_STARTS_WORD = re.compile(r"(?<![A-Za-z\d.])")
_ENDS_WORD = re.compile(r"(?![A-Za-z\d]|[.,]\d)")


def lowered(text: str) -> str:
    """The text in lower case, at the same positions. A long pattern searches this far sooner than it ignores case."""
    return text.replace("\u0130", "I").lower()


@dataclass(slots=True)
class Span:
    """A slice of `whole` that keeps its position, so that the words of an answer can be marked on a page."""

    whole: str
    start: int
    end: int
    offset: int = 0
    """Where `whole` starts in the reply."""

    @classmethod
    def of(cls, text: str, offset: int = 0) -> "Span":
        return cls(text, 0, len(text), offset)

    @property
    def text(self) -> str:
        return self.whole[self.start : self.end]

    def __len__(self) -> int:
        return self.end - self.start

    def part(self, start: int, end: int | None = None) -> "Span":
        """Like `text[start:end]`, for positions that are not negative."""
        last = self.end if end is None else min(self.start + end, self.end)
        return Span(self.whole, min(self.start + start, last), last, self.offset)

    def strip(self, characters: str = " \t\r\n") -> "Span":
        text = self.text
        return self.part(len(text) - len(text.lstrip(characters)), len(text.rstrip(characters)))

    def split(self, separator: re.Pattern[str]) -> Iterator["Span"]:
        """The parts that are not blank, without white space around them."""
        position = 0
        for found in separator.finditer(self.text):
            if piece := self.part(position, found.start()).strip():
                yield piece
            position = found.end()
        if piece := self.part(position).strip():
            yield piece

    def before(self, length: int) -> "Span":
        return Span(self.whole, max(self.start - length, 0), self.start, self.offset)

    def after(self, length: int) -> "Span":
        return Span(self.whole, self.end, min(self.end + length, len(self.whole)), self.offset)

    def narrowed_to(self, words: str) -> "Span":
        """The first place where these words stand by themselves in the span, or else the whole span."""
        text, start = self.text, -1
        while words and (start := text.find(words, start + 1)) >= 0:
            if _STARTS_WORD.match(text, start) and _ENDS_WORD.match(text, start + len(words)):
                return self.part(start, start + len(words))
        return self


class Reading(NamedTuple):
    value: Any
    """The answer in a normal form, whose type depends on the kind of answer. None for a hedge or a refusal."""
    span: Span
    shown: str = ""
    """The answer as a verdict's reason gives it."""


def unsettled(span: Span) -> Reading:
    """The reading of a passage that speaks of the answer and commits to none. No other part is then searched."""
    return Reading(None, span)
