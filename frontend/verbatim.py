"""Text from a trace as HTML that holds exactly its characters.

Whatever helps a reader, such as the indentation of JSON or the name of an invisible character, is drawn by the style
sheet from an attribute. So it is no part of the page's text, and is not copied with it.
"""

import re
import unicodedata
from collections.abc import Iterator
from html import escape

from evalhub.engine.core.escapes import decoded, is_json
from frontend.patches import patch_lines

MAX_LAID_OUT = 200_000
"""Characters of JSON. Past this, the browser would take seconds over the indentation."""
MAX_INDENT = 12
UNICODE_ESCAPES = re.compile(r"(?<!\\)(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")
_INVISIBLE = (
    "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u00ad\u200b\u2028\u2029\u202a-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb"
    "\U000e0000-\U000e007f"
)
HIDDEN = re.compile(f"[{_INVISIBLE}]|\r(?!\n)")
"""A character that draws nothing, or that reorders the text around it."""
_NAMED = re.compile(f"[{_INVISIBLE}\r\u061c\u200e\u200f]{{1,64}}")
_NAMES = {"\r": "CR", "\x1b": "ESC", "\x07": "BEL", "\x08": "BS", "\u200b": "ZWSP", "\ufeff": "BOM", "\u00ad": "SHY"}
_NAMES |= {"\u200e": "LRM", "\u200f": "RLM", "\u061c": "ALM"}
_JSON_TOKEN = re.compile(r'"(?:[^"\\]+|\\.)*+"|\[\s*\]|\{\s*\}|[\[{,] *|[\]}]')
_ESCAPE = re.compile(r"\\.")
Insert = tuple[int, str]
"""An index into the text, and the tag that goes before it."""


def characters(text: str) -> str:
    """The text escaped, with each invisible character named and kept from acting on its neighbours."""
    return _NAMED.sub(_named, escape(text))


def verbatim(text: str, marked: tuple[int, int] | None = None, is_patch: bool = False) -> str:
    """Escaped text, with a patch coloured and JSON indented. `marked` is the start and end of words to highlight."""
    is_one_line = len(text) <= MAX_LAID_OUT and "\n" not in text.strip()
    inserts = list(_json_breaks(text) if is_one_line and is_json(text) else _patch_tags(text, is_patch))
    pieces: list[str] = []
    at = 0
    for place, tag in [*inserts, (len(text), "")]:
        start, end = (min(max(each, at), place) for each in marked or (at, at))
        words = f"<mark>{characters(text[start:end])}</mark>" if start < end else ""
        pieces += characters(text[at:start]), words, characters(text[end:place]), tag
        at = place
    return "".join(pieces)


def with_escapes_glossed(text: str) -> str:
    r"""Escaped text, with ü drawn before \u00fc."""
    if "\\u" not in text:
        return characters(text)
    return UNICODE_ESCAPES.sub(_glossed, characters(text))


def _glossed(escapes: re.Match[str]) -> str:
    meaning = _NAMED.sub("", decoded(escapes[0]))
    return f'<span class="escape" data-means="{escape(meaning)}">{escapes[0]}</span>'


def _named(run: re.Match[str]) -> str:
    names = " ".join(map(_name_of, run[0]))
    # An HTML parser turns a bare CR into LF, but keeps one that is written as a reference.
    kept = run[0].replace("\r", "&#13;")
    return f'<span class="invisible" data-name="{names}">{kept}</span>'


def _name_of(character: str) -> str:
    if "\u202a" <= character <= "\u202e" or "\u2066" <= character <= "\u2069":
        return unicodedata.bidirectional(character)
    return _NAMES.get(character) or f"U+{ord(character):04X}"


def _patch_tags(text: str, is_patch: bool) -> Iterator[Insert]:
    for start, end, kind in patch_lines(text, is_patch):
        yield from ((start, f'<span class="patch-{kind}">'), (end, "</span>"))


def _json_breaks(text: str) -> Iterator[Insert]:
    def line_break(place: int, depth: int) -> Insert:
        return place, f'<span class="break" data-indent="{"  " * min(depth, MAX_INDENT)}"></span>'

    depth = 0
    for token in _JSON_TOKEN.finditer(text):
        sign = token[0].rstrip()
        if sign.startswith('"'):
            line_ends = (each.end() for each in _ESCAPE.finditer(text, *token.span()) if each[0] == "\\n")
            yield from (line_break(end, depth + 1) for end in line_ends if end < token.end() - 1)
        elif sign in ("[", "{", ","):
            depth += sign != ","
            yield line_break(token.end(), depth)
        elif sign in ("]", "}"):
            depth -= 1
            yield line_break(token.start(), depth)
