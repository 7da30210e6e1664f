import re
from fractions import Fraction

from pydantic import Field

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import shorten
from evalhub.engine.grading.answers import TAIL, alternatives, claim, marked_answers, sentences, visible
from evalhub.engine.grading.grader import Grader, Result, failed, passed

_MAX_LENGTH = 400
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALE = "|".join(_SCALES)
_NUMBER = re.compile(
    rf"""(?P<sign>-)?[$€£]?
    (?:(?P<whole>[0-9]+)[ ](?=[0-9]+/))?
    (?P<digits>(?:(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?)
    (?:[ ]?/[ ]?(?P<divisor>[1-9][0-9]*)|\^(?P<power>-?[0-9]{{1,2}}))?
    (?:[ ](?P<scale>{_SCALE}))?""",
    re.VERBOSE,
)

# A term is a number with all that is joined to it, so that no part of "2\sqrt{3}" or "12 or 15" is taken for the whole.
_DIGITS = rf"(?:(?<![\w)%])-)?[$€£]?(?:(?<![\w.])\.)?[0-9](?:[0-9]|[.,][0-9]|[eE][-+]?[0-9])*(?: (?:{_SCALE})\b)?"
_SYMBOL = r"(?:\\(?:sqrt|pi|[dt]?frac|log|ln|sin|cos|tan)(?![a-z])|sqrt(?=\()|[√π^]|(?<=[0-9])[²³])"
_OPERATOR = r"[)}]{0,3} ?(?:[-+*/\u00d7÷]|\\times|\\cdot|\\div) ?[({]{0,3}"
# With another unit, "or" restates the answer: "120 minutes or 2 hours", "0.5 or 50%".
_OR = rf"(?P<unit>%| [a-z]{{1,20}}|),? or (?={_DIGITS}(?P=unit)(?![0-9%]|[.,][0-9]))"
_TERM = re.compile(
    rf"""(?:{_DIGITS}|{_SYMBOL})(?:(?:{_OPERATOR}|{_OR}| (?=[0-9]+/[0-9])|[ {{}}]{{0,3}}(?={_SYMBOL})"""
    rf"""|(?<![0-9])[{{(]|\}}\{{|(?<![0-9]))(?:{_DIGITS}|{_SYMBOL}))*"""
)
_DENIED = re.compile(r"(?:\bnot|n['\u2019]t) [*$]{0,3}$")
_ASIDE = re.compile(r"\b(?:after|at|each|every|for|from|in|on|over|per|the|with|to \w+|\w+ing) $|\($", re.IGNORECASE)
_OPENS_WITH_NUMBER = re.compile(r"(?:about|approximately|roughly|[a-z] ?=|\\[a-z]+|\W){0,12}[0-9]")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")

_FULL_WIDTH = {0xFEE0 + ord(character): character for character in "0123456789.-"}
_SPELLINGS = [
    (re.compile(written), plain)
    for written, plain in [
        (r"[\u2212\u2013]", "-"),
        (r"\\(?=[$%])", ""),
        (r"([$€£])-", r"-\1"),
        (r"(?<=[0-9])(?:\{,\}|,\\!|\\[, ]|[\u00a0\u202f\u2009])(?=[0-9]{3})", ","),
        (r"(?<=[0-9]) ?(?=\\[dt]?frac\{\d+\}\{\d+\})", " "),
        (r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}", r"\1/\2"),
        (r"\^\{(-?\d+)\}", r"^\1"),
        (r"(?<=[0-9]) ?(?:\\times|\\cdot|[x*\u00d7]) ?10\^(?=-?\d)", "e"),
        (r"(?<=[A-Za-z}])\^-?\d+|\^\{?\\circ", ""),  # part of a unit, as in cm^2
    ]
]


