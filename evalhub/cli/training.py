"""Training jobs that have been started."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document
from evalhub.cli.output import DONE, UNFINISHED, confirm, print_table, print_tables, result
from evalhub.cli.teaching import Teaching, connect
from evalhub.cli.waiting import interruption, wait_for
from evalhub.client.progress import say
from runs.models import ACTIVE, Status

POLL_SECONDS = 2.0
STEPS_SHOWN = 10
command = click.Group()
training_argument = click.argument("training", type=options.ID)


def see_through(hub: Teaching, training: Document) -> int:
    """Do it or watch it, and then its evaluation. Prints it, and returns the exit status."""
    id_, steps = training["id"], training["steps"]

    def show(step: int, point: Document) -> None:
        reward, score, tokens = (display.figure(point[name]) for name in ("reward", "score", "tokens"))
        say(f"Step {step} of {steps}: reward {reward}, score {score}, {tokens} tokens")

    with interruption() as interrupted, redirect_stdout(sys.stderr):
        if hub.owner:
            from runs.training.working import work_on

            work_on(id_, interrupted.is_set, show)
        else:
            _watch(hub, training, show, interrupted.wait)
    if (training := hub.training(id_))["status"] == Status.COMPLETED:
        return see_evaluated(hub, training)
    result(training, lambda: _print(training))
    if training["status"] in ACTIVE:
        say(f"Training {id_} goes on in its worker. To stop it: evalhub training cancel {id_}")
    else:
        say(f"To carry on: evalhub training resume {id_}")
    return UNFINISHED


def see_evaluated(hub: Teaching, training: Document) -> int:
    pending = (row for row in training["evaluations"] if row["status"] in ACTIVE)
    if runs := [row[side]["run"] for row in pending for side in ("base", "checkpoint")]:
        say("Evaluating the checkpoint and its base")
        wait_for(list(dict.fromkeys(runs)), None)
        training = hub.training(training["id"])
    result(training, lambda: _print(training))
    return DONE if all(row["status"] == Status.COMPLETED for row in training["evaluations"]) else UNFINISHED


def _watch(hub: Teaching, training: Document, show: Callable[[int, Document], None], wait: Callable[..., bool]) -> None:
    reason = None
    while training["status"] in ACTIVE and not wait(POLL_SECONDS):
        shown, training = training["step"], hub.training(training["id"])
        for point in (each for each in training["points"] if each["step"] > shown):
            show(point["step"], point)
        if training["status"] in ACTIVE and training["reason"] not in (None, reason):
            say(reason := training["reason"])


def _print(training: Document) -> None:
    facts = {
        "Training": f"{training['id']}: {training['name']}",
        "Status": f"{training['status']}, at step {training['step']} of {training['steps']}",
        "Reason": training["reason"],
        "Model": training["model"],
        "Recipe": training["recipe"],
        "Checkpoints": ", ".join(each["model"] for each in training["checkpoints"]),
        "Spent": training["spent_usd"] and display.dollars(training["spent_usd"]),
    }
    print_table(None, ((name, value) for name, value in facts.items() if value))
    for warning in training["warnings"]:
        say(warning)
    print()
    points = training["points"][:: -max(len(training["points"]) // STEPS_SHOWN, 1)][::-1]
    figures = ("reward", "score", "tokens")
    print_tables(
        {
            ("Step", "Run", "Reward", "Score", "Tokens", "Findings"): [
                (each["step"], each["run"], *(display.figure(each[name]) for name in figures), each["findings"])
                for each in points
            ],
            ("Evaluated on", "Step", "Base", "Checkpoint", "Change", "95% interval", "Test"): list(
                map(_evaluation_cells, training["evaluations"])
            ),
        }
    )


def _evaluation_cells(row: Document) -> tuple[Any, ...]:
    scores = (display.percent(row[side]["score"]["mean"]) for side in ("base", "checkpoint"))
    change = display.change(row["difference"]) if row["status"] == Status.COMPLETED else row["status"]
    change += f" over {row['covers']}" if row["covers"] else ""
    interval = display.change_interval(row["low"], row["high"])
    suite = row["suite"] + " (trained on)" * row["is_trained_on"]
    return suite, row["step"], *scores, change, interval, display.p_value(row["p_value"])


@command.command("list")
@options.common
def list_trainings() -> None:
    """List training jobs, newest first."""
    found = connect().trainings()
    cells = ((t["id"], t["name"], t["recipe"], t["status"], f"{t['step']} of {t['steps']}") for t in found)
    result({"trainings": found}, lambda: print_table(("Id", "Name", "Recipe", "Status", "Step"), cells))


@command.command()
@training_argument
@options.common
def show(training: int) -> None:
    """Print its curves, checkpoints and evaluations."""
    found = connect().training(training)
    result(found, lambda: _print(found))


@command.command()
@training_argument
@options.common
def cancel(training: int) -> None:
    """Stop it. It saves a checkpoint first."""
    found = connect().cancel_training(training)
    result(found, f"Training {training} is {found['status']}.")


@command.command()
@training_argument
@click.option("--budget", type=float, metavar="USD", help="A new total.")
@options.plugin_option
@options.common
def resume(training: int, **flags: Any) -> int:
    """Carry on from its last checkpoint."""
    hub = connect()
    return see_through(hub, hub.resume_training(training, options.given(flags)))


@command.command()
@training_argument
@click.option("--suite", "suites", multiple=True, help="A stored suite. By default the held-out scenarios.")
@click.option("--step", type=int, help="A checkpoint's. By default the last.")
@options.budget_option("By default what is left of the training's.")
@options.plugin_option
@options.common
def evaluate(training: int, **flags: Any) -> int:
    """Compare a checkpoint with its base."""
    hub = connect()
    return see_evaluated(hub, hub.evaluate_training(training, options.given(flags)))


@command.command()
@training_argument
@options.yes_option
@options.common
def delete(training: int, yes: bool) -> None:
    """Delete it, with its steps and its checkpoints."""
    hub = connect()
    if not yes:
        confirm(f'Delete training {training}, "{hub.training(training)["name"]}", with its steps and checkpoints?')
    hub.delete_training(training)
    result({"deleted": training}, f"Deleted training {training}.")
