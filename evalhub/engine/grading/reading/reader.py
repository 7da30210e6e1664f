"""The one search for a reply's final answer. What counts as an answer is left to an `AnswerKind`."""

import re
from dataclasses import dataclass
from typing import Protocol

from evalhub.engine.core.events import Transcript
from evalhub.engine.grading.reading.markers import marked_passages
from evalhub.engine.grading.reading.prose import declines, ends_of, sentences
from evalhub.engine.grading.reading.reply import answering_part, json_answer
from evalhub.engine.grading.reading.span import Reading, Span

_NEARBY = 240
_MODAL = r"(?:could|might|may)"
_MAYBE = r"(?:maybe|perhaps|possibly)"
# An alternative follows these words, or comes before those of `_ALSO_POSSIBLE`.
_OR_ELSE = re.compile(
    rf"(?:\bor,? (?:{_MAYBE}|else|alternatively|(?:it )?{_MODAL} be)|(?<=[.!?\n] )or(?!, in\b)|(?<=\n)or"
    rf"|\b{_MODAL} (?:also|equally|just as (?:well|easily)|instead) be"
    rf"|(?:\b(?:but|though|although|however,?)|[,;.]) (?:(?:it|that|this|the answer) {_MODAL}(?: well)? be|{_MAYBE})"
    r"|\balternatively[,:]?(?: it(?:'s| is| could be)| the answer (?:is|could be)|(?= \W{0,2}\w+\W*$)))"
    r"\b(?! (?:written|expressed|stated|called|known|put|spelled|seen|shown|solved|found|used|useful|helpful|worth|we"
    r"|you"
    r"|in|as|that|because|equivalently|simply|more|to)\b),? ?",
    re.IGNORECASE,
)
_ALSO_POSSIBLE = re.compile(
    r"(?:[.;,]? (?:but|though|although|however,?|and)|[.;,]) (?P<other>[^.;,\n]{1,40}?) "
    rf"(?:(?:is|would be|seems) (?:also|equally|just as) |{_MODAL} (?:also )?(?:be )?(?:also )?)"
    r"(?:possible|plausible|correct|right|valid|likely|acceptable|works?|the answer)\b",
    re.IGNORECASE,
)
_MAY_HEDGE = re.compile(r"\b(?:or|could|might|may|maybe|perhaps|possibly|alternatively|also|equally|just)\b")
_FENCED = re.compile(r"\s*+```\w*+\n([^`]*+)```\s*+")
_WITHDRAWN = re.compile(r"[\W_]{0,4}\? ?\W{0,3}(?:no|nope|not)\b", re.IGNORECASE)
_NEGATED = re.compile(r"[\W_]*(?:(?:definitely|certainly|clearly|probably|surely) )?(?:not|neither|never)\b", re.I)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    question: str = ""
    is_cut_off: bool = False

    @classmethod
    def of(cls, transcript: Transcript) -> "Reply":
        said = transcript.last_said
        is_cut_off = said is not None and said.stop_reason == "length"
        return cls(transcript.output, transcript.question, is_cut_off)


class AnswerKind(Protocol):
    """How to find an option, a number, an expression or a phrase. None means that there is none to be found."""

    def in_marked(self, passage: Span) -> Reading | None:
        """Find the answer in a passage that the reply marks as its answer."""

    def in_prose(self, said: list[Span]) -> Reading | None:
        """Find the answer in the sentences of a reply that marks none."""

    def agree(self, one: Reading, other: Reading) -> bool:
        """Whether two readings give one answer, so that offering both is no hedge."""
        return bool(one.value == other.value)

    def is_literal(self, passage: Span) -> bool:
        """Whether the passage is an answer word for word, though it may read like a denial, a refusal or working."""
        return False


def find_answer(reply: Reply, kind: AnswerKind) -> Reading | None:
    """A reply's final answer, or None if it gives none, declines, denies or hedges."""
    whole = answering_part(reply.text, reply.question)
    if (said := json_answer(whole)) is not None:
        found = _in_marked(said, kind) or _in_passage(said.strip(), kind) or kind.in_prose(sentences(said))
    else:
        found = _in_marked(whole, kind) or _in_prose(whole, kind, reply)
    return found if found and found.value is not None and not _is_hedged(found, kind) else None


def marked_answer(whole: Span) -> Span | None:
    """The passage that a reply marks as its answer, for a caller that does not know the kind of answer."""
    marked = (each.passage for each in marked_passages(whole) if not each.opens_working)
    return json_answer(whole) or next(marked, None)


def final_passage(text: str, question: str = "") -> Span:
    """What a reply marks as its answer, or else all of it."""
    marked = marked_answer(whole := answering_part(text, question))
    return whole if marked is None else marked


def final_words(text: str) -> str:
    return final_passage(text).text


def _in_marked(whole: Span, kind: AnswerKind) -> Reading | None:
    for passage, opens_working in marked_passages(whole):
        if (not opens_working or kind.is_literal(passage)) and (found := _in_passage(passage, kind)):
            return found
    return None


def _in_passage(passage: Span, kind: AnswerKind) -> Reading | None:
    if not passage:
        return None
    if kind.is_literal(passage):
        return kind.in_marked(passage)
    if _NEGATED.match(passage.text):
        # "The answer is not 12 but 15."
        instead = re.search(r"\bbut(?: rather)? ", passage.text)
        return kind.in_marked(passage.part(instead.end())) if instead else None
    first = sentences(passage)[0] if passage.text.strip() else passage
    if declines(first.part(0, len(re.split(r"[,;(]| because | since ", first.text)[0]))):
        return Reading(None, passage)
    found = kind.in_marked(passage)
    return None if found and _WITHDRAWN.match(found.span.after(20).text) else found


def _in_prose(whole: Span, kind: AnswerKind, reply: Reply) -> Reading | None:
    bare = whole.part(*fenced.span(1)) if (fenced := _FENCED.fullmatch(whole.text)) else whole
    if kind.is_literal(bare.strip()):
        return kind.in_marked(bare.strip())
    said = ends_of(whole)
    if reply.is_cut_off and len(said) > 2 and len(whole) + whole.offset >= len(reply.text.rstrip()):
        # Working that the token limit ended has not reached its answer, unless the reply opened with it.
        return kind.in_prose(said[:1]) if len(said[0].text.split()) <= 3 else None
    return kind.in_prose(said)


def _is_hedged(found: Reading, kind: AnswerKind) -> bool:
    """Whether the words around an answer offer another one as possible."""
    before, after = found.span.before(_NEARBY), found.span.after(_NEARBY)
    if not _MAY_HEDGE.search(f"{before.text[-60:]} {after.text}".lower()):
        return False
    after = after.part(0, len(after.text.partition("\n\n")[0]))
    others = [after.part(link.end()) for link in _OR_ELSE.finditer(after.text)]
    others += [after.part(*link.span("other")) for link in _ALSO_POSSIBLE.finditer(after.text)]
    readings = [kind.in_marked(said[0]) for other in others if (said := sentences(other))]
    # The answer may itself be the alternative: "It might be 12, or maybe 15."
    links = [link for link in _OR_ELSE.finditer(before.text) if len(before) - link.end() <= 10]
    if links and (earlier := sentences(before.part(0, links[-1].start()))):
        is_tentative = re.search(rf"(?i)\b(?:{_MODAL}|{_MAYBE}|probably|either)\b", earlier[-1].text)
        is_weighed = is_tentative or "or" in links[-1][0].lower() or "also" in links[-1][0]
        readings += [kind.in_prose(earlier[-1:])] if is_weighed else []
    return any(other and (other.value is None or not kind.agree(found, other)) for other in readings)
