from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import print_table, result

HEADERS = ("Rank", "Run", "Name", "Score", "95% interval", "Tied with", "Tokens each", "Cost each", "Latency")


@click.command()
@click.argument("runs", nargs=-1, required=True)
@click.option(
    "--within", callback=options.share, help="How far below the best score the cheapest may be. By default 2%."
)
@click.option("--spend", type=float, help="Compare strategies at this cost a rollout: dollars, or else tokens.")
@options.gradings_option
@options.common
def command(runs: tuple[str, ...], **flags: Any) -> None:
    board = connect().leaderboard(runs, options.given(flags))
    result(board, lambda: print_board(board))


def print_board(board: Document) -> None:
    print_table(HEADERS, map(_cells, board["runs"]))
    cheapest = board["cheapest"]
    lines = [(f"Cheapest within {cheapest['within']:g} of the best", cheapest["run"] or "No cost is known")]
    if cheapest["run"] and cheapest["unpriced"]:
        lines.append(("As near, with no known cost", ", ".join(map(str, cheapest["unpriced"]))))
    if equal := (board["scaling"] or {}).get("at_equal_cost"):
        lines.append(("At equal cost", equal["statement"]))
    for entry in board["runs"]:
        if part := display.over(entry, "each"):
            lines.append((f"Run {entry['id']}", f"Its figures for one rollout are{part}."))
    print()
    print_table(None, [*lines, ("Page", board["url"]), *(("Warning", warning) for warning in board["warnings"])])


def _cells(entry: Document) -> list[object]:
    return [
        *(entry["rank"] or display.DASH, entry["id"], entry["name"]),
        *(
            display.labelled_score(entry) + display.over(entry, "score"),
            display.interval(entry["score"]),
            ", ".join(map(str, entry["tied_with"])),
        ),
        *(show(entry["each"][name]) for name, show in display.MEASURES.items()),
    ]
