"""Finding a task's tests and solution where its image has copies of them.

A task often keeps a copy of its own input among its tests, and the agent needs the original. So a copy is hidden only
if it is plainly a test, a solution or an answer, and neither the instruction nor the solution names it.
"""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Mapping

from evalhub.engine.tasks.guards.guard import mentions, requests_in
from evalhub.engine.tasks.guards.survey import Survey
from evalhub.engine.tasks.harness import SOLUTION
from evalhub.engine.tasks.snapshots import ancestors, is_within, outermost

MAX_SIZES = 200
_SCRIPTS = ("test.sh", "solve.sh")
_GIVES_AWAY = re.compile(r"(?i)expect|answer|solution|solve|gold|oracle|hidden|test_outputs|\.(patch|diff)$")
_CODE = re.compile(r"\.(py|sh|js|ts|go|rs|c|cpp|java|rb)$")
_ASKS_TO_TEST = re.compile(r"(?i)\b(tests?|pytest|specs?)\b")


def sizes_of(folders: Iterable[Mapping[str, bytes]]) -> list[int]:
    """The sizes of these folders' files, the scripts' first."""
    files = sorted((name not in _SCRIPTS, len(data)) for folder in folders for name, data in folder.items() if data)
    return list(dict.fromkeys(size for _, size in files))[:MAX_SIZES]


def baked_copies(
    survey: Survey, folders: Iterable[Mapping[str, bytes]], workdir: str, instruction: str, solution: str
) -> list[str]:
    """The paths to remove from an agent's sandbox. `folders` are the tests and solutions, and `solution` their text."""
    names = {hashlib.sha256(data).hexdigest(): name for folder in folders for name, data in folder.items() if data}
    copies = {path: names[digest] for path, digest in survey.digests.items() if digest in names}
    beside_a_script = {posixpath.dirname(path) for path, name in copies.items() if name in _SCRIPTS} - {workdir}

    def is_secret(path: str, name: str) -> bool:
        is_in_workdir = is_within(path, {workdir})
        if name == "solve.sh" or _GIVES_AWAY.search(path.removeprefix(workdir)) or _GIVES_AWAY.search(name):
            return True
        if is_in_workdir and _ASKS_TO_TEST.search(instruction):
            return False
        return name in _SCRIPTS or is_within(path, beside_a_script) or bool(_CODE.search(name) and not is_in_workdir)

    def is_needed(path: str) -> bool:
        own = [each for each in ancestors(path) if not is_within(workdir, {each})]
        is_asked_for = any(mentions(instruction, each) for each in (posixpath.basename(path), *own))
        return is_asked_for or (mentions(solution, path) and not is_within(path, {SOLUTION}))

    folders_to_hide = [
        each for each in survey.baked if not is_within(workdir, {each}) and not _asks_for(instruction, each)
    ]
    files = [path for path, name in copies.items() if is_secret(path, name) and not is_needed(path)]
    return outermost([*folders_to_hide, *files])


def _asks_for(instruction: str, folder: str) -> bool:
    return any(re.search(rf"(?<![\w./-]){folder}\b", sentence) for sentence in requests_in(instruction))
