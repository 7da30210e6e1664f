import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import print_table, result
from evalhub.engine.core.text import shorten


@click.command()
@click.argument("run")
@click.option("--only-random", is_flag=True, help="Leave out the labels that were not drawn at random.")
@options.grading_id_option
@options.common
def command(run: str, grading: int | None, only_random: bool) -> None:
    """Print how far RUN's judge agrees with people, over every run that it graded by this rubric version."""
    found = (hub := connect()).calibration(hub.summary(run)["id"], grading, only_random)
    result(found, lambda: _print(found))


def _figures(found: Document | None) -> list[str]:
    found = found or dict.fromkeys(("agreement", "macro_f1", "kappa"))
    return [display.percent(found["agreement"]), display.figure(found["macro_f1"]), display.figure(found["kappa"])]


def _print(found: Document) -> None:
    about = [
        ("Judge", found["judge"]),
        ("Rubric", found["rubric"]),
        ("Corrected score", display.corrected(found["corrected"])),
    ]
    print_table(None, [*about, *(("Warning", warning) for warning in found["warnings"])])
    if not found["labels"]:
        return
    print()
    rows = ((display.words(said), *counts.values()) for said, counts in found["confusion"].items())
    print_table(("Judge \\ people", *map(display.words, found["confusion"])), rows)
    print()
    people = found["people"]
    overall = [
        ("Judge with people", found["labels"], *_figures(found), ""),
        ("People with each other", people["verdicts"] if people else 0, *_figures(people), ""),
    ]
    each = [
        (
            f"{row['number']}. {shorten(row['text'], 60)}",
            row["labels"],
            *_figures(row),
            display.corrected_rate(row["met"]),
        )
        for row in found["criteria"]
    ]
    print_table(("", "Labels", "Agreement", "Macro F1", "Kappa", "Met, corrected"), overall + each)
