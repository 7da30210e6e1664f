"""Flags that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from evalhub.cli.flags import read_pairs
from evalhub.client.keywords import read_text
from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.python_files import load_plugin
from evalhub.engine.formats.answer_key import FORMS

F = TypeVar("F", bound=Callable[..., Any])
FILE = click.Path(path_type=Path)
ID = click.IntRange(1, 10**18 - 1)


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def pairs_option(*names: str, metavar: str, help: str, read: Callable[..., Any] = read_pairs) -> Callable[[F], F]:
    """A flag that is given as KEY=VALUE, once for each key."""
    return click.option(*names, metavar=metavar, multiple=True, callback=read, help=help)


def _load_plugins(ctx: click.Context, _: click.Parameter, paths: tuple[Path, ...]) -> None:
    for path in paths:
        load_plugin(path)


plugin_option = click.option(
    "--plugin",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    expose_value=False,
    callback=_load_plugins,
    help="A Python file that registers extensions.",
)
output_option = click.option("--output", "-o", type=FILE, help="By default standard output.")
model_option = click.option("--model", help="A stored model, or PROVIDER/NAME.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")
reading_options = together(
    click.option("--answers", type=FILE, help="A second file, with each id's target."),
    pairs_option(
        "--column", "columns", metavar="FIELD=COLUMN", help="Such as target=label, context=text or choices=none."
    ),
    click.option(
        "--target-is", type=click.Choice(list(FORMS)), help="How targets name options, where the file does not show it."
    ),
    click.option("--sheet", help="The sheet of a workbook."),
    click.option("--encoding", help="For a file that is neither Unicode nor Windows-1252."),
    click.option(
        "--skip-unsupported", is_flag=True, default=None, help="Leave out the coding tasks that cannot be used."
    ),
)


def _read_prompts(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    return {name: read_text(Path(file)) for name, file in read_pairs(ctx, parameter, pairs).items()}


SPELLED_OTHERWISE = ("panel", "latency_seconds")
"""Fields that have no flag of their own, because a repeated --judge and --latency SECONDS give them."""
grading_shorthands = together(
    click.option("--rubric", help=f'A file, a stored name, or "{PER_SCENARIO}" for each scenario\'s own.'),
    click.option("--judge", metavar="MODEL", multiple=True, help="Decides the criteria. Repeat it for a panel."),
    click.option(
        "--pass-env",
        metavar="VAR",
        multiple=True,
        help="Give a sandbox, a command grader or an MCP server this variable.",
    ),
)
latency_option = click.option(
    "--latency", metavar="measured|instant|SECONDS", help="What a step costs on a world's clock."
)
prompt_files = together(click.option("--system-file", type=FILE), click.option("--template-file", type=FILE))
swept_prompt_files = together(
    *(
        click.option(f"--{name}-file", f"{name}_files", type=FILE, multiple=True, help="A run with each file's text.")
        for name in ("system", "template")
    )
)
prompts_option = pairs_option(
    "--prompt", "prompts", metavar="NAME=FILE", read=_read_prompts, help="In place of one of a strategy's own."
)
_shared_shorthands = together(
    grading_shorthands,
    latency_option,
    prompts_option,
    click.option("--json-schema", type=FILE, help="A JSON schema that replies must follow."),
    click.option(
        "--data", type=FILE, help="A file or folder with a benchmark's published rows, in place of the download."
    ),
    reading_options,
    plugin_option,
)
run_shorthands = together(prompt_files, _shared_shorthands)
"""The flags of a run that `client.keywords` turns into its fields."""
sweep_shorthands = together(swept_prompt_files, _shared_shorthands)
