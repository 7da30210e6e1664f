"""The `train` command, and the `training` commands on jobs that have been started."""

import sys
import threading
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents, read_json_pairs
from evalhub.cli.output import DONE, UNFINISHED, confirm, print_table, print_tables, result
from evalhub.cli.waiting import interruption, wait_for
from evalhub.client.keywords import stored_rubric, storing
from evalhub.client.progress import say
from evalhub.engine.core.text import plural
from evalhub.engine.grading.grader import graders
from evalhub.operations.summaries import ACTIVE
from evalhub.operations.training_jobs import (
    CancelTraining,
    CheckpointEvaluation,
    DeleteTraining,
    EvaluateTraining,
    GetTraining,
    ListTrainings,
    ResumeTraining,
    StartTraining,
    TrainingReport,
    TrainingSummary,
)

POLL_SECONDS = 2.0
STEPS_SHOWN = 10
STEP_COLUMNS = ("Step", "Run", "Reward", "Score", "Tokens", "Findings")
EVALUATION_COLUMNS = ("Evaluated on", "Step", "Base", "Checkpoint", "Change", "95% interval", "Test")
command = click.Group()


def see_through(training: TrainingReport) -> int:
    """Do a job or watch a worker do it, and then its evaluation. Prints it, and returns the exit status."""
    with interruption() as interrupted, redirect_stdout(sys.stderr):
        if not connect().train(training.id, interrupted.is_set, partial(_say_step, training.steps)):
            _watch(training, interrupted)
    if (training := connect().call(GetTraining(training=training.id))).status == "completed":
        return _see_evaluated(training)
    result(training, lambda: _print(training))
    if training.status in ACTIVE:
        say(f"Training {training.id} goes on in its worker. To stop it: evalhub training cancel {training.id}")
    else:
        say(f"To carry on: evalhub training resume {training.id}")
    return UNFINISHED


def _see_evaluated(training: TrainingReport) -> int:
    """Wait for a job's evaluations. Prints it, and returns the exit status."""
    unfinished = (row for row in training.evaluations if row.status in ACTIVE)
    if runs := [side.run for row in unfinished for side in (row.base, row.checkpoint)]:
        say("Evaluating the checkpoint and its base")
        wait_for(list(dict.fromkeys(runs)))
        training = connect().call(GetTraining(training=training.id))
    result(training, lambda: _print(training))
    return DONE if all(row.status == "completed" for row in training.evaluations) else UNFINISHED


def _say_step(steps: int, step: int, figures: Mapping[str, Any]) -> None:
    reward, score, tokens = (display.figure(figures[name]) for name in ("reward", "score", "tokens"))
    say(f"Step {step} of {steps}: reward {reward}, score {score}, {tokens} tokens")


def _watch(training: TrainingReport, interrupted: threading.Event) -> None:
    reason = None
    while training.status in ACTIVE and not interrupted.wait(POLL_SECONDS):
        shown, training = training.step, connect().call(GetTraining(training=training.id))
        for point in (each for each in training.points if each.step > shown):
            _say_step(training.steps, point.step, dict(point))
        if training.status in ACTIVE and training.reason and training.reason != reason:
            say(reason := training.reason)


def _print(training: TrainingReport) -> None:
    facts = {
        "Training": f"{training.id}: {training.name}",
        "Status": f"{training.status}, at step {training.step} of {training.steps}",
        "Reason": training.reason,
        "Model": training.model,
        "Recipe": training.recipe,
        "Checkpoints": ", ".join(each.model for each in training.checkpoints),
        "Spent": training.spent_usd and display.dollars(training.spent_usd),
    }
    print_table(None, ((name, value) for name, value in facts.items() if value))
    say(*training.warnings)
    print()
    points = training.points[:: -max(len(training.points) // STEPS_SHOWN, 1)][::-1]
    steps: list[tuple[object, ...]] = [
        (each.step, each.run, *map(display.figure, (each.reward, each.score, each.tokens)), each.findings)
        for each in points
    ]
    evaluations = list(map(_evaluation_cells, training.evaluations))
    print_tables({STEP_COLUMNS: steps, EVALUATION_COLUMNS: evaluations})


def _evaluation_cells(row: CheckpointEvaluation) -> tuple[object, ...]:
    scores = (display.percent(side.score.mean) for side in (row.base, row.checkpoint))
    change = display.gap(row.difference, row.scores_are_shares) if row.status == "completed" else row.status
    change += f" over {row.covers}" if row.covers else ""
    suite = row.suite + " (trained on)" * row.is_trained_on
    return (
        suite,
        row.step,
        *scores,
        change,
        display.gap_interval(row, row.scores_are_shares),
        display.p_value(row.p_value),
    )


@presents(ListTrainings, only=(), key="trainings", group=command, name="list")
def list_trainings(trainings: list[TrainingSummary]) -> None:
    cells = ((t.id, t.name, t.recipe, t.status, f"{t.step} of {t.steps}") for t in trainings)
    print_table(("Id", "Name", "Recipe", "Status", "Step"), cells)


@presents(GetTraining, "training", group=command)
def show(training: TrainingReport) -> None:
    """Print a job's curves, checkpoints and evaluations."""
    _print(training)


@presents(CancelTraining, "training", group=command)
def cancel(training: TrainingReport) -> str:
    return f"Training {training.id} is {training.status}."


@flags_of(ResumeTraining, "training", group=command)
@options.plugin_option
def resume(**fields: Any) -> int:
    """Carry on from a job's last checkpoint."""
    return see_through(connect().call(ResumeTraining.parse(fields)))


@flags_of(EvaluateTraining, "training", group=command)
@options.plugin_option
def evaluate(**fields: Any) -> int:
    """Compare a checkpoint with its base."""
    return _see_evaluated(connect().call(EvaluateTraining.parse(fields)))


@flags_of(DeleteTraining, "training", group=command)
@options.yes_option
def delete(training: int, yes: bool) -> None:
    """Delete a job, with its steps and its checkpoints."""
    request = DeleteTraining.parse({"training": training})
    if not yes:
        name = connect().call(request.part(GetTraining)).name
        confirm(f'Delete training {training}, "{name}", with its steps and checkpoints?')
    connect().call(request)
    result({"deleted": training}, f"Deleted training {training}.")


@flags_of(StartTraining, "suite", without=options.SPELLED_OTHERWISE)
@options.pairs_option(
    "--reward",
    "rewards",
    metavar="NAME=WEIGHT",
    read=read_json_pairs,
    help="Add a grader's or a rubric's score to the reward.",
)
@options.grading_shorthands
@options.latency_option
@options.prompt_files
@options.prompts_option
@options.reading_options
@options.plugin_option
def train(**flags: Any) -> int:
    """Train a local model on SUITE with GRPO. Waits, and then compares it with its base on held-out scenarios."""
    flags["rewards"] = [
        {"name": name if name in graders.names() else stored_rubric(connect(), name), "weight": weight}
        for name, weight in flags.get("rewards", {}).items()
    ]
    with storing(connect(), StartTraining, flags) as fields:
        job = connect().call(StartTraining.parse(fields))
    say(f"Training {job.id}: {plural(job.steps, 'step')} of {job.model} on {job.suite}, recipe {job.recipe}")
    return see_through(job)
