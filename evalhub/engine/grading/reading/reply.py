"""The part of a reply in which its answer may stand: before any run-on into another question, after any retraction."""

import json
import re
import unicodedata
from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.grading.answers import TAIL, json_values, visible
from evalhub.engine.grading.reading import vocabulary
from evalhub.engine.grading.reading.markers import has_marker
from evalhub.engine.grading.reading.prose import content_words
from evalhub.engine.grading.reading.span import Span, lowered

_END_OF_TURN = re.compile(r"<\|(?:endoftext|end_of_text|im_end|eot_id|end|return)\|>|<end_of_turn>|</s>\s*(?:<s>|\Z)")
_NEXT_QUESTION = re.compile(
    rf"(?:(?<=\n)[ \t#*\[]{{0,8}}(?:{vocabulary.NEXT_QUESTION})(?: ?\d{{1,3}})?[*\]]{{0,2}} ?:"
    rf"|(?<=[.!] )(?:Question|Q):)"
)
_UNSAID = re.compile(r"~~[^~\n]{1,200}~~|(?<=\])\(https?://[^\s()]{1,500}(?:\([^\s()]{1,100}\))?\)")
"""Struck-out words, and the address of a Markdown link."""
_SENTENCE_GAP = re.compile(r"(?<=[.!\u3002]) +|\n+")
_RETRACTION = re.compile(
    r"\b(?:(?:wait|no|actually|hmm+|oops|sorry|hold on)\b[ ,.!:\u2014-]{1,4}){1,3}(?:that|this|it|which)"
    r"(?:'s| is| was| seems)? ?(?:wrong|incorrect|off|a mistake|(?:not|n't|can't be|cannot be) (?:right|correct))\b"
    r"|\b(?:i(?: have|'ve)? made (?:a|an) (?:\w+ )?(?:mistake|error)|scratch that|i take (?:that|it) back)\b"
)
_ANSWER_KEYS = (
    *("finalanswer", "answer", "correctanswer", "answerletter", "answerchoice", "choice", "selectedoption"),
    *("correctoption", "option", "letter", "result", "label", "prediction", "antwort", "réponse", "respuesta", "答案"),
)
_QUOTED_ANSWER = re.compile(
    r"""["'](?:(?:final[_ ]?)?answer|choice|option)["']\s*:\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,}]+))""", re.I
)
_MAX_RUN_ONS = 20
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|__)(?=[^\s*])[^*\n]{1,300}?(?<=\S)\1(?![^\W_]|\*)")
_FORMATTING = re.compile(
    r"\\(?:text\w*|math(?:rm|bf|tt)|boxed)\{((?:\\.|[^{}\\])*)\}|\A\$([^$]+)\$(?=\.?\Z)|\A\\\((.+)\\\)(?=\.?\Z)"
)


class _OneForOne(dict[int, int]):
    """For `str.translate`: ASCII for full-width forms, curly quotes, odd spaces and other scripts' digits."""

    def __missing__(self, code: int) -> int:
        character = chr(code)
        if character.isdecimal():
            plain = ord(str(unicodedata.decimal(character)))
        elif 0xFF01 <= code <= 0xFF5E:
            plain = code - 0xFEE0
        else:
            plain = ord(" ") if unicodedata.category(character) == "Zs" else code
        self[code] = plain
        return plain


_PLAIN = _OneForOne(str.maketrans("\u2018\u2019\u201c\u201d\u2212\u2011\u066b\u066c", "''\"\"--.,"))


def plain(text: str) -> str:
    """The text with one spelling for each character that has several. Positions are those of `visible(text)`."""
    return text if text.isascii() else visible(text).translate(_PLAIN)


def without_emphasis(text: str) -> list[int] | None:
    """The positions of the characters other than Markdown's marks of bold or italics. None if it has no such marks."""
    marks: set[int] = set()
    for found in _EMPHASIS.finditer(text) if "*" in text or "__" in text else ():
        marks.update(range(*found.span(1)), range(found.end() - len(found[1]), found.end()))
    return [at for at in range(len(text)) if at not in marks] if marks else None


