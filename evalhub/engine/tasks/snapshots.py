"""Files that were taken out of a sandbox, and tar files to put in one. Nothing is unpacked on the host."""

import asyncio
import copy
import hashlib
import io
import posixpath
import tarfile
import tempfile
import time
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack
from typing import IO, Self

from evalhub.engine.core.errors import SandboxError
from evalhub.engine.sandboxes.sandbox import Sandbox
from evalhub.engine.tasks.harness import MAX_READ_BYTES


def absolute(name: str, folder: str = "/") -> str:
    return "/" + posixpath.normpath(posixpath.join(folder, name)).lstrip("/")


def ancestors(path: str) -> Iterator[str]:
    """A path's folders, the nearest first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def is_within(path: str, folders: Container[str]) -> bool:
    return path in folders or any(each in folders for each in ancestors(path))


def outermost(paths: Iterable[str]) -> list[str]:
    """The paths that are in no other of them."""
    given = set(paths)
    return sorted(path for path in given if not any(each in given for each in ancestors(path)))


def new_entry(kind: bytes = tarfile.REGTYPE, mode: int = 0o644) -> tarfile.TarInfo:
    entry = tarfile.TarInfo()
    entry.type, entry.mode, entry.mtime = kind, mode, int(time.time())
    return entry


class Snapshot:
    """The entries of a tar file, by absolute path."""

    def __init__(self, file: IO[bytes] | None = None, folder: str = "/") -> None:
        self.entries: dict[str, tarfile.TarInfo] = {}
        self._folder, self._file = folder, file or io.BytesIO()
        if self._file.seek(0, io.SEEK_END):
            self._file.seek(0)
            try:
                self._tar = tarfile.TarFile(fileobj=self._file)
                named = ((absolute(each.name, folder), each) for each in self._tar)
                self.entries = {path: each for path, each in named if not (each.ischr() or each.isblk() or path == "/")}
            except tarfile.TarError as error:
                raise SandboxError(f"The sandbox's files could not be read: {error}.") from None

    @classmethod
    async def of(cls, sandbox: Sandbox, paths: Sequence[str], max_bytes: int, stack: AsyncExitStack) -> Self:
        """These files and folders of a sandbox, which are kept in a temporary file until `stack` closes."""
        if not paths:
            return cls()
        file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        await sandbox.get(paths, file, max_bytes)
        return await asyncio.to_thread(cls, file)

    def file(self, path: str) -> tarfile.TarInfo | None:
        """The entry that holds a regular file's bytes, which for a hard link is another's."""
        if (entry := self.entries.get(path)) and entry.islnk():
            entry = self.entries.get(absolute(entry.linkname, self._folder))
        return entry if entry and entry.isfile() else None

    def renamed(self, names: Mapping[str, str]) -> Self:
        """A view of some entries, each under a new name."""
        view = copy.copy(self)
        view.entries = {name: self.file(path) or self.entries[path] for name, path in names.items()}
        return view

    def link(self, path: str) -> str:
        """What a symbolic link says, or "" for anything else."""
        return entry.linkname if (entry := self.entries.get(path)) and entry.issym() else ""

    def is_folder(self, path: str) -> bool:
        return path in self.entries and self.entries[path].isdir()

    def open(self, path: str) -> IO[bytes]:
        return ((entry := self.file(path)) and self._tar.extractfile(entry)) or io.BytesIO()

    def read(self, path: str, max_bytes: int = MAX_READ_BYTES) -> bytes:
        return self.open(path).read(max_bytes)

    def text(self, path: str, max_bytes: int = MAX_READ_BYTES) -> str:
        return self.read(path, max_bytes).decode(errors="surrogateescape")

    def digest(self, path: str, algorithm: str = "sha256") -> bytes:
        hashed, stream = hashlib.new(algorithm, usedforsecurity=False), self.open(path)
        while chunk := stream.read(MAX_READ_BYTES):
            hashed.update(chunk)
        return hashed.digest()

    def has_same_content(self, path: str, other: "Snapshot") -> bool:
        own, theirs = self.file(path), other.file(path)
        if own and theirs:
            return own.size == theirs.size and self.digest(path) == other.digest(path)
        return self.entries[path].type == other.entries[path].type and self.link(path) == other.link(path)

    def write(self, tar: tarfile.TarFile, paths: Iterable[str], rewritten: Mapping[str, bytes] | None = None) -> None:
        """Add these paths to a tar file. A hard link whose file is left out or rewritten becomes a copy."""
        rewritten, holders = rewritten or {}, dict[int, str]()
        for path in sorted(paths):
            held = self.file(path)
            entry = copy.copy(held or self.entries.get(path) or new_entry())
            entry.name, stream = path[1:], self.open(path) if held else None
            entry.pax_headers = {key: value for key, value in entry.pax_headers.items() if "xattr" in key}
            if path in rewritten:
                entry.type, entry.size, stream = tarfile.REGTYPE, len(rewritten[path]), io.BytesIO(rewritten[path])
            elif held and (holder := holders.setdefault(id(held), path)) != path:
                entry.type, entry.linkname, entry.size, stream = tarfile.LNKTYPE, holder[1:], 0, None
            elif held:
                entry.type = tarfile.REGTYPE
            elif entry.islnk():
                continue
            tar.addfile(entry, stream)


Layer = tuple[Snapshot, Iterable[str], Mapping[str, bytes] | None]
"""The arguments of one `Snapshot.write`."""


def whole(snapshot: Snapshot) -> Layer:
    return snapshot, snapshot.entries, None


async def put_layers(sandbox: Sandbox, layers: Iterable[Layer]) -> None:
    """Put files from several snapshots in a sandbox at once. A later one's replace an earlier one's."""

    def pack(file: IO[bytes]) -> bool:
        with tarfile.open(fileobj=file, mode="w") as tar:
            for snapshot, paths, rewritten in layers:
                snapshot.write(tar, paths, rewritten)
            has_files = bool(tar.offset)
        file.seek(0)
        return has_files

    with tempfile.TemporaryFile() as file:
        if await asyncio.to_thread(pack, file):
            await sandbox.put(file)
