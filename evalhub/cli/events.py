import json

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import print_table, result
from evalhub.engine.core.events import Kind
from evalhub.engine.core.text import shorten


@click.command()
@click.argument("rollout", type=options.ID)
@click.argument("event", type=click.IntRange(1, 2**31 - 1), required=False)
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]))
@click.option("--find", metavar="TEXT", help="Only the events that have this text, in any letter case.")
@options.common
def command(rollout: int, event: int | None, kind: str | None, find: str | None) -> None:
    """List a rollout's events. With an EVENT's number, print all of that one, and of a model call its input."""
    if event:
        whole = connect().event(rollout, event)
        result(whole, json.dumps(whole, indent=2, ensure_ascii=False))
        return
    events = connect().events(rollout, kind, find)
    headers = ("Event", "Actor", "Kind", "Took", "Tokens", "Text")
    result({"events": events}, lambda: print_table(headers, map(_row, events)))


def _row(event: Document) -> tuple[object, ...]:
    label = f"{event['name']}: " if event["kind"] in (Kind.TOOL_CALL, Kind.SPAN) else ""
    kind = display.words(event["kind"]) + " (failed)" * event["is_error"]
    figures = (display.seconds(event["duration_s"]), display.count(event["tokens"]["total"]))
    return event["seq"], event["actor"], kind, *figures, shorten(label + event["preview"], 120)
