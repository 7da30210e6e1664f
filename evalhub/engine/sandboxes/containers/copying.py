"""Taking files from a container through the engine, which needs no program inside.

A request costs podman about as long as 10 MB do, so a folder with several wanted files is fetched whole and sifted.
Links and names such as [id].tsx come through their folder too: podman would follow the one, and match the other.
"""

import asyncio
import json
import posixpath
import re
import shutil
import tarfile
import tempfile
from base64 import b64decode
from collections.abc import Container, Iterable, Mapping
from typing import IO, Any, NamedTuple

from evalhub.engine.core.errors import SandboxError, TooLargeError
from evalhub.engine.sandboxes.containers.engine import Engine

Tree = Mapping[str, "Tree | None"]
"""What is wanted from a folder, by name. None is all of an entry."""

REQUEST_BYTES = 16 * 1024**2
"""What may be fetched in vain in the hope of saving one request."""
SPARE_BYTES = 512 * 1024**2
"""The most that is fetched of a folder, beyond what may be kept."""
MAX_DEPTH = 200
PATTERN = re.compile(r"[*?[\\\ufffd\udc80-\udcff]")
NOT_FILES = ("proc", "sys", "dev")


class Stat(NamedTuple):
    mode: int
    """As Go has it."""
    modified: str
    link: str

    @property
    def is_link(self) -> bool:
        return bool(self.mode & 1 << 27)

    @property
    def is_folder(self) -> bool:
        return bool(self.mode & 1 << 31) and not self.is_link


async def stat(engine: Engine, name: str, path: str) -> Stat | None:
    query = {"path": _as_listed(path)}
    async with engine.stream("HEAD", f"/containers/{name}/archive", params=query, may_be_absent=True) as response:
        # For a link that leads nowhere, podman gives both this and a 404.
        if not (header := response.headers.get("X-Docker-Container-Path-Stat")):
            return None
    found = json.loads(b64decode(header, altchars=b"-_"))
    return Stat(found["mode"], found["mtime"], found["linkTarget"])


async def download(engine: Engine, name: str, path: str, into: IO[bytes], max_bytes: int) -> bool:
    """Write the tar file of a path, or nothing if there is no such path. Return whether it was within `max_bytes`."""
    route, query = ("export", {}) if path == "/" else ("archive", {"path": _as_listed(path)})
    async with engine.stream("GET", f"/containers/{name}/{route}", params=query, may_be_absent=True) as response:
        if not response.is_error:
            async for chunk in response.aiter_bytes():
                if into.tell() + len(chunk) > max_bytes:
                    return False
                into.write(chunk)
    return True


def tree_of(paths: Iterable[str]) -> Tree:
    tree: dict[str, Any] = {}
    for path in paths:
        *folders, last = path.strip("/").split("/")[:MAX_DEPTH]
        branch = tree
        for folder in folders:
            if (branch := branch.setdefault(folder, {})) is None:
                break
        else:
            branch[last] = None
    return {name: branch for name, branch in tree.items() if name not in NOT_FILES}


class Copy:
    """One call of `get`. `added` has the paths that are known to be new, whose folders hold nothing of the image."""

    def __init__(self, engine: Engine, name: str, into: IO[bytes], max_bytes: int, added: Container[str]) -> None:
        self._engine, self._name, self._into, self._added = engine, name, into, added
        self._max_bytes = self._room = max_bytes

    async def of(self, paths: Iterable[str]) -> None:
        await self._folder("/", tree_of(paths))
        self._into.write(bytes(2 * tarfile.BLOCKSIZE))

    async def _folder(self, path: str, wanted: Tree) -> None:
        requests = sum(branch is None or posixpath.join(path, name) in self._added for name, branch in wanted.items())
        if path in self._added and len(wanted) > 1:
            requests = SPARE_BYTES // REQUEST_BYTES
        if requests > 1 and await self._fetch(path, wanted, min(requests * REQUEST_BYTES, self._room + SPARE_BYTES)):
            return
        awkward: dict[str, Tree | None] = {}
        for name, branch in wanted.items():
            inner = posixpath.join(path, name)
            found = None if PATTERN.search(name) else await stat(self._engine, self._name, inner)
            if PATTERN.search(name) or (found and found.is_link and branch is None):
                awkward[name] = branch
            elif found and branch is None:
                await self._whole(inner)
            elif found and found.is_folder and branch:
                await self._folder(inner, branch)
        if awkward and not await self._fetch(path, awkward, self._room + SPARE_BYTES):
            for name, branch in awkward.items():
                await self._last_resort(posixpath.join(path, name), branch)

    async def _whole(self, path: str, wanted: Tree | None = None) -> None:
        # A tar file pads each entry, which the limit does not count.
        if not await self._fetch(path, wanted, 4 * self._room + tarfile.RECORDSIZE):
            raise self._too_large()

    async def _last_resort(self, path: str, wanted: Tree | None) -> None:
        """Copy an awkward entry of a folder that is too large to fetch. A link gets the target that it resolves to."""
        if (found := await stat(self._engine, self._name, path)) and not found.is_link:
            await self._whole(path, wanted)
        elif found and wanted is None:
            link = tarfile.TarInfo(path.lstrip("/"))
            link.type, link.linkname, link.mode = tarfile.SYMTYPE, found.link, 0o777
            self._write(link, None)

    async def _fetch(self, path: str, wanted: Tree | None, max_bytes: int) -> bool:
        with tempfile.TemporaryFile() as spool:
            if path == "/" or not await download(self._engine, self._name, path, spool, max_bytes):
                return False
            if spool.tell():
                spool.seek(0)
                await asyncio.to_thread(self._sift, spool, path, wanted)
        return True

    def _sift(self, spool: IO[bytes], path: str, wanted: Tree | None) -> None:
        try:
            with tarfile.open(fileobj=spool, mode="r:") as members:
                files: dict[str, tarfile.TarInfo] = {}
                for member in members:
                    files[member.name] = source = files.get(member.linkname, member) if member.islnk() else member
                    below = member.name.strip("/").split("/")[1:]
                    if not _is_wanted(below, wanted) or not (source.isreg() or source.isdir() or source.issym()):
                        continue
                    # A hard link's first name may not be wanted, so each name gets the content.
                    entry = tarfile.TarInfo(posixpath.join(path, *below).lstrip("/"))
                    for field in ("type", "size", "linkname", "mode", "mtime", "uid", "gid"):
                        setattr(entry, field, getattr(source, field))
                    self._write(entry, members.extractfile(source) if source.isreg() else None)
        except tarfile.TarError as error:
            raise SandboxError(f"The container engine did not send all of {path}: {error}.") from None

    def _write(self, member: tarfile.TarInfo, content: IO[bytes] | None) -> None:
        self._room -= tarfile.BLOCKSIZE + member.size
        if self._room < 0:
            raise self._too_large()
        self._into.write(member.tobuf())
        if content:
            shutil.copyfileobj(content, self._into)
            self._into.write(bytes(-member.size % tarfile.BLOCKSIZE))

    def _too_large(self) -> TooLargeError:
        return TooLargeError(f"The files to be taken from the sandbox are over {self._max_bytes:,} bytes.")


def _as_listed(name: str) -> str:
    """A name as the engine's JSON has it, with U+FFFD for each byte that is not UTF-8."""
    return re.sub(r"[\udc80-\udcff]", "\ufffd", name)


def _is_wanted(names: list[str], wanted: Tree | None) -> bool:
    for name in names:
        if wanted is None:
            break
        wanted = wanted.get(name if name in wanted else _as_listed(name), {})
    return wanted is None
