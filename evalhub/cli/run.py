import atexit
import gc
import re
from pathlib import Path
from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.hub import Hub, SuitePath, connect
from evalhub.cli.output import say
from evalhub.cli.waiting import see_through
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import loads, plural

run_options = options.together(
    options.endpoint_options,
    options.grading_options,
    click.option("--samples", type=int, help="Rollouts for each scenario. By default 1."),
    click.option("--limit", type=int, help="Use only the first rows."),
    click.option("--budget", type=float, metavar="USD", help="Pause when the model and its judge have cost this much."),
    click.option("--name", help="By default the suite and the model."),
    options.prompt_options,
    click.option("--max-tokens", type=int),
    click.option("--temperature", type=float),
    click.option("--top-p", type=float),
    click.option("--seed", type=int),
    click.option("--stop", multiple=True, help="Text at which a reply ends."),
    click.option("--logprobs", is_flag=True, help="Store each output token's log probability."),
    click.option("--json-schema", type=options.FILE, help="A JSON schema that replies must follow."),
    options.pairs_option("--strategy-option", "strategy_options", "Such as diverge=0.5."),
    click.option("--attempts-from", metavar="RUN", help="Take this run's attempts, and do not pay for them again."),
    click.option("--environment", help="In place of each row's own."),
    click.option("--cache", is_flag=True, help="Reuse stored replies to identical calls, and store new ones."),
    click.option("--tools", type=options.FILE, help="A Python file whose functions are tools."),
    click.option("--mcp-server", metavar="COMMAND_OR_URL", help="An MCP server whose tools the model may use."),
    options.world_options,
    options.call_options,
    options.reading_options,
    options.plugin_option,
    options.common,
)


def _only_one(ctx: click.Context, _: click.Parameter, models: tuple[str, ...]) -> str | None:
    if len(set(models)) > 1:
        raise click.BadParameter("a run has one model. For several, use: evalhub sweep")
    return models[0] if models else None


@click.command()
@click.argument("suite")
@click.option(
    "--model",
    multiple=True,
    callback=_only_one,
    help="openai/NAME, openai-compatible/NAME, anthropic/NAME, local/HUB_ID_OR_FOLDER, or a stored model's name.",
)
@click.option("--agent", help="Your own agent in place of a model: FILE.py:FUNCTION, or a command.")
@click.option("--reasoning-effort", type=options.EFFORT)
@click.option("--thinking-budget", type=int, metavar="TOKENS")
@click.option("--strategy", help="single, majority, best-of[:WAY], synthesis, retry, reflect, iterate or guided.")
@click.option("--attempts", type=int, help="The strategy's size.")
@options.key_option
@run_options
def command(suite: str, idempotency_key: str, **flags: Any) -> int:
    """Run SUITE, a file, a folder or a name, on a model. Waits, then prints the summary."""
    if found := re.fullmatch(r"(.+\.py):(\w+)", flags["agent"] or ""):  # it may be resumed from another folder
        flags["agent"] = f"{Path(found[1]).resolve()}:{found[2]}"
    atexit.register(gc.freeze)  # or the exit walks every class of the SDK, to free memory that is about to go anyway
    hub = connect()
    run = hub.start(*read_run_flags(hub, suite, flags), idempotency_key)
    graded = f", graded by {run['grader']}" if run["grader"] else ", with no grading"
    say(f"Run {run['id']}: {plural(run['rollouts'], 'rollout')} of {run['suite']} on {run['model']}{graded}")
    return see_through(hub, run["id"], None)


def read_run_flags(
    hub: Hub, suite: str, flags: dict[str, Any]
) -> tuple[str | SuitePath, str | Path | None, dict[str, Any]]:
    """The suite, the rubric, and the other fields of the request."""
    chosen = options.named_suite(suite, flags)
    options.read_prompt_flags(flags)
    if source := flags["attempts_from"]:
        flags["attempts_from"] = hub.summary(source)["id"]
    if path := flags["tools"]:
        flags["tools"] = str(path.resolve())
    if path := flags["json_schema"]:
        try:
            flags["json_schema"] = loads(options.read_text(path))
        except ValueError as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from None
    return chosen, options.name_or_file(flags.pop("rubric")), options.request_fields(flags)
