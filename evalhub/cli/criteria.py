import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import print_table, result
from evalhub.client.progress import say
from evalhub.engine.core.text import shorten

SHOWN = 20


@click.command()
@click.argument("run")
@options.grading_id_option
@options.common
def command(run: str, grading: int | None) -> None:
    summary = (hub := connect()).summary(run, grading)
    found = hub.criteria(summary["id"], grading)
    if part := display.over(summary, "score"):
        say(f"The scores are{part}.")
    result(found, lambda: _print(found))


def _print(found: Document) -> None:
    criteria = (
        (
            f"{c['weight']:+g}",
            shorten(c["text"], 100),
            c["rollouts"],
            display.percent(c["met"]),
            display.points(c["lost"]),
        )
        for c in found["criteria"][:SHOWN]
    )
    print_table(("Weight", "Criterion", "Rollouts", "Met", "Points lost"), criteria)
    if found["axes"]:
        axes = (
            (a["axis"], a["scenarios"], display.percent(a["score"]["mean"]), display.interval(a["score"]))
            for a in found["axes"]
        )
        print()
        print_table(("Axis", "Scenarios", "Score", "95% interval"), axes)
    if len(worst := found["worst_of_k"]) > 1:
        print("\nWorst of k  " + "  ".join(f"{k}: {display.worst_score(found, k)}" for k in display.some_ks(worst)))
