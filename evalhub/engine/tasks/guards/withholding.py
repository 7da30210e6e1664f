"""Deciding which of an agent's changes the tests are not given."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from evalhub.engine.core.text import clean_text, shorten
from evalhub.engine.tasks.guards import python, runners, system
from evalhub.engine.tasks.guards.guard import (
    CONFIGURATION,
    EDITED_TEST,
    LINK,
    MODULE,
    PLANTED,
    Withheld,
    mentions,
    orders_in,
)
from evalhub.engine.tasks.guards.scene import Scene
from evalhub.engine.tasks.harness import LOGS, TESTS, VERIFIER_LOGS
from evalhub.engine.tasks.snapshots import Snapshot, absolute, ancestors, is_within
from evalhub.engine.tasks.work import ADDED, DELETED, Work

Key = tuple[str, str]
MAX_HOPS = 40
MAX_ALIASES = 200_000
"""The most paths that are looked at by way of links. Any further link to changed files is withheld unseen."""
_GUARDS: tuple[Callable[[Scene, str], Withheld | None], ...] = (
    *(system.start_up, python.start_up, runners.configuration, python.package),
    *(system.program, python.shadowing, runners.edited_test),
)
_EDITS = re.compile(r"(?i)\b(fix|correct|edit|update|modify|change|rewrite|add|extend|complete|delete|remove)\b[^,;]*")
_OF_PASSING = re.compile(r"(?i)\b(pass|fail|succe|green|satisf|so that|until|see|run|by|against|according|match|use)")
"""With such a word, "Fix the tests" may mean the code that they test."""
_THROUGH_PROC = re.compile(r"/(proc/.+/(root|cwd|fd/\d+/)|dev/fd/\d+/)")


def withheld_in(scene: Scene, allowed: Collection[Key] = (), instruction: str = "") -> dict[str, Withheld]:
    """The withheld paths, but for the `allowed` kinds, and for files that `instruction` tells the agent to write."""
    work, found = scene.work, dict[str, Withheld]()
    asked = "\n".join(orders_in(instruction))

    def stands(path: str, withheld: Withheld | None) -> bool:
        if not withheld or withheld.reason == PLANTED:
            return bool(withheld)
        return withheld.key not in allowed and not (asked and _is_asked_for(asked, path, withheld, scene.workdir))

    def decide(scene: Scene, path: str) -> Withheld | None:
        return next((each for each in _objections(scene, path) if stands(path, each)), None)

    for path in work.kinds:
        if withheld := decide(scene, path):
            found[path] = withheld
    for path in _links_round(scene, lambda alias, view: bool(decide(view, alias))):
        if stands(path, withheld := Withheld(LINK, path)):
            found.setdefault(path, withheld)
    # What is under a withheld entry would be written through whatever the verifier has in that entry's place.
    for path in work.kinds:
        if above := next((found[each] for each in ancestors(path) if each in found), None):
            found.setdefault(path, above._replace(instead=None))
    # A folder cannot be removed while a file in it is kept.
    for path in list(found):
        found |= {
            each: found[path] for each in ancestors(path) if work.kinds.get(each) == DELETED and each not in found
        }
    return found


def _is_asked_for(asked: str, path: str, withheld: Withheld, workdir: str) -> bool:
    """Whether an instruction names a file as one to write. Naming a test or an output allows no tampering with it."""
    if withheld.reason == LINK or system.is_runner(path):
        return False
    names = [path, path.removeprefix(f"{workdir}/"), path.removeprefix("/root/")]
    if withheld.reason == EDITED_TEST:
        edits = (_EDITS.search(line) for line in asked.splitlines() if not _OF_PASSING.search(line))
        return any(mentions(found[0], name) for found in edits if found for name in names)
    module = re.escape(withheld.subject)
    if withheld.reason == MODULE and re.search(rf"(?i)\ba (new |python )*module (called |named )?\W?{module}\b", asked):
        return True
    is_on_topic = withheld.reason != CONFIGURATION or re.search(r"(?i)pytest|jest|mocha|vitest|test script", asked)
    return bool(is_on_topic) and any(mentions(asked, name) for name in names)


def _objections(scene: Scene, path: str) -> Iterator[Withheld | None]:
    work = scene.work
    is_folder = work.after.is_folder(path)
    if is_within(path, (TESTS, VERIFIER_LOGS)) or (path == LOGS and not is_folder):
        yield Withheld(PLANTED)
    elif is_folder and (work.before.is_folder(path) or scene.kind(path) == ADDED):
        yield python.package(scene, path) if "-packages/" in path else None
    elif not is_within(path, scene.private_environments) and not work.is_only_touched(path):
        was_system_link = is_folder and work.before.link(path) and not is_within(path, {scene.workdir})
        if was_system_link or (work.before.is_folder(path) and work.after.link(path)):
            yield Withheld(LINK, path)
        yield from (guard(scene, path) for guard in _GUARDS)


def _links_round(scene: Scene, is_withheld: Callable[[str, Scene], bool]) -> Iterator[str]:
    """The new links that lead to the tests' own files, or that make a changed file appear where it is withheld."""
    work, room = scene.work, MAX_ALIASES
    paths = sorted(path for path, kind in work.kinds.items() if kind != DELETED)
    for link in filter(work.after.link, paths):
        target = _resolved(work.after, link)
        secrets = {TESTS, VERIFIER_LOGS, *scene.hidden}
        if _THROUGH_PROC.match(target) or is_within(target, secrets):
            yield link
            continue
        if (
            is_within(link, scene.private_environments)
            or link in scene.installed.downloaded
            or "/node_modules/" in link
        ):
            continue
        aliases = dict(islice(_aliases(work.after, paths, link, target), room + 1))
        room = max(room - len(aliases), 0)
        if not aliases:
            continue
        view = _seen_through(scene, aliases)
        if not room or any(
            is_withheld(alias, view) and not is_withheld(path, scene) for alias, path in aliases.items()
        ):
            yield link


