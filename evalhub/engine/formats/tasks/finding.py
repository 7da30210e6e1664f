"""Finds the task folders in a folder or an archive."""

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
    found = (folder.children.keys() for _, folder in task_folders(OnDisk(path)))
    return any(len(names & _PARTS) > 0 or "task.toml" not in names for names in found)


def task_folders(folder: Entry, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Entry]]:
    """Each folder that is meant as a task, whole or not, with its path. None is searched further."""
    with suppress(PermissionError):
        if _is_task(folder):
            yield path, folder
            return
        for name, entry in sorted(folder.children.items()) if len(path) < MAX_SEARCH_DEPTH else ():
            if name.startswith(".") or name in _NOT_SEARCHED:
                continue
            if entry.kind == "folder":
                yield from task_folders(entry, (*path, name))
            elif entry.kind == "link" and isinstance(entry, OnDisk) and (entry.path / "task.toml").is_file():
                yield (*path, name), OnDisk(entry.path)  # a user's selection of tasks


def _is_task(folder: Entry) -> bool:
    names = folder.children.keys()
    if "task.yaml" in names and names & {"run-tests.sh", "solution.sh", "solution.yaml", "Dockerfile"}:
        return True
    tests = folder.children.get("tests")
    return "task.toml" in names or ("instruction.md" in names and bool(tests and "test.sh" in tests.children))
