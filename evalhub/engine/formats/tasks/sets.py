"""Reads a task's folder, a folder of tasks, or an archive of either, as a suite."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import clean_text, plural, shorten
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.formats.tasks.entries import Entry, OnDisk, TaskError
from evalhub.engine.formats.tasks.finding import ENDINGS, task_folders
from evalhub.engine.formats.tasks.sending import FORMAT, MANIFEST, read_packed
from evalhub.engine.formats.tasks.unpacking import tree_of
from evalhub.engine.tasks.folders import TaskReader
from evalhub.engine.tasks.held import HeldArchives
from evalhub.engine.tasks.spec import VERIFIER

MAX_TASKS = 20_000
SKIP = "--skip-unsupported"
CANARY = (
    "Its tasks carry a canary, which asks that they stay out of training data, so it is marked as not for training."
)
_DATA_ENDINGS = (".jsonl", ".csv", ".tsv", ".xlsx", ".parquet", ".json", ".yaml", ".yml")


class UnusableTasksError(InputError):
    """Some tasks of a set cannot be used. `refused` has each one's name and why, and `rest` the others."""

    def __init__(self, message: str, refused: list[tuple[str, str]], rest: SuiteFile) -> None:
        super().__init__(message)
        self.refused, self.rest = refused, rest


def read_tasks(name: str, content: Path | bytes | IO[bytes], skip_unsupported: bool = False) -> SuiteFile:
    with opened(name, content) as (source, root):
        return tasks_in(source, root, skip_unsupported)


@contextmanager
def opened(name: str, content: Path | bytes | IO[bytes]) -> Iterator[tuple[str, Entry]]:
    """The name of a folder or an archive, and its tree of files."""
    try:
        if isinstance(content, Path) and content.is_dir():
            yield clean_text(content.resolve().name), OnDisk(content)
        elif isinstance(content, Path):
            with content.open("rb") as stream:
                yield name, tree_of(name, stream)
        else:
            yield name, tree_of(name, io.BytesIO(content) if isinstance(content, bytes) else content)
    except OSError as error:
        raise InputError(f"{clean_text(str(error.filename or name))} cannot be read: {error.strerror}.") from None


def tasks_in(source: str, root: Entry, skip_unsupported: bool) -> SuiteFile:
    if MANIFEST in root.children and not isinstance(root, OnDisk):
        return read_packed(source, root)
    name = next((source[: -len(end)] for end in ENDINGS if source.lower().endswith(end)), source) or "tasks"
    if not (found := list(task_folders(root))):
        raise InputError(f"{source} holds no task, which is a folder with a task.toml. Unpack any other suite first.")
    if len(found) > MAX_TASKS:
        raise InputError(f"{source} has {len(found):,} tasks, over the limit of {MAX_TASKS:,}. Add fewer at a time.")
    uses = Counter(path[-1:] for path, _ in found)
    archives, rows, refused, has_canary = HeldArchives(), list[Row](), defaultdict[str, list[str]](list), False
    for path, folder in found:
        reader, own = TaskReader(folder, archives), "/".join(path[-1:] if uses[path[-1:]] == 1 else path) or name
        try:
            rows.append(reader.row(own))
        except TaskError as error:
            refused[str(error)].append(shorten(own))
        else:
            has_canary |= reader.has_canary
    causes = [f"{', '.join(names)}: {cause}" for cause, names in refused.items()]
    notes = [f"Left out {cause}" for cause in causes] + _remarks(root, rows, is_one=not found[0][0])
    notes += [CANARY] * has_canary
    suite = SuiteFile(name, source, FORMAT, rows, grader=VERIFIER, notes=notes, for_training=not has_canary)
    if causes and not (skip_unsupported and rows):
        message = causes[0] if len(found) == 1 else _refusal(source, causes, len(found), len(rows))
        raise UnusableTasksError(message, sorted((n, cause) for cause, names in refused.items() for n in names), suite)
    return suite


def _refusal(source: str, causes: list[str], total: int, usable: int) -> str:
    head = f"{source}: {total - usable:,} of its {total:,} tasks cannot be used."
    return "\n".join([head, *causes, *[f"To go on with the other {usable:,}: {SKIP}"] * bool(usable)])


def _remarks(root: Entry, rows: list[Row], is_one: bool) -> list[str]:
    remarks = []
    if repeats := len(rows) - len({row.scenario.digest for row in rows}):
        remarks.append(f"Repeats of an earlier task: {plural(repeats, 'row')}. Each counts as a scenario of its own.")
    if not is_one and (data := sorted(name for name in root.children if name.lower().endswith(_DATA_ENDINGS))):
        remarks.append(f"Only its task folders were read, and not {shorten(', '.join(data))}.")
    return remarks
