"""What the user's own command needs in a sandbox: its programs, the files that it names, and their source files."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from evalhub.engine.core.programs import restricted_environment
from evalhub.engine.sandboxes.host import SOFTWARE, SYSTEM, absolute_path, is_within, private_folders, software_in

SOURCES = frozenset(".py .so .sh .bash .js .mjs .cjs .ts .rb .pl .pm .lua .R .jl .php".split())
TEST_SETTINGS = ("conftest.py", "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
NEVER = tuple(map(Path, ("/dev", "/proc", "/sys", "/run")))
HOST_ONLY = "TMPDIR TEMP TMP XDG_RUNTIME_DIR DOCKER_HOST DOCKER_CONTEXT SSL_CERT_FILE SSL_CERT_DIR".split()
MAX_NEIGHBOURS = 200
"""Of a folder with more source files than this, only those that are imported are shown."""
MAX_FOLDERS = 2000
MAX_SOURCE_BYTES = 256 * 1024

WORD = re.compile(r"[\w./~+@-]+")
_INTERPRETER = re.compile(r"(python|pypy|node|ruby|perl|php|lua)[\d.]*|(ba|da|z)?sh|pytest|Rscript|julia|exec|source")
_IMPORT = re.compile(r"\bfrom +(\w+)[\w.]* +import\b|\bimport +([\w., ]+)|(?:require\(|from|import) *['\"]\./(\w+)")
_EDITABLE = re.compile(r"'(\w+)': '(/[^']+)'")


def readable_for(words: Sequence[str]) -> list[Path]:
    """The files and folders to mount for a command that is run in the current folder, with `variables_for()`."""
    return Program(words).readable


def variables_for(passed: Iterable[str] = ()) -> dict[str, str]:
    """The variables by which the user's command finds its tools in a sandbox, and those that --pass-env names."""
    passed = list(passed)
    found = restricted_environment(passed) | {"PATH": _search_path()}
    return {name: value for name, value in found.items() if name in passed or name not in HOST_ONLY}


def _search_path() -> str:
    """PATH, with the programs that a version manager such as pyenv would choose in the place of its shims."""
    folders = []
    for folder in map(Path, os.get_exec_path()):
        manager = folder.parent.name.lstrip(".")
        program = shutil.which(manager) or shutil.which(manager, path=f"{folder.parent}/bin")
        if folder.name != "shims" or not program:
            folders.append(str(folder))
            continue
        for name in (name for name in ("python", "python3", "node", "ruby") if (folder / name).exists()):
            chosen = subprocess.run(
                [program, "which", name], capture_output=True, text=True, check=False
            ).stdout.strip()
            if chosen and not is_within(Path(chosen), SYSTEM):
                folders.append(str(Path(chosen).parent))
                break
    return os.pathsep.join(dict.fromkeys(folders))


