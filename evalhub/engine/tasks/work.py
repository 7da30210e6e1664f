"""What an agent changed: the files in which its sandbox differs from a clean one."""

import asyncio
import re
import tarfile
from collections.abc import Callable, Collection, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from evalhub.engine.sandboxes.sandbox import Sandbox
from evalhub.engine.tasks.harness import READ_PATHS, ask, run_script
from evalhub.engine.tasks.snapshots import Snapshot, ancestors, is_within, new_entry, outermost

ADDED, MODIFIED, DELETED = "added", "modified", "deleted"
Ignores = Callable[[str, str], bool]
"""Whether a path's change, of this kind, is no part of the agent's work."""
_NEVER_MOVED = re.compile(
    r"^/(dev|proc|sys|var/cache/apt|var/lib/apt/lists)(/|$)|/(__pycache__|\.pytest_cache|\.cache/(pip|uv)|_npx)(/|$)"
)
"""Caches are left behind, since the tests would run a planted one in place of its source."""
_SYSTEM = re.compile(r"/(s?bin|lib\w*|usr/(local/)?(s?bin|lib\w*|share|include))(/|$)|/usr(/local)?$")
_FOLDERS = (
    READ_PATHS
    + """for n in "${!paths[@]}"; do
  [[ -L ${paths[n]} || (-e ${paths[n]} && ! -d ${paths[n]}) ]] && echo "other $n"
done
printf '%s\\0' "${paths[@]}" | xargs -0 stat -c '%a %u %g %n' 2>/dev/null; true"""
)
_FOLDER = re.compile(r"([0-7]{1,4}) (\d{1,10}) (\d{1,10}) (/.*)")
_PROCESSES = """for each in /proc/[0-9]*; do
  words=(); while IFS= read -rd '' word || [[ $word ]]; do words+=("$word"); word=; done 2>/dev/null <"$each/cmdline"
  [[ $each == /proc/1 || ${#words[@]} == 0 || ${words[*]} == *$0* || ${words[*]} == 'sleep infinity' ]] || echo "$each"
done"""


@dataclass
class Work:
    kinds: dict[str, str] = field(default_factory=dict)
    """How each path changed."""
    after: Snapshot = field(default_factory=Snapshot)
    before: Snapshot = field(default_factory=Snapshot)
    """The clean versions, but for deleted parts of the system."""

    def changes_type(self, path: str) -> bool:
        """Whether a folder or a link is involved in a replacement, so that the old entry must be removed first."""
        if self.kinds.get(path) != MODIFIED or (self.before.is_folder(path) and self.after.is_folder(path)):
            return False
        return not (self.before.file(path) and self.after.file(path))

    def is_only_touched(self, path: str) -> bool:
        """Whether nothing but a file's time has changed."""
        return self.kinds.get(path) == MODIFIED and _is_alike(path, self.before, self.after)


@dataclass
class Prepared:
    """What a task's own files and set-up changed before the agent began."""

    files: Snapshot = field(default_factory=Snapshot)
    deleted: Collection[str] = ()


async def prepared_in(sandbox: Sandbox, max_bytes: int, stack: AsyncExitStack) -> Prepared:
    listed = dict(await sandbox.changes())
    files = await Snapshot.of(sandbox, _roots(listed, _parents(listed)), max_bytes, stack)
    return Prepared(files, set(outermost(path for path, kind in listed.items() if kind == DELETED)))


async def work_in(
    sandbox: Sandbox, clean: Sandbox, prepared: Collection[str], ignores: Ignores, max_bytes: int, stack: AsyncExitStack
) -> Work:
    """Compare the agent's sandbox with a clean one, in which the `prepared` paths differ from the image's too."""
    every: dict[str, str] = dict(await sandbox.changes())
    listed = {path: kind for path, kind in every.items() if not (_NEVER_MOVED.search(path) or ignores(path, kind))}
    # Every folder above a change is looked at, listed or not: podman does not list a link that has become a folder.
    parents = sorted(path for path in _parents(listed) if every.get(path.rpartition("/")[0]) != ADDED)
    (folders, no_longer), (clean_folders, not_before) = await asyncio.gather(
        _folders(sandbox, parents, is_trusted=False), _folders(clean, parents, is_trusted=True)
    )
    listed |= dict.fromkeys([*no_longer, *not_before], MODIFIED)
    walked = _parents(every).difference(no_longer, not_before)
    roots = outermost([*_roots(listed, walked), *(path for path in prepared if path not in walked)])
    deleted = [path for path, kind in listed.items() if kind == DELETED]
    known = {*prepared, *_parents(prepared)}
    older = [path for path in roots if listed.get(path) != ADDED or path in known]
    older += [path for path in deleted if not _SYSTEM.match(path)]
    after = await Snapshot.of(sandbox, roots, max_bytes, stack)
    before = await Snapshot.of(clean, outermost(older), max_bytes, stack)
    fetched = set(roots)
    for path in folders.keys() & clean_folders.keys():
        if not is_within(path, fetched):
            after.entries[path], before.entries[path] = folders[path], clean_folders[path]
    kinds = dict.fromkeys(filter(_SYSTEM.match, deleted), DELETED) | await asyncio.to_thread(_compared, before, after)
    kept = {path: kind for path, kind in kinds.items() if not (_NEVER_MOVED.search(path) or ignores(path, kind))}
    return Work(dict(sorted(kept.items())), after, before)


def _parents(paths: Collection[str]) -> set[str]:
    return {each for path in paths for each in ancestors(path)}


def _roots(listed: Mapping[str, str], walked: Collection[str]) -> list[str]:
    """The least that must be fetched. A modified folder that is `walked` is left to the changes in it."""
    return outermost(
        path
        for path, kind in listed.items()
        if path != "/" and (kind == ADDED or (kind == MODIFIED and path not in walked))
    )


async def _folders(
    sandbox: Sandbox, paths: list[str], is_trusted: bool
) -> tuple[dict[str, tarfile.TarInfo], list[str]]:
    """The mode and owner of each of these folders, and the paths that are something else there."""
    if not paths:
        return {}, []
    if is_trusted:
        lines = await run_script(sandbox, "list its folders", _FOLDERS, paths=paths)
    else:
        lines = await ask(sandbox, _FOLDERS, paths)
    said = set(lines)
    others = {path for n, path in enumerate(paths) if f"other {n}" in said}
    folders, wanted = {}, set(paths) - others
    for found in filter(None, map(_FOLDER.fullmatch, lines)):
        if found[4] in wanted:
            folders[found[4]] = entry = new_entry(tarfile.DIRTYPE, int(found[1], 8))
            entry.uid, entry.gid = int(found[2]), int(found[3])
    return folders, sorted(others)


def _compared(before: Snapshot, after: Snapshot) -> dict[str, str]:
    kinds = dict.fromkeys(before.entries.keys() - after.entries.keys(), DELETED)
    for path, new in after.entries.items():
        if (old := before.entries.get(path)) is None:
            kinds[path] = ADDED
        elif not _is_alike(path, before, after) or (new.isfile() and int(new.mtime) != int(old.mtime)):
            kinds[path] = MODIFIED
    return kinds


def _is_alike(path: str, before: Snapshot, after: Snapshot) -> bool:
    old, new = ((each.mode & 0o7777, each.uid, each.gid) for each in (before.entries[path], after.entries[path]))
    return old == new and after.has_same_content(path, before)


async def has_processes(sandbox: Sandbox) -> bool:
    """Whether anything runs in a sandbox but EvalHub's own programs. An agent that lies here gains nothing."""
    return any(await ask(sandbox, _PROCESSES))
