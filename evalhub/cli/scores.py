"""The commands that print where a run's score comes from, and how far its judge can be trusted."""

from typing import Any

import click

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import print_table, print_tables, result
from evalhub.client.progress import say
from evalhub.engine.core.text import shorten
from evalhub.engine.grading.reference_free import WARNING
from evalhub.operations.analysis import Breakdown, GetBreakdown
from evalhub.operations.curation import CriteriaReport, GetCriteria
from evalhub.operations.labels import Agreement, Calibration, GetCalibration
from evalhub.operations.runs import GetRun


@flags_of(GetBreakdown, "run")
def breakdown(**fields: Any) -> None:
    found, summary = connect().call(GetBreakdown.parse(fields)), connect().call(GetRun.parse(fields))
    if summary.reference_free:
        say(WARNING)
    if part := display.over(summary, "score"):
        say(f"The scores are{part}.")
    result(found, lambda: _print_breakdown(found))


def _print_breakdown(found: Breakdown) -> None:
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


MAX_ROWS = 20


@flags_of(GetCriteria, "run")
def criteria(**fields: Any) -> None:
    found = connect().call(GetCriteria.parse(fields))
    if part := display.over(connect().call(GetRun.parse(fields)), "score"):
        say(f"The scores are{part}.")
    result(found, lambda: _print_criteria(found))


def _print_criteria(found: CriteriaReport) -> None:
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


@presents(GetCalibration, "run", without=["criterion"])
@click.option(
    "--only-random", "sampling", flag_value="random", help=GetCalibration.model_fields["sampling"].description
)
def calibration(found: Calibration) -> None:
    """Print how far RUN's judge agrees with people, over every run that it graded by this rubric version."""
    about = [("Judge", found.judge), ("Rubric", found.rubric), ("Corrected score", display.corrected(found.corrected))]
    print_table(None, [*about, *(("Warning", warning) for warning in found.warnings)])
    if not found.labels:
        return
    print()
    rows = ((display.words(said), *counts.values()) for said, counts in found.confusion.items())
    print_table(("Judge \\ people", *map(display.words, found.confusion)), rows)
    print()
    people = found.people
    overall = [
        ("Judge with people", found.labels, *_figures(found), ""),
        ("People with each other", people.verdicts if people else 0, *_figures(people or Agreement()), ""),
    ]
    each = [
        (f"{row.number}. {shorten(row.text, 60)}", row.labels, *_figures(row), display.corrected_rate(row.met))
        for row in found.criteria
    ]
    print_table(("", "Labels", "Agreement", "Macro F1", "Kappa", "Met, corrected"), overall + each)


def _figures(found: Agreement) -> list[str]:
    return [display.percent(found.agreement), display.figure(found.macro_f1), display.figure(found.kappa)]
