from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import RunReference, flags_of
from evalhub.cli.output import print_table, result
from evalhub.operations.training import GROUP_KINDS, Credit, GetCredit, GetSignal, Signal


@flags_of(GetSignal, "run")
@click.argument("run", required=False, type=RunReference())
@click.option("--rollout", type=options.ID, help="In place of RUN: this rollout's advantage, turn by turn.")
def command(**fields: Any) -> None:
    if ("run" in fields) == ("rollout" in fields):
        raise click.UsageError("Name a run, or one rollout (--rollout).")
    if "rollout" in fields:
        credit = connect().call(GetCredit.parse(fields))
        result(credit, lambda: _print_credit(credit))
    else:
        report = connect().call(GetSignal.parse(fields))
        result(report, lambda: _print_groups(report))


def _print_credit(credit: Credit) -> None:
    print(f"Reward {display.figure(credit.reward)}, advantage {display.signed(credit.advantage)}")
    if credit.turns:
        cells = ((each.event, display.figure(each.reward), display.signed(each.advantage)) for each in credit.turns)
        print_table(("Turn at event", "Its reward", "Advantage"), cells)


def _print_groups(report: Signal) -> None:
    print_table(None, ((GROUP_KINDS[kind], f"{count:,}") for kind, count in report.kinds.items()))
    print()
    rows = (
        (
            *(group.scenario, group.title),
            " ".join(display.figure(each.reward) for each in group.rollouts),
            " ".join(display.signed(each.advantage) for each in group.rollouts),
        )
        for group in report.groups
    )
    print_table(("Scenario", "Group", "Rewards", "Advantages"), rows)