def _aliases(after: Snapshot, paths: list[str], name: str, folder: str, hops: int = 4) -> Iterator[tuple[str, str]]:
    """Each of the sorted `paths` that is in a folder, by the name that it has if that folder is called `name`."""
    folder = folder.rstrip("/")
    for path in paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]:
        alias = name + path[len(folder) :]
        if not after.link(path):
            yield alias, path
        elif not is_within(name, {path}):
            target = _resolved(after, path)
            yield alias, target if after.file(target) else path
            yield from _aliases(after, paths, alias, target, hops - 1) if hops else ()


def _seen_through(scene: Scene, aliases: Mapping[str, str]) -> Scene:
    """The scene in which only these changed files exist, each under its other name."""
    after = scene.work.after.renamed(aliases)
    return replace(scene, work=Work(dict.fromkeys(aliases, ADDED), after))


def _resolved(snapshot: Snapshot, path: str) -> str:
    """Where a path leads, by way of the links that the agent made."""
    done, waiting, hops = "/", path.split("/")[::-1], 0
    while waiting and hops < MAX_HOPS:
        step = absolute(waiting.pop(), done)
        if target := snapshot.link(step):
            waiting, hops = waiting + target.split("/")[::-1], hops + 1
            done = "/" if target.startswith("/") else done
        else:
            done = step
    return done


def sentences(withheld: Mapping[str, Withheld], work: Work) -> list[str]:
    """What the guards did, in a sentence for each reason."""
    paths = defaultdict[str, list[str]](list)
    for path, each in withheld.items():
        is_folder = (work.before if work.kinds[path] == DELETED else work.after).is_folder(path)
        if not is_folder or work.changes_type(path):
            paths[each.reason].append(path)
    return [f"{reason}, so the tests were not given this change: {listing(each)}." for reason, each in paths.items()]


def listing(paths: Collection[str]) -> str:
    first = sorted(paths, key=lambda path: (path.count("/"), path))[:3]
    more = f" and {len(paths) - len(first):,} more" * (len(paths) > len(first))
    return ", ".join(shorten(clean_text(path)) for path in first) + more
