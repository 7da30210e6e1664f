"""The commands that print the table of models against suites and the trends, and run the table's missing cells."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from evalhub import display, table_exports
from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import DONE, UNFINISHED, confirm, print_table, result, wants_json, write_out
from evalhub.cli.waiting import wait_for
from evalhub.client.git import current_commit
from evalhub.client.progress import inert, say
from evalhub.engine.core.text import plural
from evalhub.operations.overview import (
    EstimateMissing,
    GetTable,
    GetTrend,
    MissingEstimate,
    RunMissing,
    RunsInView,
    StartedCells,
    Table,
    Trend,
)
from evalhub.operations.summaries import Summary

export_options = options.together(
    click.option(
        "--format",
        type=click.Choice(table_exports.FORMATS),
        help="Print it in this form. By default, that of the ending of --output.",
    ),
    options.output_option,
)


@flags_of(GetTable, "run")
@export_options
def table(format: str = "", output: Path | None = None, **fields: Any) -> None:
    """Print models against suites. A cell is the newest completed run. A suite's best and its ties are marked."""
    _present(GetTable.parse(fields), format, output)


@flags_of(GetTrend, "run")
@export_options
def trend(format: str = "", output: Path | None = None, **fields: Any) -> None:
    """Print each suite's score against a label or the date, with the real drops marked."""
    _present(GetTrend.parse(fields), format, output)


def _present(request: GetTable | GetTrend, format: str, output: Path | None) -> None:
    if output and not (format := format or table_exports.BY_SUFFIX.get(output.suffix.lower(), "")):
        raise click.UsageError(f"{output} does not end in {', '.join(table_exports.BY_SUFFIX)}. Give --format.")
    if format and wants_json() and not output:
        raise click.UsageError("Give --json or --format, not both.")
    found: Any = connect().call(request)  # type: ignore[misc]
    if format:
        write_out(output, [table_exports.written(found, format).encode()])
    else:
        result(found, lambda: print_overview(found))


def print_overview(found: Table | Trend) -> None:
    [head, *rows], legend = table_exports.plain_rows(found)
    if rows:
        print_table(list(map(inert, head)), rows, is_wide=True)
    lines = ["", legend] if rows else ["There are no completed and graded runs to show."]
    if isinstance(found, Table) and (gaps := sum(not each.is_under_way for each in found.missing)):
        lines.append(f"Missing: {plural(gaps, 'cell')}. To run them, give the same runs and options to: evalhub fill")
    for _, point, drop in found.drops if isinstance(found, Trend) else ():
        lines.append(f"For the rows that flipped: evalhub compare {drop.base} {point.run}")
    print(inert("\n".join([*lines, *table_exports.notes(found)])))


@flags_of(EstimateMissing, "run")
@click.option("--dry-run", is_flag=True, help="Show what would be run, and its cost.")
@options.yes_option
@options.plugin_option
def fill(dry_run: bool = False, yes: bool = False, **fields: Any) -> int:
    """Run the table's missing cells, each with its row's model and labels and its column's settings.

    Shows their cost and asks first. Waits, then prints the table.
    """
    estimate = connect().call(request := EstimateMissing.parse(fields))
    if dry_run:
        result(estimate, "\n".join(_estimate_lines(estimate)))
        return DONE
    say(*_estimate_lines(estimate))
    runs, skipped = list[Summary](), [cell for cell in estimate.cells if cell.problem]
    if estimate.runs:
        if not yes:
            confirm(f"Start {plural(estimate.runs, 'run')}?")
        shown = {"cells": [cell.key for cell in estimate.cells if not cell.problem], "git": current_commit()}
        started = connect().call(RunMissing.parse(fields).model_copy(update=shown))
        runs, skipped = wait_for([run.id for run in started.runs]) if started.runs else [], skipped + started.skipped
    view = request.part(RunsInView).model_dump() | {"run": request.run and [*request.run, *(run.id for run in runs)]}
    filled = StartedCells(runs=runs, skipped=skipped)
    result(filled, lambda: print_overview(connect().call(GetTable.parse(view))) if runs else None)
    return status_of(runs) or (UNFINISHED if skipped else DONE)


def _estimate_lines(estimate: MissingEstimate) -> list[str]:
    lines = []
    for cell in estimate.cells:
        cost = "no known price" if cell.cost_usd is None else f"about {display.dollars(cell.cost_usd)}"
        said = f"cannot be run. {cell.problem}" if cell.problem else f"{plural(cell.rollouts or 0, 'rollout')}, {cost}."
        lines.append(" ".join([f"{cell.suite} on {cell.model}: {said}", *cell.notes]))
    return [*lines, table_exports.total_of(estimate)]


def status_of(runs: Sequence[Summary]) -> int:
    """The exit status for some runs that were waited for, after naming those that are not completed."""
    unfinished = [summary for summary in runs if summary.status != "completed"]
    for summary in unfinished:
        say(f"Run {summary.id} is {summary.status}. {summary.reason or ''}".rstrip())
    return UNFINISHED if unfinished else DONE
