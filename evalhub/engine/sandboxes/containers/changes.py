"""Which of a container's files differ from its image's."""

import asyncio
import hashlib
import posixpath
import tarfile
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import IO, Any

from evalhub.engine.core.errors import TooLargeError
from evalhub.engine.sandboxes.containers.copying import Stat, download, stat
from evalhub.engine.sandboxes.containers.engine import Engine
from evalhub.engine.sandboxes.containers.lifetime import Lifetime
from evalhub.engine.sandboxes.sandbox import Change

KINDS: Sequence[Any] = ("modified", "added", "deleted")
MAX_CACHED = 100_000

_in_images: dict[tuple[str, str], Stat | None] = {}
"""What images have at the folders that containers wrote in, by the image's id and the path."""


class Changes:
    def __init__(self, engine: Engine, name: str, image: str, volumes: Iterable[str], max_bytes: int) -> None:
        self._engine, self._name, self._image, self._max_bytes = engine, name, image, max_bytes
        self._volumes = [posixpath.normpath(posixpath.join("/", path)) for path in volumes]
        self._made: set[Change] = set()
        self._in_volumes: dict[str, tuple[Any, ...]] = {}

    async def remember(self) -> None:
        """Note what the engine itself made, such as the places of mounts, and what the image's volumes start with."""
        self._made = {change for change in await self._listed() if change.kind == "added"}
        self._in_volumes = await self._read_volumes()

    async def since(self) -> list[Change]:
        listed = await self._listed()
        parents = {posixpath.dirname(change.path) for change in listed}
        found = [change for change in listed if change not in self._made]
        same = await self._same_folders([change.path for change in found if change.kind == "modified"], parents)
        now = await self._read_volumes()
        for path in now.keys() | self._in_volumes.keys():
            if now.get(path) != self._in_volumes.get(path):
                found.append(Change(path, KINDS[1 if path not in self._in_volumes else 0 if path in now else 2]))
        return sorted(change for change in found if change.path not in same)

    async def _listed(self) -> list[Change]:
        listed = await self._engine.call("GET", f"/containers/{self._name}/changes") or []
        return [Change(entry["Path"], KINDS[entry["Kind"]]) for entry in listed]

    async def _same_folders(self, modified: list[str], parents: set[str]) -> set[str]:
        """The folders that the engine calls modified only because something was written in them."""
        now = {path: await stat(self._engine, self._name, path) for path in modified}
        folders = {path: found for path, found in now.items() if found and found.is_folder}
        before = await self._in_image(folders)
        # With the same mode and time and no change inside, it is the owner that has changed.
        return {
            path
            for path, found in folders.items()
            if (old := before[path]) and old.mode == found.mode and (path in parents or old.modified != found.modified)
        }

    async def _in_image(self, paths: Iterable[str]) -> dict[str, Stat | None]:
        """What the image has at some paths. The engine tells that only of a container, which need not be started."""
        known = {path: _in_images[self._image, path] for path in paths if (self._image, path) in _in_images}
        if missing := [path for path in paths if path not in known]:
            untouched = Lifetime(self._engine)
            try:
                await untouched.create({"Image": self._image, "Cmd": ["true"], "HostConfig": {"NetworkMode": "none"}})
                known |= {path: await stat(self._engine, untouched.name, path) for path in missing}
            finally:
                await untouched.end()
            if len(_in_images) > MAX_CACHED:
                _in_images.clear()
            _in_images.update({(self._image, path): known[path] for path in missing})
        return known

    async def _read_volumes(self) -> dict[str, tuple[Any, ...]]:
        """An outline of each file in the image's VOLUMEs, which the engine leaves out of its list."""
        outlines = {}
        for volume in self._volumes:
            with tempfile.TemporaryFile() as spool:
                if not await download(self._engine, self._name, volume, spool, self._max_bytes):
                    raise TooLargeError(f"The sandbox's volume {volume} is over {self._max_bytes:,} bytes.")
                if spool.tell():
                    spool.seek(0)
                    outlines |= await asyncio.to_thread(_outlines, spool, volume)
        return outlines


def _outlines(spool: IO[bytes], folder: str) -> dict[str, tuple[Any, ...]]:
    outlines = {}
    with tarfile.open(fileobj=spool, mode="r:") as members:
        for member in members:
            content: Any = members.extractfile(member) if member.isreg() or member.islnk() else None
            digest = hashlib.file_digest(content, "sha256").digest() if content else member.linkname
            path = posixpath.join(folder, *PurePosixPath(member.name).parts[1:])
            outlines[path] = (member.mode, member.uid, member.gid, member.isdir(), digest)
    return outlines
