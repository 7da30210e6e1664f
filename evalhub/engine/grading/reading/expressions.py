"""Finds the mathematical expression that a reply gives as its answer, and spells it in LaTeX that can be parsed."""

import re
import unicodedata

from evalhub.engine.core.text import shorten
from evalhub.engine.grading.answers import boxes_in
from evalhub.engine.grading.reading.number_forms import with_digits
from evalhub.engine.grading.reading.prose import DENIAL, REMARK, declines, main_clauses, sentences, without_reason
from evalhub.engine.grading.reading.reader import AnswerKind
from evalhub.engine.grading.reading.span import Reading, Span, unsettled

_MAX_BARE = 300
_MAX_BOXES = 20
_DELIMITED = re.compile(r"\$\$([^$]+)\$\$|(?<!\\)\$([^$]+)(?<!\\)\$(?!\d)|\\\((.+?)\\\)|\\\[(.+?)\\\]", re.DOTALL)
_FUNCTIONS = "sqrt|arcsin|arccos|arctan|sin|cos|tan|cot|sec|csc|log|ln|exp"
_WORD = re.compile(rf"(?<!\S)(?!(?:and|or|pi|{_FUNCTIONS})\b)[^\W\d_][^\W\d_']+(?:'[a-z]+)?[:,]?(?!\S)(?![^{{]*\}})")
_MATHEMATICAL = re.compile(r"[\d\\+=π∞√¼-¾]|\bpi\b|\w ?[-/^] ?\w\b")
_LISTING = re.compile(r"[\s*]*(?:,|,? ?(?:and|or))[\s*]*")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿ", "0123456789-+n")
_COMMANDS = "pi infty pm le ge ne theta times cdot cup in".split()
_SIGNS = {sign: f"\\{name} " for sign, name in zip("π∞±≤≥≠θ\u00d7·\u222a∈", _COMMANDS, strict=True)}
_SIGNS |= {"÷": "/", "\u2212": "-", "\u2013": "-", "°": ""}
_BALANCED = r"\(((?:[^()]|\([^()]*\))*)\)"


def _repeating(decimal: re.Match[str]) -> str:
    whole, fixed, repeated = decimal[1][:100], decimal[2][:100], decimal[3]
    scale = 10 ** len(fixed) * (10 ** len(repeated) - 1)
    return rf"\frac{{{int(whole + fixed + repeated) - int(whole + fixed)}}}{{{scale}}}"


_SPELLINGS = [
    (re.compile(written), plain)
    for written, plain in [
        (r"\\(?:left|right|displaystyle|big|Big)(?![a-zA-Z])\.?|\\?\$|\\!|`", ""),
        (r"(?<=[\w)])\*\*(?=[\w(-])", "^"),
        (r"\*\*", ""),
        (r"\\(?:mathrm|text|mathit|mathbf)\{\s*([eid])\s*\}", r" \1"),
        (r",?\s*\\(?:text|mbox)\{\s*,?\s*(?:and|or)\s*\}|,?\s+(?:and|or)\s+|,\s*\\quad", ", "),
        (r"(?<=\d)(?:\{,\}|\\[,; ]| )(?=\d{3}(?!\d))", ""),
        (r"(?<=\d)\{,\}(?=\d)", "."),
        (r"(?<!\\)\\[,;: ]|\\q?quad|~", " "),
        (r"(\d+)\.(\d*)\\(?:overline|bar)\{(\d{1,30})\}", _repeating),
        (r"(?<=\d)_\{(\d+)\}", r"_\1"),
        (r"\^\s*\{?\\circ\}?|\\degree", ""),
        (r"(?<![\w.])(\d+(?:\.\d+)?)[eE]([-+]?\d+)(?![\w.(\\])", r"(\1\\times10^{\2})"),
        (r"[⁻⁺]?[⁰¹²³⁴-⁹ⁿ]+", lambda found: f"^{{{found[0].translate(_SUPERSCRIPTS)}}}"),
        (
            r"[¼-¾⅐-⅞]",
            lambda found: r"\frac{{{}}}{{{}}}".format(*unicodedata.normalize("NFKC", found[0]).split("\u2044")),
        ),
        (rf"(?:√|(?<![\\a-z])sqrt|\\sqrt)\s*{_BALANCED}", r"\\sqrt{\1}"),
        (r"√\s*(\d+(?:\.\d+)?|[a-z]|\{[^{}]*\})", r"\\sqrt{\1}"),
        (rf"\^{_BALANCED}|\^(-?\d+(?:\.\d+)?)", r"^{\1\2}"),
        (rf"(?<![\\a-zA-Z])(pi|{_FUNCTIONS})(?![a-zA-Z])", r"\\\1 "),
        (r"(?i)(?<![\\a-z])inf(?:inity)?\b", r"\\infty "),
        (r"(?<!\\)%", r"\\%"),
        (r"<=", r"\\le "),
        (r">=", r"\\ge "),
        (r"(?<![\d.])0+(?=\d)(?<!,0)(?<!,00)", ""),
    ]
]
_UNIT = re.compile(r"(?<=[\d})a-z])\s*(?:\\(?:text|mbox|mathrm)\{[^{}\d]*\}(?:\^\{?\d\}?)?\s*)+$")
_SI = r"(?:[kcmnG]?(?:m|s|g|J|N|W|Hz|Pa|V|A|L)|mol|eV|K|C)(?:\^\{-?\d\})?"
_SI_UNIT = re.compile(rf"(10\^\{{[-+]?\d+\}}\)?) {_SI}(?:(?: ?/ ?| ?\\cdot | ){_SI}){{0,3}}$")
_GROUPED = re.compile(r"(?:[a-z]\s*=\s*)?-?\d{1,3}(?:,\s?\d{3})+(?:\.\d+)?")


