"""The passages that a reply marks as its answer: in a box, in tags, or after words such as "the answer is"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evalhub.engine.grading.answers import boxes_in
from evalhub.engine.grading.reading import vocabulary as words
from evalhub.engine.grading.reading.prose import sentences
from evalhub.engine.grading.reading.span import PADDING, Span, lowered

MAX_PASSAGE = 2_000
_MAX_MARKERS = 4
_LAST_WORDS = 120
_GAP = r"[ \t*_]{0,6}"
_IS = r"(?:is|are|(?:would|should|must|will|has to|seems to|appears to) be|remains|becomes|comes (?:out )?to)\b"
_SUBJECT = (
    rf"(?:{words.ANSWER_NOUNS})(?: (?:{words.ANSWER_ADJECTIVES}))?|answer (?:choice|option|letter)|final result"
    r"|(?:correct|right|best|final|my) (?:answer )?(?:option|choice|letter|response|pick)(?: letter)?"
)
_QUALIFIER = r"(?: (?:to|for) (?:th(?:e|is)|your) (?:\w+ )?(?:question|problem|puzzle|riddle)| here| \([\w ]{1,20}\))?"
_VERB = rf"(?:,? ?(?:therefore|thus|then),? )?(?:{_IS}|(?<=[ *_])(?:{words.COPULAS})\b)(?: as follows)?{_GAP}:?"
_MARKER = re.compile(
    rf"####|^[ \t*]{{0,6}}a:|{words.UNSPACED_MARKERS}"
    rf"|\b(?:{_SUBJECT}){_QUALIFIER}{_GAP}(?:{_VERB}|[:=\u2192\u2014]|[-\u2013](?= )|->|(?=\r?\n))",
    re.MULTILINE,
)
"""For text in lower case."""
_CORRECTION = re.compile(
    r"\b(?=[wnaoshmci])(?:(?:(?:wait|no|actually|oops|sorry|hmm+|hold on|my mistake|on second thoughts?"
    r"|on reflection)\b[ ,.!:\u2014-]{1,4})"
    r"{1,3}(?:I think )?(?:(?:it|that)(?:'s| is| should be| must be)|I meant?|make (?:that|it)"
    r"|should be)\b(?: actually)?"
    r"|\bcorrection ?:|\bit(?:'s| is) actually\b"
    r"|\bI(?:'ll| will)? (?:change|revise|switch) (?:my answer |it |that )?to\b"
    r"|\b(?:wait|no|actually|sorry|I mean)\b[ ,.!:\u2014-]{1,4}(?=[(*$]{0,3}(?-i:[A-Z]"
    r"|-?[\d.,]{1,20})[)*$.!]{0,4}\s*\Z))",
    re.IGNORECASE,
)
_SECOND_THOUGHTS = re.compile(r"\b(?:wait|actually|correct(?:ion|ed)|mistake|on reflection|recheck|revised?)\b", re.I)
# What makes "the answer is" something other than a claim.
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|suppose|assum(?:e|ing)|otherwise|(?:might|may|could) (?:think|say|guess|assume)"
    r"|(?:many|some|people|students)(?: \w+){0,2} (?:think|say|believe)|doubt"
    r"|(?:\w+n't|not) (?:think|believe|say|mean|sure|true)"
    r"|(?:wrong|incorrect|false|mistake|error) to (?:say|claim|think|conclude|state))\b"
    r"(?: that)?[^.!?\n,;]{0,30}\Z"
    r"|\b(?:wrong|incorrect|tempting|common|naive|intuitive|previous|earlier|initial|first|original|(?:check|verify)"
    r"(?:ing)?(?: the| our| my| this)?) \Z",
    re.IGNORECASE,
)
_COUNTERFACTUAL = re.compile(r"\b(?:if|had)\b[^.!?\n]{0,120}\Z", re.IGNORECASE)
_HEADING_START = re.compile(r"(?:\A|\n)[ \t#*_\d.\W]{0,12}(?:(?:the |my )?(?:final|correct) )?\Z", re.IGNORECASE)
_TAG = re.compile(r"<(?:final_)?answer>|\[ANSWER\]|<\|begin_of_(?:box|solution)\|>", re.IGNORECASE)
_TAG_END = re.compile(r"</(?:final_)?answer>|\[/ANSWER\]|<\|end_of_(?:box|solution)\|>|\Z", re.IGNORECASE)
_BLOCK = re.compile(r"\\\[(.*?)\\\]|\$\$(.*?)\$\$|```(?:[a-z]*\n)?(.*?)```", re.DOTALL)
_HEADING = re.compile(r"\d+[.:)][*_]* +[*_]*\w|[A-Za-z]+ +\w")
# In "A: B cells", or above a "B:", it labels the first option.
_FIRST_OPTION = re.compile(r" [B-HJ-Z] (?!is|because|since|or|and)[a-z]|(?:.*\n){1,4}?[ \t*]*B:")
_FIRST_STEP = re.compile(r"Step 1\b|1[.)][*_]* +\S|Let(?:'s| us| me) (?:think|work|solve|see|break|go|start)\b")
_PLACEHOLDER = re.compile(r"\W*(?:(?:your |the |final )*answer(?: here)?|letter|\.\.\.)?\W*", re.IGNORECASE)


class Marked(NamedTuple):
    passage: Span
    opens_working: bool = False
    """It reads like the start of a solution, as after the "A:" of a few-shot prompt."""


def has_marker(text: str) -> bool:
    """Whether the text has marked an answer, and not only announced one."""
    return any(not each.opens_working for each in marked_passages(Span.of(text)))


def marked_passages(reply: Span) -> Iterator[Marked]:
    """The marked passages, surest first: a correction, the last box, the last tags, then markers, latest first."""
    text = reply.text
    markers = [found for found in list(_MARKER.finditer(lowered(text)))[-50:] if _is_claim(found, text)][-_MAX_MARKERS:]
    enclosed = [*_last_box(reply), *_last_tagged(reply)]
    ends = [*(found.end() for found in markers), *(each.end - reply.start for each in enclosed)]
    corrections = list(_CORRECTION.finditer(text, max(ends, default=max(len(text) - _LAST_WORDS, 0))))
    # With nothing marked before it, a correction may be of a step, unless the reply ends with it.
    if corrections and (ends or len(sentences(reply.part(corrections[-1].end()))) == 1):
        yield Marked(_line_or_block(reply.part(corrections[-1].end())))
    in_words = [each for found in reversed(markers) if (each := _following(reply, found)).passage]
    if enclosed and in_words and _overrules(reply, enclosed[0], markers[-1]):
        yield in_words.pop(0)
    yield from map(Marked, enclosed)
    yield from in_words


def _overrules(reply: Span, enclosed: Span, marker: re.Match[str]) -> bool:
    """Whether a later marker replaces a box, which was then a step or a mistake."""
    between = reply.text[enclosed.end - reply.start : marker.start()]
    return bool(between) and (bool(_SECOND_THOUGHTS.search(between)) or between.lower().endswith("final "))


def _is_claim(marker: re.Match[str], text: str) -> bool:
    lead = marker.string[max(marker.start() - 130, 0) : marker.start()]
    following = text[marker.end() : marker.end() + MAX_PASSAGE]
    if marker[0] == "####":
        return not _HEADING.match(following.lstrip(PADDING)) and not lead.endswith("#") and following[:1] != "#"
    if marker[0].lstrip(PADDING) == "a:":
        return text[marker.end() - 2] == "A" and not _FIRST_OPTION.match(following)
    if marker[0].rstrip(PADDING)[-1:].isalpha() and marker.string.startswith(("\n", "\r"), marker.end()):
        is_announced = re.search(rf"\s(?:{_IS}|{words.COPULAS})$", marker[0].rstrip(PADDING)) or not marker[0].isascii()
        if not is_announced and not _HEADING_START.search(lead):
            return False
    return not _SUPPOSED.search(lead[-70:]) and not ("would be" in marker[0] and _COUNTERFACTUAL.search(lead))


def _last_box(reply: Span) -> list[Span]:
    boxes = (reply.part(start, end).strip() for start, end in reversed(boxes_in(reply.text)))
    return next(([box] for box in boxes if _is_filled(box)), [])


def _last_tagged(reply: Span) -> list[Span]:
    text = reply.text
    for tag in reversed(list(_TAG.finditer(text))[-_MAX_MARKERS:]):
        end = _TAG_END.search(text, tag.end())
        if end and _is_filled(inside := reply.part(tag.end(), min(end.start(), tag.end() + MAX_PASSAGE)).strip()):
            return [inside]
    return []


def _is_filled(inside: Span) -> bool:
    """Whether a box or tags hold an answer. A reply may repeat its instructions: "<answer>your answer</answer>"."""
    text = inside.text[:200]
    return bool(text) and text != "..." and not (re.search(r"[A-Za-z]{4}", text) and _PLACEHOLDER.fullmatch(text))


def _following(reply: Span, marker: re.Match[str]) -> Marked:
    rest = reply.part(marker.end(), marker.end() + MAX_PASSAGE)
    return Marked(_line_or_block(rest), _opens_working(marker, rest.text))


def _line_or_block(rest: Span) -> Span:
    rest = rest.part(0, MAX_PASSAGE).strip(PADDING + ":")
    if block := _BLOCK.match(rest.text):
        return rest.part(*block.span(block.lastindex or 0)).strip()
    return rest.part(0, len(rest.text.partition("\n")[0])).strip()


def _opens_working(marker: re.Match[str], passage: str) -> bool:
    """Whether the steps of a solution follow a marker, instead of the result."""
    text = passage.lstrip(PADDING)
    # "The answer is 1. It follows that" starts like a list, but on the marker's line and with no second item.
    if _FIRST_STEP.match(text) and (text[0] != "1" or not passage.partition("\n")[0].strip(PADDING) or "\n2" in text):
        return True
    # With no working before it, "Answer:" may label the whole reply, as "A:" does after "Q:".
    label = re.sub(r"[\s*_]", "", marker[0]).lower()
    if label != "a:" and (label not in ("answer:", "answer") or re.search(r"\d", marker.string[: marker.start()])):
        return False
    if re.match(r"(?i:option|choice) \(?[A-Z]\)?[,.]", text):
        return False
    steps = [each.text for each in sentences(Span.of(text.partition("\n\n")[0])) if re.search(r"\d", each.text)]
    if re.match(r"(?:- )?(?:A )?[A-Za-z]{2}", text):
        return len(steps) > 1 or text.partition("\n")[0].rstrip(PADDING).endswith(":")
    return len(steps) > 1 and all("=" in step for step in steps[:2])
