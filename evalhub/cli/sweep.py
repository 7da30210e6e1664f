from typing import Any

from evalhub.cli import options
from evalhub.cli.comparing import print_board
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import DONE, UNFINISHED, result
from evalhub.cli.waiting import wait_for
from evalhub.client.keywords import storing
from evalhub.client.progress import say
from evalhub.operations.analysis import RankRuns
from evalhub.operations.runs import StartSweep, Sweep

_AXES = ("reasoning_effort", "thinking_budget", "strategy", "attempts")
"""Fields whose flags are repeated in a sweep, and then fill its lists."""


@flags_of(StartSweep, "suite", without=(*options.SPELLED_OTHERWISE, *_AXES, "grader"))
@options.run_shorthands
def command(**flags: Any) -> int:
    """Run SUITE on each model at each level of reasoning, with each strategy. Waits, then prints the leaderboard.

    The other options hold for every run, so --budget is each run's own.
    """
    with storing(connect(), StartSweep, flags) as fields:
        started = connect().call(StartSweep.parse(fields))
    ids = [run.id for run in started.runs]
    say(f"Runs {', '.join(map(str, ids))}")
    sweep = Sweep(runs=wait_for(ids), url=started.url)
    result(sweep, lambda: print_board(connect().call(RankRuns(run=ids))))
    unfinished = [summary for summary in sweep.runs if summary.status != "completed"]
    for summary in unfinished:
        say(f"Run {summary.id} is {summary.status}. {summary.reason or ''}".rstrip())
    return UNFINISHED if unfinished else DONE