class Numeric(Grader):
    """The reply's final number equals the target."""

    reads_answers = True

    class Settings(Options):
        tolerance: float | None = Field(None, ge=0)
        """The largest difference that still passes. By default, only rounding in the sixth place."""

    def expect(self, row: Row) -> list[tuple[str, Fraction]]:
        return [_target(answer) for answer in alternatives(row.scenario.target)]

    def answer_in(self, transcript: Transcript) -> str | None:
        text = _final_term(transcript.output)
        value = _value(text) if text else None
        return text or None if value is None else f"{value.numerator:x}/{value.denominator:x}"

    async def grade(self, expected: list[tuple[str, Fraction]], transcript: Transcript) -> Result:
        text = _final_term(transcript.output)
        if not text:
            return failed("no_answer", "The reply has no number.")
        value = _value(text)
        if value is not None and any(abs(value - target) <= self._tolerance(target) for _, target in expected):
            return passed(f"The answer is {shorten(text, 60)}.")
        return failed("wrong_answer", f"The answer is {shorten(text, 60)}, not {' or '.join(t for t, _ in expected)}.")

    def _tolerance(self, target: Fraction) -> Fraction:
        if self.settings.tolerance is not None:
            return Fraction(str(self.settings.tolerance))
        return min(Fraction(1, 10**6), abs(target) / 10**5)


def _final_term(reply: str) -> str | None:
    """The term that a reply marks as its answer, or else its last."""
    for answer in marked_answers(reply):
        text = _respell(answer)
        for part in (*map(claim, sentences(text)), text):
            if term := _stated(part):
                return term
    terms = _terms(_respell(visible(reply[-TAIL:])))
    return terms[-1][0] if terms else None


def _stated(sentence: str) -> str | None:
    """The term that a sentence gives as the answer, among others that it mentions."""
    if _OPENS_WITH_NUMBER.match(sentence):
        sentence = re.split(r"[,;] (?!or |so )", sentence)[0]
    elif len(bold := _terms("\n".join(_BOLD.findall(sentence)))) == 1:
        return bold[0][0]
    elif "=" not in sentence and (terms := _terms(sentence)):
        return ([term for term in terms if not _follows(_ASIDE, term)] or terms)[-1][0]
    terms = _terms(sentence.rpartition("=")[2]) or _terms(sentence)
    return terms[0][0] if terms else None


def _respell(text: str) -> str:
    text = text.translate(_FULL_WIDTH)
    for written, plain in _SPELLINGS:
        text = written.sub(plain, text)
    return text


def _terms(text: str) -> list[re.Match[str]]:
    return [term for term in _TERM.finditer(text) if not _follows(_DENIED, term)]


def _follows(words: re.Pattern[str], term: re.Match[str]) -> bool:
    return bool(words.search(term.string, max(0, term.start() - 20), term.start()))


def _value(term: str) -> Fraction | None:
    """None unless the term is one rational number, which it may give twice: "1/2 or 0.5"."""
    values = {_number(part) for part in term.split(" or ")}
    return values.pop() if len(values) == 1 else None


def _number(text: str) -> Fraction | None:
    if len(text) > _MAX_LENGTH or not (match := _NUMBER.fullmatch(text)):
        return None
    try:
        value = Fraction(match["digits"].replace(",", "")) ** int(match["power"] or 1) / int(match["divisor"] or 1)
    except ZeroDivisionError:
        return None
    return (value + int(match["whole"] or 0)) * _SCALES.get(match["scale"], 1) * (-1 if match["sign"] else 1)


def _target(text: str) -> tuple[str, Fraction]:
    """A target is one number, with a unit at most, or a worked solution that marks its answer."""
    for candidate in (text, *marked_answers(text)):
        plain = re.sub(r"^\+|^[$€£] ", "", _respell(candidate).strip())
        term = _TERM.match(plain)
        if term and re.fullmatch(r"[^\d=]{0,30}", plain[term.end() :]) and (value := _number(term[0])) is not None:
            return term[0], value
    raise ValueError("should be one number, written like 1234.5 or 1,234.5")
