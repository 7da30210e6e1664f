"""Finds the task folders in a folder or an archive."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evalhub.engine.formats.tasks.entries import Entry, OnDisk

ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz")
MAX_SEARCH_DEPTH = 5
_PARTS = {"instruction.md", "environment", "tests", "solution", "steps"}
_NOT_SEARCHED = ("node_modules", "site-packages", "__pycache__")


def is_task_archive(name: str) -> bool:
    return name.lower().endswith(ENDINGS)


def holds_tasks(path: Path) -> bool:
    """Whether a path is an archive, a task's folder or a folder of tasks. A stray task.toml makes no task."""
    if not path.is_dir():
        return is_task_archive(path.name)
    return any(_is_task(folder) for _, folder in task_folders(OnDisk(path)))


def task_folders(folder: Entry, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Entry]]:
    """Each folder that is meant as a task, whole or not, with its path. None is searched further."""
    with suppress(PermissionError):
        if _is_task(folder):
            yield path, folder
            return
        is_stray = "task.toml" in folder.children
        for name, entry in sorted(folder.children.items()) if len(path) < MAX_SEARCH_DEPTH else ():
            if name.startswith(".") or name in _NOT_SEARCHED:
                continue
            if entry.kind == "link" and isinstance(entry, OnDisk) and os.path.isfile(entry.path / "task.toml"):  # noqa: PTH113
                is_stray = False
                yield (*path, name), OnDisk(entry.path)  # a user's selection of tasks
            for found in task_folders(entry, (*path, name)) if entry.kind == "folder" else ():
                is_stray = False
                yield found
        if is_stray:
            yield path, folder


def _is_task(folder: Entry) -> bool:
    """Whether it has enough of a task, in Harbor's format or in Terminal-Bench 1's, to be nothing else."""
    names = folder.children.keys()
    if "task.toml" in names:
        return bool(names & _PARTS)
    if "task.yaml" in names and names & {"run-tests.sh", "solution.sh", "Dockerfile"}:
        return True
    return "instruction.md" in names and "tests" in names and "test.sh" in folder.children["tests"].children
