from pathlib import Path
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import DONE, UNFINISHED, print_table, result
from evalhub.client.keywords import request_fields, stored_rubric
from evalhub.client.progress import say
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.tables import Source, column_key, read_table
from evalhub.engine.providers.spend import BUDGET_STOP, ROUNDING
from evalhub.operations.training import ComputeRewards, Rewards

AT_ONCE = 1000


@flags_of(ComputeRewards, without=("items", *options.SPELLED_OTHERWISE))
@click.argument("file", type=options.FILE)
@options.grading_shorthands
@options.plugin_option
def command(file: Path, **flags: Any) -> int:
    """Print the reward of each row of FILE: a prompt, a completion and perhaps a target. Nothing is stored."""
    items, fields = _read_items(Source.from_path(file)), request_fields(flags)
    found = _in_batches(fields | {"rubric": stored_rubric(connect(), fields.get("rubric", ""))}, items)
    rows = zip(range(1, len(items) + 1), map(display.figure, found.rewards), map(shorten, found.reasons), strict=True)
    result(found, lambda: print_table(("Row", "Reward", "Why"), rows))
    if found.stopped:
        say(f"{found.stopped} To carry on, run it again on the rows that have no reward.")
    return UNFINISHED if found.stopped else DONE


def _read_items(source: Source) -> list[dict[str, Any]]:
    items = []
    for record in read_table(source, ("prompt", "completion", "target")).records:
        item = {column_key(name): v for name, v in record.values.items()} if isinstance(record.values, dict) else {}
        if not {"prompt", "completion"} <= item.keys():
            raise InputError(f'{source.name}, {record.place}: a row needs a "prompt" and a "completion".')
        items.append(item)
    if not items:
        raise InputError(f"{source.name} has no rows.")
    return items


def _in_batches(fields: dict[str, Any], items: list[dict[str, Any]]) -> Rewards:
    """The rewards of all the items. Each request gets what those before it have left of the budget."""
    total = Rewards(rewards=[], reasons=[], judge_cost_usd=0.0, spent_usd=0.0, stopped=None)
    budget = fields.get("budget")
    for start in range(0, len(items), AT_ONCE):
        left = budget and budget - total.spent_usd
        if start and budget and (total.stopped or left <= budget * ROUNDING):
            total.stopped = total.stopped or f"{BUDGET_STOP}{budget:g} is spent."
            total.rewards += [None] * (len(items) - start)
            total.reasons += [total.stopped] * (len(items) - start)
            break
        batch = connect().call(ComputeRewards.parse(fields | {"items": items[start : start + AT_ONCE], "budget": left}))
        total.rewards += batch.rewards
        total.reasons += batch.reasons
        total.spent_usd, total.stopped = total.spent_usd + batch.spent_usd, batch.stopped
        costs = (total.judge_cost_usd, batch.judge_cost_usd)
        total.judge_cost_usd = None if None in costs else sum(filter(None, costs), 0.0)
    return total
