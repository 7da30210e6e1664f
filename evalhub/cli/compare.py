from typing import Any

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import DONE, UNFINISHED, print_table, result
from evalhub.engine.core.text import plural
from evalhub.operations.comparisons import CompareRuns, Comparison


@flags_of(CompareRuns, "base", "candidate")
def command(**fields: Any) -> int:
    """Pair two runs on the scenarios that both have scored. The difference is CANDIDATE less BASE."""
    comparison = connect().call(CompareRuns.parse(fields))
    result(comparison, lambda: _print(comparison))
    return DONE if comparison.pairs else UNFINISHED


def _print(found: Comparison) -> None:
    sides = {"Base": found.base, "Candidate": found.candidate}
    lines = [(role, f"{side.id}  {side.name}  {display.paired_mean(side)}") for role, side in sides.items()]
    method = f" ({found.test})" if found.test and not found.clusters else ""
    lines += [
        ("Pairs", f"{found.covers or display.count(found.pairs)}: {found.better:,} better, {found.worse:,} worse"),
        ("Difference", display.difference(found)),
        ("95% interval", display.change_interval(found.low, found.high)),
        ("Standard error", display.figure(found.clustered_stderr if found.clusters else found.stderr)),
        ("Sign-flip test", display.paired_test(found) + method),
        ("Smallest detectable", display.figure(found.detectable)),
    ]
    if found.clusters:
        error, test = display.figure(found.stderr), display.p_value(found.p_value)
        lines.append((f"Without the {plural(found.clusters, 'cluster')}", f"standard error {error}, {test}"))
    print_table(None, lines + [("Warning", warning) for warning in found.warnings])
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
