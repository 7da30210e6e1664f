import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import DONE, UNFINISHED, print_table, result
from evalhub.engine.core.text import plural


@click.command()
@click.argument("base")
@click.argument("candidate")
@options.gradings_option
@options.common
def command(base: str, candidate: str, grading: tuple[int, ...]) -> int:
    """Pair two runs on the scenarios that both have scored. The difference is CANDIDATE less BASE."""
    comparison = connect().compare(base, candidate, list(grading))
    result(comparison, lambda: _print(comparison))
    return DONE if comparison["pairs"] else UNFINISHED


def _print(found: Document) -> None:
    lines = [
        (role.capitalize(), f"{side['id']}  {side['name']}  {display.paired_mean(side)}")
        for role, side in ((role, found[role]) for role in ("base", "candidate"))
    ]
    method = f" ({found['test']})" if found["test"] and not found["clusters"] else ""
    lines += [
        (
            "Pairs",
            f"{found['covers'] or display.count(found['pairs'])}: {found['better']:,} better, {found['worse']:,} worse",
        ),
        ("Difference", display.difference(found)),
        ("95% interval", display.change_interval(found["low"], found["high"])),
        ("Standard error", display.figure(found["clustered_stderr"] if found["clusters"] else found["stderr"])),
        ("Sign-flip test", display.paired_test(found) + method),
        ("Smallest detectable", display.figure(found["detectable"])),
    ]
    if found["clusters"]:
        error, test = display.figure(found["stderr"]), display.p_value(found["p_value"])
        lines.append((f"Without the {plural(found['clusters'], 'cluster')}", f"standard error {error}, {test}"))
    print_table(None, lines + [("Warning", warning) for warning in found["warnings"]])
    if found["slices"]:
        print()
        cells = (
            (
                *(each["tag"], each["pairs"], display.change(each["difference"])),
                *(display.change_interval(each["low"], each["high"]), display.paired_test(each)),
                display.p_value(each["adjusted_p_value"]),
            )
            for each in found["slices"]
        )
        print_table(("Tag", "Pairs", "Difference", "95% interval", "Alone", "Holm-adjusted"), cells)
