"""Reads a rollout's events. A large body stays in the database until it is asked for."""

import json
from typing import Any

from django.db.models import Case, F, QuerySet, TextField, When

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Transcript, is_model_call
from evalhub.engine.core.messages import Message
from evalhub.engine.core.model_input import sent_to, seqs_in_input
from evalhub.operations.base import Rows
from evalhub.operations.events import CallInput, GetCallInput, GetEvent, ListEvents, StoredEvent
from evalhub.operations.summaries import Tokens
from runs.jobs.caller import Caller
from runs.models import Event
from runs.models.blobs import with_images
from runs.results.lookup import find_row
from runs.results.outline import with_text

FOLD_ABOVE_CHARACTERS = 20_000


def folded(events: QuerySet[Event]) -> QuerySet[Any]:
    """The events with a `small_body` in place of their body, which is None where that is large."""
    small = Case(When(size__lte=FOLD_ABOVE_CHARACTERS, then=F("body")), default=None, output_field=TextField())
    return events.defer("body").annotate(small_body=small)


def body_of(event: Any) -> dict[str, Any] | None:
    """An event's body, or None for a large one that `folded` left out."""
    text = event.small_body if hasattr(event, "small_body") else event.body
    return json.loads(with_images(text)) if text else None


def list_events(request: ListEvents, caller: Caller) -> Rows[StoredEvent]:
    if request.find and not request.rollout:
        raise InputError('"find" needs a "rollout". To look in every trace, use search/.')
    events = _events().filter(**request.model_dump(include={"rollout", "kind", "set_aside", "seq"}, exclude_none=True))
    events = events.filter(rollout__run=request.run) if request.run else events
    return Rows(folded(with_text(events, request.find) if request.find else events), _result)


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
