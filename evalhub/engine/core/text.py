"""Text and JSON made safe to store: no NUL, no lone surrogate, no NaN."""

import hashlib
import json
import math
import re
from collections.abc import Sequence
from typing import Any

import orjson

from evalhub.engine.core.errors import InputError

NUL_MARKER = "\u2400"
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_SUSPECT_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
_encode_sorted = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def clean_text(text: str) -> str:
    if "\x00" not in text if text.isascii() else not _UNSTORABLE.search(text):
        return text
    # The round trip joins a surrogate pair that arrived in two stream chunks, and replaces the lone ones.
    return text.replace("\x00", NUL_MARKER).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def clean(value: Any) -> Any:
    """Return a JSON value that both databases and a strict parser accept."""
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {clean_text(str(key)): clean(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean(item) for item in value]
    return value


def dumps(value: Any) -> str:
    """Strict, compact JSON that keeps the order of keys."""
    try:
        data = orjson.dumps(value, default=_as_list)
    except TypeError:  # a lone surrogate, or an integer of more than 64 bits
        return _encode(clean(value))
    return _encode(clean(value)) if b"\\u0000" in data else data.decode()


def _as_list(value: Any) -> list[Any]:
    if not isinstance(value, tuple):
        raise TypeError
    return list(value)


def loads(text: str) -> Any:
    """Parse JSON from outside, and clean it."""
    value = json.loads(text)
    may_be_unstorable = ("\\u" in text and _SUSPECT_ESCAPE.search(text)) or "NaN" in text or "Infinity" in text
    return clean(value) if may_be_unstorable else value


def maybe_json(value: Any) -> Any:
    """The value that a text holds as JSON, or else what was given."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def digest(value: Any) -> str:
    """A hash of a JSON value that ignores the order of keys."""
    return hashlib.sha256(_encode_sorted(value).encode()).hexdigest()


def as_text(value: Any) -> str:
    """Text as it is, nothing as "", and anything else as JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def shorten(text: str, limit: int = 200) -> str:
    """The start of a text, on one line of at most `limit` characters, and fit to store."""
    line = text[: limit + 1]
    if not line.isprintable() or "  " in line or line.startswith(" ") or line.endswith(" "):
        line = " ".join(clean_text(text[: limit * 4]).split())
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"


def shared_start(left: Sequence[object], right: Sequence[object]) -> int:
    """How many characters or items two sequences start with in common."""
    pairs = enumerate(zip(left, right, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(left), len(right)))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share_in(text: str) -> float:
    """Parse a share as people type one: 0.02, or 2%."""
    try:
        return float(text.strip().removesuffix("%")) / (100 if text.strip().endswith("%") else 1)
    except ValueError:
        raise InputError(f'"{shorten(text, 40)}" should be a number such as 0.02, or 2%.') from None