def as_latex(text: str) -> str:
    """One spelling for an expression that is written in LaTeX, in Unicode or as a calculator takes it."""
    is_grouped = ",\\!" in text
    text = re.sub(r"(?<=\d),\\!\s*(?=\d{3})", "", text.strip().rstrip("."))
    for sign, name in _SIGNS.items():
        text = text.replace(sign, name)
    for written, plain in _SPELLINGS:
        text = written.sub(plain, text)  # type: ignore[call-overload]
    text = _SI_UNIT.sub(r"\1", _UNIT.sub("", " ".join(text.split())).strip())
    return re.sub(r",\s?", "", text) if _GROUPED.fullmatch(text) and (is_grouped or ", " not in text) else text


class Expressions(AnswerKind):
    """A reading's value is LaTeX. Whether two are equal is for the `math` grader to work out."""

    def agree(self, one: Reading, other: Reading) -> bool:
        # "x = 1. Or x = 2" may be two roots, and "1/2, or 0.5" one value, which only the comparison can tell.
        return bool(one.value.replace(" ", "") == other.value.replace(" ", ""))

    def in_marked(self, passage: Span) -> Reading | None:
        if boxes := _listed_boxes(passage):
            whole = Span(passage.whole, boxes[0].start, boxes[-1].end, passage.offset)
            return _reading(", ".join(dict.fromkeys(each.text for each in boxes)), whole)
        if "\n" in passage.text or _DELIMITED.fullmatch(passage.text):
            return _in_sentence(passage, is_marked=True)
        return _in_sentence(sentences(passage)[0], is_marked=True)

    def in_prose(self, said: list[Span]) -> Reading | None:
        said = [each for each in said if not REMARK.match(each.text)]
        if said and declines(said[-1]):
            return None
        for sentence in reversed(said[-6:]):
            for clause in reversed(main_clauses(sentence)):
                if not DENIAL.search(clause.text) and (found := _in_sentence(clause, is_marked=False)):
                    return found
        return None


def _reading(text: str, where: Span) -> Reading | None:
    return Reading(latex, where, f'"{shorten(text, 120)}"') if (latex := as_latex(text)) else None


def _listed_boxes(passage: Span) -> list[Span]:
    """The boxes that are listed as parts of one answer and end with this passage. Empty if it is not a box."""
    near = passage.before(2_000)
    places = boxes_in(passage.whole[near.start : passage.end + 20])
    boxes = [Span(passage.whole, near.start + start, near.start + end, passage.offset).strip() for start, end in places]
    if passage not in boxes:
        return []
    listed = [passage]
    for box in reversed(boxes[: boxes.index(passage)][-_MAX_BOXES:]):
        between = re.sub(r"\\(?:boxed|fbox)\s*\{?\s*$", "", passage.whole[box.end + 1 : listed[0].start])
        is_joined = re.search(r"\b(?:and|or)\b", between) or not re.search(r"(?<![\\\w])[A-Za-z]{2}|^\W*=", between)
        if len(between) > 70 or re.search(r"[.!?:]\s", between) or not is_joined:
            break
        listed.insert(0, box)
    return listed


def _in_sentence(sentence: Span, is_marked: bool) -> Reading | None:
    claim = sentence.part(0, len(without_reason(sentence.text)))
    delimited = [(found, claim.part(*found.span(found.lastindex or 0))) for found in _DELIMITED.finditer(claim.text)]
    if delimited:
        opens = is_marked and delimited[0][0].start() < 3
        chosen = [delimited.pop(0 if opens else -1)]
        while delimited:
            left, right = (chosen[-1], delimited[0]) if opens else (delimited[-1], chosen[0])
            link = claim.text[left[0].end() : right[0].start()]
            if not _LISTING.fullmatch(link):
                break
            chosen = [*chosen, delimited.pop(0)] if opens else [delimited.pop(), *chosen]
        whole = claim.part(chosen[0][0].start(), chosen[-1][0].end())
        return _reading(", ".join(inside.text for _, inside in chosen), whole)
    text = claim.text.strip("*` ")
    if len(text) > _MAX_BARE:
        return None
    parts = [part.strip("*`,: ") for part in _WORD.split(text) if _MATHEMATICAL.search(part)]
    parts = [re.sub(r"^(?:and|or|a|I) (?=[^-+*/=^])| (?:and|or|a|I)$", "", part) for part in parts]
    if parts:
        part = parts[0] if is_marked and text.startswith(parts[0]) else parts[-1]
        return _reading(part, claim.narrowed_to(part))
    if (digits := with_digits(text)) != text and len(numbers := re.findall(r"-?\d[\d./]*\d|\d", digits)) == 1:
        return _reading(numbers[0], claim)
    if re.search(r"\bor\b", text):
        return unsettled(claim)
    return _reading(text, claim) if text and len(text.split()) <= (3 if is_marked else 1) else None
