"""Graders that compare text."""

import asyncio
from typing import Any

import regex

from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import alternatives, quoted, visible
from evalhub.engine.grading.grader import Grader, Result, failed, passed
from evalhub.engine.grading.reading.reply import own_part
from evalhub.engine.grading.reading.tokens import UNSPACED

REGEX_SECONDS = 2.0
# What would make a number part of another. The marks in "3-5", "No.5" and "1,2,3" do not.
_NUMBER_BEFORE = r"(?<!\d|(?<![\p{L}.])\.|(?<![\w)%-])[-\u2212][$€£]?)(?!(?<=\d,)\d{3}(?!\d))"
_NUMBER_AFTER = r"(?!\d|\.\d*[1-9]|,\d{3}(?!\d))"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
_WORD_BEFORE, _WORD_AFTER = rf"(?<!{_LETTER}_?|\b(?:non|un|anti)-)", rf"(?!_?{_LETTER}|'t\b)"


class TextGrader(Grader):
    class Settings(Options):
        case_sensitive: bool = False

    def expect(self, row: Row) -> list[str]:
        return alternatives(row.scenario.target)

    def fold(self, text: str) -> str:
        text = " ".join(visible(text).split())
        return text if self.settings.case_sensitive else text.casefold()


class Exact(TextGrader):
    """The whole reply is the target, apart from letter case, white space and a closing full stop."""

    reads_answers = True

    def answer_in(self, transcript: Transcript) -> str | None:
        return self.fold(transcript.output).removesuffix(".") or None

    async def grade(self, expected: list[str], transcript: Transcript) -> Result:
        reply = self.fold(transcript.output)
        for answer in expected:
            folded = self.fold(answer)
            if reply in (folded, f"{folded}.") or (reply and f"{reply}." == folded):
                return passed(f"The reply is {quoted(answer)}.")
        return failed("", f"The reply is {quoted(transcript.output)}, not {' or '.join(map(quoted, expected))}.")


class Contains(TextGrader):
    """The target appears somewhere in the reply. A part of a longer word or number does not count."""

    def found_in(self, expected: list[str], text: str) -> str | None:
        reply = self.fold(text)
        for answer in expected:
            folded = self.fold(answer)
            before = _NUMBER_BEFORE if folded[:1].isdigit() else r"(?<!\d)" if regex.match(r"[-.]\d", folded) else ""
            after = _NUMBER_AFTER if folded[-1:].isdigit() else ""
            before += _WORD_BEFORE if regex.match(_LETTER, folded[:1], flags=regex.V1) else ""
            after += _WORD_AFTER if regex.match(_LETTER, folded[-1:], flags=regex.V1) else ""
            if regex.search(before + regex.escape(folded) + after, reply, flags=regex.V1):
                return answer
        return None

    async def grade(self, expected: list[str], transcript: Transcript) -> Result:
        if answer := self.found_in(expected, own_part(transcript.output, transcript.question)):
            return passed(f"The reply contains {quoted(answer)}.")
        return failed("", f"The reply does not contain {' or '.join(map(quoted, expected))}.")


class Regex(Grader):
    """The target is a regular expression that matches somewhere in the reply."""

    class Settings(Options):
        case_sensitive: bool = True

    def expect(self, row: Row) -> list[Any]:
        flags = 0 if self.settings.case_sensitive else regex.IGNORECASE
        try:
            return [regex.compile(pattern, flags) for pattern in alternatives(row.scenario.target)]
        except (regex.error, RecursionError) as error:
            raise ValueError(f"is not a regular expression ({error})") from None

    async def grade(self, expected: list[Any], transcript: Transcript) -> Result:
        reply = visible(transcript.output).strip()
        for pattern in expected:
            try:
                found = await asyncio.to_thread(pattern.search, reply, timeout=REGEX_SECONDS, concurrent=True)
            except TimeoutError:
                raise GradingError(f"The pattern {quoted(pattern.pattern)} took over {REGEX_SECONDS:g} s.") from None
            if found:
                return passed(f"The pattern matches {quoted(found[0])}.")
        return failed("", f"Nothing in the reply matches {' or '.join(quoted(p.pattern) for p in expected)}.")
