"""Flags that several commands share, and the files that flags name."""

import os
import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from evalhub.cli.flags import read_json_pairs, read_pairs
from evalhub.cli.hub import SuitePath
from evalhub.cli.shared_flags import json_option, server_option, token_option
from evalhub.client.keywords import name_or_file, read_text
from evalhub.engine.core.criteria import PER_SCENARIO, SCORINGS, VERDICTS
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import share_in
from evalhub.engine.formats.answer_key import FORMS
from evalhub.engine.formats.suites import answers_beside
from evalhub.engine.providers.spec import Effort, Price
from evalhub.engine.worlds.options import NoiseLevel, Verbosity

F = TypeVar("F", bound=Callable[..., Any])
FILE = click.Path(path_type=Path)
ID = click.IntRange(1, 10**18 - 1)
EFFORT = click.Choice(get_args(Effort))


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _load_plugins(ctx: click.Context, _: click.Parameter, paths: tuple[Path, ...]) -> None:
    for path in paths:
        try:
            runpy.run_path(str(path), run_name=f"evalhub_plugin_{path.stem}")
        except Exception as error:
            raise InputError(f"The plugin {path} failed to load: {error!r}") from None


def _price(ctx: click.Context, _: click.Parameter, text: str | None) -> Price | None:
    return None if text is None else Price.parse(text)