class Program:
    """The user's own files that one command uses, as far as its words and its sources' imports tell."""

    def __init__(self, words: Sequence[str]) -> None:
        self.path = _search_path()
        self.folders = [Path.cwd()]
        """Where its relative names may start: the current folder, and each script's."""
        self.texts = [" ".join(words)]
        """Its words, and each source file that it runs or imports."""
        self._found: set[Path] = set()
        self._read: set[Path] = set()
        self._installed: dict[str, Path] = {}
        """Packages in PYTHONPATH or installed as editable, which lie outside their interpreter's folders."""
        self._gather(words)
        wanted = {path for path in self._found if path.exists() and not _holds_answers(path)}
        self.readable = sorted(path for path in wanted if wanted.isdisjoint(path.parents))

    def _gather(self, words: Sequence[str]) -> None:
        for name in ("PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH"):
            for folder in map(absolute_path, filter(None, os.environ.get(name, "").split(os.pathsep))):
                if name == "PYTHONPATH":
                    self._index(folder)
                elif not _is_broad(folder) and not is_within(folder, SYSTEM):
                    self._found.add(folder)
        # Whatever the command is, it may start the Python that is on PATH.
        self._command("python3")
        self._command(words[0])
        for before, word in pairwise(words):
            if before == "-m":
                self._import(word.partition(".")[0], Path.cwd())
            elif before in ("-c", "-e", "-lc", "-ec"):
                self._shell(word)
                self._imports(word, Path.cwd())
            else:
                self._argument(word)
        if {"pytest", "unittest"} & {Path(word).name for word in WORD.findall(self.texts[0])}:
            self._found.update(map(absolute_path, TEST_SETTINGS))
            for path in (*Path.cwd().glob("test*.py"), *Path.cwd().glob("*_test.py")):
                self._script(path)
            for name in ("tests", "test"):
                self._import(name, Path.cwd())

    def _argument(self, word: str) -> None:
        name = next(filter(os.path.exists, (word, word.partition("::")[0], word.partition("=")[2])), None)
        if name is None:
            self._command(word)
        elif is_within(path := absolute_path(name), NEVER):
            return
        elif path.is_file() and (path.suffix in SOURCES or os.access(path, os.X_OK)):
            self._program(path)
        elif path.is_file():
            self._found.add(path)
        elif path == Path.cwd():
            self._found.update(_neighbours(path))
        elif path.is_dir() and not _is_broad(path) and not is_within(path, SYSTEM):
            self._found.add(path)
            for each in _sources_in(path):
                self._source(each, Path.cwd())

    def _shell(self, text: str) -> None:
        """The programs in a shell's commands, and the scripts that those are given."""
        for line in re.split(r"[\n;&|(`]", text):
            words = WORD.findall(re.sub(r"#.*|\w+=\S*", "", line))
            for before, word in pairwise(["exec", *words]):
                if "/" not in word:
                    self._command(word)
                if _INTERPRETER.fullmatch(Path(before).name) and os.path.isfile(word):  # noqa: PTH113 (it never raises)
                    self._script(absolute_path(word)) if Path(word).suffix in SOURCES else self._command(word)

    def _command(self, name: str) -> None:
        if found := shutil.which(name, path=self.path):
            self._program(absolute_path(found))

    def _program(self, path: Path) -> None:
        """A program with its installation, through each link that leads to it."""
        if path in self._read:
            return
        is_installed = path.parent.name == "bin" and self._installation(path.parent.parent)
        modules = [folder for folder in path.parents if folder.name == "node_modules"]
        if is_within(path, SYSTEM) and path.parent.name in ("bin", "sbin"):
            is_installed = True
        else:
            self._found.update([path, *modules])
        if path.name.startswith("python") and not (path.parent.parent / "pyvenv.cfg").exists():
            self._found.update(private_folders()[0].glob(".local/lib/python3*"))
        if (path.parent / "rustup").exists():
            self._found.add(Path(os.environ.get("RUSTUP_HOME") or private_folders()[0] / ".rustup"))
        if path.is_symlink():
            self._read.add(path)
            self._program(absolute_path(path.parent.resolve() / path.readlink()))
        elif not (text := _text_of(path)):
            self._read.add(path)
        elif is_installed or modules:
            self._read.add(path)
            self._shebang(text)
            self._imports(text, None)
        else:
            self._script(path)

    def _installation(self, prefix: Path) -> bool:
        """Show a virtual environment or a toolchain, and return whether `prefix` is one."""
        marks = ("pyvenv.cfg", "conda-meta", "lib/python3*", "lib/node_modules", "lib/ruby", "lib/lib*.so*")
        if is_within(prefix / "bin", SYSTEM) or not any(next(prefix.glob(mark), None) for mark in marks):
            return False
        if prefix not in self._read:
            self._read.add(prefix)
            self._found.update(software_in(prefix), software_in(prefix.resolve()))
            if home := re.search(r"^home *= *(.+)", _text_of(prefix / "pyvenv.cfg"), re.MULTILINE):
                self._installation(Path(home[1].strip()).parent)
            for listing in prefix.glob("lib/python3*/site-packages/*.pth"):
                for line in _text_of(listing).splitlines():
                    if line.startswith("/"):
                        self._index(Path(line))
            for finder in prefix.glob("lib/python3*/site-packages/__editable__*finder.py"):
                self._installed |= {name: Path(place) for name, place in _EDITABLE.findall(_text_of(finder))}
        return True

    def _index(self, folder: Path) -> None:
        self._installed |= {each.stem: each for each in folder.glob("*") if each.is_dir() or each.suffix == ".py"}

    def _script(self, path: Path) -> None:
        if path.parent not in self.folders:
            self.folders.append(path.parent)
        self._found.update(_neighbours(path.parent))
        if path.suffix in (".js", ".mjs", ".cjs", ".ts"):
            self._found.update(folder / name for folder in path.parents for name in ("node_modules", "package.json"))
        self._source(path, path.parent)

    def _source(self, path: Path, root: Path) -> None:
        self._found.add(path)
        if path in self._read:
            return
        self._read.add(path)
        self.texts.append(text := _text_of(path))
        self._shebang(text)
        if path.suffix in (".sh", ".bash") or re.match(r"#!.*sh\b", text):
            self._shell(text)
        self._imports(text, root)

    def _shebang(self, text: str) -> None:
        # Where a path is too long for the first line, pip names the interpreter on the second.
        if found := re.match(r"#!(.*)(?:\n'''exec' \"?([^\"\s]+))?", text):
            for word in (*found[1].split(), *filter(None, [found[2]])):
                self._command(word)

    def _imports(self, text: str, root: Path | None) -> None:
        for found in _IMPORT.finditer(text):
            for name in re.findall(r"(?<![\w.])\w+", found[1] or found[2] or found[3]):
                self._import(name, root)

    def _import(self, name: str, root: Path | None) -> None:
        if root and name and (own := [*root.glob(f"{name}.py"), *_sources_in(root / name)]):
            for path in own:
                self._source(path, root)
        elif (place := self._installed.pop(name, None)) and not _is_broad(place):
            sources = _sources_in(place)
            self._found.add(place if sources else place.with_suffix(".py"))
            for path in sources or [place.with_suffix(".py")]:
                self._imports(_text_of(path), None)


