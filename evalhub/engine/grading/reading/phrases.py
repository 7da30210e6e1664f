"""Finds a short text answer: a name, a term, or a yes or no."""

import re
from collections.abc import Sequence

from evalhub.engine.core.text import shorten
from evalhub.engine.grading.reading import vocabulary as words
from evalhub.engine.grading.reading.mentions import asserted, offers_several
from evalhub.engine.grading.reading.prose import (
    CONCLUSION,
    DENIAL,
    REMARK,
    answering_clause,
    declines,
    is_statement,
    main_clauses,
    sentences,
)
from evalhub.engine.grading.reading.reader import AnswerKind
from evalhub.engine.grading.reading.reply import plain
from evalhub.engine.grading.reading.span import Reading, Span, unsettled
from evalhub.engine.grading.reading.tokens import phrase_of

_EDGES = " \t\r\n*_`\"'.,:!\u3002"
_COMPLEMENT = re.compile(r".*(?:\b(?:is|was|are|were|be)|'s)(?: called| named| known as)?:? ", re.DOTALL)
_BOLD = re.compile(r"\*\*([^*\n]{1,100})\*\*(?!:)")
_BULLET = r" ?(?:[-*\u2022]|\d+[.)]) "
_POLAR = "|".join(sorted(words.YES | words.NO, key=len, reverse=True))
_OPENS_POLAR = re.compile(
    rf"(?:\\\w+|[\W_]|(?:absolutely|definitely|certainly|indeed|well|actually|in short|technically|probably)\b){{0,12}}"
    rf"({_POLAR})(?=[^\w\s'-]|_|\s*$|\s+\W| (?:it|he|she|they|that|this|the|there|you|I|we|because|since|as)\b)",
    re.IGNORECASE,
)
_BOTH_POLES = re.compile(rf"\b(?:{_POLAR})\W{{0,3}}(?: (?:and|or) |/)\W{{0,3}}(?:{_POLAR})\b", re.IGNORECASE)
_STATES_POLAR = re.compile(
    r"(?:\b(?:is|are|be|to|say|therefore|so|thus)\b|'s|[:=]),? (?:(?:therefore|indeed|definitely|clearly|simply) )?"
    r"(?P<denied>not )?\W{0,3}(?P<word>true|false|yes|no(?!\W{0,2} ?\w))\b",
    re.IGNORECASE,
)
_CORRECTS_POLAR = re.compile(
    rf"\b(?:wait|actually|sorry|oops|correction|on second thoughts?|I mean)\W{{1,4}}({_POLAR})"
    r"(?=[^\w\s'-]|\s*$| (?:it|he|she|they|that|this)\b)",
    re.IGNORECASE,
)


class Phrases(AnswerKind):
    """A reading's value is the answer's words. It is an accepted phrase wherever the answering clause asserts one."""

    def __init__(self, accepted: Sequence[str] = (), question: str = "", case_sensitive: bool = False) -> None:
        self._question, self._case_sensitive = question, case_sensitive
        self.accepted = [phrase_of(plain(text), case_sensitive) for text in accepted]
        self._has_denial = any(map(DENIAL.search, accepted))
        self._longest = 4 * max(map(len, accepted), default=0) + 100

    def agree(self, one: Reading, other: Reading) -> bool:
        return one.value == other.value or (one.value in self.accepted and other.value in self.accepted)

    def is_literal(self, passage: Span) -> bool:
        if len(passage) > self._longest or passage.text.endswith("?"):
            return False
        return phrase_of(passage.text, self._case_sensitive) in self.accepted

    def in_marked(self, passage: Span) -> Reading | None:
        first = sentences(passage)[0]
        if whole := next(filter(self.is_literal, (passage, first)), None):
            return self._reading(whole)
        clauses = main_clauses(first)
        return self._in_clause(clauses[0]) if clauses else None

    def in_prose(self, said: list[Span]) -> Reading | None:
        clause = answering_clause(said, self._question, self._asserted if self._has_denial else lambda clause: None)
        if clause is None or any(declines(each) for each in said if each.start > clause.start):
            return None
        found = self._in_clause(clause)
        if found.value is None or found.value in self.accepted:
            return found
        # The rules may have chosen the wrong sentence of several, so such a reply is left to the extractor.
        is_elsewhere = any(self._asserted(other) for sentence in said for other in main_clauses(sentence))
        return None if is_elsewhere else found

    def _asserted(self, clause: Span) -> Span | None:
        return asserted(self.accepted, clause, self._question, self._case_sensitive)

    def _in_clause(self, clause: Span) -> Reading:
        if _is_one_of_a_list(clause):
            return unsettled(clause)
        if place := self._asserted(clause):
            return self._reading(place, self.accepted[0])
        if offers_several(clause) or DENIAL.search(clause.text):
            return unsettled(clause)
        if len(bold := list(_BOLD.finditer(clause.text))) == 1:
            found = self._reading(clause.part(*bold[0].span(1)))
        else:
            lead = _COMPLEMENT.match(clause.text)
            found = self._reading(clause.part(lead.end()) if lead else clause)
        # The clause has an accepted phrase, and does not assert it.
        return unsettled(clause) if found.value in self.accepted else found

    def _reading(self, place: Span, value: tuple[str, ...] | None = None) -> Reading:
        value = value or phrase_of(place.text, self._case_sensitive) or None
        place = place.strip(_EDGES) or place
        return Reading(value, place, f'"{shorten(place.text, 80)}"')


