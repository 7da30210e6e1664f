"""Which of a container's files differ from its image's.

The engine's own list is quick, but has gaps: it leaves out volumes, podman takes a folder that was made anew for a
deleted one, and fails where a folder has replaced a file. There, the files themselves are fetched and compared.
"""

import asyncio
import hashlib
import posixpath
import tarfile
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import PurePosixPath
from typing import IO, Any

from evalhub.engine.core.errors import TooLargeError
from evalhub.engine.sandboxes.containers.copying import Stat, download, stat
from evalhub.engine.sandboxes.containers.engine import Engine, EngineError
from evalhub.engine.sandboxes.containers.lifetime import Lifetime
from evalhub.engine.sandboxes.sandbox import Change

Outlines = dict[str, tuple[Any, ...]]
"""For each path, its mode, its owner and a hash of its content."""

KINDS: Sequence[Any] = ("modified", "added", "deleted")
MAX_CACHED = 100_000
ENGINES_OWN = ("dev", "proc", "sys", "etc/hostname", "etc/hosts", "etc/mtab", "etc/resolv.conf", "run/.containerenv")

_in_images: dict[tuple[str, str], Stat | None] = {}
"""What images have at some paths, by the image's id and the path."""


class Changes:
    def __init__(self, engine: Engine, name: str, image: str, volumes: Iterable[str], max_bytes: int) -> None:
        self._engine, self._name, self._image, self._max_bytes = engine, name, image, max_bytes
        self._volumes = [posixpath.normpath(posixpath.join("/", path)) for path in volumes]
        self._made: set[Change] = set()
        self._in_volumes: Outlines = {}

    async def remember(self) -> None:
        """Note what the engine itself made, such as the places of mounts, and what the image's volumes start with."""
        self._made = {change for change in await self._listed() if change.kind == "added"}
        self._in_volumes = await self._outlines(self._name, self._volumes)

    async def since(self) -> list[Change]:
        found = _compared(self._in_volumes, await self._outlines(self._name, self._volumes))
        try:
            listed = await self._listed()
            remade = [path for path, kind in listed if kind == "deleted" and await self._folder(path)]
        except EngineError as error:
            if error.status != 500:
                raise
            listed, remade = [], ["/"]
        async with AsyncExitStack() as stack:
            untouched = _Untouched(self._engine, self._image, stack)
            if remade:
                before = await self._outlines(await untouched.name(), remade)
                found += _compared(before, await self._outlines(self._name, remade))
            kept = set(found) - self._made
            below = tuple(f"{path}/" for path in remade)
            rest = [each for each in listed if each not in self._made and not f"{each.path}/".startswith(below)]
            parents = {posixpath.dirname(each.path) for each in listed}
            holders = {str(folder) for each in kept for folder in PurePosixPath(each.path).parents}
            for path, kind in sorted(rest, reverse=True):
                if kind != "modified" or path in holders or await self._differs(path, path in parents, untouched):
                    kept.add(Change(path, kind))
                    holders.update(map(str, PurePosixPath(path).parents))
        return sorted(kept)

    async def _listed(self) -> list[Change]:
        listed = await self._engine.call("GET", f"/containers/{self._name}/changes") or []
        return [Change(entry["Path"], KINDS[entry["Kind"]]) for entry in listed]

    async def _folder(self, path: str) -> Stat | None:
        return found if (found := await stat(self._engine, self._name, path)) and found.is_folder else None

    async def _differs(self, path: str, is_parent: bool, untouched: "_Untouched") -> bool:
        """Whether a path is more than a folder in which something was written and removed."""
        if not (now := await self._folder(path)) or not (old := await untouched.stat(path)):
            return True
        # If the engine lists it with the same time and nothing inside, it is the owner that has changed.
        return old.mode != now.mode or (old.modified == now.modified and not is_parent)

    async def _outlines(self, name: str, folders: Iterable[str]) -> Outlines:
        outlines: Outlines = {}
        for folder in folders:
            with tempfile.TemporaryFile() as spool:
                if not await download(self._engine, name, folder, spool, self._max_bytes):
                    raise TooLargeError(f"The sandbox's folder {folder} is over {self._max_bytes:,} bytes.")
                if spool.tell():
                    spool.seek(0)
                    outlines |= await asyncio.to_thread(_read_outlines, spool, folder)
        return outlines


class _Untouched:
    """A container that is never started, since an engine shows an image's files only so. It is made on first use."""

    def __init__(self, engine: Engine, image: str, stack: AsyncExitStack) -> None:
        self._engine, self._image, self._stack, self._name = engine, image, stack, ""

    async def name(self) -> str:
        if not self._name:
            self._stack.push_async_callback((lifetime := Lifetime(self._engine)).end)
            await lifetime.create({"Image": self._image, "Cmd": ["true"], "HostConfig": {"NetworkMode": "none"}})
            self._name = lifetime.name
        return self._name

    async def stat(self, path: str) -> Stat | None:
        if (self._image, path) not in _in_images:
            found = await stat(self._engine, await self.name(), path)
            if len(_in_images) > MAX_CACHED:
                _in_images.clear()
            _in_images[self._image, path] = found
        return _in_images[self._image, path]


def _compared(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[Change]:
    return [
        Change(path, "added" if path not in before else "modified" if path in now else "deleted")
        for path in before.keys() | now.keys()
        if before.get(path) != now.get(path)
    ]


def _read_outlines(spool: IO[bytes], folder: str) -> Outlines:
    outlines: Outlines = {}
    ignored = tuple(f"/{name}/" for name in ENGINES_OWN)
    with tarfile.open(fileobj=spool, mode="r:") as members:
        for member in members:
            path = posixpath.join(folder, *PurePosixPath(member.name).parts[folder != "/" :])
            content: Any = members.extractfile(member) if member.isreg() or member.islnk() else None
            digest = hashlib.file_digest(content, "sha256").digest() if content else member.linkname
            if path not in ("/", "/run") and not f"{path}/".startswith(ignored):
                outlines[path] = (member.mode, member.uid, member.gid, member.isdir(), digest)
    return outlines
