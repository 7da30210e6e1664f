from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from evalhub import display
from evalhub.cli import options, reward_options
from evalhub.cli.hub import Document
from evalhub.cli.output import DONE, UNFINISHED, print_table, result
from evalhub.cli.teaching import connect
from evalhub.client.progress import say
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.tables import Source, column_key, read_table
from evalhub.engine.providers.spend import BUDGET_STOP, ROUNDING
from runs.db.bulk import in_chunks

AT_ONCE = 1000


@click.command()
@click.argument("file", type=options.FILE)
@options.grading_options
@reward_options.penalties
@options.budget_option("Rows that it does not reach have no reward.")
@options.call_options
@options.plugin_option
@options.common
def command(file: Path, **flags: Any) -> int:
    """Print the reward of each row of FILE: a prompt, a completion and perhaps a target. Nothing is stored."""
    source, items = Source.from_path(file), []
    for record in read_table(source, ("prompt", "completion", "target")).records:
        item = {column_key(name): v for name, v in record.values.items()} if isinstance(record.values, dict) else {}
        if not {"prompt", "completion"} <= item.keys():
            raise InputError(f'{source.name}, {record.place}: a row needs a "prompt" and a "completion".')
        items.append(item)
    if not items:
        raise InputError(f"{source.name} has no rows.")
    rubric = options.name_or_file(flags.pop("rubric"))
    hub, fields = connect(), options.request_fields(flags)
    parts = _in_parts(partial(hub.rewards, rubric), fields, items)
    costs = [part["judge_cost_usd"] for part in parts]
    spent, stopped = sum(part["spent_usd"] for part in parts), parts[-1]["stopped"]
    found = {name: [each for part in parts for each in part[name]] for name in ("rewards", "reasons")}
    rows = zip(
        range(1, len(items) + 1), map(display.figure, found["rewards"]), map(shorten, found["reasons"]), strict=True
    )
    result(
        found | {"judge_cost_usd": None if None in costs else sum(costs), "spent_usd": spent, "stopped": stopped},
        lambda: print_table(("Row", "Reward", "Why"), rows),
    )
    if stopped:
        say(f"{stopped} To carry on, run it again on the rows that have no reward.")
    return UNFINISHED if stopped else DONE


def _in_parts(ask: Callable[[Document], Document], fields: Document, items: list[Document]) -> list[Document]:
    """Each request gets what those before it have left of the budget."""
    parts: list[Document] = []
    budget = fields.get("budget")
    for chunk in in_chunks(items, AT_ONCE):
        left = budget and budget - sum(part["spent_usd"] for part in parts)
        if parts and budget and (parts[-1]["stopped"] or left <= budget * ROUNDING):
            stopped = parts[-1]["stopped"] or f"{BUDGET_STOP}{budget:g} is spent."
            unpaid = {"rewards": [None] * len(chunk), "reasons": [stopped] * len(chunk), "stopped": stopped}
            parts.append(unpaid | {"judge_cost_usd": 0.0, "spent_usd": 0.0})
        else:
            parts.append(ask(fields | {"items": chunk} | ({"budget": left} if budget else {})))
    return parts
