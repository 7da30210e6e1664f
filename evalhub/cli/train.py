from typing import Any

import click

from evalhub.cli import options, reward_options
from evalhub.cli.teaching import Teaching, connect
from evalhub.cli.training import see_through
from evalhub.client.progress import say
from evalhub.engine.core.text import plural
from evalhub.engine.grading.grader import graders


@click.command()
@click.argument("suite")
@click.option("--model", required=True, help="local/HUB_ID_OR_FOLDER, or a stored local model, such as a checkpoint.")
@options.pairs_option("--model-option", "model_options", "Such as dtype=bfloat16.")
@click.option("--recipe", help="grader (the default), synthesis, reflect, iterate, turns, guided or random.")
@click.option("--from-run", metavar="RUN", help="For reflect, its failures. For iterate, its buffer to start with.")
@click.option("--name", help="By default the suite, the model and the recipe.")
@click.option("--steps", type=int, help="Optimiser steps. By default 100.")
@click.option("--scenarios", type=int, help="In each step. By default 4.")
@click.option("--samples", type=int, help="Of each scenario. By default 8.")
@click.option("--batch-size", type=int, help="The most samples in one backward pass. By default 8.")
@click.option("--learning-rate", type=float, help="By default 1e-6, or 1e-5 with LoRA.")
@click.option("--beta", type=float, help="The weight of the KL divergence from the base. By default 0.")
@click.option("--lora-rank", type=int, help="Train an adapter of this rank, in place of all the weights.")
@click.option("--save-every", type=int, metavar="STEPS", help="There is always a checkpoint at the end.")
@click.option("--hold-out", callback=options.share, help="The share of scenarios kept for evaluation. By default 10%.")
@click.option("--evaluate-on", multiple=True, metavar="SUITE", help="A stored suite on which to see what it forgot.")
@click.option("--temperature", type=float, help="By default 1.")
@click.option("--max-tokens", type=int, help="In each reply. By default 256.")
@click.option("--seed", type=int)
@click.option("--budget", type=float, metavar="USD", help="Pause when judges and the anchor have cost this much.")
@options.grading_options
@options.pairs_option("--reward", "rewards", "Add a grader's or a rubric's score to the reward.", "NAME=WEIGHT")
@reward_options.penalties
@reward_options.turn_rules
@options.prompt_options
@options.world_options
@options.call_options
@options.reading_options
@options.plugin_option
@options.common
def command(suite: str, **flags: Any) -> int:
    """Train a local model on SUITE with GRPO. Waits, and then compares it with its base on held-out scenarios."""
    hub, chosen = connect(), options.named_suite(suite, flags)
    options.read_prompt_flags(flags)
    flags["rewards"] = tuple({"name": _stored(hub, name), "weight": each} for name, each in flags["rewards"].items())
    if source := flags["from_run"]:
        flags["from_run"] = hub.summary(source)["id"]
    training = hub.start_training(
        chosen, options.name_or_file(flags.pop("rubric") or ""), options.request_fields(flags)
    )
    steps = plural(training["steps"], "step")
    say(
        f"Training {training['id']}: {steps} of {training['model']} on {training['suite']}, recipe {training['recipe']}"
    )
    return see_through(hub, training)


def _stored(hub: Teaching, name: str) -> str:
    return name if name in graders.names() else hub.stored_rubric(options.name_or_file(name))
