from pathlib import Path
from typing import Any

import click

from evalhub import display
from evalhub.cli import options, reward_options
from evalhub.cli.output import write_out
from evalhub.cli.teaching import connect
from evalhub.client.progress import say
from runs.results.sorting import SORT_HELP


@click.command()
@click.argument("run")
@click.option(
    "--format",
    "format_name",
    required=True,
    help="rollouts (JSON Lines), csv, or bundle (all of the run). For training: sft, preference, grpo or failures.",
)
@options.output_option
@options.pairs_option("--where", "where", "Only some rollouts, such as outcome=failed or tag=algebra.")
@click.option("--sort", help=f"For rollouts and csv, in place of suite order: {SORT_HELP}.")
@click.option("--min-score", metavar="X", callback=options.share)
@click.option("--max-score", metavar="X", callback=options.share)
@click.option("--min-difficulty", callback=options.share, help="Of a scenario: the share of its rollouts that failed.")
@click.option("--max-difficulty", callback=options.share)
@click.option("--min-tokens", type=int, help="Of a rollout's output.")
@click.option("--max-tokens", type=int)
@click.option("--per-scenario", type=int, help="The most samples, or pairs, of each scenario.")
@click.option("--mixed", is_flag=True, default=None, help="Only scenarios whose rewards differ.")
@click.option("--dedupe", is_flag=True, default=None, help="Leave out repeated scenarios and replies.")
@click.option("--against", multiple=True, metavar="SUITE", help="Leave out what overlaps with this stored suite.")
@reward_options.weights_option
@reward_options.penalties
@options.grading_id_option
@options.plugin_option
@options.common
def command(
    run: str, format_name: str, output: Path | None, grading: int | None, where: dict[str, Any], **flags: Any
) -> None:
    where |= options.given({name: flags.pop(name) for name in ("min_score", "max_score")})
    export = connect().export(run, format_name, grading, where, options.given(flags))
    write_out(output, export.pieces, export.counts)
    if counts := export.counts():
        say(display.exported(counts))
