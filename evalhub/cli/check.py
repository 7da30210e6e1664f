from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import click

from evalhub.cli import options
from evalhub.cli.output import BAD_INPUT, DONE, result
from evalhub.cli.shared_flags import json_option
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import plural
from evalhub.engine.formats.hub.suites import is_dataset
from evalhub.engine.formats.suite_files import files_in
from evalhub.engine.formats.tasks.finding import holds_tasks
from evalhub.engine.formats.tasks.sets import UnusableTasksError
from evalhub.engine.worlds.options import Verbosity
from evalhub.examples import is_packaged, read_named
from runs.suites.operations import problems_of


@click.command()
@click.argument("suites", nargs=-1, required=True)
@click.option("--notifications", type=click.Choice(get_args(Verbosity)), default="medium", show_default=True)
@options.plugin_option
@json_option
def command(suites: tuple[str, ...], notifications: Verbosity) -> int:
    """Find what is wrong with the worlds in SUITES, which are files, folders or packaged suites.

    It looks for cycles, unknown apps, tools and arguments, and plays each oracle. Of coding tasks it lists
    those that cannot be used. Nothing is stored.
    """
    problems: list[dict[str, Any]] = []
    scenarios = 0
    for reference in _each(suites):
        try:
            file = read_named(reference)
        except UnusableTasksError as error:
            file, scenarios = error.rest, scenarios + len(error.refused)
            problems += [{"file": reference, "id": name, "place": None, "problem": why} for name, why in error.refused]
        except InputError as error:
            problems.append({"file": reference, "id": None, "place": None, "problem": str(error)})
            continue
        scenarios += len(file.rows)
        problems += [{"file": reference} | each.model_dump() for each in problems_of(file, notifications)]
    lines = map(_line, problems)
    total = f"{plural(scenarios, 'scenario')}, {plural(len(problems), 'problem')}."
    result({"scenarios": scenarios, "problems": problems}, "\n".join([*lines, total]))
    return BAD_INPUT if problems else DONE


def _line(problem: dict[str, Any]) -> str:
    if not problem["id"]:
        return str(problem["problem"])
    return ("{file}, {place} ({id}): {problem}" if problem["place"] else "{file}, {id}: {problem}").format(**problem)


def _each(suites: tuple[str, ...]) -> Iterator[str]:
    """A folder's files are taken one by one, so that one that cannot be read does not hide the others' faults."""
    for reference in suites:
        path = Path(reference)
        is_whole = not path.is_dir() or is_packaged(reference) or holds_tasks(path) or is_dataset(path)
        yield from [reference] if is_whole else map(str, files_in(path))
