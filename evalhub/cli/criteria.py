"""The command that prints where a run's rubric score comes from."""

from typing import Any

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import print_table, result
from evalhub.client.progress import say
from evalhub.engine.core.text import shorten
from evalhub.operations.curation import CriteriaReport, GetCriteria
from evalhub.operations.runs import GetRun

MAX_ROWS = 20


@flags_of(GetCriteria, "run")
def command(**fields: Any) -> None:
    found = connect().call(GetCriteria.parse(fields))
    if part := display.over(connect().call(GetRun.parse(fields)), "score"):
        say(f"The scores are{part}.")
    result(found, lambda: _print(found))


def _print(found: CriteriaReport) -> None:
    criteria = (
        (f"{c.weight:+g}", shorten(c.text, 100), c.rollouts, display.percent(c.met), display.points(c.lost))
        for c in found.criteria[:MAX_ROWS]
    )
    print_table(("Weight", "Criterion", "Rollouts", "Met", "Points lost"), criteria)
    if found.axes:
        axes = ((a.axis, a.scenarios, display.percent(a.score.mean), display.interval(a.score)) for a in found.axes)
        print()
        print_table(("Axis", "Scenarios", "Score", "95% interval"), axes)
    if len(worst := found.worst_of_k) > 1:
        print("\nWorst of k  " + "  ".join(f"{k}: {display.worst_score(found, k)}" for k in display.some_ks(worst)))
