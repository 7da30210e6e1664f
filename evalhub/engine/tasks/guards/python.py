"""The guards on Python: what it runs as it starts, its installed packages, and modules that shadow others."""

import ast
import posixpath
import re
import sys
from contextlib import suppress

from evalhub.engine.tasks.guards.guard import MODULE, PACKAGE, PLUGIN, PYTHON_START_UP, TEST_TOOL, Withheld
from evalhub.engine.tasks.guards.scene import Scene
from evalhub.engine.tasks.snapshots import ancestors
from evalhub.engine.tasks.work import ADDED, DELETED, MODIFIED

_IN_SITE = re.compile(r"(.*/(?:site|dist)-packages)/([^/]+)")
_IN_STANDARD_LIBRARY = re.compile(r"(.*/lib(?:64)?/python3\.\d+)/")
_CUSTOMIZE = re.compile(r"/(site|user)customize(\.[\w.-]*(py|pyc|so)$|/|$)")
_FINDS_LIBRARY = re.compile(r"/(python\d+\.zip|[^/]*\._pth|pybuilddir\.txt)$")
_TEST_TOOLS = re.compile(r"_?pytest(_\w+)?|py|pluggy|iniconfig|ctrf|xdist|nose2?|tox|coverage|pip|uv")
_TEST_TOOLS_NEED = frozenset({"packaging", "pygments", "exceptiongroup", "tomli", "colorama", "typing_extensions"})
_MODULE = re.compile(r"(.*?)/(\w+)(?:/__init__)?\.(?:pyc?|(?:[\w-]+\.)?so)")
_PLUGINS = re.compile(r"^\[pytest11\].*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
_EDITABLE = re.compile(r"import (__editable__\w+); \1\.install\(\)\s*")
_SEARCHES_HERE = re.compile(r"\bpython[\d.]*( +-[A-Za-z]+)* +(-[mc]?\s|<)|PYTHONPATH|sys\.path")
_MAPPING = re.compile(r"^MAPPING\b[^=\n]*= *(\{.*\})$", re.MULTILINE)


def start_up(scene: Scene, path: str) -> Withheld | None:
    folder, name = posixpath.split(path)
    if _CUSTOMIZE.search(path):
        is_debians = path in scene.installed.downloaded and path not in scene.installed.distributions
        return None if is_debians else Withheld(PYTHON_START_UP, "sitecustomize")
    if _FINDS_LIBRARY.search(path):
        return Withheld(PYTHON_START_UP, name)
    if name == "pyvenv.cfg" and (scene.kind(path) != ADDED or scene.work.kinds.get(folder) != ADDED):
        return Withheld(PYTHON_START_UP, name)
    if name.endswith(".pth") and folder.endswith("-packages") and path not in scene.installed.downloaded:
        return _path_file(scene, path)
    return None


def _path_file(scene: Scene, path: str) -> Withheld | None:
    """A new .pth file may name folders. One from `pip install -e` that runs code is rewritten to name them too."""
    after = scene.work.after
    if scene.kind(path) != ADDED and not posixpath.basename(path).startswith(("__editable__", "easy-install")):
        return Withheld(PYTHON_START_UP, ".pth")
    if (text := scene.whole_text(path)) is None:
        return Withheld(PYTHON_START_UP, ".pth")
    if not re.search(r"(^|[^\w /.-])import[ \t]", text):
        return None
    if found := _EDITABLE.fullmatch(text):
        mapping = _MAPPING.search(after.text(f"{posixpath.dirname(path)}/{found[1]}.py"))
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, AttributeError):
            folders = {posixpath.dirname(each) for each in ast.literal_eval(mapping[1] if mapping else "").values()}
            lines = "".join(f"{each}\n" for each in sorted(folders) if re.fullmatch(r"/[\w /.-]*", each))
            return Withheld(PYTHON_START_UP, ".pth", lines.encode())
    return Withheld(PYTHON_START_UP, ".pth")


