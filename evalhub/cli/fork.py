from pathlib import Path
from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.hub import connect
from evalhub.cli.output import say
from evalhub.cli.waiting import see_through
from evalhub.engine.core.errors import InputError


@click.command()
@click.argument("rollout", type=options.ID)
@click.argument("event", type=int)
@click.option("--text", help="In place of that event's message or tool result.")
@click.option("--text-file", type=options.FILE)
@click.option("--model", help="To go on with. By default the rollout's own.")
@click.option("--base-url", metavar="URL")
@click.option("--api-key-env", metavar="VAR")
@options.price_option("--price")
@options.budget_option("By default as much as the rollout's run was given.")
@options.plugin_option
@options.common
def command(rollout: int, text_file: Path | None, **flags: Any) -> int:
    """Replay ROLLOUT up to EVENT, change something, and run on from there. Waits, then prints the new run's summary."""
    if text_file:
        if flags["text"] is not None:
            raise InputError("Give --text or --text-file, not both.")
        flags["text"] = options.read_text(text_file)
    hub = connect()
    fork = hub.fork(rollout, options.given(flags))
    say(f"The fork is rollout {fork['rollout']}. To see where they part: evalhub diff {rollout} {fork['rollout']}")
    return see_through(hub, fork["run"], None)
