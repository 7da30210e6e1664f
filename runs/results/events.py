"""A rollout's events. A large body stays in the database until it is asked for."""

import json
from typing import Any

from django.db.models import Case, F, QuerySet, TextField, When

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Kind, Transcript
from evalhub.engine.core.messages import Message
from evalhub.engine.core.model_input import INPUT_RECORDED, sent_to, seqs_in_input
from runs.models import Event

FOLD_ABOVE_CHARACTERS = 20_000
PLAIN_FIELDS = (
    *("id", "seq", "parent_seq", "set_aside", "kind", "actor", "name", "is_error"),
    *("started_at", "cost_usd", "size", "preview"),
)
SECONDS = {f"{name}_s": name for name in ("duration", "waited", "sim_time", "sim_duration")}


def folded(events: QuerySet[Event]) -> QuerySet[Any]:
    """Each gets a `small_body`, which is None where the body is large."""
    small = Case(When(size__lte=FOLD_ABOVE_CHARACTERS, then=F("body")), default=None, output_field=TextField())
    return events.defer("body").annotate(small_body=small)


def body_of(event: Any) -> dict[str, Any] | None:
    """None for a large one from `folded`."""
    text = event.small_body if hasattr(event, "small_body") else event.body
    return json.loads(text) if text else None


def event_fields(event: Any) -> dict[str, Any]:
    plain = {name: getattr(event, name) for name in PLAIN_FIELDS}
    plain |= {name: getattr(event, column) for name, column in SECONDS.items()}
    return plain | {"rollout": event.rollout_id, "tokens": event.usage.to_dict(), "body": body_of(event)}


def model_input(call: Event) -> list[Message]:
    """Every message that a model call was given. See `is_input_rebuilt` for how far that can be trusted."""
    if call.kind != Kind.MODEL_CALL:
        raise InputError(f"Event {call.pk} is a {call.kind}. Only a model call has an input.")
    value = call.as_value()
    bounds = seqs_in_input(value) or [0]
    stored = Event.objects.filter(
        rollout=call.rollout_id, set_aside=call.set_aside, seq__range=(min(bounds), max(bounds))
    )
    return sent_to(value, Transcript([event.as_value() for event in stored]))


def is_input_rebuilt(call: Event) -> bool:
    """Whether a call came from another tool with no record of its input, which is then inferred from earlier steps."""
    return call.rollout.run.source is not None and not call.as_value().body.get(INPUT_RECORDED)


def input_fields(call: Event) -> dict[str, Any]:
    return {"messages": [message.to_dict() for message in model_input(call)], "rebuilt": is_input_rebuilt(call)}
