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
