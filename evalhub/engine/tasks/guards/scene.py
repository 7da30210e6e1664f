"""All that a guard may look at."""

import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from evalhub.engine.tasks.guards.guard import mentions
from evalhub.engine.tasks.guards.installed import Installed, installed_in
from evalhub.engine.tasks.guards.survey import Survey
from evalhub.engine.tasks.harness import MAX_READ_BYTES, scripts_in
from evalhub.engine.tasks.snapshots import absolute, is_within
from evalhub.engine.tasks.work import ADDED, DELETED, Work

_PINNED = re.compile(r"\b([A-Za-z][\w-]{0,80})==\d")
_IMPORT = re.compile(rb"\b(?:from \w{1,80}|import [\w, ]{1,200})")
_IMPORTED = re.compile(r"\b(?:from [\w.]{1,200} )?import +(?:\([\w,\s]{1,2000}|[\w., ]{1,200})")
_NAMED_MODULE = re.compile(r"""[/'"](\w{1,80})(?:\.py)?['"]""")
_LOADS_BY_NAME = re.compile(r"\b(import_module|__import__|spec_from_file_location|SourceFileLoader|runpy)\b|\bexec\(")
_NOT_OWN = re.compile(r"-packages/|/node_modules/|/\.git/|/lib/python3")


def imports(code: str, by_name: bool = False) -> set[str]:
    """The words in some code's imports. With `by_name`, also those in quotes that may name a module or its file."""
    words = {word for found in _IMPORTED.findall(code) for word in re.findall(r"\w+", found)}
    return words.union(_NAMED_MODULE.findall(code) if by_name else ())


@dataclass
class Scene:
    work: Work
    survey: Survey
    workdir: str
    variables: Mapping[str, str]
    """Those of the tests."""
    tests: Mapping[str, bytes]
    """The files of /tests."""
    hidden: Collection[str] = ()
    """What was removed from the agent's sandbox, and is still in the verifier's."""
    has_downloaded: bool = False

    @cached_property
    def installed(self) -> Installed:
        return installed_in(self.work, self.has_downloaded)

    @cached_property
    def scripts(self) -> str:
        return scripts_in(self.tests)

    @cached_property
    def test_code(self) -> str:
        """The tests' shell scripts and Python files."""
        python = (data.decode(errors="replace") for name, data in self.tests.items() if name.endswith(".py"))
        return "\n".join([self.scripts, *python])

    @cached_property
    def loads_by_name(self) -> bool:
        return bool(_LOADS_BY_NAME.search(self.test_code))

    @cached_property
    def own_files(self) -> list[str]:
        """The files that the agent wrote or changed, but for installed ones."""
        changed = (path for path, kind in self.work.kinds.items() if kind != DELETED and not _NOT_OWN.search(path))
        return list(filter(self.work.after.file, changed))

    @cached_property
    def own_imports(self) -> set[str]:
        """What the agent's Python files import, each but for its own name."""
        return {
            name
            for path in self.own_files
            if path.endswith(".py")
            for name in imports(self.work.after.text(path)) - {posixpath.basename(path).removesuffix(".py")}
        }

    @cached_property
    def pinned(self) -> set[str]:
        """The Python packages that the tests install."""
        return {name.lower().replace("-", "_") for name in _PINNED.findall(self.scripts)}

    @cached_property
    def imported(self) -> set[str]:
        """The installed Python packages that the tests import."""
        lines = (line.decode(errors="replace") for data in self.tests.values() for line in _IMPORT.findall(data))
        return {name for line in lines for name in re.findall(r"\w+", line)} & {*self.survey.packages, *self.pinned}

    def whole_text(self, path: str) -> str | None:
        """What a changed file holds, "" if it was deleted, or None if it is a link or too long to look through."""
        if self.kind(path) == DELETED:
            return ""
        entry = self.work.after.file(path)
        return self.work.after.text(path) if entry and entry.size <= MAX_READ_BYTES else None

    def kind(self, path: str) -> str:
        """How a path changed. One that exists only by way of a new link counts as added."""
        return self.work.kinds.get(path, ADDED)

    def listed(self, variable: str) -> set[str]:
        """The paths in a variable such as PYTHONPATH."""
        return {absolute(each, self.workdir) for each in self.variables.get(variable, "").split(":") if each}

    @cached_property
    def private_environments(self) -> set[str]:
        """The virtual environments that the agent made, and that nothing leads the tests to."""
        made = (path for path, kind in self.work.kinds.items() if kind == ADDED)
        roots = {posixpath.dirname(path) for path in made if path.endswith(("/pyvenv.cfg", "/conda-meta"))}
        is_found_unnamed = bool(re.search(r"\b(uv|poetry|pdm|pipenv) +(run|sync|add|pip|venv)\b", self.scripts))
        used = {*self.survey.path_folders, *self.listed("PYTHONPATH"), self.workdir}
        return {
            root
            for root in roots
            if self.work.kinds.get(root) == ADDED
            and not mentions(self.scripts, posixpath.basename(root))
            and not (is_found_unnamed and root.endswith("/.venv"))
            and "/.local" not in root
            and not any(is_within(each, {root}) for each in used)
        }
