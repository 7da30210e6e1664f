"""Lists and objects that a spreadsheet cell holds as text: in JSON, or as Python, pandas and NumPy print them."""

import ast
import json
import re
import unicodedata
import warnings
from collections import deque
from typing import Any

from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.tables.table import MAX_DEPTH, WrittenFloat

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<text>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")
        |(?P<number>-?\d++(?:\.\d*+)?(?:[eE][-+]?\d++)?)
        |(?P<word>True|False|None|true|false|null|nan|NaN)
        |(?:np\.\w++|array|list)\(|(?:,\s*+dtype=[^)]*+)?\)  # NumPy's wrappers, as in array([1], dtype=int32)
        |(?P<mark>[][{},:])
    )""",
    re.VERBOSE | re.DOTALL,
)
_WORDS = {"true": True, "false": False}

Tokens = deque[tuple[str, str]]


def flat_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """A row's other columns, with the keys of a "metadata" object among them in its place. A column keeps its name."""
    name = next((name for name in metadata if name.casefold() == "metadata"), "")
    if not isinstance(nested := structure_in(metadata.get(name)), dict):
        return dict(metadata)
    columns = {key: value for key, value in metadata.items() if key != name}
    return columns | {f"{name}.{key}" if key in columns else key: value for key, value in nested.items()}


def structure_in(value: Any) -> Any:
    """The list or object that a text spells, or else the value itself."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    try:
        tokens = _tokens(value.strip())
        parsed = _value(tokens, 0)
    except (IndexError, SyntaxError, ValueError):
        return value
    return value if tokens else parsed


def _tokens(text: str) -> Tokens:
    tokens: Tokens = deque()
    position = unclosed = 0
    while position < len(text):
        if not (found := _TOKEN.match(text, position)):
            raise ValueError(text)
        if kind := found.lastgroup:
            tokens.append((kind, found[kind]))
        elif (unclosed := unclosed + (1 if found[0].endswith("(") else -1)) < 0:
            raise ValueError(text)
        position = found.end()
    return tokens


def _value(tokens: Tokens, depth: int) -> Any:
    kind, text = tokens.popleft()
    if kind == "text":
        return unicodedata.normalize("NFC", clean_text(_unquoted(text)))
    if kind == "number":
        return int(text) if text.lstrip("-").isdecimal() else WrittenFloat(text)
    if kind == "word":
        return _WORDS.get(text.lower())
    if text not in "[{" or depth > MAX_DEPTH:
        raise ValueError(text)
    items: list[Any] = []
    while tokens[0] != ("mark", "]" if text == "[" else "}"):
        item = _value(tokens, depth + 1)
        if text == "{":
            if not isinstance(item, str | int) or tokens.popleft() != ("mark", ":"):
                raise ValueError(text)
            item = (str(item), _value(tokens, depth + 1))
        items.append(item)
        if tokens[0] == ("mark", ","):  # NumPy leaves the commas out
            tokens.popleft()
    tokens.popleft()
    return items if text == "[" else dict(items)


def _unquoted(text: str) -> str:
    if "\\" not in text:
        return text[1:-1]
    try:
        return str(json.loads(text, strict=False))
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # of an unknown escape, as in '\pi'
            return str(ast.literal_eval(text.replace("\n", "\\n")))
