from pathlib import Path
from typing import Any

import click

from evalhub.cli import options, reward_options
from evalhub.cli.output import print_table, result
from evalhub.cli.teaching import connect
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.tables import Source, column_key, read_table
from runs import display
from runs.bulk import in_chunks

AT_ONCE = 1000


@click.command()
@click.argument("file", type=options.FILE)
@options.grading_options
@reward_options.penalties
@options.call_options
@options.plugin_option
@options.common
def command(file: Path, **flags: Any) -> None:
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
    parts = [hub.rewards(rubric, fields | {"items": chunk}) for chunk in in_chunks(items, AT_ONCE)]
    costs = [part["judge_cost_usd"] for part in parts]
    found = {name: [each for part in parts for each in part[name]] for name in ("rewards", "reasons")}
    rows = zip(
        range(1, len(items) + 1), map(display.figure, found["rewards"]), map(shorten, found["reasons"]), strict=True
    )
    result(
        found | {"judge_cost_usd": None if None in costs else sum(costs)},
        lambda: print_table(("Row", "Reward", "Why"), rows),
    )
