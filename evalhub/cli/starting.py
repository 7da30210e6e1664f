"""The commands that start a run, a grading or a fork, and wait for it."""

import atexit
import gc
from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.waiting import see_through
from evalhub.client.git import current_commit
from evalhub.client.keywords import request_fields, storing
from evalhub.client.progress import say
from evalhub.display import model_label
from evalhub.engine.core.text import plural
from evalhub.operations.runs import ForkRollout, GradeRun, StartRun


def _only_one(ctx: click.Context, _: click.Parameter, models: tuple[str, ...]) -> str | None:
    if len(set(models)) > 1:
        raise click.BadParameter("a run has one model. For several, use: evalhub sweep")
    return models[0] if models else None


@flags_of(StartRun, "suite", without=(*options.SPELLED_OTHERWISE, "grader"))
@click.option("--model", multiple=True, callback=_only_one, help=StartRun.model_fields["model"].description)
@options.run_shorthands
def run(**flags: Any) -> int:
    """Run SUITE, a file, a folder, a name or hf:OWNER/NAME, on a model. Waits, then prints the summary."""
    atexit.register(gc.freeze)  # or the exit walks every class of the SDK, to free memory that is about to go anyway
    with storing(connect(), StartRun, flags) as fields:
        started = connect().call(StartRun.parse(fields))
    graded = f", graded by {started.grader}" if started.grader else ", with no grading"
    size = plural(started.rollouts, "rollout")
    say(f"Run {started.id}: {size} of {started.suite} on {model_label(started)}{graded}")
    return see_through(started.id)


@flags_of(GradeRun, "run", without=(*options.SPELLED_OTHERWISE, "grader"))
@options.grading_shorthands
@options.plugin_option
def grade(**flags: Any) -> int:
    """Grade a run's stored rollouts again, without calling the agent. Earlier gradings stay."""
    with storing(connect(), GradeRun, flags) as fields:
        summary = connect().call(GradeRun.parse(fields))
    say(f"Grading {summary.grading} of run {summary.id}: {summary.grader}")
    return see_through(summary.id, summary.grading)


@flags_of(ForkRollout, "rollout", "event")
@click.option("--text-file", type=options.FILE)
@options.plugin_option
def fork(**flags: Any) -> int:
    """Replay ROLLOUT up to EVENT, change something, and run on from there. Waits, then prints the new run's summary."""
    request = ForkRollout.parse(request_fields(flags) | {"git": current_commit()})
    new = connect().call(request)
    say(f"The fork is rollout {new.rollout}. To see where they part: evalhub diff {request.rollout} {new.rollout}")
    return see_through(new.run)
