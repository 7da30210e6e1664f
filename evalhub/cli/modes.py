from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import DONE, print_tables, result
from evalhub.cli.rubric import see_drafted
from evalhub.engine.core.text import shorten
from evalhub.operations.audit_reports import FailureModes
from evalhub.operations.audits import CompareAudits, ProposeTaxonomy


@flags_of(ProposeTaxonomy, "run")
@click.option("--propose", "name", metavar="NAME", help="Have --model propose modes, as the draft of this rubric.")
@options.model_option
@click.option("--taxonomy", help='One that `audit` has sorted by, or "grader". By default the last.')
def command(run: tuple[int, ...], taxonomy: str = "", **fields: Any) -> int:
    """Print the failure modes of each RUN, and what its scanners found."""
    if fields and ("name" not in fields or taxonomy):
        raise click.UsageError("Give --taxonomy to read modes, or --propose NAME --model M to draft some.")
    if fields:
        return see_drafted(connect().call(ProposeTaxonomy.parse(fields | {"run": run})).id, fields["name"].strip())
    found = connect().call(CompareAudits.parse({"run": run, "taxonomy": taxonomy}))
    scanners: list[tuple[object, ...]] = [
        (shorten(row.name, 60), *(f"{s.findings:,} of {s.scanned:,}" if s else display.DASH for s in row.runs))
        for row in found.scanners
    ]
    tables = mode_table(found) | {("Scanner", *(f"Run {each.id}" for each in found.runs)): scanners}
    result(found, (lambda: print_tables(tables)) if any(tables.values()) else "These runs have no failures.")
    return DONE


def mode_table(found: FailureModes) -> dict[tuple[str, ...], list[tuple[object, ...]]]:
    columns = (f"Run {run.id}: {run.sorted:,} of {run.failed:,} sorted" for run in found.runs)
    return {
        (f"Failures, by {found.taxonomy}", *columns): [
            (shorten(mode.name, 60), *(f"{c.rollouts:,} ({display.percent(c.share.mean)})" for c in mode.runs))
            for mode in found.modes
        ]
    }
