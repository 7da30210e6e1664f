"""Results go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from evalhub.client.progress import inert, say
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.files import sync_file, sync_folder

DONE, GATE_FAILED, BAD_INPUT, UNFINISHED = 0, 1, 2, 3


def emit(document: Any) -> None:
    from pydantic_core import to_jsonable_python  # `--help` starts sooner without it

    print(json.dumps(to_jsonable_python(document), allow_nan=False), flush=True)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def result(document: Any, readable: str | Callable[[], str | None]) -> None:
    """Print a command's result: as JSON under --json, and otherwise as the text, or as the function does."""
    if wants_json():
        emit(document)
    elif (text := readable if isinstance(readable, str) else readable()) is not None:
        print(inert(text), flush=True)


def print_table(headers: Sequence[str] | None, rows: Iterable[Sequence[object]], is_wide: bool = False) -> None:
    """Print a table. One that `is_wide` is folded only on a terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD if headers else None, show_header=bool(headers), pad_edge=False, show_edge=False)
    for header in headers or ("", ""):
        table.add_column(Text(header), overflow="fold", style=None if headers or table.columns else "dim")
    for row in rows:
        table.add_row(*(Text(inert(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 10_000 if is_wide else 200).print(table)


def print_tables(tables: dict[tuple[str, ...], list[tuple[object, ...]]]) -> None:
    """Print those of the tables that have rows, each under its headers."""
    for headers, rows in tables.items():
        if rows:
            print_table(headers, rows)
            print()


def write_file(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a file so that one which is already there is replaced only by a whole one."""
    is_plain = not path.is_symlink() and (path.is_file() or not path.exists())
    draft = path.with_name(f".{path.name}.part") if is_plain else path
    try:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.writelines(pieces)
                if is_plain:
                    sync_file(file)
            if is_plain:
                draft.replace(path)
                sync_folder(path.parent)
        finally:
            if is_plain and draft.exists():
                draft.unlink()
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def write_out(path: Path | None, pieces: Iterable[bytes], more: Callable[[], Any] = dict) -> None:
    """Write to a file, or to standard output. `more` has what else to say of the file, once it is written."""
    if path is None or str(path) == "-":
        sys.stdout.buffer.writelines(pieces)
        return
    write_file(path, pieces)
    say(f"Wrote {path}")
    if wants_json():
        emit({"output": str(path)} | more())


def confirm(question: str) -> None:
    try:
        is_agreed = click.confirm(question, err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise click.UsageError("Nobody answered. To go ahead without being asked, give --yes.") from None
    if not is_agreed:
        raise click.Abort


def print_by_project(headers: Sequence[str], items: Sequence[Any], cells: Iterable[Sequence[object]]) -> None:
    """Print a row for each item, with a column for its project unless all are in the default one."""
    from evalhub.operations.base import DEFAULT_PROJECT  # `--help` starts sooner without it

    if all(each.project == DEFAULT_PROJECT for each in items):
        print_table(headers, cells)
    else:
        print_table((*headers, "Project"), ((*row, each.project) for each, row in zip(items, cells, strict=True)))
