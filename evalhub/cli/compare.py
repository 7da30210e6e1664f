from typing import Any

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import DONE, UNFINISHED, print_table, result
from evalhub.client.tables import comparison_lines
from evalhub.operations.comparisons import CompareRuns, Comparison


@flags_of(CompareRuns, "base", "candidate")
def command(**fields: Any) -> int:
    """Pair two runs on the scenarios that both have scored. The difference is CANDIDATE less BASE."""
    comparison = connect().call(CompareRuns.parse(fields))
    result(comparison, lambda: _print(comparison))
    return DONE if comparison.pairs else UNFINISHED


def _print(found: Comparison) -> None:
    print_table(None, comparison_lines(found))
    if found.slices:
        print()
        cells = (
            (
                *(each.tag, each.pairs, display.change(each.difference)),
                *(display.change_interval(each.low, each.high), display.paired_test(each)),
                display.p_value(each.adjusted_p_value),
            )
            for each in found.slices
        )
        print_table(("Tag", "Pairs", "Difference", "95% interval", "Alone", "Holm-adjusted"), cells)