def unformatted(text: str) -> str:
    """A short answer without Markdown's emphasis and backticks, or LaTeX's boxes, text commands and escapes."""
    text = _EMPHASIS.sub(lambda found: found[0][len(found[1]) : -len(found[1])], text)
    text = re.sub(r"`|\A\*\*|\*\*(?=\.?\Z)", "", text.strip()).strip()  # the other half may be around its marker
    for _ in range(3):
        text = _FORMATTING.sub(r"\1\2\3", text)
    return re.sub(r"\\([{}%$&_ ])", r"\1", text).strip()


def own_part(text: str, question: str = "") -> str:
    """A reply up to where a base model starts on a question of its own making."""
    if (end := _END_OF_TURN.search(text)) and text[: end.start()].strip():
        text = text[: end.start()]
    for _, header in zip(range(_MAX_RUN_ONS), _NEXT_QUESTION.finditer(text), strict=False):
        before, asked = text[: header.start()], text[header.end() : header.end() + 300].strip().partition("\n")[0]
        if has_marker(before):
            return before
        # A chat model may restate the question, under a heading or after a line that leads in.
        is_heading = header[0].lstrip().startswith(("*", "#")) or before.rstrip().endswith(":")
        is_apart = before.endswith(("\n\n", "\n\r\n")) or "\n" not in before.strip()
        if before.strip() and is_apart and not is_heading and not _restates(asked, question):
            return before
    return text


def _restates(line: str, question: str) -> bool:
    words = content_words(line)
    return bool(words) and len(words & content_words(question)) >= 0.85 * len(words)


def answering_part(text: str, question: str = "") -> Span:
    """The reply's own part, from its last retraction on, with struck-out words and links' addresses blanked."""
    text = own_part(plain(text), question)
    offset, text = max(len(text) - TAIL, 0), text[-TAIL:]
    text = _UNSAID.sub(lambda unsaid: " " * len(unsaid[0]), _without_cut_repeat(text))
    start = max((found.end() for found in _RETRACTION.finditer(lowered(text))), default=0)
    return Span.of(text[start:], offset + start)


def _without_cut_repeat(text: str) -> str:
    """Drop the cut-off last repeat of a model that loops to its token limit: "It is 121. It is 121. It is 12"."""
    *said, last = _SENTENCE_GAP.split(text[-600:])
    is_cut = len(said) > 1 and said[-1] == said[-2] and said[-1].startswith(last)
    return text.removesuffix(last) if is_cut else text


def json_answer(reply: Span) -> Span | None:
    """The value of "answer", or of a key like it, in a reply that is or ends with a JSON object."""
    text = reply.text
    if ":" not in text or not ("{" in text and ('"' in text or "'" in text)):
        return None
    is_last = not has_marker(text[text.rfind("}") + 1 :]) if "}" in text else True
    for value in reversed(list(json_values(text, openers="{"))) if is_last else ():
        if (said := _under_answer_key(value)) is not None:
            place = text.rfind(json.dumps(said, ensure_ascii=False)[1:-1])
            return Span.of(plain(said), reply.offset + reply.start + max(place, 0))
    # JSON that is cut off or broken, or a Python dict.
    if is_last and (found := list(_QUOTED_ANSWER.finditer(text))):
        start, end = found[-1].span(found[-1].lastindex or 0)
        return Span.of(text[start:end], reply.offset + reply.start + start)
    return None


def _under_answer_key(value: Any) -> str | None:
    if not isinstance(value, dict):
        return None
    fields = {re.sub(r"[\W_]", "", key).casefold(): item for key, item in value.items()}
    for key in (key for key in _ANSWER_KEYS if key in fields):
        said = fields[key]
        if isinstance(said, dict):
            return _under_answer_key(said) or as_text(said.get("value", said))
        return ", ".join(map(as_text, said)) if isinstance(said, list) else as_text(said)
    return next(filter(None, map(_under_answer_key, fields.values())), None)