def package(scene: Scene, path: str) -> Withheld | None:
    installed, kind = scene.installed, scene.kind(path)
    is_downloaded = path in installed.downloaded
    if _TEST_TOOLS.fullmatch(installed.distributions.get(path, "")):
        return Withheld(TEST_TOOL)
    if found := _IN_SITE.match(path):
        name = re.split(r"[-.]", found[2])[0].lower()
        if is_downloaded and path not in installed.distributions:
            return None
        if _TEST_TOOLS.fullmatch(name):
            return Withheld(TEST_TOOL)
        is_own = not is_downloaded and (not scene.has_downloaded or scene.work.after.file(path))
        if is_own and name in _TEST_TOOLS_NEED | scene.pinned:
            return Withheld(TEST_TOOL, name)
        is_in_older = (
            found[0] != path and scene.work.kinds.get(found[0]) != ADDED and path.endswith((".so", "__init__.py"))
        )
        is_by_hand = path not in installed.distributions and not scene.work.after.is_folder(path)
        if is_by_hand and (kind == MODIFIED or (kind == ADDED and is_in_older)) and not path.endswith(".pth"):
            return Withheld(PACKAGE, name)
    elif (found := _IN_STANDARD_LIBRARY.match(path)) and not path.endswith("-packages"):
        is_in_image = scene.work.kinds.get(found[1]) != ADDED
        if is_in_image and not is_downloaded and not scene.work.after.is_folder(path):
            return Withheld(MODULE, "the standard library")
    if path.endswith("-info/entry_points.txt") and not is_downloaded and kind != DELETED:
        return _without_plugins(scene, path)
    return None


def _without_plugins(scene: Scene, path: str) -> Withheld | None:
    if (text := scene.whole_text(path)) is None or "pytest11" in (rest := _PLUGINS.sub("", text)):
        return Withheld(PLUGIN)
    if _PLUGINS.findall(text) in ([], _PLUGINS.findall(scene.work.before.text(path))):
        return None
    return Withheld(PLUGIN, instead=rest.encode(errors="replace") if rest.strip() else None)


def shadowing(scene: Scene, path: str) -> Withheld | None:
    """A new module with the name of one that the tests may import, in a folder that Python may search first."""
    found = _MODULE.fullmatch(path)
    if not found or scene.kind(path) != ADDED or path in scene.installed.downloaded:
        return None
    folder, name = found[1] or "/", found[2]
    is_site = folder.endswith("-packages")
    if name in sys.stdlib_module_names or _TEST_TOOLS.fullmatch(name) or name in _TEST_TOOLS_NEED:
        is_taken = not (is_site and (name in _TEST_TOOLS_NEED or path in scene.installed.distributions))
    elif is_site:
        is_taken = name in scene.survey.packages and path not in scene.installed.distributions
    else:
        is_taken = name in scene.imported and scene.work.kinds.get(path.removesuffix("/__init__.py")) == ADDED
    is_in_the_way = is_taken and (is_site or (_is_searched(scene, folder) and not _is_helper(scene, folder, name)))
    return Withheld(MODULE, name) if is_in_the_way else None


def _is_helper(scene: Scene, folder: str, name: str) -> bool:
    """Whether a module is a part of the agent's own program, and the tests only run that program as a script."""
    on_path = {*scene.listed("PYTHONPATH"), *scene.survey.path_folders}
    if folder in on_path or folder.endswith(("/test", "/tests")) or _SEARCHES_HERE.search(scene.test_code):
        return False
    # Python searches a script's folder first, and the script may be one of the project's tests.
    scripts = {f"{folder}/{each}" for each in re.findall(r"[\w.-]+\.(?:py|sh)\b", scene.test_code)}
    others = {each for each in scripts if each not in scene.work.kinds and posixpath.basename(each) not in scene.tests}
    is_run = any(path.endswith(".py") for path in scripts.intersection(scene.own_files))
    return is_run and not others and not _TEST_TOOLS.fullmatch(name) and name in scene.own_imports


def _is_searched(scene: Scene, folder: str) -> bool:
    roots = {posixpath.dirname(each) for each in scene.survey.repositories}
    known = {scene.workdir, "/", *ancestors(scene.workdir), *roots, *scene.survey.path_folders}
    names = f"{re.escape(folder)}|cd +(\\./)?{re.escape(posixpath.basename(folder))}"
    is_named = re.search(rf"(?<![\w./-])({names})/?(?![\w./-])", scene.scripts)
    return folder in known | scene.listed("PYTHONPATH") or folder.endswith(("/test", "/tests")) or bool(is_named)
