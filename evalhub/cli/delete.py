import click

from evalhub.cli import options
from evalhub.cli.hub import connect
from evalhub.cli.output import confirm, result
from evalhub.engine.core.text import plural


@click.command()
@click.argument("run", type=int)
@options.yes_option
@options.common
def command(run: int, yes: bool) -> None:
    """Delete the run whose id is RUN."""
    hub = connect()
    if not yes:
        summary = hub.summary(run)
        confirm(f'Delete run {run}, "{summary["name"]}", with its {plural(summary["rollouts"], "rollout")}?')
    hub.delete(run)
    result({"deleted": run}, f"Deleted run {run}.")
