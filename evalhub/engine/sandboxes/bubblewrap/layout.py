"""The files that a bubblewrap sandbox starts with: the host's system and Python, read-only, in a root in memory."""

import os
import site
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

import evalhub
from evalhub.engine.core.errors import SandboxError
from evalhub.engine.sandboxes.host import SOFTWARE, SYSTEM, absolute_path, is_within, private_folders, software_in

VENV = "/opt/sandbox/python"
"""A virtual environment of the sandbox's own, which sees EvalHub's packages and can take more."""
PACKAGES = Path("/opt/sandbox/packages")
VARIABLES = {
    "PATH": f"{VENV}/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "LANG": "C.UTF-8",
}
HARMLESS_IN_ETC = (
    *("alternatives", "ld.so.cache", "os-release", "debian_version", "mime.types", "protocols", "services", "fonts"),
    *("ssl/certs", "ssl/openssl.cnf", "pki/ca-trust", "pki/tls/certs", "ca-certificates", "crypto-policies"),
    *("java", "java-*", "R"),
)
SOFTWARE_IN_USR = "bin sbin lib lib32 lib64 libx32 libexec include share local games *-linux-gnu".split()
NOT_SOFTWARE = tuple(map(Path, ("/usr/local/src", "/usr/local/etc", "/usr/local/var")))
FOLDERS = ("/root", "/home", "/opt", "/srv", "/mnt", "/run", "/var/log", "/usr/src", "/usr/local/bin")
LOCAL_PROGRAMS = Path("/usr/local/bin")
MAX_LOCAL_PARTS = 100
FILES = {
    "/etc/passwd": "root:x:0:0:root:/root:/bin/bash\nnobody:x:65534:65534:nobody:/nonexistent:/bin/false\n",
    "/etc/group": "root:x:0:\nnogroup:x:65534:\n",
    "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}
SCRIPTS = {"pip": "pip", "pip3": "pip", "pytest": "pytest"}
MAX_COPIES = 500
MAX_SEARCHED = 2000
PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()


@dataclass
class Layout:
    """bubblewrap's arguments for a sandbox's files, in the order in which they must be given."""

    arguments: list[str] = field(default_factory=list)
    copies: dict[int, Path] = field(default_factory=dict)
    """The places in `arguments` that need a descriptor, with the file to open for each."""
    mounts: list[Path] = field(default_factory=list)
    covers: list[Path] = field(default_factory=list)
    """Folders that are mounted empty. They are made read-only last, as other mounts may lie inside them."""


def layout_for(readable: Sequence[Path], as_nobody: bool, read_only: bool) -> Layout:
    """`as_nobody` says that commands run as another user of the host, who cannot read this user's private files."""
    layout = Layout()
    for folder in FOLDERS:
        layout.arguments += ["--dir", folder]
    for folder in ("/tmp", "/var/tmp"):
        layout.arguments += ["--perms", "1777", "--dir", folder]
    links, system = _system()
    shown, private = dict(system), private_folders()
    hidden = (*private, *_project_folders(), *NOT_SOFTWARE)
    if not read_only:
        links, system = _with_local_programs_open(links, system, hidden)
        shown = dict(system)
    for place, source in system.items():
        shown |= _hidden_in(place, source, hidden)
    for place in sorted(set(map(absolute_path, readable))):
        if not place.exists():
            raise SandboxError(f"{place} should be readable in the sandbox, and does not exist.")
        source = place.resolve()
        if place.is_symlink() and not _is_shown(place, shown) and not is_within(place, links):
            links = links | {place: str(source)}
        target = source if place.is_symlink() or is_within(place, links) else place
        if not _is_shown(target, shown):
            shown |= {target: source} | _hidden_in(target, source, private)
    for place in sorted(shown):
        _mount(layout, place, shown[place], shown, as_nobody and place not in system)
    for place, link in links.items():
        if not _is_shown(place, shown):
            layout.arguments += ["--dir", str(place.parent), "--symlink", link, str(place)]
    return layout


def files_to_write() -> dict[str, tuple[int, str]]:
    """The mode and the text of each small file that makes up /etc and the sandbox's Python."""
    folders = "".join(f"{place}\n" for place in _packages())
    texts = FILES | {
        f"{VENV}/pyvenv.cfg": f"home = {PYTHON.parent}\ninclude-system-site-packages = false\n",
        f"{VENV}/lib/python3.{sys.version_info.minor}/site-packages/host.pth": folders,
    }
    start = f"#!{VENV}/bin/python\nimport runpy\nrunpy.run_module({{!r}}, run_name='__main__', alter_sys=True)\n"
    scripts = {f"{VENV}/bin/{name}": (0o755, start.format(module)) for name, module in SCRIPTS.items()}
    return {path: (0o644, text) for path, text in texts.items()} | scripts


@cache
def _system() -> tuple[dict[Path, str], dict[Path, Path | None]]:
    """The links to make, each with its target, and the places to mount, each with its source on the host."""
    links = {path: str(path.readlink()) for path in SYSTEM if path.is_symlink()}
    links |= {Path(VENV, "bin", name): str(PYTHON) for name in ("python", "python3", f"python3.{sys.version_info[1]}")}
    # /usr itself is left writable, since tasks often work in /usr/src.
    places = [path for path in SYSTEM[1:] if path not in links]
    places += [path for pattern in SOFTWARE_IN_USR for path in Path("/usr").glob(pattern)]
    places += [path for pattern in HARMLESS_IN_ETC for path in Path("/etc").glob(pattern)]
    if (prefix := Path(sys.base_prefix).resolve()) not in (Path("/usr"), Path("/usr/local")):
        places += software_in(prefix)
    mounts: dict[Path, Path | None] = {place: place.resolve() for place in places if place.exists()}
    return links, mounts | {place: source for place, source in _packages().items() if place != source}


def _with_local_programs_open(
    links: dict[Path, str], mounts: dict[Path, Path | None], hidden: Sequence[Path]
) -> tuple[dict[Path, str], dict[Path, Path | None]]:
    """/usr/local mounted in parts, so that a task can add a program to its bin. Each part slows the start."""
    local, parts = LOCAL_PROGRAMS.parent, []
    with suppress(OSError):
        parts = [*set(local.iterdir()) - {LOCAL_PROGRAMS}, *LOCAL_PROGRAMS.iterdir()]
    if not 0 < len(parts) <= MAX_LOCAL_PARTS or LOCAL_PROGRAMS.resolve() != LOCAL_PROGRAMS or LOCAL_PROGRAMS in hidden:
        return links, mounts
    own = {part: str(part.readlink()) for part in parts if part.is_symlink()}
    others = {place: source for place, source in mounts.items() if place != local}
    return links | own, others | {part: part for part in parts if part not in own and part not in hidden}


@cache
def _packages() -> dict[Path, Path]:
    """The folders of installed packages, by their places inside. A virtual environment's own path is not shown."""
    folders = [*([site.getusersitepackages()] if site.ENABLE_USER_SITE else []), *site.getsitepackages()]
    sources = dict.fromkeys(Path(folder).resolve() for folder in folders if Path(folder).is_dir())
    mounted = [*software_in(Path(sys.base_prefix).resolve()), Path("/usr/lib"), Path("/usr/local/lib")]
    return {each if is_within(each, mounted) else PACKAGES / str(index): each for index, each in enumerate(sources)}


def _project_folders() -> list[Path]:
    """The current folder, and EvalHub's own checkout if it is run from one."""
    folders = [Path(evalhub.__file__).resolve().parents[1]]
    with suppress(FileNotFoundError):
        folders.append(Path.cwd())
    # A part of the sandbox's own Python cannot be hidden. A folder above its prefix can, as that is mounted again.
    needed, prefix = (PYTHON, Path(os.__file__).resolve(), *_packages()), Path(sys.base_prefix).resolve()
    parts = [folder for folder in folders if any(each.is_relative_to(folder) for each in needed)]
    return [folder for folder in folders if folder not in parts or prefix.is_relative_to(folder)]


def _hidden_in(place: Path, source: Path | None, private: Iterable[Path]) -> dict[Path, Path | None]:
    """The places at which a mount would show private folders."""
    if source is None:
        return {}
    prefix = f"{source}/"
    inside = (each for each in private if str(each).startswith(prefix) and each.is_dir())
    return {place / each.relative_to(source): None for each in inside}


def _is_shown(path: Path, shown: dict[Path, Path | None]) -> bool:
    return next((shown[each] is not None for each in (path, *path.parents) if each in shown), False)


def _is_public(mode: int) -> bool:
    """Whether every user may read and run what the owner may."""
    needed = (mode & 0o500) >> 6
    return mode & needed == needed


def _private_in(folder: Path) -> Iterator[Path]:
    """What not every user may read, among a folder's first `MAX_SEARCHED` entries."""
    waiting = [folder] if folder.is_dir() else []
    for path in islice((each for below in waiting for each in below.iterdir()), MAX_SEARCHED):
        if not _is_public(mode := path.lstat().st_mode):
            yield path
        elif stat.S_ISDIR(mode):
            waiting.append(path)


def _mount(layout: Layout, place: Path, source: Path | None, shown: dict[Path, Path | None], as_nobody: bool) -> None:
    if place in layout.mounts:
        return
    layout.mounts.append(place)
    layout.arguments += ["--dir", str(place.parent)]  # or bubblewrap would make it private
    mode = source.stat().st_mode if source and as_nobody else 0o777
    if source and _is_public(mode):
        layout.arguments += ["--ro-bind", str(source), str(place)]
        for each in _private_in(source) if as_nobody and source.name not in SOFTWARE else ():
            if _is_shown(inner := place / each.relative_to(source), shown):
                _mount(layout, inner, each, shown, as_nobody)
    elif source and stat.S_ISREG(mode):
        if len(layout.copies) == MAX_COPIES:
            raise SandboxError(
                f"Over {MAX_COPIES} files that the sandbox needs, such as {source}, are private to root, and its "
                "commands run as nobody. Let others read them (chmod -R o+rX), or run EvalHub as an ordinary user."
            )
        layout.copies[len(layout.arguments) + 3] = source
        layout.arguments += ["--perms", "0555" if mode & stat.S_IXUSR else "0444", "--ro-bind-data", "", str(place)]
    elif not source or stat.S_ISDIR(mode):
        layout.arguments += ["--tmpfs", str(place)]
        layout.covers.append(place)
        for each in sorted(source.iterdir()) if source else ():
            if each.is_symlink():
                layout.arguments += ["--symlink", str(each.readlink()), str(place / each.name)]
            else:
                _mount(layout, place / each.name, shown.get(place / each.name, each), shown, as_nobody)
