"""Flags that shape a reward."""

from typing import get_args

import click

from evalhub.cli import options
from evalhub.engine.training.advantages import Scale

penalties = options.together(
    click.option("--length-penalty", type=float, help="For each output token beyond the free ones."),
    click.option("--free-tokens", type=int),
    click.option("--turn-penalty", type=float, help="For each turn after the first."),
    click.option("--thinking-penalty", type=float, help="For missing the target by all of it. Less costs its share."),
    click.option("--thinking-target", type=int, metavar="TOKENS"),
)
turn_rules = options.together(
    click.option("--tool-reward", type=float, help="For a turn whose tool calls ran. By default 0.2."),
    click.option("--found-reward", type=float, help="For the turn that first finds the target. By default 0.5."),
    click.option("--rubric-reward", type=float, help="Times a turn's score on per-turn criteria. By default 1."),
    click.option("--turn-weight", type=float, help="Of the turns' advantages, beside the outcome's. By default 1."),
    click.option("--scale", type=click.Choice(get_args(Scale)), help="What advantages are divided by."),
)
weights_option = click.option("--weights", metavar="GRADING:WEIGHT,...", help="Make the reward of several gradings.")
