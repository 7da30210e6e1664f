from pathlib import Path
from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.hub import Hub, connect
from evalhub.cli.output import result, write_out
from evalhub.display import labels_imported
from evalhub.engine.core.errors import ConflictError
from runs.models import Sampling

command = click.Group()
run_argument = options.together(click.argument("run"), options.grading_id_option, options.common)
reviewer_option = click.option("--reviewer", help="By default your own name.")
by_option = options.together(
    click.option("--by", type=click.Choice(["random", "disagreement"]), help="By default random."),
    click.option("--overlap", is_flag=True, default=None, help="Also what other reviewers have labelled or have open."),
)
sampling_option = click.option(
    "--sampling", type=click.Choice(Sampling.values), help='Only "random" corrects the score. By default chosen.'
)


def _grading(hub: Hub, run: str, grading: int | None) -> int:
    if (found := hub.summary(run, grading)["grading"]) is None:
        raise ConflictError(f"Run {run} has no grading to review. Grade it by a rubric.")
    return int(found)


@command.command()
@run_argument
@click.option("--rollouts", type=int, help="By default 30.")
@by_option
@reviewer_option
@options.output_option
def sheet(run: str, grading: int | None, output: Path | None, **flags: Any) -> None:
    """Write a CSV of verdicts to label, without the judge's."""
    hub = connect()
    write_out(output, hub.blank_sheet(_grading(hub, run, grading), options.given(flags)))


@command.command("import")
@run_argument
@click.argument("file", type=options.FILE)
@reviewer_option
@sampling_option
def import_labels(run: str, grading: int | None, file: Path, **flags: Any) -> None:
    """Store a file's labels, all or none. The options are for rows that do not say."""
    found = (hub := connect()).import_labels(_grading(hub, run, grading), file, options.given(flags))
    result(found, labels_imported(found))


@command.command()
@run_argument
@options.output_option
def export(run: str, grading: int | None, output: Path | None) -> None:
    """Write the labels as CSV."""
    hub = connect()
    write_out(output, hub.filled_sheet(_grading(hub, run, grading)))


@command.command("next")
@run_argument
@by_option
@reviewer_option
def next_item(run: str, grading: int | None, **flags: Any) -> None:
    """Print what to label next. `evalhub events` shows its rollout, without verdicts."""
    found = (hub := connect()).next_item(_grading(hub, run, grading), options.given(flags))
    if not (item := found["item"]):
        result(found, "Nothing is left to label.")
        return
    turn = f", turn {item['turn']}" if item["turn"] else ""
    asked = f"Rollout {item['rollout']}, criterion {item['criterion']}{turn}: {item['text']}"
    seen = item["seen"] and f"The trace is live, so label it with --seen {item['seen']}"
    result(found, "\n".join(filter(None, (asked, item["context"], seen))))


@command.command()
@run_argument
@click.argument("rollout", type=options.ID)
@click.argument("criterion", type=int)
@click.argument("verdict", type=click.Choice(["met", "partial", "not_met", "skipped"]))
@click.option("--turn", type=int, help="For a criterion about each turn, the event that opens it.")
@click.option("--comment")
@click.option(
    "--seen", help="For a live trace, from `review next`. If the trace has changed since, the label is stale."
)
@reviewer_option
@sampling_option
def label(run: str, grading: int | None, **flags: Any) -> None:
    """Label one verdict. CRITERION is its number in the rubric."""
    stored = (hub := connect()).add_label(options.given(flags) | {"grading": _grading(hub, run, grading)})
    result(stored, f"Stored label {stored['id']}." + " It is stale: the trace has changed." * stored["stale"])


@command.command()
@click.argument("label", type=options.ID)
@options.common
def remove(label: int) -> None:
    """Remove a label, given by its id."""
    connect().remove_label(label)
    result({"removed": label}, f"Removed label {label}.")
