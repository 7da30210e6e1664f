"""Reading a judge's reply. Only fields of a whole JSON object count, and never words in the prose or the reason."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from evalhub.engine.core.text import as_text, clean_text
from evalhub.engine.grading.answers import json_values, visible
from evalhub.engine.grading.rubric import CREDIT

Fields = dict[str, Any]


class Reading(NamedTuple):
    value: float
    reason: str
    events: list[int]


class Scale(NamedTuple):
    field: str
    read: Callable[[str], float | None]
    """From the field's text to a value from 0 to 1."""


def _number(text: str, least: float = 0, most: float = 1e9) -> float | None:
    return float(text) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text) and least <= float(text) <= most else None


VERDICT = Scale("verdict", lambda text: CREDIT.get("_".join(text.lower().replace("-", " ").split())))
RATING = Scale("rating", lambda text: None if (rating := _number(text, 1, 10)) is None else (rating - 1) / 9)
SCORE = Scale("score", lambda text: _number(text, 0, 1))


def objects_in(text: str) -> list[Fields]:
    """A text's JSON objects, with their keys in lower case. A key that is given two values has neither."""

    def keyed(pairs: list[tuple[str, Any]]) -> Fields:
        fields: Fields = {}
        for key, value in ((key.strip().lower(), value) for key, value in pairs):
            fields[key] = value if fields.get(key, value) == value else None
        return fields

    return list(json_values(visible(text), openers="{", make_object=keyed))


def is_one_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text, strict=False), dict)
    except (ValueError, RecursionError):
        return False


def read_one(text: str, scale: Scale, planted: Collection[Fields] = ()) -> Reading | None:
    """The verdict in a judge's reply, or None if it has none, or has two that disagree."""
    return _agreed((fields for fields in objects_in(text) if fields not in planted), scale)


def read_many(text: str, name: str, key: str, scale: Scale, planted: Collection[Fields]) -> dict[int, Reading]:
    """The items of the list `name`, by the number under their `key`."""
    numbered: dict[int, list[Fields]] = {}
    for fields in objects_in(text):
        for item in fields[name] if fields not in planted and isinstance(fields.get(name), list) else ():
            if isinstance(item, dict) and (number := _number(as_text(item.get(key)).strip())) and number.is_integer():
                numbered.setdefault(int(number), []).append(item)
    return {number: read for number, items in numbered.items() if (read := _agreed(items, scale))}


def _agreed(objects: Iterable[Fields], scale: Scale) -> Reading | None:
    answers = [fields for fields in objects if scale.field in fields]
    values = {scale.read(visible(as_text(fields[scale.field])).strip()) for fields in answers}
    if len(values) != 1 or (value := values.pop()) is None:
        return None
    cited = answers[-1].get("events")
    events = [seq for seq in cited if type(seq) is int] if isinstance(cited, list) else []
    return Reading(value, clean_text(as_text(answers[-1].get("reason"))), events)
