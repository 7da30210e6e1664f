import json

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import print_table, result
from evalhub.client.progress import say
from evalhub.engine.core.text import as_text, shorten


@click.command()
@click.argument("rollout", type=options.ID)
@click.option("--event", type=options.ID, help="Print what this event changed in the apps.")
@click.option("--changes", is_flag=True, help="Print what the whole rollout changed.")
@click.option("--app", default="", help="Print this app's state, after --event or at the end.")
@options.grading_id_option
@options.common
def command(rollout: int, event: int | None, changes: bool, app: str, grading: int | None) -> None:
    """Print the event graph of a rollout in a world of apps, with what became of each event, or the apps' states."""
    if not (event or changes or app):
        graph = connect().world(rollout, grading)
        headers = ("Turn", "Kind", "What", "Outcome", "Time", "Window", "Why")
        result(graph, lambda: print_table(headers, map(_cells, graph["events"] + graph["extra"])))
        return
    state = connect().state(rollout, event, app)
    for warning in state["warnings"]:
        say(warning)
    rows = [("/".join(c["path"]), *(shorten(as_text(c[k])) for k in ("before", "after"))) for c in state["changes"]]
    if app:
        result(state, json.dumps(state["apps"][app], indent=1))
    else:
        result(state, (lambda: print_table(("Where", "Before", "After"), rows)) if rows else "Nothing changed.")


def _cells(each: Document) -> list[object]:
    about = [each.get("turn", ""), each.get("type", "agent"), each["name"]]
    times = [display.clock_time(each["time"]), display.time_window(each["window"])]
    return [*about, display.words(each["status"] or ""), *times, each["reason"]]
