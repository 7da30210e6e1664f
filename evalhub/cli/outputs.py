"""The command that prints several runs' replies, scenario by scenario."""

from pathlib import Path
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import print_table, result, write_out
from evalhub.client.progress import say
from evalhub.engine.core.text import plural, shorten
from evalhub.operations.outputs import ExportOutputs, GetOutputs, Output, OutputCell, OutputColumn, Outputs

SHOWN = 300
"""The characters of each text that are printed, unless more are asked for."""


@flags_of(GetOutputs, "run")
@click.option("--format", type=click.Choice(["table", "csv"]), help="csv has every matching row, and whole texts.")
@options.output_option
def command(output: Path | None = None, format: str = "", **fields: Any) -> None:
    """Print what each RUN said: a row for each scenario, and a column for each run. With a trial, only its rows."""
    if format == "table" and output:
        raise click.UsageError("--output writes CSV. Leave out --format table.")
    if format == "csv" or output:
        if paging := fields.keys() - ExportOutputs.model_fields.keys():
            raise click.UsageError(f"CSV has every row that passes the filters, in full. Leave out --{min(paging)}.")
        write_out(output, connect().call(ExportOutputs.parse(fields)).pieces)
    else:
        found = connect().call(GetOutputs.parse(fields))
        result(found, lambda: print_outputs(found, fields.get("characters", SHOWN)))


def print_outputs(outputs: Outputs, characters: int = SHOWN) -> None:
    print_table(("Run", "Name", "Score", "Set-up"), map(_head, outputs.columns))
    print()
    rows = (
        (f"{row.scenario}\n{shorten(row.input, characters)}\n", *(_cell(each, characters) for each in row.cells))
        for row in outputs.rows
    )
    if outputs.rows:
        print_table(("Scenario", *(f"Run {each.run}" for each in outputs.columns)), rows)
    count = f"{outputs.matching:,} of " * (outputs.matching < outputs.scenarios) + plural(outputs.scenarios, "row")
    paging = f" This is page {outputs.page:,} of {outputs.pages:,} (--page)." * (max(outputs.pages, outputs.page) > 1)
    print(f"{count}.{paging}")
    say(*outputs.warnings)


def _head(column: OutputColumn) -> tuple[object, ...]:
    score = f"passed {column.passed:,} of {column.scored:,}" if column.trial else display.with_interval(column.score)
    return column.run, column.name, score, "\n".join(f"{each.title}: {each.excerpt}" for each in column.differs)


def _cell(cell: OutputCell | None, characters: int) -> str:
    if cell is None:
        return "Not in this run"
    lines = [f"[{_verdict(each)}] {shorten(each.error or each.reply, characters)}" for each in cell.rollouts]
    return "\n".join(lines + [f"{cell.passed:,} of {plural(cell.samples, 'sample')} passed"] * (cell.samples > 1))


def _verdict(output: Output) -> str:
    if output.score is None:
        return "grading error" if output.grading_error else output.status.replace("completed", "not graded")
    return ("pass" if output.passed else "fail") + f" {output.score:.4g}" * (output.score not in (0, 1))
