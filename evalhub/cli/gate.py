from pathlib import Path
from typing import Any

import click

from evalhub import gate_reports
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import DONE, GATE_FAILED, UNFINISHED, result, write_file
from evalhub.operations.comparisons import GateRun

STATUSES = {"pass": DONE, "fail": GATE_FAILED, "inconclusive": UNFINISHED}


@flags_of(GateRun, "run", without=["format"])
@click.option("--junit", type=click.Path(path_type=Path), help="Write the verdict as JUnit XML.")
@click.option("--markdown", type=click.Path(path_type=Path), help="Write a summary for a pull request.")
def command(junit: Path | None = None, markdown: Path | None = None, **fields: Any) -> int:
    """Decide whether RUN is good enough. Exit status: 0 pass, 1 fail, 3 inconclusive."""
    verdict = connect().call(GateRun.parse(fields))
    if junit:
        write_file(junit, [gate_reports.junit(verdict).encode()])
    if markdown:
        write_file(markdown, [gate_reports.markdown(verdict, connect().address).encode()])
    lines = [f"{verdict.outcome.upper()}: {verdict.reason}", *(f"Warning: {each}" for each in verdict.warnings)]
    result(verdict, "\n".join(lines))
    return STATUSES[verdict.outcome]