def share(ctx: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else share_in(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


def price_option(flag: str) -> Callable[[F], F]:
    return click.option(flag, metavar="IN,CACHED,OUT", callback=_price, help="US dollars per million tokens.")


def budget_option(text: str) -> Callable[[F], F]:
    return click.option("--budget", type=float, metavar="USD", help=f"The most to spend. {text}".strip())


def pairs_option(flag: str, name: str, text: str, metavar: str = "KEY=VALUE") -> Callable[[F], F]:
    return click.option(
        flag,
        name,
        metavar=metavar,
        multiple=True,
        callback=read_pairs if name in ("columns", "where", "prompts") else read_json_pairs,
        help=text,
    )


common = together(json_option, server_option, token_option)
plugin_option = click.option(
    "--plugin",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    expose_value=False,
    callback=_load_plugins,
    help="A Python file that registers extensions.",
)
output_option = click.option("--output", "-o", type=FILE, help="By default standard output.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")
grading_id_option = click.option("--grading", type=int, help="A grading's id. By default the primary one.")
gradings_option = click.option(
    "--grading", type=int, multiple=True, help="A grading to read in place of its run's primary one."
)
key_option = click.option(
    "--idempotency-key", default="", help="Given again with the same flags, it waits for the first and starts nothing."
)
endpoint_options = together(
    click.option("--base-url", metavar="URL"),
    click.option("--api-key-env", metavar="VAR", help="The environment variable that holds the key."),
    price_option("--price"),
    click.option("--requests-per-minute", type=int, help="A limit shared by every run and worker."),
    pairs_option("--model-option", "model_options", "Such as stream=true or dtype=bfloat16."),
)
internal_run_options = together(
    click.option("--model", help="A stored model, or PROVIDER/NAME."),
    click.option("--base-url", metavar="URL"),
    click.option("--api-key-env", metavar="VAR"),
    price_option("--price"),
    click.option("--max-tokens", type=int, help="The token limit of each reply."),
    budget_option(""),
)
judge_call_options = together(
    click.option("--judge-max-characters", type=int, help="Judge a longer transcript in parts."),
    click.option("--judge-base-url", metavar="URL"),
    click.option("--judge-api-key-env", metavar="VAR"),
    price_option("--judge-price"),
    click.option("--judge-max-tokens", type=int),
)
call_options = together(
    click.option("--concurrency", type=int, help="Calls in flight. By default 16, or 32 for a local model."),
    click.option("--max-retries", "--retries", type=int, help="For each call. By default 5."),
    click.option("--timeout", type=float, help="Seconds that a hosted model may stay silent. By default 600."),
)
grading_options = together(
    click.option("--grader", help="By default answer. Or exact, contains, choice, numeric, math, json and others."),
    pairs_option("--grader-option", "grader_options", "Such as tolerance=0.01."),
    click.option(
        "--pass-env", metavar="VAR", multiple=True, help="Give a command grader or an MCP server this variable."
    ),
    click.option("--extractor", metavar="MODEL", help="Is asked for a reply's answer where the rules find none."),
    click.option("--extractor-base-url", metavar="URL"),
    click.option("--extractor-api-key-env", metavar="VAR"),
    price_option("--extractor-price"),
    click.option("--rubric", help=f'A file, a stored name, or "{PER_SCENARIO}" for each scenario\'s own.'),
    click.option("--scoring", type=click.Choice(SCORINGS), help="In place of the rubric's own way."),
    click.option("--verdicts", type=click.Choice(VERDICTS), help="In place of the rubric's own scale."),
    click.option(
        "--judge", "judges", metavar="MODEL", multiple=True, help="Decides the criteria. Repeat it for a panel."
    ),
    click.option(
        "--judge-mode",
        type=click.Choice(["each", "together", "rank"]),
        help="A call for each criterion (the default), one for them all, or one that ranks a scenario's samples.",
    ),
    click.option("--judge-explains", is_flag=True, default=None, help="A local judge writes reasons, and is slower."),
    click.option("--judge-afresh", is_flag=True, default=None, help="Ask again what the judge has already answered."),
    judge_call_options,
    click.option("--judge-temperature", type=float),
    click.option("--judge-reasoning-effort", type=EFFORT),
    click.option("--threshold", metavar="X", callback=share, help="The score from which a rollout passes, for pass@k."),
)
notifications_option = click.option(
    "--notifications", type=click.Choice(get_args(Verbosity)), help="By default medium."
)
world_options = together(
    click.option("--latency", metavar="measured|instant|SECONDS", help="What a step costs on a world's clock."),
    notifications_option,
    click.option("--noise", type=click.Choice(get_args(NoiseLevel)), help="In place of each scenario's own level."),
    click.option("--delegate", type=float, metavar="RATIO", help="The share of apps that stand behind sub-agents."),
    click.option(
        "--helper-model",
        "--anchor",
        metavar="MODEL",
        help="Plays sub-agents and users, and writes syntheses and hints. By default the run's own.",
    ),
    click.option("--helper-base-url", metavar="URL"),
    click.option("--helper-api-key-env", metavar="VAR"),
    price_option("--helper-price"),
)
prompt_options = together(
    click.option("--system", help="A system prompt."),
    click.option("--system-file", type=FILE),
    click.option("--template", help="Wraps each input. {input} and {COLUMN} are filled in."),
    click.option("--template-file", type=FILE),
    pairs_option("--prompt", "prompts", "In place of one of a strategy's own.", metavar="NAME=FILE"),
    click.option("--protocol", type=click.Choice(["native", "react"]), help="How tools are called. By default native."),
    click.option("--max-steps", type=int, help="Model calls in one rollout. By default 20, or 80 in a world of apps."),
)
reading_options = together(
    click.option("--answers", type=FILE, help="A second file, with each id's target."),
    pairs_option("--column", "columns", "Such as target=label, context=text or choices=none.", metavar="FIELD=COLUMN"),
    click.option(
        "--target-is", type=click.Choice(list(FORMS)), help="How targets name options, where the file does not show it."
    ),
    click.option("--sheet", help="The sheet of a workbook."),
    click.option("--encoding", help="For a file that is neither Unicode nor Windows-1252."),
)


def _read_prompts(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    return {name: read_text(Path(file)) for name, file in read_pairs(ctx, parameter, pairs).items()}


SPELLED_OTHERWISE = ("panel", "latency_seconds")
"""Fields that have no flag of their own, because a repeated --judge and --latency SECONDS give them."""
grading_shorthands = together(
    click.option("--rubric", help=f'A file, a stored name, or "{PER_SCENARIO}" for each scenario\'s own.'),
    click.option("--judge", metavar="MODEL", multiple=True, help="Decides the criteria. Repeat it for a panel."),
    click.option(
        "--pass-env", metavar="VAR", multiple=True, help="Give a command grader or an MCP server this variable."
    ),
)
latency_option = click.option(
    "--latency", metavar="measured|instant|SECONDS", help="What a step costs on a world's clock."
)
prompt_files = together(click.option("--system-file", type=FILE), click.option("--template-file", type=FILE))
prompts_option = click.option(
    "--prompt",
    "prompts",
    metavar="NAME=FILE",
    multiple=True,
    callback=_read_prompts,
    help="In place of one of a strategy's own.",
)
run_shorthands = together(
    grading_shorthands,
    latency_option,
    prompt_files,
    prompts_option,
    click.option("--json-schema", type=FILE, help="A JSON schema that replies must follow."),
    reading_options,
    plugin_option,
)
"""The flags of a run that `client.keywords` turns into its fields."""


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, (), {})}


def request_fields(flags: dict[str, Any]) -> dict[str, Any]:
    """For a command with the grading options. The first judge leads, and the others are its panel."""
    judge, *panel = flags.pop("judges") or [None]
    if (latency := flags.get("latency")) not in (None, "measured", "fixed", "instant"):
        try:
            flags |= {"latency": "fixed", "latency_seconds": float(str(latency).removesuffix("s"))}
        except ValueError:
            raise InputError(f'The latency "{latency}" should be measured, instant, or a number of seconds.') from None
    if names := list(flags.pop("pass_env", ())):
        if flags.get("grader") == "command":
            flags["grader_options"] = flags["grader_options"] | {"pass_env": names}
        elif not any(flags.get(name) for name in ("mcp_server", "agent", "tools")):
            raise InputError("--pass-env is for a program. Name one (--grader command, or --mcp-server).")
        flags |= {"pass_env": names} if flags.get("mcp_server") else {}
    return given(flags | {"judge": judge, "panel": tuple(panel)})


def read_prompt_flags(flags: dict[str, Any]) -> None:
    """Put the files' texts in the place of their names."""
    flags["prompts"] = {name: read_text(Path(file)) for name, file in flags["prompts"].items()}
    for name in ("system", "template"):
        if path := flags.pop(f"{name}_file"):
            if flags[name]:
                raise InputError(f"Give --{name} or --{name}-file, not both.")
            flags[name] = read_text(path)


def take_reading_flags(flags: dict[str, Any]) -> dict[str, Any]:
    return given({name: flags.pop(name, None) for name in ("answers", "columns", "target_is", "sheet", "encoding")})


def suite_path(path: Path, flags: dict[str, Any]) -> SuitePath:
    return SuitePath(
        path, given({"answers": None if path.is_dir() else answers_beside(path)}) | take_reading_flags(flags)
    )


def named_suite(reference: str, flags: dict[str, Any]) -> str | SuitePath:
    """A folder is written with a slash, so that it cannot hide a stored suite of its name."""
    is_folder = (reference == "." or bool({"/", os.sep} & set(reference))) and os.path.isdir(reference)  # noqa: PTH112
    if isinstance(path := Path(reference) if is_folder else name_or_file(reference), Path):
        return suite_path(path, flags)
    if take_reading_flags(flags):
        reading = "--answers, --column, --target-is, --sheet and --encoding"
        raise InputError(f"There is no file {reference}, and {reading} need one.")
    return reference
