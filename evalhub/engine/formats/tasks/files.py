"""One task's files: its texts, and its folders as tar files that are the same wherever it lies."""

import codecs
import io
import posixpath
import tarfile
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from evalhub.engine.core.text import clean_text, shorten
from evalhub.engine.formats.tables.decoding import decode
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.tasks.entries import Entry, TaskError
from evalhub.engine.tasks.held import MAX_ARCHIVE_BYTES, MIB

MAX_FILES = 20_000
"""In one folder of a task, such as environment/ or tests/."""
MAX_TEXT_BYTES = MIB
MAX_DEPTH = 64
MAX_IGNORE_LINES = 1000
_MAX_LINKS = 40
_CACHES = ("__pycache__", ".pytest_cache", ".harborignore")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
Ignores = tuple[Callable[[str], bool | None], ...]
"""Each says whether a path in the task is left out, or None if it has no view. The last with a view decides."""


class Packed(NamedTuple):
    """An entry on its way into a tar file."""

    entry: Entry
    path: str
    """Where it lies in the task."""
    link: str = ""


class TaskFiles:
    """A task's folder. A link is followed only as far as it stays inside."""

    def __init__(self, root: Entry) -> None:
        self._root = root
        self.is_from_windows = False
        """Whether its settings have Windows line ends, so that those of its scripts are not a part of the task."""

    def _resolve(self, path: str) -> tuple[str, Entry] | None:
        trail, parts, links = list[tuple[str, Entry]](), path.split("/")[::-1], 0
        link = path
        while parts:
            if (part := parts.pop()) == "..":
                if not trail:
                    raise _leads_out(link)
                trail.pop()
            elif part not in ("", "."):
                if not (entry := (trail[-1][1] if trail else self._root).children.get(part)):
                    if ".." in parts:
                        raise _leads_out(link)
                    return None
                if entry.kind != "link":
                    trail.append((part, entry))
                    continue
                link = link if links else "/".join([*(name for name, _ in trail), part])
                if (links := links + 1) > _MAX_LINKS or entry.size > 4096:
                    raise TaskError(f"{shorten(link)} is a loop of links. Put the file itself there.")
                if (target := _target_of(entry)).startswith("/"):
                    raise _leads_out(link)
                parts += target.split("/")[::-1]
        return "/".join(name for name, _ in trail), trail[-1][1] if trail else self._root

    def has(self, path: str) -> bool:
        return (found := self._resolve(path)) is not None and found[1].kind == "file"

    def text(self, path: str) -> str:
        if not (found := self._resolve(path)) or found[1].kind != "file":
            raise TaskError(f"{path} is missing.")
        if found[1].size > MAX_TEXT_BYTES:
            raise TaskError(f"{path} is over the limit of {MAX_TEXT_BYTES // MIB} MiB. Shorten it.")
        data = _whole(found[1].read(), path)
        self.is_from_windows |= path == "task.toml" and b"\r" in data
        try:
            return clean_text(decode(data, "", []))
        except TableError as error:
            raise TaskError(f"{path}{error.place and ', '}{error.place}: it is not UTF-8. Save it as that.") from None

    def listing(self, folder: str) -> dict[str, Packed]:
        """A folder of tests or a solution, by the names in it, less caches and what a .harborignore names."""
        return dict(self._listing(folder, (_is_cache,), ".harborignore"))

    def plain_listing(self, folder: str) -> dict[str, Packed]:
        return dict(self._listing(folder, ()))

    def context(self, folder: str, dockerfile: str) -> dict[str, Packed]:
        """A build context less what its .dockerignore names, with this file as its Dockerfile."""
        rules = self._rules(folder, ".dockerignore", is_anchored=True)
        takes_back = bool(rules) and "!" in self.text(f"{folder}/.dockerignore")
        listed = dict(self._listing(folder, rules, takes_back=takes_back))
        listed.pop(".dockerignore", None)  # it has been applied
        self.text(dockerfile)
        path, entry = self._resolve(dockerfile) or ("", self._root)
        self.is_from_windows |= b"\r\n" in entry.read()
        return listed | {"Dockerfile": Packed(entry, path)}

    def _rules(self, folder: str, name: str, is_anchored: bool = False) -> Ignores:
        if not name or not self.has(file := f"{folder}/{name}"):
            return ()
        from pathspec import PathSpec

        lines = [line.strip() for line in self.text(file).splitlines() if line.strip() and line[0] != "#"]
        if len(lines) > MAX_IGNORE_LINES or any(line.count("*") > 6 for line in lines):
            raise TaskError(f"{file} is over the limit of {MAX_IGNORE_LINES:,} lines, or of 6 stars in one.")
        if is_anchored:  # Docker's patterns start at the top, and match a file or a folder alike
            lines = ["!" * line.startswith("!") + posixpath.normpath("/" + line.lstrip("!/ ")) for line in lines]
        try:
            rules = PathSpec.from_lines("gitignore", lines)
        except ValueError as error:
            raise TaskError(f"{file}: {shorten(str(error))}") from None
        return (lambda path: rules.check_file(path.removeprefix(f"{folder}/")).include,)

    def _listing(
        self, folder: str, ignores: Ignores, ignore_file: str = "", takes_back: bool = False
    ) -> Iterator[tuple[str, Packed]]:
        """With `takes_back`, a rule can keep a file inside a folder that is left out, as Docker's can."""
        if not (found := self._resolve(folder)):
            return
        size = seen = 0
        pending = [(folder, *found, ignores, False)]
        while pending:
            place, real, parent, ignores, is_left_out = pending.pop()
            ignores += self._rules(place, ignore_file)
            for name, entry in parent.children.items():
                path, seen = f"{place}/{name}", seen + 1
                if seen > MAX_FILES or path.count("/") > MAX_DEPTH:
                    raise TaskError(f"{folder}/ is over the limit of {MAX_FILES:,} files, or {MAX_DEPTH} levels.")
                views = [rule(path + "/" * (entry.kind == "folder")) for rule in ignores]
                if next((view for view in reversed(views) if view is not None), is_left_out):
                    if entry.kind == "folder" and takes_back:
                        pending.append((path, f"{real}/{name}", entry, ignores, True))
                    continue
                packed = self._packed(Packed(entry, f"{real}/{name}"), folder, found[0], path)
                if packed.entry.kind == "folder":
                    pending.append((path, packed.path, packed.entry, ignores, False))
                elif (size := size + packed.entry.size) > MAX_ARCHIVE_BYTES:
                    raise too_large(folder)
                yield path.removeprefix(f"{folder}/"), packed

    def _packed(self, packed: Packed, folder: str, real_folder: str, path: str) -> Packed:
        """A link to another place in its folder stays a link. One to the rest of the task is replaced by its target."""
        if packed.entry.kind == "link":
            found = self._resolve(packed.path)
            target = found[0] if found else posixpath.normpath(f"{packed.path}/../{_target_of(packed.entry)}")
            if f"{target}/".startswith(f"{real_folder}/"):
                inside = folder + target.removeprefix(real_folder)
                return packed._replace(link=posixpath.relpath(f"/{inside}", f"/{posixpath.dirname(path)}"))
            if not found or f"{real_folder}/".startswith(f"{target}/") or not target:
                raise TaskError(f"{shorten(path)} is a link to nothing, or to a folder that holds it. Remove it.")
            packed = Packed(found[1], found[0])
        if packed.entry.kind == "other":
            raise TaskError(f"{shorten(path)} is a device, a pipe or a socket. Remove it.")
        return packed

    def tar(self, folder: str, listed: Mapping[str, Packed], runs_scripts: bool) -> bytes:
        """A tar file with no times or owners.

        With `runs_scripts`, each script is made fit to run. Otherwise a script that cannot run may be the very task.
        """
        buffer, mends = io.BytesIO(), runs_scripts or self.is_from_windows
        with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT, encoding="utf-8") as archive:
            for name, (entry, path, link) in sorted(listed.items()):
                info, data = tarfile.TarInfo(name), b""
                if entry.kind == "file":
                    data = _whole(entry.read(), path)
                    is_script = name.endswith((".sh", ".bash")) or data.startswith((b"#!", codecs.BOM_UTF8 + b"#!"))
                    is_ours = name == ("setup.sh" if folder.endswith("/workdir") else "Dockerfile")
                    if (is_ours or (is_script and mends)) and b"\0" not in data:
                        data = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
                    is_program = is_script or data.startswith(b"\x7fELF")
                    may_be_lost = runs_scripts or is_ours or entry.is_executable is None
                    info.mode = 0o755 if entry.is_executable or (is_program and may_be_lost) else 0o644
                else:
                    info.type, info.linkname, info.mode = tarfile.SYMTYPE if link else tarfile.DIRTYPE, link, 0o755
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
        if buffer.tell() > MAX_ARCHIVE_BYTES:
            raise too_large(folder)
        return buffer.getvalue()


def too_large(folder: str) -> TaskError:
    limit = f"the limit of {MAX_ARCHIVE_BYTES // MIB} MiB"
    return TaskError(f"{folder}/ is over {limit}. Put large files in an image, and name that as docker_image.")


def _is_cache(path: str) -> bool | None:
    return posixpath.basename(path.rstrip("/")) in _CACHES or None


def _target_of(link: Entry) -> str:
    return link.read().decode(errors="surrogateescape")


def _leads_out(path: str) -> TaskError:
    return TaskError(f"{shorten(path)} is a link that leads out of the task's folder. Put the file itself there.")


def _whole(data: bytes, path: str) -> bytes:
    if len(data) < 1024 and data.startswith(_LFS_POINTER):
        raise TaskError(f"{shorten(path)} is a Git LFS pointer. Fetch the file itself: git lfs pull")
    return data
