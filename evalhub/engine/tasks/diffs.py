"""An agent's changes as they are recorded: a diff for each file, within limits."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping

from evalhub.engine.core.bodies import FileChange
from evalhub.engine.core.credentials import without_keys
from evalhub.engine.core.text import clean_text, plural
from evalhub.engine.tasks.harness import AGENT_LOGS, SOLUTION
from evalhub.engine.tasks.snapshots import Snapshot, is_within
from evalhub.engine.tasks.work import ADDED, DELETED, MODIFIED, Work

MAX_FILES = 200
MAX_WITHHELD = 50
MAX_FILE_BYTES = 512 * 1024
MAX_LINES = 5000
"""Of the part that differs. The time of a diff can grow with their square."""
MAX_DIFF_CHARACTERS = 50_000
MAX_CHARACTERS = 500_000
CONTEXT = 3
_IN_BULK = re.compile(
    r".*?/(?:(?:site|dist)-packages|node_modules|\.git|\.cache|\.venv|venv|\.npm|\.cargo|\.rustup|\.m2|\.gradle)(?=/)"
    r"|/(?:usr/(?:local/)?(?:lib\w*|share|include)|var/(?:lib|cache|log)|lib\w*|etc/(?:alternatives|ssl))(?=/)"
)
"""Folders of installed packages and caches, each of which is listed as one entry."""


def file_changes(work: Work, workdir: str, guards: Mapping[str, str]) -> list[FileChange]:
    """The changed files, those in the working folder first. `guards` says why a path was withheld."""
    paths = [path for path in work.kinds if _is_shown(work, path)]
    withheld = sorted((path for path in paths if path in guards), key=lambda path: path.count("/"))[:MAX_WITHHELD]
    own, bulk = [], Counter[str]()
    for path in sorted(set(paths).difference(withheld), key=lambda path: (not is_within(path, {workdir}), path)):
        if (found := _IN_BULK.match(path)) and not is_within(workdir, {found[0]}):
            bulk[found[0]] += 1
        else:
            own.append(path)
    changes, room = [], MAX_CHARACTERS
    for path in [*own[:MAX_FILES], *withheld]:
        change = _change(work, path, room)
        changes.append(change | {"guard": guards[path]} if path in guards else change)
        room -= len(change["diff"])
    for folder, count in bulk.most_common(MAX_WITHHELD):
        changes.append(
            _unlisted(f"{folder}/", work.kinds.get(folder, MODIFIED), plural(count, "file")) | {"files": count}
        )
    if (rest := len(own) - MAX_FILES) > 0:
        changes.append(_unlisted("…", MODIFIED, plural(rest, "more file")) | {"files": rest})
    return changes


def _is_shown(work: Work, path: str) -> bool:
    kind = work.kinds[path]
    if is_within(path, (AGENT_LOGS, SOLUTION)) or (work.before if kind == DELETED else work.after).is_folder(path):
        return False
    return not work.is_only_touched(path)


def _unlisted(path: str, kind: str, why: str) -> FileChange:
    return {"path": clean_text(path), "change": kind, "diff": "", "omitted": why}


def _change(work: Work, path: str, room: int) -> FileChange:
    kind = work.kinds[path]
    if kind == DELETED and path not in work.before.entries:
        return _unlisted(path, kind, "a part of the system")
    if kind != DELETED and (target := work.after.link(path)):
        return _unlisted(path, kind, f"a link to {clean_text(target)}")
    old, new = _content(work.before, path), _content(work.after, path)
    if max(len(old), len(new)) > MAX_FILE_BYTES:
        return _unlisted(path, kind, "too large")
    if b"\0" in old or b"\0" in new:
        return _unlisted(path, kind, "binary")
    if old == new:
        return _unlisted(path, kind, "empty" if kind in (ADDED, DELETED) else "only its mode or owner changed")
    diff = _hunks(_lines(old), _lines(new))
    if not diff or len(diff) > min(room, MAX_DIFF_CHARACTERS):
        return _unlisted(path, kind, "too large")
    return {"path": clean_text(path), "change": kind, "diff": without_keys(diff)}


def _content(snapshot: Snapshot, path: str) -> bytes:
    return snapshot.read(path, MAX_FILE_BYTES + 1)


def _lines(data: bytes) -> list[str]:
    *lines, last = data.decode(errors="replace").split("\n")
    return [f"{line}\n" for line in lines] + [f"{last}\n\\ No newline at end of file\n"] * bool(last)


def _hunks(old: list[str], new: list[str]) -> str:
    """A unified diff without its two header lines, or "" if it would take too long."""
    if len(set(old).symmetric_difference(new)) > MAX_LINES or max(len(old), len(new)) > MAX_LINES * 4:
        return ""
    return "".join(list(difflib.unified_diff(old, new, n=CONTEXT))[2:])
