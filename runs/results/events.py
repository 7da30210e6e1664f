"""Reads, outlines and searches a rollout's events. A large body stays in the database until it is asked for."""

import json
from typing import Any

from django.db.models import Case, F, QuerySet, TextField, When

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.escapes import decoded
from evalhub.engine.core.event_text import text_of
from evalhub.engine.core.events import Transcript, is_model_call
from evalhub.engine.core.messages import Message
from evalhub.engine.core.model_input import sent_to, seqs_in_input
from evalhub.engine.core.words import folded, without_digit_groups
from evalhub.operations.base import Rows
from evalhub.operations.events import CallInput, GetCallInput, GetEvent, ListEvents, StoredEvent
from evalhub.operations.summaries import Tokens
from runs.jobs.caller import Caller
from runs.models import Event, Rollout
from runs.models.blobs import with_images
from runs.results.filters import MEASURES
from runs.results.lookup import find_row
from runs.results.transcripts import events_of

FOLD_ABOVE_CHARACTERS = 20_000
OUTLINE_CHUNK = 25_000
MAX_FOUND = 20_000
"""SQLite binds 32,766 values at most."""
_OUTLINE_COLUMNS = {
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


def with_small_bodies(events: QuerySet[Event]) -> QuerySet[Any]:
    """The events with a `small_body` in place of their body, which is None where that is large."""
    small = Case(When(size__lte=FOLD_ABOVE_CHARACTERS, then=F("body")), default=None, output_field=TextField())
    return events.defer("body").annotate(small_body=small)


def body_of(event: Any) -> dict[str, Any] | None:
    """An event's body, or None for a large one that `with_small_bodies` left out."""
    text = event.small_body if hasattr(event, "small_body") else event.body
    return json.loads(with_images(text)) if text else None


def list_events(request: ListEvents, caller: Caller) -> Rows[StoredEvent]:
    if request.find and not request.rollout:
        raise InputError('"find" needs a "rollout". To look in every trace, use search/.')
    events = _events().filter(**request.model_dump(include={"rollout", "kind", "set_aside", "seq"}, exclude_none=True))
    events = events.filter(rollout__run=request.run) if request.run else events
    return Rows(with_small_bodies(_with_text(events, request.find) if request.find else events), _result)


def get_event(request: GetEvent, caller: Caller) -> StoredEvent:
    return _result(find_row(_events(), request.event))


def get_input(request: GetCallInput, caller: Caller) -> CallInput:
    call = find_row(_events(), request.event)
    messages = [dict(message.to_dict()) for message in model_input(call)]
    return CallInput(messages=messages, rebuilt=is_input_rebuilt(call))


def _events() -> QuerySet[Event]:
    return Event.objects.filter(rollout__run__draft_of=None)


def _result(event: Event) -> StoredEvent:
    seconds = {f"{name}_s": getattr(event, name) for name in ("duration", "waited", "sim_time", "sim_duration")}
    return StoredEvent.of(
        event, rollout=event.rollout_id, tokens=Tokens.of(event.usage), body=body_of(event), **seconds
    )


def model_input(call: Event) -> list[Message]:
    """Every message that a model call was given. See `is_input_rebuilt` for how far that can be trusted."""
    if not is_model_call(value := call.as_value()):
        raise InputError(f"Event {call.pk} is a {call.kind}. Only a model call has an input.")
    bounds = seqs_in_input(value) or [0]
    stored = Event.objects.filter(
        rollout=call.rollout_id, set_aside=call.set_aside, seq__range=(min(bounds), max(bounds))
    )
    return sent_to(value, Transcript([event.as_value() for event in stored]))


def is_input_rebuilt(call: Event) -> bool:
    """Whether a call came from another tool with no record of its input, which is then inferred from earlier steps."""
    is_recorded = is_model_call(value := call.as_value()) and value.body.get("input_recorded")
    return call.rollout.run.source is not None and not is_recorded


def outline_of(rollout: Rollout, after: int) -> dict[str, Any]:
    """The events after a sequence number, as the timeline's columns. Kind, actor and name are indexes into `names`."""
    stored = events_of(rollout).filter(seq__gt=after).annotate(tokens=MEASURES["tokens"])
    rows = list(stored.values_list(*_OUTLINE_COLUMNS.values())[:OUTLINE_CHUNK])
    values = zip(*rows, strict=True) if rows else [()] * len(_OUTLINE_COLUMNS)
    columns: dict[str, Any] = dict(zip(_OUTLINE_COLUMNS, values, strict=True))
    names: dict[str, int] = {}
    for column in ("kind", "actor", "name"):
        columns[column] = [names.setdefault(name, len(names)) for name in columns[column]]
    return {"columns": columns, "names": [name[:100] for name in names], "more": len(rows) == OUTLINE_CHUNK}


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


def _with_text(events: QuerySet[Event], text: str) -> QuerySet[Event]:
    """The events that have a text, out of one rollout's."""
    if len(found := having_text(events, text)) > MAX_FOUND:
        raise InputError(f"More than {MAX_FOUND:,} events have this text. Look for something rarer.")
    return events.filter(seq__in=found)
