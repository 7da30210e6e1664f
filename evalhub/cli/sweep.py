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

_AXES = ("reasoning_effort", "thinking_budget", "strategy", "attempts", "system", "template")
"""Fields whose flags are repeated in a sweep, and then fill its lists."""


@flags_of(StartSweep, "suites", without=(*options.SPELLED_OTHERWISE, *_AXES, "grader", "suite"))
@options.sweep_shorthands
def command(**flags: Any) -> int:
    """Run each of SUITES on each model, with each prompt, level of reasoning and strategy.

    Waits, then prints the leaderboard, or with several suites the table of models against suites.
    The other options hold for every run, so --budget is each run's own.
    """
    with storing(connect(), StartSweep, flags) as fields:
        started = connect().call(StartSweep.parse(fields))
    ids = [run.id for run in started.runs]
    say(f"Runs {', '.join(map(str, ids))}")
    sweep = Sweep(runs=wait_for(ids), url=started.url)
    result(sweep, lambda: _print_scores(sweep))
    unfinished = [summary for summary in sweep.runs if summary.status != "completed"]
    for summary in unfinished:
        say(f"Run {summary.id} is {summary.status}. {summary.reason or ''}".rstrip())
    return UNFINISHED if unfinished else DONE


def _print_scores(sweep: Sweep) -> None:
    print_board(connect().call(RankRuns(run=[run.id for run in sweep.runs])))
