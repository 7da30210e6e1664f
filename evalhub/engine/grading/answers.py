"""What graders share in reading replies and targets: accepted answers, boxes, and JSON among prose."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from evalhub.engine.core.text import as_text, shorten

# Reply text beyond this, counted from its end, is not searched for an answer. It bounds the work on a runaway reply.
TAIL = 200_000
_BOX = re.compile(r"\\(?:boxed|fbox|framebox)(?:\s*\{|\s+([^\s${}]+?)(?=[.,]?(?:[\s$]|\\[)\]]|\Z)))")
_MAX_BOXES = 50
_MAX_BOX = 4_000
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u2060\ufeff\u00ad"))
_MAX_JSON_STARTS = 500


def visible(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_INVISIBLE)


def quoted(value: Any) -> str:
    return f'"{shorten(as_text(value), 120)}"'


def alternatives(target: Any) -> list[str]:
    """The accepted answers. A list as target means that any of its items is right."""
    items = target if isinstance(target, list) else [target]
    if any(isinstance(item, dict | list) or not as_text(item).strip() for item in items):
        raise ValueError("should be text, or a list of accepted texts")
    return [as_text(item) for item in items]


def boxes_in(text: str) -> list[tuple[int, int]]:
    """Where the content of each of the last \\boxed{} starts and ends. A box that is never closed is left out."""
    places = []
    for box in list(_BOX.finditer(text))[-_MAX_BOXES:]:
        if box[1]:
            places.append(box.span(1))
            continue
        depth = 1
        for brace in re.finditer(r"\\.|[{}]", text[box.end() : box.end() + _MAX_BOX]):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if not depth:
                places.append((box.end(), box.end() + brace.start()))
                break
    return places


def last_boxed(text: str) -> str | None:
    return text[slice(*places[-1])] if (places := boxes_in(text)) else None


def json_values(text: str, openers: str = "{[", make_object: Callable[[list[Any]], Any] | None = None) -> Iterator[Any]:
    """Each outermost JSON object or array in a text, with or without a code fence or prose around it."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=make_object)
    opener = re.compile(f"[{re.escape(openers)}]")
    position = 0
    for _ in range(_MAX_JSON_STARTS):
        if not (found := opener.search(text, position)):
            return
        try:
            value, position = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            # What lies inside a broken value is a part of it, and not a value of its own.
            position = len(text) if error.msg.startswith("Unterminated") else max(error.pos, found.end())
        except (ValueError, RecursionError):
            return
        else:
            yield value


def listed_objects(text: str, key: str) -> list[dict[str, Any]]:
    """The objects in each JSON list that stands alone in a text, or under this key."""
    lists = (value.get(key) if isinstance(value, dict) else value for value in json_values(text))
    return [item for each in lists if isinstance(each, list) for item in each if isinstance(item, dict)]


def same_json(left: Any, right: Any) -> bool:
    """Equality in which 1 is 1.0, but true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same_json(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same_json, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def structured(target: Any) -> Any:
    """A target as JSON, whether its file held it as a value or as text."""
    if not isinstance(target, str):
        return target
    try:
        return json.loads(target)
    except (ValueError, RecursionError):
        raise ValueError("is not valid JSON") from None
