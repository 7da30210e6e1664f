from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.hub import connect
from evalhub.cli.output import say
from evalhub.cli.waiting import see_through


@click.command()
@click.argument("run")
@options.grading_options
@click.option("--keep-primary", is_flag=True, help="Leave the run's primary grading as it is.")
@click.option("--like", type=options.ID, metavar="GRADING", help="Use this earlier grading's judges and settings.")
@options.budget_option("Without it, the run's budget applies.")
@options.key_option
@options.call_options
@options.plugin_option
@options.common
def command(run: str, rubric: str | None, idempotency_key: str, **flags: Any) -> int:
    """Grade a run's stored rollouts again, without calling the agent. Earlier gradings stay."""
    hub = connect()
    summary = hub.grade(run, options.name_or_file(rubric), options.request_fields(flags), idempotency_key)
    say(f"Grading {summary['grading']} of run {summary['id']}: {summary['grader']}")
    return see_through(hub, summary["id"], summary["grading"])
