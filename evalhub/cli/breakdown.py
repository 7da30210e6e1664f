import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import print_tables, result
from evalhub.client.progress import say
from evalhub.engine.grading.reference_free import WARNING


@click.command()
@click.argument("run")
@options.grading_id_option
@options.common
def command(run: str, grading: int | None) -> None:
    found = (hub := connect()).breakdown(run, grading)
    if (summary := hub.summary(run, grading))["reference_free"]:
        say(WARNING)
    if part := display.over(summary, "score"):
        say(f"The scores are{part}.")
    result(found, lambda: _print(found))


def _print(found: Document) -> None:
    tables: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Tag", "Scenarios", "Score", "95% interval"): [
            (each["tag"], each["scenarios"], display.percent(each["score"]["mean"]), display.interval(each["score"]))
            for each in found["tags"]
        ],
        ("Of a rollout", "Rollouts", "Median", "95th percentile", "Highest"): [
            (name, each["rollouts"], *(display.MEASURES[name](each[figure]) for figure in ("median", "p95", "highest")))
            for name, each in found["distributions"].items()
            if each
        ],
        ("Tool", "Calls", "Rollouts", "Errors"): [
            (each["name"], each["calls"], each["rollouts"], each["errors"]) for each in found["tools"]
        ],
        ("Ended by", "Rollouts", "Scored", "Their mean score"): [
            (each["reason"], each["rollouts"], each["scored"], display.percent(each["mean_score"]))
            for each in found["endings"]
        ],
    }
    print_tables(tables)
