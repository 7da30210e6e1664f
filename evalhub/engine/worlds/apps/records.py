"""What the apps' states are made of, and the paging and searching that they share."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer, model_validator

from evalhub.engine.core.errors import ToolError
from evalhub.engine.core.text import shorten
from evalhub.engine.worlds.apps.comparing import folded

T = TypeVar("T")
HOUR, DAY = 3600, 86_400
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LAST_SECOND = 200_000_000_000
"""Late in the year 8307, which leaves room for any scenario's length."""


def seconds_of(value: Any) -> float:
    """Unix seconds, from themselves or from a date and time, which is UTC unless it says otherwise."""
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value.strip())
        except ValueError:
            raise ValueError("should be a time such as 2024-10-15 14:30:00") from None
        value = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if not isinstance(value, int | float) or not math.isfinite(value) or not -1e10 < value < LAST_SECOND:
        raise ValueError("should be a time such as 2024-10-15 14:30:00")
    return float(value)


def moment_of(seconds: float) -> datetime:
    return EPOCH + timedelta(seconds=seconds)


def time_text(seconds: float) -> str:
    return moment_of(seconds).isoformat(" ", "seconds")[:19]


def time_in(text: str | None, default: float = 0.0) -> float:
    """Unix seconds, from a tool's argument. A bad one raises `ToolError`."""
    try:
        return seconds_of(text) if text else default
    except ValueError as error:
        raise ToolError(f'"{shorten(text or "", 60)}" {error}.') from None


Time = Annotated[float, BeforeValidator(seconds_of), PlainSerializer(time_text)]


class Record(BaseModel):
    """A part of an app's state. Fields that it does not know are kept, and a null stands for the default."""

    model_config = ConfigDict(extra="allow", defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


def keyed_by(key: str) -> BeforeValidator:
    """A validator for a map by id, which may be written as a list, and whose records need not repeat their ids."""

    def keyed(value: Any) -> Any:
        if isinstance(value, list) and all(isinstance(item, dict) for item in value):
            pairs = {str(item.get(key, f"{key}-{number}")): item for number, item in enumerate(value, 1)}
            if len(pairs) < len(value):
                raise ValueError(f'has two records with the same "{key}"')
            value = pairs
        if not isinstance(value, dict):
            return value
        return {id_: item | {key: id_} if isinstance(item, dict) else item for id_, item in value.items()}

    return BeforeValidator(keyed)


def found(records: Mapping[str, T], id_: str, noun: str) -> T:
    if id_ not in records:
        raise ToolError(f'There is no {noun} "{shorten(id_, 80)}".')
    return records[id_]


def part_of(items: Sequence[T], offset: int, limit: int) -> Sequence[T]:
    if offset < 0 or limit < 0:
        raise ToolError("An offset or a limit cannot be negative.")
    if offset > len(items):
        raise ToolError(f"The offset {offset} is past the end. There are {len(items)}.")
    return items[offset : offset + limit]


def page(name: str, items: Sequence[Any], offset: int, limit: int) -> dict[str, Any]:
    shown = part_of(items, offset, limit)
    return {name: shown, "range": [offset, offset + len(shown)], "total": len(items)}


def mentions(query: str, texts: Iterable[str | None]) -> bool:
    """Whether each word of the query is somewhere in the texts, in any letter case and without accents."""
    whole = folded("\n".join(filter(None, texts)))
    return all(word in whole for word in folded(query).split())
