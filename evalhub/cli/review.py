"""The commands that label a judge's verdicts, one at a time or in a spreadsheet."""

from pathlib import Path
from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import RunReference, flags_of
from evalhub.cli.output import result, write_out
from evalhub.display import labels_imported
from evalhub.engine.core.errors import ConflictError
from evalhub.operations.labels import AddLabel, ExportLabels, GetLabelSheet, GetNextToReview, ImportLabels, RemoveLabel
from evalhub.operations.runs import GetRun
from evalhub.operations.uploads import Upload

command = click.Group()
of_run = options.together(
    click.argument("run", type=RunReference()),
    click.option("--grading", type=int, help=GetRun.model_fields["grading"].description),
)


def _fields(run: int, grading: int | None = None, **fields: Any) -> dict[str, Any]:
    """A request's fields, with the id of a grading in place of its run's."""
    if (found := connect().call(GetRun.parse({"run": run, "grading": grading})).grading) is None:
        raise ConflictError(f"Run {run} has no grading to review. Grade it by a rubric.")
    return fields | {"grading": found}


@flags_of(GetLabelSheet, "run", group=command)
@of_run
@options.output_option
def sheet(output: Path | None = None, **flags: Any) -> None:
    """Write a CSV of verdicts to label, without the judge's."""
    write_out(output, connect().call(GetLabelSheet.parse(_fields(**flags))).pieces)


@flags_of(ImportLabels, "run", "file", group=command, name="import")
@of_run
def import_labels(file: str, **flags: Any) -> None:
    """Store a file's labels, all or none. The options are for rows that do not say."""
    found = connect().call(ImportLabels.parse(_fields(file=Upload.at(Path(file)), **flags)))
    result(found, labels_imported(found))


@flags_of(ExportLabels, "run", group=command)
@of_run
@options.output_option
def export(output: Path | None = None, **flags: Any) -> None:
    """Write the labels as CSV."""
    write_out(output, connect().call(ExportLabels.parse(_fields(**flags))).pieces)


@flags_of(GetNextToReview, "run", group=command, name="next")
@of_run
def next_item(**flags: Any) -> None:
    """Print what to label next. `evalhub events` shows its rollout, without verdicts."""
    found = connect().call(GetNextToReview.parse(_fields(**flags)))
    if not (item := found.item):
        result(found, "Nothing is left to label.")
        return
    turn = f", turn {item.turn}" if item.turn else ""
    asked = f"Rollout {item.rollout}, criterion {item.criterion}{turn}: {item.text}"
    seen = item.seen and f"The trace is live, so label it with --seen {item.seen}"
    result(found, "\n".join(filter(None, (asked, item.context, seen))))


@flags_of(AddLabel, "run", "rollout", "criterion", "verdict", group=command)
@of_run
def label(**flags: Any) -> None:
    """Label one verdict. CRITERION is its number in the rubric."""
    stored = connect().call(AddLabel.parse(_fields(**flags)))
    result(stored, f"Stored label {stored.id}." + " It is stale: the trace has changed." * stored.stale)


@flags_of(RemoveLabel, "label", group=command)
def remove(label: int) -> None:
    """Remove a label, given by its id."""
    connect().call(RemoveLabel.parse({"label": label}))
    result({"removed": label}, f"Removed label {label}.")
