from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.hub import connect
from evalhub.cli.leaderboard import print_board
from evalhub.cli.output import DONE, UNFINISHED, result, say
from evalhub.cli.run import read_run_flags, run_options
from evalhub.cli.waiting import wait_for
from runs.models import Status


@click.command()
@click.argument("suite")
@click.option("--model", "models", multiple=True, required=True, help="As for `run`. Give it once for each model.")
@click.option("--reasoning-effort", "reasoning_efforts", type=options.EFFORT, multiple=True, help="Once for each.")
@click.option("--thinking-budget", "thinking_budgets", type=int, multiple=True, metavar="TOKENS", help="Once for each.")
@click.option("--strategy", "strategies", multiple=True, help="Once for each. They share their attempts.")
@click.option("--attempts", "sizes", type=int, multiple=True, help="The strategies' size. Once for each.")
@run_options
def command(suite: str, **flags: Any) -> int:
    """Run SUITE on each model at each level of reasoning, with each strategy. Waits, then prints the leaderboard.

    The other options hold for every run, so --budget is each run's own.
    """
    hub = connect()
    ids = [run["id"] for run in hub.sweep(*read_run_flags(hub, suite, flags))]
    say(f"Runs {', '.join(map(str, ids))}")
    summaries = wait_for(hub, ids, None)
    board = hub.leaderboard(ids, {})
    result({"runs": summaries, "url": board["url"]}, lambda: print_board(board))
    unfinished = [summary for summary in summaries if summary["status"] != Status.COMPLETED]
    for summary in unfinished:
        say(f"Run {summary['id']} is {summary['status']}. {summary['reason'] or ''}".rstrip())
    return UNFINISHED if unfinished else DONE
