"""Finds the number that a reply gives as its answer, among the others that it mentions."""

import re
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from evalhub.engine.core.text import shorten
from evalhub.engine.grading.reading import vocabulary as words
from evalhub.engine.grading.reading.number_forms import SCALE, has_decimal_commas, respelled, values_of, with_digits
from evalhub.engine.grading.reading.prose import (
    CONCLUSION,
    REMARK,
    declines,
    is_statement,
    main_clauses,
    sentences,
    without_reason,
)
from evalhub.engine.grading.reading.reader import AnswerKind
from evalhub.engine.grading.reading.span import Reading, Span, unsettled

# A term is a number with all that is joined to it, so that no part of "2\sqrt{3}" or "3:45" is taken for the whole.
_DIGITS = (
    r"(?:(?<![A-Za-z\d_)%}])-)?(?:(?<![\w.])\.)?[0-9](?:[0-9]|[.,][0-9]|[eE][-+]?[0-9])*"
    rf"(?: (?i:{SCALE})(?!\w))?"
)
_COMMAND = r"\\(?:sqrt|pi|pm|[dt]?binom|overline|[dt]?frac|log|ln|sin|cos|tan)(?![a-z])"
_SYMBOL = rf"(?:{_COMMAND}|sqrt(?=\()|[√π^±]|(?<=\d)(?:pi|[xyzi])\b)"
_OPERATOR = r"[)}]{0,3} ?(?:[-+*/\u00d7÷\u2013]|\\times|\\cdot|\\div) ?[({]{0,3}|:|x| x "
TERM = re.compile(
    rf"(?:(?<![A-Za-z_\d])(?<![A-Za-z]-){_DIGITS}|{_SYMBOL})"
    rf"(?:(?:{_OPERATOR}|\.(?=\\overline)| (?=[0-9]+/[0-9])|[ {{}}]{{0,3}}(?={_SYMBOL})"
    rf"|(?<![0-9])[{{(]|\}}\{{|(?<![0-9]))(?:{_DIGITS}|{_SYMBOL})){{0,200}}"
)
_NOT_QUANTITIES = re.compile(
    r"(?<=[\w.,] )\[\d{1,2}\]|(?<=[\w.,])\[\^?\d{1,2}\]|\b(?:step|part|option|method|case|line|figure|table) \d{1,2}\b"
    r"|\bconfidence(?: level| score)?(?: is| of)?[:=*\s]*[\d.]+(?:/\d+)?|[\d.]{1,6}% (?:sure|certain|confiden\w+)"
    r"|\bto \d (?:decimal places?|significant \w+|[ds]\.?[pf]\b)|\A\W{0,4}\d{1,2}[.)]\W{0,2} (?=\W{0,2}[A-Za-z])",
    re.IGNORECASE,
)
_DENIED_BEFORE = re.compile(
    rf"(?:(?:\b(?:{words.DENIALS})|n't)(?: (?:be|equal|equals|equal to|exactly|even|think it(?:'s| is)|have|get"
    rf"|cost))? "
    r"|\b(?:than|instead of|anything but) |不是|不等于|[≠<>] ?|!= ?|\\neq? ?)[*(]{0,3}$",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"[*)]{0,3} ?(?:(?:is|was|would be) (?:wrong|incorrect|not (?:the answer|right|correct|it)|too \w+)|isn't|ではな"
    r"|ではあり"
    r"|[이가] 아)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"\b(?:after|at|each|every|for|from|in|on|over|per|the|with|within|all|out of|to \w+|\w+ing|nach|für|pour|en|après"
    r"|para|за) $|\($",
    re.IGNORECASE,
)
_RESULT = re.compile(r"\b(?:is|are|was|were|be|equals|total of|makes?|gives|leaves)[ :*]+(?:about |exactly )?$")
_OPENS_WITH_NUMBER = re.compile(r"(?:about|approximately|roughly|exactly|[a-z] ?=|\\[a-z]+|\W){0,12}[0-9]", re.I)
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_UNIT = r"[*)]{0,2}(?:%|°[CF]?| ?[^\W\d]{1,20}\.?)?[*)]{0,2}"
_OR = re.compile(rf"{_UNIT}(?:,? \(?(?:{words.OR}) | ?(?:{words.UNSPACED_OR}) ?)(?:about |even )?\**", re.IGNORECASE)
_LIST = re.compile(rf"[*%]{{0,2}}(?:[,;\u3001] ?| |,? (?:{words.AND}) )\**")
_RANGE = re.compile(r"[*%]{0,2} ?(?:to|bis|à|~|到|至|から) ?\**")
_TIME_UNIT = r"(?:hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s|days?|weeks?|months?|years?)"
_COMPOUND = re.compile(
    rf" ?(?:{_TIME_UNIT}(?=,? (?:and )?\d+ ?{_TIME_UNIT}\b)|(?:feet|foot|ft)(?=,? (?:and )?\d+ ?in)"
    r"|(?:pounds?|lbs?)(?=,? (?:and )?\d+ ?o)|dollars?(?=,? (?:and )?\d+ cents?)|小时(?=\d+分)),? ?(?:and )?"
)
_CHANGE = re.compile(r"\b(?:ros?e|rises?|fell|falls?|grew|grows?|went|goes|(?:in|de)creas\w+|drop\w*|chang\w+)\b")
_ASKS_YEAR = re.compile(r"\b(?:wh(?:at|ich) year|when (?:was|did|were))\b", re.IGNORECASE)
_DATED = re.compile(r"\b(?:in|since|until|of|the|from|by) (?:1[5-9]|20)\d\d\b(?![.,]\d| ?[-+*/=%])", re.IGNORECASE)
_BOUND = re.compile(r"\b(?:at least|at most|up to) [*(]{0,3}$", re.IGNORECASE)
_ASKS_BOUND = re.compile(r"(?i)least|most|fewest|minim|maxim|smallest|largest|greatest|need|must|can |enough|up to")
_CURRENCIES = {"$": "dollar", "€": "euro", "£": "lb"}
"""Keys of `vocabulary.UNITS`, in which the pound is one word for money and weight."""
_COUNTED = re.compile(r"\bhow many (?:more |total )?(\w{3,})", re.IGNORECASE)


class Number(NamedTuple):
    values: tuple[Fraction, ...]
    """Empty for an expression that is no plain number. Several where it can be taken in several ways, as 25% can."""
    unit: str = ""
    """A key of `vocabulary.UNITS`, if the word after it is one."""


def unit_in(following: str) -> str:
    found = re.match(r"[* ]{0,3}([A-Za-z][A-Za-z.]*)(?![/A-Za-z]| per\b)", following)
    name = found[1].lower().replace(".", "") if found else ""
    return words.UNITS.get(name) or words.UNITS.get(name.removesuffix("s") if len(name) > 2 else "", "")


def currency_in(text: str) -> str:
    """The unit of the one currency sign that stands before a number. A pair of $ may be LaTeX's."""
    signs = set(re.findall(r"[$€£](?=\d[\d.,]*+(?![^$\n]{0,80}\$(?!\d)))", text))
    return _CURRENCIES[signs.pop()] if len(signs) == 1 else ""


class Numbers(AnswerKind):
    def __init__(self, question: str = "") -> None:
        self._question = question[-4000:]

    def agree(self, one: Reading, other: Reading) -> bool:
        units = {one.value.unit, other.value.unit}
        return bool(set(one.value.values) & set(other.value.values)) or (len(units) == 2 and all(units))

    def in_marked(self, passage: Span) -> Reading | None:
        said = [passage] if "\n" in passage.text else sentences(passage)
        for sentence in said:
            text = " ".join(_quantities(sentence.text, in_words=sentence is said[0]).split())
            for part in (without_reason(text), text):
                if term := self._stated(part, is_marked=True):
                    return self._reading(term, text, sentence)
            if TERM.search(text) and len(said) == 1:
                return unsettled(passage)
        return None

    def in_prose(self, said: list[Span]) -> Reading | None:
        if len(said) == 1:
            return self._in_sentence(said[0])
        counting = [each for each in said if re.search(r"[\d¼-¾⅐-⅞]", each.text) and not each.text.startswith("#")]
        counting = [each for each in counting[:3] + counting[3:][-30:] if TERM.search(_quantities(each.text))]
        if not _ASKS_YEAR.search(self._question):
            undated = [each for each in counting if re.search(r"[\d¼-¾⅐-⅞]", _DATED.sub("", each.text))]
            counting = undated or _with_number_words([each for each in said[-3:] if each not in counting]) or counting
        counting = counting or _with_number_words(said[-3:])
        if not counting or any(declines(each) for each in said if each.start > counting[-1].start):
            return None
        counting = [each for each in counting if not REMARK.match(each.text)] or counting
        last = counting[-1]
        if not CONCLUSION.match(last.text) and not _is_bare(last):
            bold = [each for each in counting if any(map(TERM.search, _BOLD.findall(_quantities(each.text))))]
            is_first = counting[0] is said[0] and _is_bare(said[0])
            last = said[0] if is_first else bold[-1] if bold and (len(bold) == 1 or "=" not in last.text) else last
        return self._in_sentence(last)

    def _in_sentence(self, sentence: Span) -> Reading | None:
        is_plain = is_statement(sentence) and not declines(sentence)
        for clause in [sentence] if is_plain else [each for each in main_clauses(sentence)[::-1] if not declines(each)]:
            text = _quantities(clause.text, in_words=True)
            for part in (without_reason(text), text):
                if term := self._stated(part, is_marked=False):
                    return self._reading(term, text, clause)
        return None

    def _stated(self, sentence: str, is_marked: bool) -> re.Match[str] | None:
        """The term that a sentence gives as the answer."""
        terms = [term for term in TERM.finditer(sentence) if not _is_denied(term)]
        if len(terms) < 2:
            return terms[0] if terms else None
        if is_marked and _OPENS_WITH_NUMBER.match(sentence):
            end = len(re.split(r"[,;] (?!so )| \(", sentence)[0])
            terms = [term for term in terms if term.start() < end] or terms
            return next((term for term in terms if term.start() > sentence.rfind("=", 0, end)), terms[0])
        bold_spans = [each.span() for each in _BOLD.finditer(sentence)]
        bold = [term for term in terms if any(start < term.start() < end for start, end in bold_spans)]
        if len(bold) == 1:
            return bold[0]
        if equated := [term for term in terms if term.start() > max(map(sentence.rfind, "=≈")) >= 0]:
            return equated[0]
        return max(reversed(terms), key=self._prominence)

    def _prominence(self, term: re.Match[str]) -> tuple[bool, ...]:
        counted = _COUNTED.search(self._question)
        is_year = bool(_ASKS_YEAR.search(self._question) and re.fullmatch(r"\d{3,4}", term[0]))
        is_given = bool(re.search(rf"(?<![\d.,]){re.escape(term[0])}(?!\d|[.,]\d)", self._question))
        is_counted = bool(counted and term.string.startswith(f" {counted[1][:-1]}", term.end()))
        is_aside, is_bracketed = _follows(_ASIDE, term), term.string.endswith("(", 0, term.start())
        is_date = any(each.end() == term.end() for each in _DATED.finditer(term.string))
        return is_year, not is_bracketed, not is_date, not is_aside, not is_given, is_counted, _follows(_RESULT, term)

    def _reading(self, term: re.Match[str], text: str, where: Span) -> Reading:
        terms = list(TERM.finditer(text))
        place = next((n for n, each in enumerate(terms) if each.start() == term.start()), None)
        neighbours = [] if place is None else terms[max(place - 1, 0) : place + 2]
        number = self._number(term, where)
        is_bound = _follows(_BOUND, term) or re.match(r"\+[.*]*$", text[term.end() :])
        if is_bound and not _ASKS_BOUND.search(self._question):
            return unsettled(where)
        for first, second in pairwise(neighbours):
            link = text[first.end() : second.start()]
            if _COMPOUND.match(text, first.end()):
                return Reading(Number(()), where, shorten(text[first.start() :], 60).rstrip("."))
            if _OR.fullmatch(link):
                one, other = (Reading(self._number(each, where), where) for each in (first, second))
                if not self.agree(one, other):
                    return unsettled(where)
            elif _is_list_or_range(text, first, second):
                return unsettled(where)
        return Reading(number, _place_of(term[0], where), shorten(term[0], 60))

    def _number(self, term: re.Match[str], where: Span) -> Number:
        context = where.whole[max(where.start - 300, 0) : where.end + 100]
        has_marks = "," in term[0] or "." in term[0]
        values = values_of(term[0], decimal_commas=has_marks and has_decimal_commas(context, self._question[-800:]))
        following = term.string[term.end() : term.end() + 30]
        if "," in term[0] and term.string[: term.start()].endswith(("(", "[")) and following.startswith((")", "]")):
            values = values_of(term[0], decimal_commas=None)  # "(2,5)" is a pair
        if following.startswith("!") and "!}" in where.text + where.after(1).text:
            values = ()  # a factorial
        lead = term.string[max(term.start() - 5, 0) : term.start()]
        if re.match(r" ?[-+] ?[a-z](?![\w-]| [a-z])", following) or re.search(r"(?<!\w)[b-z] ?[-+] ?$", lead):
            values = ()  # part of an expression, as in "18 - x"
        if lead.endswith("(") and re.match(r", -?\d[^()]*\)", following):
            values = ()  # part of a pair
        if following.startswith("%"):
            # 25% answers the target 25, but 0.25% does not answer a share of 0.25.
            is_share = not re.search(r"(?i)%|per ?cent|rate", self._question)
            values = (*(value for value in values if abs(value) >= 1 or not is_share), *(v / 100 for v in values))
        digits, _, scale = term[0].rpartition(" ")
        if scale.isalpha() and f"in {scale.lower()}s" in self._question.lower():
            values += values_of(digits)
        return Number(values, unit_in(following) or currency_in(where.text))


def _quantities(text: str, in_words: bool = False) -> str:
    """The text respelled, and without the numbers that only count steps, cite a source or state confidence."""
    text = _NOT_QUANTITIES.sub(" ", respelled(text)).strip()
    return with_digits(text) if in_words and not TERM.search(text) else text


def _with_number_words(said: list[Span]) -> list[Span]:
    return [each for each in said if TERM.search(_quantities(each.text, in_words=True))]


def _is_bare(sentence: Span) -> bool:
    if not re.fullmatch(r"\W*\d[\d.,/ ]*(?:%| ?[^\W\d]{1,12})?\W*", sentence.text[:60]):
        return False
    return not re.match(r"\W*\d{1,2}[.)]\W* \W*\w", sentence.text + sentence.after(4).text.partition("\n")[0])


def _follows(pattern: re.Pattern[str], term: re.Match[str]) -> bool:
    return bool(pattern.search(term.string, max(0, term.start() - 30), term.start()))


def _is_denied(term: re.Match[str]) -> bool:
    return _follows(_DENIED_BEFORE, term) or bool(_DENIED_AFTER.match(term.string, term.end()))


def _is_list_or_range(text: str, first: re.Match[str], second: re.Match[str]) -> bool:
    link, lead = text[first.end() : second.start()], text[max(first.start() - 60, 0) : first.start()]
    if _RANGE.fullmatch(link):
        return not _CHANGE.search(lead) and not re.search(r"\b(?:add\w*|round\w*) $", lead, re.IGNORECASE)
    if re.search(r"\bbetween \**$", lead, re.IGNORECASE) and link.rstrip("* ").endswith("and"):
        return True
    ends = not re.match(r" ?[=A-Za-z]", text[second.end() :]) or re.match(rf" (?:{words.OR}) ", text[second.end() :])
    is_date = re.fullmatch(r"\d{1,2}, \d{4}", text[first.start() : second.end()]) and re.search(r"[A-Z]\w+ $", lead)
    return bool(_LIST.fullmatch(link) and ends and not is_date and not _follows(_ASIDE, first))


def _place_of(term: str, where: Span) -> Span:
    """The term's words in the reply. One that was respelled is the sentence's only number, or else the sentence."""
    if (found := where.narrowed_to(term)) != where:
        return found
    digits = list(re.finditer(r"-?\d(?:[\d.,' ]*\d)?", where.text))
    same = [each for each in digits if re.sub(r"\D", "", each[0]) == re.sub(r"\D", "", term)]
    return where.part(*same[-1].span()) if same else where.strip(" .*")
