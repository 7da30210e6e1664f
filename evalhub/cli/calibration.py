"""The command that prints a judge's agreement with people."""

import click

from evalhub import display
from evalhub.cli.flags import presents
from evalhub.cli.output import print_table
from evalhub.engine.core.text import shorten
from evalhub.operations.labels import Agreement, Calibration, GetCalibration


@presents(GetCalibration, "run", without=["criterion"])
@click.option(
    "--only-random", "sampling", flag_value="random", help=GetCalibration.model_fields["sampling"].description
)
def command(found: Calibration) -> None:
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
