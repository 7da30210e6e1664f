from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.auditing import connect
from evalhub.cli.hub import Document
from evalhub.cli.output import DONE, print_tables, result
from evalhub.cli.rubric import see_drafted
from evalhub.engine.core.text import shorten


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option("--taxonomy", help='One that `audit` has sorted by, or "grader". By default the last.')
@click.option("--propose", "name", metavar="NAME", help="Have --model propose modes, as the draft of this rubric.")
@options.internal_run_options
@click.option("--count", type=int, help="The most modes to propose. By default 6.")
@click.option("--failures", type=int, help="How many to show the model. By default 30.")
@options.common
def command(runs: tuple[str, ...], taxonomy: str | None, **flags: Any) -> int:
    """Print the failure modes of each RUN, and what its scanners found."""
    hub, fields = connect(), options.given(flags)
    ids = {"run": [hub.summary(run)["id"] for run in runs]}
    if fields and ("name" not in fields or taxonomy):
        raise click.UsageError("Give --taxonomy to read modes, or --propose NAME --model M to draft some.")
    if fields:
        return see_drafted(hub, hub.propose_taxonomy(fields | ids)["id"], fields["name"].strip())
    found = hub.audits(ids | options.given({"taxonomy": taxonomy}))
    scanners: list[tuple[object, ...]] = [
        (
            shorten(row["name"], 60),
            *(f"{s['findings']:,} of {s['scanned']:,}" if s else display.DASH for s in row["runs"]),
        )
        for row in found["scanners"]
    ]
    tables = mode_table(found) | {("Scanner", *(f"Run {run['id']}" for run in found["runs"])): scanners}
    result(found, (lambda: print_tables(tables)) if any(tables.values()) else "These runs have no failures.")
    return DONE


def mode_table(found: Document) -> dict[tuple[str, ...], list[tuple[object, ...]]]:
    columns = (f"Run {run['id']}: {run['sorted']:,} of {run['failed']:,} sorted" for run in found["runs"])
    return {
        (f"Failures, by {found['taxonomy']}", *columns): [
            (
                shorten(mode["name"], 60),
                *(f"{c['rollouts']:,} ({display.percent(c['share']['mean'])})" for c in mode["runs"]),
            )
            for mode in found["modes"]
        ]
    }
