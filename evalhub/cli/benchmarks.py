"""The command that lists the benchmarks."""

from typing import Any

import click

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import print_table, result
from evalhub.engine.core.errors import NotFoundError
from evalhub.operations.benchmarks import CatalogueEntry, ListBenchmarks


@flags_of(ListBenchmarks)
@click.argument("name", required=False)
def command(name: str = "", **fields: Any) -> None:
    """List the benchmarks that `evalhub run` takes by name. With a NAME, print all of that one."""
    entries = connect().call(ListBenchmarks.parse(fields)).benchmarks
    if not (found := [each for each in entries if name in ("", each.name)]):
        raise NotFoundError(f'There is no benchmark "{name}". Choose from: {", ".join(each.name for each in entries)}.')
    result({"benchmarks": found}, lambda: _print_one(found[-1]) if name else _print_all(found))


def _print_all(entries: list[CatalogueEntry]) -> None:
    rows = (
        (e.name, display.count(e.size), _method(e), display.count(e.tokens), display.dollars(e.cost_usd), e.licence)
        for e in entries
    )
    print_table(("Name", "Rows", "Protocol", "Tokens", "Cost", "Licence"), rows)


def _method(entry: CatalogueEntry) -> str:
    return entry.method + ", by a judge" * entry.needs_judge


def _print_one(entry: CatalogueEntry) -> None:
    protocol = entry.protocol
    facts = {
        "Benchmark": f"{entry.name}  {entry.title}",
        "About": entry.description,
        "Source": entry.source,
        "Rows": display.count(entry.size),
        "Subsets": ", ".join(entry.subsets),
        "Protocol": _method(entry),
        "Prompt": protocol.prompt,
        "With --likelihood": protocol.likelihood and protocol.likelihood.prompt,
        "Grader": protocol.grader,
        "Tokens": display.count(entry.tokens),
        "Cost": entry.cost_usd is not None and display.dollars(entry.cost_usd),
        "Licence": entry.licence,
        "Citation": entry.citation,
    }
    print_table(None, [(label, value) for label, value in facts.items() if value])
