"""Rewrites the many ways of writing a number into one, and gives the value of a number so written."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from evalhub.engine.grading.reading import vocabulary as words

_MAX_LENGTH = 400
SCALE = "|".join(words.SCALES)
CURRENCY = "$€£¥₹₽₩"
_SHORT_SCALES = {"K": "thousand", "M": "million", "B": "billion"}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_HAN_UNIT = f"[{''.join(words.HAN_UNITS)}]"
_HAN_NUMERAL = "".join(each for each in (*words.HAN_DIGITS, *words.HAN_UNITS) if each not in "천만억")
_NUMBER = re.compile(
    rf"""(?P<sign>-)?
    (?:(?P<whole>[0-9]+)[ ](?=[0-9]+/))?
    (?P<digits>[0-9][0-9.,]*|\.[0-9]+)(?:[eE](?P<exponent>[-+]?[0-9]{{1,3}}))?
    (?:[ ]?/[ ]?(?P<divisor>[1-9][0-9]*)|\^(?P<power>-?[0-9]{{1,2}}))?
    (?:[ ](?P<scale>(?i:{SCALE})))?""",
    re.VERBOSE,
)
_POINT_STYLE = re.compile(r"(?:[1-9]\d{0,2}(?:(?:,\d{3})+|(?:,\d\d)+,\d{3})|\d*)(?:\.\d+)?")
_COMMA_STYLE = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?")
_EITHER_STYLE = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_COMMA_LANGUAGE = re.compile(rf"\b(?:{words.COMMA_LANGUAGES})\b", re.IGNORECASE)
_ENGLISH = re.compile(r"\b(?:the|is|are|of|and|answer)\b", re.IGNORECASE)
_WORD_VALUES = dict(zip(words.SMALL_NUMBERS, range(20), strict=True)) | {
    word: 10 * tens for tens, word in enumerate(words.TENS, 2)
}
_WORD_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_WORD = "|".join(_WORD_VALUES)
_IN_WORDS = re.compile(
    rf"\b(?:{_WORD}|a(?= (?:hundred|thousand|million)))\b"
    rf"(?:[ -](?:{'|'.join(_WORD_SCALES)})\b(?: and(?= (?:{_WORD})\b))?|[ -](?:{_WORD})\b){{0,12}}",
    re.IGNORECASE,
)
_PRONOUN_ONE = re.compile(
    r"(?i)\b(?:no|the|this|that|which|each|any|every|some|good|hard|tricky|tough|first|second|last|right) one\b"
    r"|\bone(?= (?:of|can|could|might|may|must|should|would|way|another|moment|thing)\b|'s)"
)
_PARTS = {
    "half": 2,
    "halve": 2,
    "third": 3,
    "quarter": 4,
    "fourth": 4,
    "fifth": 5,
    "sixth": 6,
    "eighth": 8,
    "tenth": 10,
}


def _han_value(run: str) -> str:
    """7万5千 -> 75000, and 十八 -> 18."""
    total = section = number = Decimal(0)
    for piece in re.findall(r"[\d.]+|\S", run.replace(",", "")):
        if (unit := words.HAN_UNITS.get(piece)) is None:
            number = number * 10 + words.HAN_DIGITS[piece] if piece in words.HAN_DIGITS else Decimal(piece)
        elif unit < 10**4:
            section, number = section + (number or 1) * unit, Decimal(0)
        else:
            total, section, number = total + ((section + number) or 1) * unit, Decimal(0), Decimal(0)
    return f"{(total + section + number).normalize():f}"


def _vulgar(found: re.Match[str]) -> str:
    fraction = unicodedata.normalize("NFKC", found[2]).replace("\u2044", "/")
    return f"{found[1]} {fraction}" if found[1] else fraction


_SPELLINGS = [
    (re.compile(written), plain)
    for written, plain in [
        (r"(?<![\d)%] )(?<![\d)%])\u2013(?=\d)", "-"),
        (r"\\(?=[$%])", ""),
        (r"(?<=[0-9])(?:,\\!|\\[,; ]|~)(?=[0-9]{3}(?!\d))", " "),
        (r"\{,\}", ","),
        (r"\\(?:text(?:bf)?|math(?:bf|rm)|mbox|boxed)\{([^{}]{0,80})\}", r"\1"),
        (r"\\[,;! ()\[\]]", " "),
        (rf"[{CURRENCY}](\d[\d.]{{0,20}})([kKMB])\b", lambda found: f"{found[1]} {_SHORT_SCALES[found[2].upper()]}"),
        (r"(?<=\d)k\b(?! ?[-+=])", " thousand"),
        (rf"[{CURRENCY}]|\b(?:Rs\.?|USD|EUR|GBP|INR)(?=\d)", ""),
        (r"(?<=[0-9]) ?(?=\\[dt]?frac\{\d+\}\{\d+\})", " "),
        (r"\\[dt]?frac(?:\{(-?\d+)\}|(\d))(?:\{(\d+)\}|(\d))", r"\1\2/\3\4"),
        (r"(?:(\d) ?)?([¼-¾⅐-⅞])", _vulgar),
        (r"(?<=\d)([⁻⁺]?[⁰¹²³⁴-⁹]{1,4})", lambda found: "^" + found[1].translate(_SUPERSCRIPTS)),
        (r"\^[{(](-?\d+)[})]|(?<=\d)\*\*(-?\d+)(?!\*\*)", r"^\1\2"),
        (r"(?<=[0-9]) ?(?:\\times|\\cdot|[x*\u00d7·]) ?10\^\+?(?=-?\d)", "e"),
        (r"(?<=[A-Za-z}])\^-?\d+|\^\{?\\circ\}?", ""),  # part of a unit, as in cm^2
        (r"(?<![\d.,/^])[1-9]\d{0,2}(?:[ ']\d{3}){1,8}(?![\d/])", lambda found: re.sub(r"\D", "", found[0])),
        (
            rf"(?<![\d.,])(?:\d[\d,]{{0,12}}(?:\.\d{{1,6}})? ?{_HAN_UNIT}{{1,2}} ?){{1,4}}\d{{0,4}}(?![米克瓦卡分])",
            lambda found: _han_value(found[0]),
        ),
        (r"(?i)(?<![\d)] )\b(?:minus|negative) (?=\d)", "-"),
        (r"(?i)(?<=\d) ?(?:percent|per cent)\b|(?<=\d) %", "%"),
        (r"(?i)(?<=\d) and a half\b", " 1/2"),
    ]
]
_UNUSUAL = re.compile(r"[^A-Za-z0-9 .,:;!?=+()/-]|\d ?[x ] ?\d|\dk|[A-Z]{3}\d|Rs|(?i:minus|negative|per ?cent|half)")
"""What a text must have for any of `_SPELLINGS` to apply."""


def respelled(text: str) -> str:
    """The text with its numbers in ASCII, and without LaTeX spacing, currency signs or the powers of units."""
    for written, plain in _SPELLINGS if _UNUSUAL.search(text) else ():
        text = written.sub(plain, text)  # type: ignore[call-overload]
    return text


def with_digits(text: str) -> str:
    """The text with digits for the numbers that it writes in words."""
    text = _IN_WORDS.sub(lambda found: _word_value(found[0]), _PRONOUN_ONE.sub(" it", text))
    text = re.sub(r"(?i)\ba dozen\b", "12", text)
    text = re.sub(rf"(?i)(?<=\d)[ -]({'|'.join(_PARTS)})s?\b", lambda found: f"/{_PARTS[found[1].lower()]}", text)
    text = re.sub(r"(?<=\d) point (?=\d)", ".", text)
    text = re.sub(r"\w+", lambda found: str(words.FOREIGN_NUMBERS.get(found[0].lower(), found[0])), text)
    han = rf"(?:^|(?<=[是为為は有共剩下: ]))[{_HAN_NUMERAL}]{{1,20}}(?![共些样定起下般直])"
    return respelled(re.sub(han, lambda found: _han_value(found[0]), text))


def _word_value(phrase: str) -> str:
    """ "two hundred and five" -> "205". Numbers that only stand side by side stay apart: "one two" -> "1, 2"."""
    numbers: list[int] = []
    total, current, room = 0, 0, 100
    for word in re.findall(r"[a-z]+", phrase.lower().replace(" and ", " ")):
        if word == "hundred":
            current, room = current * 100, 100
        elif word in _WORD_SCALES:
            total, current, room = total + current * _WORD_SCALES[word], 0, 100
        else:
            if (value := _WORD_VALUES.get(word, 1)) >= room:
                numbers, total, current = [*numbers, total + current], 0, 0
            current, room = current + value, 10 if value >= 20 else 0
    return ", ".join(map(str, [*numbers, total + current]))


def has_decimal_commas(reply: str, question: str) -> bool:
    """Whether the reply or the question is in a language that writes 1.250,5. Either may have English around it."""
    foreign = set(_COMMA_LANGUAGE.findall(question))
    if len(foreign) > 1 and any(map(str.islower, foreign)):  # "Los Angeles and Las Vegas" is English
        return True
    leads = (len(_COMMA_LANGUAGE.findall(text)) - len(_ENGLISH.findall(text)) for text in (reply, question))
    return next(filter(None, leads), 0) > 0


def values_of(term: str, *, decimal_commas: bool | None = False) -> tuple[Fraction, ...]:
    """The value of a respelled number, or none if it is not one. There are two where its marks leave it open.

    With `decimal_commas` None, as for a target, a comma is only ever a thousands mark.
    """
    if len(term) > _MAX_LENGTH or not (match := _NUMBER.fullmatch(term)):
        return ()
    if term.isdecimal():
        return (Fraction(int(term)),)
    named = (size for name, size in words.SCALES.items() if re.fullmatch(name, match["scale"], re.IGNORECASE))
    scale = next(named) if match["scale"] else 1
    values = []
    for digits in _readings_of(match["digits"], decimal_commas):
        value = Fraction(digits) * Fraction(10) ** int(match["exponent"] or 0)
        if value == 0 and (match["power"] or "").startswith("-"):
            return ()
        value = value ** int(match["power"] or 1) / int(match["divisor"] or 1)
        values.append((value + int(match["whole"] or 0)) * scale * (-1 if match["sign"] else 1))
    return tuple(values)


def _readings_of(digits: str, decimal_commas: bool | None) -> list[str]:
    if decimal_commas and _EITHER_STYLE.fullmatch(digits):
        # Models mix the two styles in these languages. Nobody ends three decimals with a zero.
        whole = re.sub(r"\D", "", digits)
        return [whole] if digits.endswith("0") else [whole, digits.replace(",", ".")]
    if _POINT_STYLE.fullmatch(digits):
        return [digits.replace(",", "")]
    if decimal_commas is not None and _COMMA_STYLE.fullmatch(digits):
        return [digits.replace(".", "").replace(",", ".")]
    return []
