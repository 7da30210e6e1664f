from typing import Any

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import print_tables, result
from evalhub.client.progress import say
from evalhub.engine.grading.reference_free import WARNING
from evalhub.operations.analysis import Breakdown, GetBreakdown
from evalhub.operations.runs import GetRun


@flags_of(GetBreakdown, "run")
def command(**fields: Any) -> None:
    found, summary = connect().call(GetBreakdown.parse(fields)), connect().call(GetRun.parse(fields))
    if summary.reference_free:
        say(WARNING)
    if part := display.over(summary, "score"):
        say(f"The scores are{part}.")
    result(found, lambda: _print(found))


def _print(found: Breakdown) -> None:
    tables: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Tag", "Scenarios", "Score", "95% interval"): [
            (each.tag, each.scenarios, display.percent(each.score.mean), display.interval(each.score))
            for each in found.tags
        ],
        ("Of a rollout", "Rollouts", "Median", "95th percentile", "Highest"): [
            (name, each.rollouts, *map(display.MEASURES[name], (each.median, each.p95, each.highest)))
            for name, each in found.distributions
            if each
        ],
        ("Tool", "Calls", "Rollouts", "Errors"): [
            (each.name, each.calls, each.rollouts, each.errors) for each in found.tools
        ],
        ("Ended by", "Rollouts", "Scored", "Their mean score"): [
            (each.reason, each.rollouts, each.scored, display.percent(each.mean_score)) for each in found.endings
        ],
    }
    print_tables(tables)
