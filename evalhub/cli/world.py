import json
from typing import Any

import click

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import print_table, result
from evalhub.client.progress import say
from evalhub.engine.core.text import as_text, shorten
from evalhub.operations.inspection import GetEventGraph, GetWorldState, GraphNode, WorldAction


@flags_of(GetWorldState, "rollout")
@click.option("--changes", is_flag=True, help="Print what the whole rollout changed.")
@click.option("--grading", type=int, help=GetEventGraph.model_fields["grading"].description)
def command(changes: bool, grading: int | None = None, **fields: Any) -> None:
    """Print the event graph of a rollout in a world of apps, with what became of each event, or the apps' states."""
    request = GetWorldState.parse(fields)
    if not (request.event or changes or request.app):
        graph = connect().call(GetEventGraph.parse({"rollout": request.rollout, "grading": grading}))
        headers = ("Turn", "Kind", "What", "Outcome", "Time", "Window", "Why")
        result(graph, lambda: print_table(headers, map(_cells, [*graph.events, *graph.extra])))
        return
    state = connect().call(request)
    for warning in state.warnings:
        say(warning)
    rows = [
        ("/".join(each.path), shorten(as_text(each.before)), shorten(as_text(each.after))) for each in state.changes
    ]
    if request.app:
        result(state, json.dumps(state.apps[request.app], indent=1))
    else:
        result(state, (lambda: print_table(("Where", "Before", "After"), rows)) if rows else "Nothing changed.")


def _cells(each: WorldAction) -> list[object]:
    about = [each.turn, each.type] if isinstance(each, GraphNode) else ["", "agent"]
    times = [display.clock_time(each.time), display.time_window(each.window)]
    return [*about, each.name, display.words(each.status or ""), *times, each.reason]
