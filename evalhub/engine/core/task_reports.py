"""Reads the tests' results and the changed files out of events and verdicts, for whatever shows them.

A body may come from a bundle or an extension. One that is not laid out as `bodies.py` declares gives nothing.
"""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from evalhub.engine.core.events import AGENT, Event, Kind, is_spoken
from evalhub.engine.core.text import plural

_ORDER = {"failed": 0, "error": 1, "skipped": 3, "passed": 4}
_IS_PATCH = re.compile(r"\s*(?:diff --git |--- .*\n\+\+\+ )")
_GIT_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
_PLAIN_FILE = re.compile(r"^(?=--- .*\n\+\+\+ .*\n@@ -)", re.MULTILINE)
_NAMES = [
    re.compile(rf'^{each}(?!/dev/null)"?+(?:{folder})?+([^\n\t]+)', re.MULTILINE)
    for each, folder in ((r"\+\+\+ ", "b/"), ("--- ", "a/"), ("rename to ", ""))
]


class _Report(BaseModel):
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)


class ReportedTest(_Report):
    name: str
    status: str
    """passed, failed, skipped or error."""
    message: str = ""

    @property
    def has_failed(self) -> bool:
        return self.status not in ("passed", "skipped")


class VerifierReport(_Report):
    """What the tests gave, for one step of a task."""

    event: int | None = None
    """The sequence number of the event that holds it."""
    step: str = ""
    rewards: dict[str, float] = {}
    tests: list[ReportedTest] = []
    """Failures come first."""
    output: str = ""
    in_place: bool = False
    """It was graded in the agent's own sandbox, where nothing can guard the tests."""
    guards: list[str] = []
    """Each thing that a guard undid or withheld."""
    fault: str = ""
    """Why its reward is 0 whatever the tests wrote, as when they ran out of time."""

    @property
    def has_failures(self) -> bool:
        return bool(self.fault) or any(test.has_failed for test in self.tests)

    @property
    def summary(self) -> str:
        """Such as "7 tests: 2 failed, 5 passed"."""
        counts = Counter(test.status for test in self.tests)
        parts = (plural(n, status) if status == "error" else f"{n:,} {status}" for status, n in counts.items())
        return f"{plural(len(self.tests), 'test')}: {', '.join(parts)}" if counts else "No test was reported by name"

    @property
    def heading(self) -> str:
        """Its step, summary and rewards, on one line."""
        rewards = (f"{name} {value:g}" for name, value in self.rewards.items())
        return "; ".join(
            filter(None, (self.step, self.summary, *rewards, "graded in place" * self.in_place, self.fault))
        )


class ChangedFile(_Report):
    path: str
    change: str
    """added, modified or deleted."""
    diff: str = ""
    """The hunks of a unified diff."""
    omitted: str = ""
    """Why there is no diff, such as "binary" or "too large"."""
    guard: str = ""
    """Why the verifier was not given this change."""
    files: int = 1
    """How many files it stands for, as a folder of installed packages does."""

    @property
    def added(self) -> int:
        return self.diff.count("\n+")

    @property
    def removed(self) -> int:
        return self.diff.count("\n-")

    @property
    def heading(self) -> str:
        """All but its diff, on one line."""
        size = f"+{self.added:,} -{self.removed:,}" if self.diff else self.omitted
        return f"{self.change} {self.path}" + f" ({size})" * bool(size) + f", withheld: {self.guard}" * bool(self.guard)


class ChangeReport(_Report):
    """What the agent changed, in one step of a task or in the patch that it handed in."""

    event: int
    files: list[ChangedFile]
    """Those that a guard withheld come first."""

    @property
    def withheld(self) -> int:
        return sum(bool(file.guard) for file in self.files)

    @property
    def summary(self) -> str:
        """Such as "3 files changed, +12 -4"."""
        added, removed = sum(file.added for file in self.files), sum(file.removed for file in self.files)
        lines = f", +{added:,} -{removed:,}" if added or removed else ""
        count = sum(file.files for file in self.files)
        return f"{plural(count, 'file')} changed{lines}" if count else "No file changed"


def verifier_report(fields: Any, seq: int | None = None) -> VerifierReport | None:
    """The report in an event's `verification`, or in the details of a verdict that lists its tests."""
    if isinstance(fields, Mapping) and (seq or fields.get("tests")):
        with suppress(ValidationError):
            report = VerifierReport.model_validate({**fields, "event": seq} if seq else {"tests": fields["tests"]})
            report.tests.sort(key=lambda test: _ORDER.get(test.status, 2))
            return report
    return None


def verification_in(event: Event) -> VerifierReport | None:
    return verifier_report(event.body.get("verification"), event.seq)


def changes_in(event: Event) -> ChangeReport | None:
    """The files that an event says were changed, or those of a patch that an imported agent handed in."""
    if event.kind == Kind.SPAN and "changes" in event.body:
        with suppress(ValidationError):
            report = ChangeReport.model_validate({"event": event.seq, "files": event.body["changes"]})
            report.files.sort(key=lambda file: not file.guard)
            return report
    elif is_spoken(event) and (event.actor, event.name) == (AGENT, "answer") and _IS_PATCH.match(event.text):
        sections = _GIT_FILE.split(event.text)[1:] or _PLAIN_FILE.split(event.text)[1:]
        return ChangeReport(event=event.seq, files=list(map(_patched_file, sections))) if sections else None
    return None


def _patched_file(section: str) -> ChangedFile:
    """One file of a patch, from its header and hunks."""
    header, mark, hunks = section.partition("\n@@")
    named = (found[1] for pattern in _NAMES if (found := pattern.search(header)))
    path = next(named, header.partition("\n")[0].rpartition(" b/")[2]).rstrip('"\r')
    is_new = "\nnew file" in header or "--- /dev/null" in header
    change = "added" if is_new else "deleted" if "\ndeleted file" in header or "+++ /dev/null" in header else "modified"
    is_binary = "\nBinary files " in header or "\nGIT binary patch" in header
    former = re.search("\nrename from (.*)", header)
    omitted = "binary" if is_binary else f"renamed from {former[1]}" if former and not mark else ""
    return ChangedFile(path=path, change=change, diff=mark[1:] + hunks, omitted=omitted)
