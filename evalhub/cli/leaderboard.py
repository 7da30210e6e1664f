from evalhub import display
from evalhub.cli.flags import presents
from evalhub.cli.output import print_table
from evalhub.operations.analysis import Leaderboard, RankedRun, RankRuns

HEADERS = ("Rank", "Run", "Name", "Score", "95% interval", "Tied with", "Tokens each", "Cost each", "Latency")


@presents(RankRuns, "run")
def command(board: Leaderboard) -> None:
    print_board(board)


def print_board(board: Leaderboard) -> None:
    print_table(HEADERS, map(_cells, board.runs))
    cheapest = board.cheapest
    lines = [(f"Cheapest within {cheapest.within:g} of the best", cheapest.run or "No cost is known")]
    if cheapest.run and cheapest.unpriced:
        lines.append(("As near, with no known cost", ", ".join(map(str, cheapest.unpriced))))
    if equal := board.scaling and board.scaling.at_equal_cost:
        lines.append(("At equal cost", equal.statement))
    for entry in board.runs:
        if part := display.over(entry, "each"):
            lines.append((f"Run {entry.id}", f"Its figures for one rollout are{part}."))
    print()
    print_table(None, [*lines, ("Page", board.url), *(("Warning", warning) for warning in board.warnings)])


def _cells(entry: RankedRun) -> list[object]:
    return [
        *(entry.rank or display.DASH, entry.id, entry.name),
        *(
            display.labelled_score(entry) + display.over(entry, "score"),
            display.interval(entry.score),
            ", ".join(map(str, entry.tied_with)),
        ),
        *(show(getattr(entry.each, name)) for name, show in display.MEASURES.items()),
    ]
