"""Finds the options that a reply picks where a question has several right ones."""

import re

from evalhub.engine.grading.reading import vocabulary as words
from evalhub.engine.grading.reading.mentions import offers_several
from evalhub.engine.grading.reading.prose import DENIAL, main_clauses, sentences
from evalhub.engine.grading.reading.reader import AnswerKind
from evalhub.engine.grading.reading.span import Reading, Span, unsettled

_ITEM = r"[(\[*'\x22]{0,3}[A-Z](?![a-z\d])[)\]*'\x22]{0,3}"
_LISTED = re.compile(rf"(?<![A-Za-z]){_ITEM}(?:(?:[,;+/\u3001] ?|,? (?:{words.AND}) | )?{_ITEM}){{0,25}}")
_LABEL = re.compile(r"(?<![\w'])([A-Z])(?:\)|[.:] )")


class LetterSets(AnswerKind):
    """A reading's value is the letters in order, as in "A, C"."""

    def in_marked(self, passage: Span) -> Reading | None:
        labels = _LABEL.findall(passage.text)  # "A. Two, C. Five"
        clause = passage if len(labels) > 1 else next(iter(main_clauses(sentences(passage)[0])), passage)
        listed = max(_LISTED.finditer(clause.text), key=lambda found: len(found[0]), default=None)
        if not listed:
            return None
        if DENIAL.search(clause.text) or offers_several(Span.of(clause.text.replace("/", ","))):
            return unsettled(clause)
        letters = ", ".join(sorted(set(labels if len(labels) > 1 else re.findall("[A-Z]", listed[0]))))
        return Reading(letters, clause if len(labels) > 1 else clause.part(*listed.span()), letters)

    def in_prose(self, said: list[Span]) -> Reading | None:
        readings = (self.in_marked(each) for each in (*said[-1:], *said[:1]))
        return next((found for found in readings if found and (len(said) == 1 or "," in found.shown)), None)
