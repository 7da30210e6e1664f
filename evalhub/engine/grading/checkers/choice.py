import re

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import TAIL, alternatives, marked_answers, visible
from evalhub.engine.grading.grader import Grader, Result, failed, passed

_MARKUP = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\b|[*_`${}\"]")
_ALONE = re.compile(r"[(\[]?([A-Za-z])[)\].:]*")
# "A" and "I" are also words, so before a lower-case word they count only in brackets, or before one of these.
_LINK = r"(?:is|because|since|as|or|and|but|which|due|based|for|with|seems)\b"
_LETTER = rf"(?:\(([A-Za-z])\)|\b([B-HJ-Z])\b(?![.'\u2019-]\w)|\b([AI])\b(?![.'\u2019-]\w| (?!{_LINK})[a-z]))"
_LEADING = re.compile(rf"(?:(?i:option|choice|letter) )?(?:{_LETTER}|([a-z])[).](?:\s|$))")
_HEDGE = re.compile(r"[).]?(?:, ?| ?/ ?| or | and )\(?[A-Z]\b(?! [a-z])")
_LISTED = re.compile(r"^\(?([A-Z])[).:] ", re.MULTILINE)
_ANOTHER = re.compile(r"[^\n]*?(?:\bor|[,;/]) (?:\([A-Z]\)|[A-Z]\)) (?!is\b|was\b)")  # "(A) red or (B) green"
_OPTION = r"(?:[Oo]ption |[Cc]hoice )?\(?\b[A-Z]\b\)?"
_REWRITES = [
    (re.compile(written, re.MULTILINE), plain)
    for written, plain in [
        # In "A: B cells", or above a "B:", it labels the first option and does not mark an answer.
        (rf"^ *A:(?= [A-Z] (?!{_LINK})[a-z]|.*\n\s*B:)", "A)"),
        (r"^ *####(?= .*[a-z]{2})", ""),  # a heading, as in "#### Option A"
        (r"(?i)\b(?:correct|right|best) (?:option|choice|letter)(?= is\b|:)", "answer"),
        (rf"(?:\b(?i:not|neither|nor)|n['\u2019]t)(?: be)? {_OPTION}(?: or {_OPTION})*", "-"),
        (rf"{_OPTION} is(?: wrong| incorrect| not (?:correct|right|the answer|it)|n['\u2019]t (?:correct|right))", "-"),
    ]
]


class Choice(Grader):
    """The reply picks the target's letter in a multiple-choice question."""

    reads_answers = True

    def expect(self, row: Row) -> list[str]:
        found = [_ALONE.fullmatch(answer.strip()) for answer in alternatives(row.scenario.target)]
        if not all(found):
            raise ValueError("should be the letter of the right option, such as B")
        return [letter[1].upper() for letter in found if letter]

    def answer_in(self, transcript: Transcript) -> str | None:
        return _chosen(transcript.output)

    async def grade(self, expected: list[str], transcript: Transcript) -> Result:
        chosen = _chosen(transcript.output)
        if chosen is None:
            return failed("no_answer", "The reply does not pick exactly one option.")
        if chosen in expected:
            return passed(f"The reply picks {chosen}.")
        return failed("wrong_answer", f"The reply picks {chosen}, not {' or '.join(expected)}.")


def _chosen(reply: str) -> str | None:
    reply = _plain(reply)
    # A letter that follows a marker is the pick, whatever working comes after it.
    for answer in marked_answers(reply, skip_working=False):
        text = _MARKUP.sub("", answer).strip()
        if found := _ALONE.fullmatch(text) or _LEADING.match(text):
            return None if _HEDGE.match(text, found.end()) or _ANOTHER.match(text, found.end()) else _letter(found)
    text = _MARKUP.sub("", reply).strip()
    for line in (text.rpartition("\n")[2], text.partition("\n")[0]):
        if found := _ALONE.fullmatch(line.strip()):
            return _letter(found)
    if len(listed := set(_LISTED.findall(text))) == 1 and (found := _LISTED.match(text)):
        return None if _ANOTHER.match(text, found.end()) else listed.pop()
    mentioned = {_letter(found) for found in re.finditer(_LETTER, text)}
    return mentioned.pop() if len(mentioned) == 1 else None


def _plain(reply: str) -> str:
    """The reply with its pick worded as an answer, and without the options that it rules out."""
    text = visible(reply[-TAIL:]).replace("*", "")
    for written, plain in _REWRITES:
        text = written.sub(plain, text)
    return text


def _letter(found: re.Match[str]) -> str:
    return next(group for group in found.groups() if group).upper()
