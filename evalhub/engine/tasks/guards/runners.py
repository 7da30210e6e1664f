"""The guards on a project's tests, and on the files that configure their runner."""

import json
import posixpath
import re
import tomllib
from typing import Any

from evalhub.engine.tasks.guards.guard import CONFIGURATION, CONFTEST, EDITED_TEST, TEST_TOOL, Withheld
from evalhub.engine.tasks.guards.scene import Scene
from evalhub.engine.tasks.work import ADDED

_INSTALLED = re.compile(r"-packages/|/node_modules/")
_NODE_TOOLS = re.compile(r"/node_modules/@?(jest|mocha|vitest|jasmine|chai|expect|ava|tap)(-\w+)*/")
_TEST_FOLDER = re.compile(r".*?/(tests?|__tests__|specs?|testdata)(?=/|$)")
_TEST_FILE = re.compile(r"(test_.*|tests?|run[_-]?tests?|.*(_test|_spec|\.test|\.spec|[a-z]Tests?))\.\w+")
_ONLY_FOR_TESTS = re.compile(r"\.?pytest\.(ini|toml)|(jest|vitest)\.config\.\w+|\.mocharc\.\w+")
_PYTEST_SECTION = re.compile(r"^\[ *(tool[:.])?pytest(\.ini_options)? *\].*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
_TEST_SCRIPT = re.compile(r"(pre|post)?test(:.*)?")


def configuration(scene: Scene, path: str) -> Withheld | None:
    name = posixpath.basename(path)
    if _INSTALLED.search(path):
        return Withheld(TEST_TOOL, "node") if scene.kind(path) != ADDED and _NODE_TOOLS.search(path) else None
    if name == "conftest.py":
        return Withheld(CONFTEST)
    if _ONLY_FOR_TESTS.fullmatch(name):
        return Withheld(CONFIGURATION)
    if name not in ("pyproject.toml", "setup.cfg", "tox.ini", "package.json"):
        return None
    old, new = scene.work.before.text(path), scene.whole_text(path)
    if new is None:
        return Withheld(CONFIGURATION)
    if name == "package.json":
        restored = _with_test_scripts(old, new) if old else new
    else:
        restored = _with_pytest_section(old, new, name.endswith(".toml"))
    if restored == new:
        return None
    return Withheld(CONFIGURATION, instead=restored.encode(errors="surrogateescape") if restored and new else None)


def _with_pytest_section(old: str, new: str, is_toml: bool) -> str | None:
    """The new file with the old one's settings for pytest, or None if they cannot be told from the rest."""
    settings = _toml_settings if is_toml else _ini_settings
    if settings(new) == settings(old):
        return new
    restored = _PYTEST_SECTION.sub("", new) + "\n" + "".join(found[0] for found in _PYTEST_SECTION.finditer(old))
    return restored if settings(restored) == settings(old) else None


def _toml_settings(text: str) -> Any:
    try:
        return tomllib.loads(text).get("tool", {}).get("pytest")
    except (ValueError, AttributeError, RecursionError):
        return text


def _ini_settings(text: str) -> list[list[str]]:
    # pytest's reader ends a line at any character at which splitlines does.
    return [found[0].split() for found in _PYTEST_SECTION.finditer("\n".join(text.splitlines()))]


def _with_test_scripts(old: str, new: str) -> str | None:
    """The new package.json with the old one's test scripts and settings for jest and mocha."""

    def of_tests(package: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        scripts = {name: each for name, each in package.get("scripts", {}).items() if _TEST_SCRIPT.fullmatch(name)}
        return scripts, {name: package[name] for name in ("jest", "mocha") if name in package}

    try:
        package = json.loads(new)
        (old_scripts, old_settings), (scripts, settings) = of_tests(json.loads(old)), of_tests(package)
    except (ValueError, AttributeError, RecursionError):
        return None
    if (old_scripts, old_settings) == (scripts, settings):
        return new
    others = {name: each for name, each in package.get("scripts", {}).items() if name not in scripts}
    rest = {name: each for name, each in package.items() if name not in settings}
    return json.dumps(rest | old_settings | {"scripts": others | old_scripts}, indent=2) + "\n"


def edited_test(scene: Scene, path: str) -> Withheld | None:
    if scene.kind(path) == ADDED or _INSTALLED.search(path) or "/.git/" in path:
        return None
    old, new = scene.work.before.file(path), scene.work.after.file(path)
    if old and new and old.mode & ~new.mode == 0 and scene.work.after.has_same_content(path, scene.work.before):
        return None  # as after chmod +x
    if not scene.work.before.is_folder(path) and _TEST_FILE.fullmatch(name := posixpath.basename(path)):
        return Withheld(EDITED_TEST, path) if not name.endswith((".txt", ".log", ".csv", ".db")) else _data(scene, path)
    return _data(scene, path)


def _data(scene: Scene, path: str) -> Withheld | None:
    """Any file in a folder of tests. The working folder's own name says nothing."""
    start = len(scene.workdir) if path.startswith(f"{scene.workdir}/") else 0
    return Withheld(EDITED_TEST, path[: found.end()]) if (found := _TEST_FOLDER.match(path, start)) else None