def _is_one_of_a_list(clause: Span) -> bool:
    """Whether a few words stand beside others like them, after semicolons or as bullets."""
    if len(clause.text.split()) > 4:
        return False
    around = clause.before(60).text + clause.text + clause.after(60).text
    is_item = re.match(_BULLET, clause.text) or re.search(rf"(?:\A|\n){_BULLET}\Z", clause.before(8).text)
    is_bulleted = is_item and len(re.findall(rf"(?m)^{_BULLET}", around)) > 1
    return bool(is_bulleted or re.match(r"; ?[A-Z]\w+(?: \w+)?(?:;|\W*\Z)", clause.after(60).text))


def polarity_of(text: str) -> bool | None:
    """True for a word such as "yes" or "True", False for its opposite, and None for any other text."""
    word = text.strip().removesuffix(".").casefold()
    return True if word in words.YES else False if word in words.NO else None


class YesOrNo(AnswerKind):
    """A reading's value is True or False. "Yes" and "true" are one answer."""

    def in_marked(self, passage: Span) -> Reading | None:
        if not (found := self._stated(passage)) or found.value is None:
            return found
        rest = found.span.after(300)
        for correction in list(_CORRECTS_POLAR.finditer(rest.text))[-1:]:
            return Reading(polarity_of(correction[1]), rest.part(*correction.span(1)), f'"{correction[1]}"')
        return found

    def _stated(self, passage: Span) -> Reading | None:
        first = sentences(passage)[0]
        if _BOTH_POLES.search(first.text):
            return unsettled(first)
        if opening := _OPENS_POLAR.match(first.text):
            return Reading(polarity_of(opening[1]), first.part(*opening.span(1)), f'"{opening[1]}"')
        for clause in reversed(main_clauses(first)):
            if (stated := list(_STATES_POLAR.finditer(clause.text))) and not declines(clause):
                said = stated[-1]
                if DENIAL.search(clause.text[max(said.start() - 30, 0) : said.start()]):
                    return unsettled(clause)
                if said["denied"] and said["word"].lower() != "true":
                    return unsettled(clause)
                place = clause.part(said.start("denied" if said["denied"] else "word"), said.end())
                return Reading(polarity_of(said["word"]) and not said["denied"], place, f'"{place.text}"')
        return None

    def in_prose(self, said: list[Span]) -> Reading | None:
        said = [each for each in said if not REMARK.match(each.text) and is_statement(each)]
        if not said or declines(said[-1]):
            return None
        first, last = self.in_marked(said[0]), self.in_marked(said[-1])
        is_final = CONCLUSION.match(said[-1].text) or len(said[-1].text.split()) <= 2
        return last if last and (is_final or not first) else first
