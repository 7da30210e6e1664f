"""OTLP's ids, attributes and values as plain ones, from JSON and from protobuf."""

import base64
import binascii
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from evalhub.engine.core.text import as_text, clean_text
from evalhub.engine.formats.traces.loose import dicts, dig

_HEX = re.compile(r"[0-9a-fA-F]+")


def json_id(value: Any) -> str:
    """A trace's or span's id in hex. OTLP's JSON has hex, and protobuf's own JSON has base64."""
    text = as_text(value)
    if _HEX.fullmatch(text):
        return text.lower()
    if len(text) in (12, 24) and text.endswith("="):
        with suppress(binascii.Error, ValueError):
            return base64.b64decode(text, validate=True).hex()
    return text


def json_attributes(pairs: Any) -> dict[str, Any]:
    if isinstance(pairs, dict):
        return pairs
    return {as_text(pair.get("key")): json_value(pair.get("value")) for pair in dicts(pairs)}


def json_value(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    kind, inner = next(iter(value.items()), ("", None))
    if kind.startswith("array"):
        return [json_value(item) for item in dicts(dig(inner, "values"))]
    if kind.startswith("kvlist"):
        return json_attributes(dig(inner, "values"))
    if kind.startswith("int") and isinstance(inner, str) and re.fullmatch(r"-?[0-9]{1,19}", inner):
        return int(inner)
    return inner


def proto_attributes(pairs: Iterable[Any]) -> dict[str, Any]:
    return {pair.key: proto_value(pair.value) for pair in pairs}


def proto_value(value: Any) -> Any:
    if text := value.string_value:
        return clean_text(text) if "\x00" in text else text
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [proto_value(item) for item in value.array_value.values]
    if kind == "kvlist_value":
        return proto_attributes(value.kvlist_value.values)
    if kind == "bytes_value":
        return base64.b64encode(value.bytes_value).decode()
    return getattr(value, kind) if kind else None