def _text_of(path: Path) -> str:
    """The start of a text file, or "" for a binary one."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SOURCE_BYTES)
    except OSError:
        return ""
    return "" if b"\0" in data else data.decode(errors="replace")


def _is_source(path: Path) -> bool:
    return path.suffix in SOURCES and not path.name.startswith(".") and path.is_file()


def _neighbours(folder: Path) -> list[Path]:
    found = list(filter(_is_source, folder.glob("*")))
    return found if len(found) <= MAX_NEIGHBOURS else []


def _sources_in(folder: Path) -> list[Path]:
    return [path for place, names in _walk(folder) for name in names if _is_source(path := place / name)]


def _walk(folder: Path) -> Iterator[tuple[Path, list[str]]]:
    for _, (place, below, names) in zip(range(MAX_FOLDERS), os.walk(folder), strict=False):
        is_software = "pyvenv.cfg" in names
        below[:] = [] if is_software else [name for name in below if name[0] != "." and name != "node_modules"]
        yield Path(place), names


def _is_broad(folder: Path) -> bool:
    """Whether a folder holds the current one, the home folder or the like, and so far more than a command needs."""
    held = (Path.cwd(), *private_folders(), Path(tempfile.gettempdir()), Path("/etc"), Path("/var/tmp"))
    return any(each.resolve().is_relative_to(folder.resolve()) for each in held)


def _holds_answers(path: Path) -> bool:
    """Whether a path is part of a coding task's tests or solution, or is a folder with a task near its top."""
    above = [each.parent for each in (path, *path.parents) if each.name in ("tests", "solution", "steps")]
    if any((folder / "task.toml").exists() for folder in above):
        return True
    patterns = () if path.name in SOFTWARE or not path.is_dir() else ("task.toml", "*/task.toml", "*/*/task.toml")
    return any(next(path.glob(pattern), None) for pattern in patterns)
