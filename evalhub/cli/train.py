from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, read_json_pairs
from evalhub.cli.training import see_through
from evalhub.client.keywords import storing
from evalhub.client.progress import say
from evalhub.engine.core.text import plural
from evalhub.engine.grading.grader import graders
from evalhub.operations.training_jobs import StartTraining


@flags_of(StartTraining, "suite", without=options.SPELLED_OTHERWISE)
@click.option(
    "--reward",
    "rewards",
    metavar="NAME=WEIGHT",
    multiple=True,
    callback=read_json_pairs,
    help="Add a grader's or a rubric's score to the reward.",
)
@options.grading_shorthands
@options.latency_option
@options.prompt_files
@options.prompts_option
@options.reading_options
@options.plugin_option
def command(**flags: Any) -> int:
    """Train a local model on SUITE with GRPO. Waits, and then compares it with its base on held-out scenarios."""
    flags["rewards"] = [
        {"name": name if name in graders.names() else options.stored_rubric(name), "weight": weight}
        for name, weight in flags.get("rewards", {}).items()
    ]
    with storing(connect(), StartTraining, flags) as fields:
        job = connect().call(StartTraining.parse(fields))
    say(f"Training {job.id}: {plural(job.steps, 'step')} of {job.model} on {job.suite}, recipe {job.recipe}")
    return see_through(job)
