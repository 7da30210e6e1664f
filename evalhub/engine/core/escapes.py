"""Decodes the escape sequences that tools leave in their output: JSON's, Python's and a terminal's."""

import json
import re

from evalhub.engine.core.text import clean_text, maybe_json

_JSON_ESCAPES = re.compile(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+')
_PRINTED_ESCAPES = re.compile(
    r"\\+(?P<space>[nrt])"
    r"|(?P<units>(?:\\{1,8}u[0-9a-fA-F]{4})+)"
    r"|(?P<bytes>(?:\\{1,8}x[0-9a-fA-F]{2})+)"
    r"|\\{1,8}U(?P<point>000[0-9a-fA-F]{5})"
    r"|\\+"  # consumed whole, so that a long run of backslashes is read once
)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def is_json(text: str) -> bool:
    """Whether the text is one JSON object, array or string."""
    return text.lstrip().startswith(("{", "[", '"')) and maybe_json(text) is not text


def unescaped(text: str) -> str:
    """JSON with the escapes in its strings decoded. Any other text is returned as it is."""
    if "\\" not in text or not is_json(text):
        return text
    return clean_text(_JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text))


def decoded(text: str) -> str:
    r"""The text with \n, \u00fc and \xc3\xbc decoded wherever they stand, and without terminal colours.

    This is a guess, since `C:\new` holds no line break. Use it beside the text, and never in its place.
    """
    return _COLOUR.sub("", clean_text(_PRINTED_ESCAPES.sub(_decode, text)))


def _decode(match: re.Match[str]) -> str:
    if match["space"]:
        return {"n": "\n", "r": "\r", "t": "\t"}[match["space"]]
    if match["point"]:
        return chr(int(match["point"], 16))
    if match["units"]:
        return bytes.fromhex(re.sub(r"\\+u", "", match[0])).decode("utf-16-be", "replace")
    if not match["bytes"]:
        return match[0]
    data = bytes.fromhex(re.sub(r"\\+x", "", match[0]))
    try:
        return data.decode()
    except UnicodeDecodeError:  # Python's ascii() writes ü as \xfc, where the repr of bytes has UTF-8
        return data.decode("latin-1")
