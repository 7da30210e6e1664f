"""The commands that compare, rank and gate runs."""

from pathlib import Path
from typing import Any

import click

from evalhub import display, gate_reports
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import DONE, GATE_FAILED, UNFINISHED, print_table, result, write_file
from evalhub.client.tables import comparison_lines
from evalhub.operations.analysis import Leaderboard, RankedRun, RankRuns
from evalhub.operations.comparisons import CompareRuns, Comparison, GateRun

HEADERS = ("Rank", "Run", "Name", "Score", "95% interval", "Tied with", "Tokens each", "Cost each", "Latency")


@presents(RankRuns, "run")
def leaderboard(board: Leaderboard) -> None:
    print_board(board)


def print_board(board: Leaderboard) -> None:
    print_table(HEADERS, map(_cells, board.runs))
    cheapest = board.cheapest
    shares = all(0 <= (entry.score.mean or 0) <= 1 for entry in board.runs)
    named = str(cheapest.run or ("No cost is known" if cheapest.unpriced else "None"))
    title = f"Cheapest within {display.limit(cheapest.within, shares)} of the best"
    lines = [(title, f"{named}. {cheapest.reason}" if cheapest.reason else named)]
    if any(entry.tied_by_correction for entry in board.runs):
        lines.append(("†", display.ties_by_correction(board.tests)))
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
        *(entry.rank or display.DASH, entry.id, entry.name + f" (at {entry.endpoint})" * bool(entry.endpoint)),
        *(
            display.labelled_score(entry) + display.over(entry, "score"),
            display.interval(entry.score),
            display.ties(entry),
        ),
        *(show(getattr(entry.each, name)) for name, show in display.MEASURES.items()),
    ]


@flags_of(CompareRuns, "base", "candidate")
def compare(**fields: Any) -> int:
    """Pair two runs on the scenarios that both have scored. The difference is CANDIDATE less BASE."""
    comparison = connect().call(CompareRuns.parse(fields))
    result(comparison, lambda: _print_comparison(comparison))
    return DONE if comparison.pairs else UNFINISHED


def _print_comparison(found: Comparison) -> None:
    print_table(None, comparison_lines(found))
    if found.slices:
        print()
        cells = (
            (
                *(each.tag, each.pairs, display.gap(each.difference, found.scores_are_shares)),
                *(display.gap_interval(each, found.scores_are_shares), display.paired_test(each)),
                display.p_value(each.adjusted_p_value),
            )
            for each in found.slices
        )
        print_table(("Tag", "Pairs", "Difference", "95% interval", "Alone", "Holm-adjusted"), cells)


STATUSES = {"pass": DONE, "fail": GATE_FAILED, "inconclusive": UNFINISHED}


@flags_of(GateRun, "run", without=["format"])
@click.option("--junit", type=click.Path(path_type=Path), help="Write the verdict as JUnit XML.")
@click.option("--markdown", type=click.Path(path_type=Path), help="Write a summary for a pull request.")
def gate(junit: Path | None = None, markdown: Path | None = None, **fields: Any) -> int:
    """Decide whether RUN is good enough. Exit status: 0 pass, 1 fail, 3 inconclusive."""
    verdict = connect().call(GateRun.parse(fields))
    if junit:
        write_file(junit, [gate_reports.junit(verdict).encode()])
    if markdown:
        write_file(markdown, [gate_reports.markdown(verdict, connect().address).encode()])
    lines = [f"{verdict.outcome.upper()}: {verdict.reason}", *(f"Warning: {each}" for each in verdict.warnings)]
    result(verdict, "\n".join(lines))
    return STATUSES[verdict.outcome]
