import json
from typing import Any

import click

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import print_table, result
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.events import Kind
from evalhub.engine.core.text import shorten
from evalhub.operations.events import GetCallInput, GetEvent, ListEvents, StoredEvent
from evalhub.operations.rollouts import GetRollout


@flags_of(ListEvents, "rollout", only=["kind", "find"])
@click.argument("rollout", type=int)
@click.argument("event", type=click.IntRange(1, 2**31 - 1), required=False)
def command(rollout: int, event: int | None = None, **filters: Any) -> None:
    """List a rollout's events. With an EVENT's number, print all of that one, and of a model call its input."""
    events = connect().call(ListEvents.parse({"rollout": rollout} | ({"seq": event} if event else filters)))
    if not events:
        connect().call(GetRollout(rollout=rollout))  # an error, if there is no such rollout
    if not event:
        headers = ("Event", "Actor", "Kind", "Took", "Tokens", "Text")
        result({"events": events}, lambda: print_table(headers, map(_row, events)))
    elif events:
        _print_whole(connect().call(GetEvent(event=events[0].id)))
    else:
        raise NotFoundError(f"Rollout {rollout} has no event {event}.")


def _print_whole(event: StoredEvent) -> None:
    given = connect().call(GetCallInput(event=event.id)) if event.kind == Kind.MODEL_CALL else None
    whole = event.model_dump() | {"input": given and given.messages, "input_rebuilt": given and given.rebuilt}
    result(whole, json.dumps(whole, indent=2, ensure_ascii=False))


def _row(event: StoredEvent) -> tuple[object, ...]:
    label = f"{event.name}: " if event.kind in (Kind.TOOL_CALL, Kind.SPAN) else ""
    kind = display.words(event.kind) + " (failed)" * event.is_error
    figures = (display.seconds(event.duration_s), display.count(event.tokens.total))
    return event.seq, event.actor, kind, *figures, shorten(label + event.preview, 120)
