"""The outline of a rollout's events that its timeline draws, and finding text in them. Only that reads bodies."""

from typing import Any

from django.db.models import QuerySet

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.escapes import decoded
from evalhub.engine.core.event_text import text_of
from evalhub.engine.core.words import folded, without_digit_groups
from runs.models import Event, Rollout
from runs.results.filters import MEASURES

CHUNK = 25_000
MAX_FOUND = 20_000
"""SQLite binds 32,766 values at most."""
_COLUMNS = {
    "seq": "seq",
    "parent": "parent_seq",
    "kind": "kind",
    "actor": "actor",
    "name": "name",
    "start": "started_at",
    "duration": "duration",
    "waited": "waited",
    "simulated": "sim_time",
    "simulatedDuration": "sim_duration",
    "error": "is_error",
    "tokens": "tokens",
    "cost": "cost_usd",
}


def events_of(rollout: Rollout) -> QuerySet[Event]:
    return Event.objects.filter(rollout=rollout, set_aside=0).order_by("seq")


def edition_of(rollout: Rollout) -> int:
    """A number that changes when a rollout's events are replaced: by a restart, or by a live trace's new spans."""
    return events_of(rollout).values_list("id", flat=True).first() or 0


def outline_of(rollout: Rollout, after: int) -> dict[str, Any]:
    """The next events after a sequence number, as columns. `names` spells out the numbers in kind, actor and name."""
    stored = events_of(rollout).filter(seq__gt=after).annotate(tokens=MEASURES["tokens"])
    rows = list(stored.values_list(*_COLUMNS.values())[:CHUNK])
    values = zip(*rows, strict=True) if rows else [()] * len(_COLUMNS)
    columns: dict[str, Any] = dict(zip(_COLUMNS, values, strict=True))
    names: dict[str, int] = {}
    for column in ("kind", "actor", "name"):
        columns[column] = [names.setdefault(name, len(names)) for name in columns[column]]
    return {"columns": columns, "names": [name[:100] for name in names], "more": len(rows) == CHUNK}


def having_text(events: QuerySet[Event], text: str) -> list[int]:
    """The sequence numbers of the events that have a text, whatever its letter case, accents, spaces or escapes."""
    has_digits, has_spaces = any(map(str.isdecimal, text)), len(decoded(text).split()) > 1

    def plain(each: str) -> str:
        return " ".join(folded(each).split()) if has_spaces else folded(each)

    spellings = {plain(text.strip()), plain(decoded(text).strip()) or plain(text.strip())}
    numbers = {without_digit_groups(each) for each in spellings} if has_digits else set()
    found = []
    for seq, *parts in events.values_list("seq", "kind", "name", "body").iterator(500):
        held = plain(text_of(*parts))
        if any(each in held for each in spellings) or any(each in without_digit_groups(held) for each in numbers):
            found.append(seq)
    return found


def with_text(events: QuerySet[Event], text: str) -> QuerySet[Event]:
    """The events that have a text, out of one rollout's."""
    if len(found := having_text(events, text)) > MAX_FOUND:
        raise InputError(f"More than {MAX_FOUND:,} events have this text. Look for something rarer.")
    return events.filter(seq__in=found)
