from typing import Any

from evalhub.cli import options
from evalhub.cli.comparing import print_board
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import result
from evalhub.cli.overview import print_overview, status_of
from evalhub.cli.waiting import wait_for
from evalhub.client.keywords import storing
from evalhub.client.progress import say
from evalhub.operations.analysis import RankRuns
from evalhub.operations.overview import GetTable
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
    return status_of(sweep.runs)


def _print_scores(sweep: Sweep) -> None:
    ids = [run.id for run in sweep.runs]
    if sweep.url.startswith("/compare/"):
        print_board(connect().call(RankRuns(run=ids)))
        say(f"To read the replies side by side: evalhub outputs {' '.join(map(str, ids))}")
    else:
        print_overview(connect().call(GetTable(run=ids)))
