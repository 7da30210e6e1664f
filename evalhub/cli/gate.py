from pathlib import Path
from typing import Any

import click

from evalhub import gate_reports
from evalhub.cli import options
from evalhub.cli.hub import connect
from evalhub.cli.output import DONE, GATE_FAILED, UNFINISHED, result, write_file

STATUSES = {"pass": DONE, "fail": GATE_FAILED, "inconclusive": UNFINISHED}


@click.command()
@click.argument("run")
@click.option("--min-score", metavar="X", callback=options.share, help="Pass if the mean score is at least this.")
@click.option("--baseline", metavar="RUN", help="Fail on a regression from this run.")
@click.option(
    "--max-drop", metavar="D", callback=options.share, help="Pass only if a larger drop than this is ruled out."
)
@click.option("--max-unscored", metavar="SHARE", callback=options.share, help="More is inconclusive. By default 2%.")
@click.option(
    "--fail-on", metavar="NAME", multiple=True, help="Fail on an audit's findings: any, probes, or a scanner."
)
@click.option("--max-findings", type=int, help="How many of those may pass. By default 0.")
@click.option("--junit", type=options.FILE, help="Write the verdict as JUnit XML.")
@click.option("--markdown", type=options.FILE, help="Write a summary for a pull request.")
@options.gradings_option
@options.common
def command(run: str, baseline: str | None, junit: Path | None, markdown: Path | None, **flags: Any) -> int:
    """Decide whether RUN is good enough. Exit status: 0 pass, 1 fail, 3 inconclusive."""
    hub = connect()
    verdict = hub.gate(run, baseline, options.given(flags))
    if junit:
        write_file(junit, [gate_reports.junit(verdict).encode()])
    if markdown:
        write_file(markdown, [gate_reports.markdown(verdict, hub.address).encode()])
    lines = [f"{verdict['outcome'].upper()}: {verdict['reason']}", *(f"Warning: {w}" for w in verdict["warnings"])]
    result(verdict, "\n".join(lines))
    return STATUSES[verdict["outcome"]]
