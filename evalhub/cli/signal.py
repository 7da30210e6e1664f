from typing import Any

import click

from evalhub import display
from evalhub.cli import options, reward_options
from evalhub.cli.hub import Document
from evalhub.cli.output import print_table, result
from evalhub.cli.teaching import connect
from evalhub.operations.training import GROUP_KINDS


@click.command()
@click.argument("run", required=False)
@click.option("--rollout", type=options.ID, help="In place of RUN: this rollout's advantage, turn by turn.")
@click.option("--kind", type=click.Choice(list(GROUP_KINDS)), help="List only these groups.")
@click.option("--limit", type=int, help="Groups to list. By default 50.")
@click.option("--offset", type=int)
@reward_options.weights_option
@reward_options.penalties
@reward_options.turn_rules
@options.grading_id_option
@options.common
def command(run: str | None, rollout: int | None, **flags: Any) -> None:
    if bool(run) == bool(rollout):
        raise click.UsageError("Name a run, or one rollout (--rollout).")
    if rollout:
        credit = connect().credit(rollout, options.given(flags))
        result(credit, lambda: _print_credit(credit))
    else:
        report = connect().signal(run or "", options.given(flags))
        result(report, lambda: _print_groups(report))


def _print_credit(credit: Document) -> None:
    print(f"Reward {display.figure(credit['reward'])}, advantage {display.signed(credit['advantage'])}")
    if turns := credit["turns"]:
        cells = ((each["event"], display.figure(each["reward"]), display.signed(each["advantage"])) for each in turns)
        print_table(("Turn at event", "Its reward", "Advantage"), cells)


def _print_groups(report: Document) -> None:
    print_table(None, ((GROUP_KINDS[kind], f"{count:,}") for kind, count in report["kinds"].items()))
    print()
    rows = (
        (
            *(group["scenario"], GROUP_KINDS[group["kind"]]),
            " ".join(display.figure(each["reward"]) for each in group["rollouts"]),
            " ".join(display.signed(each["advantage"]) for each in group["rollouts"]),
        )
        for group in report["groups"]
    )
    print_table(("Scenario", "Group", "Rewards", "Advantages"), rows)
