"""The guards on programs, libraries and the files that shells and installers read as they start."""

import posixpath
import re

from evalhub.engine.tasks.guards.guard import LOADER, PROGRAM, START_UP, TEST_TOOL, Withheld, mentions
from evalhub.engine.tasks.guards.scene import Scene
from evalhub.engine.tasks.snapshots import absolute, is_within
from evalhub.engine.tasks.work import ADDED, DELETED

_RUNNERS = re.compile(
    r"(python|pip|pipx|pytest|py\.test|tox|nox|nosetests|coverage|uv|uvx|poetry|conda|curl|wget|bash|sh|dash|env|sudo"
    r"|apt|apt-get|dpkg|git|make|jq|diff|cmp|node|npm|npx|yarn|pnpm|jest|mocha|vitest|go|cargo|mvn|gradle|bats)[-\d.]*"
)
"""Programs that tests install for themselves, so that a planted one need not shadow any in the image."""
_OWN_PROGRAMS = re.compile(r"(/root|/home/[^/]+)(/\.\w+|/go)?/bin|.*/node_modules/\.bin")
_LIBRARIES = re.compile(r"/(s?bin|lib\w*|usr/(local/)?(s?bin|lib\w*)|usr/share/(perl|nodejs)\w*|etc/alternatives)(/|$)")
_LOADED = re.compile(r"/(usr/(local/)?)?lib\w*/([\w-]+-linux-\w+/)?(glibc-hwcaps/[^/]+/|tls/|x86_64/|haswell/)*[^/]+")
_LOADER = re.compile(r"/etc/(ld\.so\.(preload|conf)|ld-musl-)")
_SHELL = re.compile(
    r"(.*/\.(bashrc|bash_profile|bash_login|bash_aliases|bash_logout|profile|zshenv|zshrc|zprofile)"
    r"|/etc/(profile(\.d/.+)?|bash\.bashrc|bashrc|environment)|.*/\.(local/bin|cargo)/env|.*/\.nvm/nvm\.sh)"
)
_INSTALLER = re.compile(
    r".*/(\.curlrc|\.config/curlrc|\.?wgetrc|pip\.conf|\.pydistutils\.cfg|uv\.toml)|/etc/apt/apt\.conf(\.d/.+)?"
    r"|(/root|/home/[^/]+|/etc)/\.?npmrc"
)
_RUNS_COMMANDS = re.compile(r"(?im)^\s*(fsmonitor|hooksPath|pager|external|textconv|clean|smudge|process)\s*=")
_NO_PREFIX = re.compile(r"|/|/usr|/usr/local|/root|/home/[^/]+|.*/\.local")


def family(program: str) -> str:
    """A program's name without its version: python for python3.11."""
    return posixpath.basename(program).rstrip("0123456789.-")


def is_runner(path: str) -> bool:
    return bool(_RUNNERS.fullmatch(posixpath.basename(path)))


def start_up(scene: Scene, path: str) -> Withheld | None:
    is_downloaded = path in scene.installed.downloaded
    if _LOADER.match(path) and not is_downloaded:
        return Withheld(LOADER)
    is_activator = path.endswith("/bin/activate") and not _is_usual_activator(scene, path)
    if _SHELL.fullmatch(path) or is_activator or path in scene.listed("BASH_ENV") | scene.listed("ENV"):
        return None if is_downloaded else Withheld(START_UP, "shell")
    if _INSTALLER.fullmatch(path):
        return Withheld(START_UP, "installer")
    if path.startswith("/var/lib/dpkg/") and not scene.has_downloaded and not path.endswith(("lock", "lock-frontend")):
        return Withheld(START_UP, "dpkg")
    is_hook = any(path.startswith(f"{each}/hooks/") for each in scene.survey.repositories)
    if is_hook or (path.endswith(("gitconfig", "git/config")) and _RUNS_COMMANDS.search(scene.work.after.text(path))):
        return Withheld(START_UP, "git")
    return Withheld(TEST_TOOL, "uv") if "/.local/share/uv/" in path else None


def _is_usual_activator(scene: Scene, path: str) -> bool:
    return scene.kind(path) == ADDED and not mentions(scene.scripts, "activate")


def program(scene: Scene, path: str) -> Withheld | None:
    work, (folder, name) = scene.work, posixpath.split(path)
    withheld = Withheld(PROGRAM, family(name))
    is_watched = is_runner(path)
    if path in scene.installed.distributions and not is_watched and _is_python_script(scene, path):
        return None
    if path in scene.installed.downloaded and path not in scene.installed.distributions:
        return None
    if scene.kind(path) != ADDED:
        is_system = _is_system(scene, path) and "-packages/" not in path
        return withheld if is_system or (is_watched and folder.endswith("bin")) else None
    if work.after.is_folder(path) or (is_watched and _is_another_name(scene, path)):
        return None
    if folder in scene.survey.path_folders:
        is_shadow = name in scene.survey.programs and path not in scene.installed.downloaded
        return withheld if is_watched or is_shadow else None
    if is_watched and (_OWN_PROGRAMS.fullmatch(folder) or folder.endswith("/bin")) and "-packages/" not in path:
        is_led_to = _OWN_PROGRAMS.fullmatch(folder) or work.kinds.get(folder) != ADDED or _is_environment(scene, folder)
        return withheld if is_led_to and not _is_another_name(scene, path) else None
    is_loaded = _LOADED.fullmatch(path) or folder in scene.listed("LD_LIBRARY_PATH")
    return Withheld(LOADER, name) if is_loaded and name in scene.survey.libraries else None


def _is_environment(scene: Scene, folder: str) -> bool:
    """Whether a new folder of programs is one that the tests may use: a virtual environment's, or one they name."""
    return f"{posixpath.dirname(folder)}/pyvenv.cfg" in scene.work.kinds or mentions(scene.scripts, folder)


def _is_python_script(scene: Scene, path: str) -> bool:
    """Whether a program that a package was installed over was a package's script too."""
    return scene.kind(path) != ADDED and bool(re.match(rb"#!.*python", scene.work.before.read(path, 500)))


def _is_system(scene: Scene, path: str) -> bool:
    if posixpath.dirname(path) in scene.survey.path_folders or path in scene.survey.path_folders:
        return not is_within(scene.workdir, {posixpath.dirname(path)}) or is_runner(path)
    if scene.workdir != "/" and is_within(path, {scene.workdir}):
        return False
    prefixes = {posixpath.dirname(each) for each in scene.survey.path_folders if each.endswith("/bin")}
    prefixes = {each for each in prefixes if not _NO_PREFIX.fullmatch(each) and not is_within(scene.workdir, {each})}
    is_above = scene.kind(path) == DELETED and any(is_within(each, {path}) for each in scene.survey.path_folders)
    return bool(_LIBRARIES.match(path)) or path in scene.survey.program_targets or is_within(path, prefixes) or is_above


def _is_another_name(scene: Scene, path: str) -> bool:
    """Whether it is only a link to the same program, as from python to the image's python3."""
    target = path
    for _ in range(8):
        if not (link := scene.work.after.link(target)):
            break
        target = absolute(link, posixpath.dirname(target))
    is_genuine = target in scene.installed.downloaded or (
        target not in scene.work.kinds
        and (
            posixpath.dirname(target) in {"/bin", *scene.survey.path_folders} or target in scene.survey.program_targets
        )
    )
    return target != path and is_genuine and family(target).startswith(family(path))
