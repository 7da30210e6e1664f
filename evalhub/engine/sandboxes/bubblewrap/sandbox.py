"""The host's side of a running bubblewrap sandbox: each method is one request to its supervisor."""

import asyncio
import marshal
import os
import posixpath
import socket
import stat
import tarfile
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import IO, Any

from evalhub.engine.core.errors import SandboxError, TooLargeError
from evalhub.engine.sandboxes.bubblewrap.inside.frames import CHUNK_BYTES, FAILED, ITEM, TOO_LARGE, sized
from evalhub.engine.sandboxes.bubblewrap.launch import Launch
from evalhub.engine.sandboxes.bubblewrap.layout import VARIABLES
from evalhub.engine.sandboxes.options import BackendName
from evalhub.engine.sandboxes.sandbox import MAX_OUTPUT_BYTES, Change, Channel, Finished, SandboxSpec

DEFAULT_WORKDIR = "/app"
GRACE_SECONDS = 120
"""How long the supervisor may take, beyond a command's own time."""
MAX_PATH_BYTES = 8192
USE_CONTAINER = "Run it with --sandbox container."
CHANGES: dict[bytes, Any] = {kind.encode(): kind for kind in ("added", "modified", "deleted")}


def require_root(user: str, asker: str) -> None:
    if any(name not in ("", "root", "0") for name in user.split(":")):
        raise SandboxError(f'{asker} asks for the user "{user}", and bubblewrap has only root. {USE_CONTAINER}')


def absolute(path: str, folder: str) -> str:
    return posixpath.normpath("/" + posixpath.join(folder, path).lstrip("/"))


class _Connection:
    """One socket to the supervisor. Hanging up ends the command that it started."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self._writer = reader, writer

    async def write(self, data: bytes) -> None:
        self._writer.write(data)
        await self._writer.drain()

    async def send(self, value: Any) -> None:
        await self.write(sized(marshal.dumps(value)))

    async def reply(self, max_bytes: int = 0) -> list[bytes]:
        fields = []
        for _ in range((await self.reader.readexactly(1))[0]):
            if (size := int.from_bytes(await self.reader.readexactly(4))) > max_bytes + MAX_PATH_BYTES:
                raise SandboxError("The sandbox sent more than it was asked for.")
            fields.append(await self.reader.readexactly(size))
        if fields[0] == FAILED:
            raise SandboxError(f"The sandbox could not do what was asked: {fields[1].decode(errors='replace')}")
        return fields

    def close(self) -> None:
        with suppress(OSError):
            self._writer.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        self._writer.transport.abort()


class _Channel:
    def __init__(self, given: _Connection, output: _Connection) -> None:
        self._given, self._output = given, output

    async def read(self) -> bytes:
        return await self._output.reader.read(CHUNK_BYTES)

    async def write(self, data: bytes) -> None:
        try:
            await self._given.write(data)
        except ConnectionError:
            raise SandboxError("The program in the sandbox has ended.") from None

    async def aclose(self) -> None:
        self._given.close()
        self._output.close()


class BubblewrapSandbox:
    backend: BackendName = "bubblewrap"

    def __init__(self, spec: SandboxSpec, beside: "BubblewrapSandbox | None" = None) -> None:
        if beside and beside._launch.ended.done():
            raise SandboxError("The sandbox whose loopback was to be shared has ended.")
        self.workdir = DEFAULT_WORKDIR
        self.variables: Mapping[str, str] = VARIABLES
        self.notes: list[str] = []
        self.failed_steps: list[str] = []
        self.is_stand_in = bool(spec.image or spec.context)
        self._channels: list[Channel] = []
        self._launch: Launch = Launch(spec, beside._launch if beside else None)

    async def run(
        self,
        words: Sequence[str],
        seconds: float,
        *,
        given: bytes = b"",
        workdir: str = "",
        user: str = "",
        variables: Mapping[str, str] | None = None,
        merge_streams: bool = False,
        max_bytes: int = MAX_OUTPUT_BYTES,
    ) -> Finished:
        require_root(user, "The task")
        command = self._command(words, workdir, variables or {})
        options = {"seconds": float(seconds), "given": given, "merge_streams": merge_streams, "max_bytes": max_bytes}
        async with self._asking("run", seconds, **command, **options) as connection:
            _, status, output, errors = await connection.reply(max_bytes)
        return Finished(int(status) if status else None, output, errors)

    async def spawn(self, words: Sequence[str]) -> Channel:
        given, output = await self._connect(2)
        self._channels.append(channel := _Channel(given, output))
        await channel.write(sized(marshal.dumps({"do": "spawn", **self._command(words, "", {})})))
        return channel

    async def put(self, archive: IO[bytes], folder: str = "/") -> None:
        folder = absolute(folder, self.workdir)
        async with self._putting() as connection:
            await connection.send((folder, "parent", 0, 0, "", 0))
            try:
                with tarfile.open(fileobj=archive, mode="r|*") as members:
                    for member in members:
                        if entry := _entry(member, folder):
                            await connection.send(entry)
                        content = members.extractfile(member) if entry and member.isreg() else None
                        while content and (chunk := content.read(CHUNK_BYTES)):
                            await connection.write(chunk)
            except tarfile.TarError as error:
                raise SandboxError(f"The files for {folder} are not a whole tar file: {error}.") from None

    async def arrange(self, folders: Iterable[str] = (), absent: Iterable[str] = ()) -> None:
        """Remove some paths, and then make some folders."""
        async with self._putting() as connection:
            for kind, paths in (("absent", absent), ("parent", folders)):
                for path in paths:
                    await connection.send((path, kind, 0, 0, "", 0))

    async def get(self, paths: Sequence[str], into: IO[bytes], max_bytes: int) -> None:
        named = [absolute(path, self.workdir) for path in paths]
        async with self._asking("get", paths=named, max_bytes=max_bytes) as connection:
            while (fields := await connection.reply())[0] == ITEM:
                member = _member(*fields[1:])
                into.write(member.tobuf())
                for start in range(0, member.size, CHUNK_BYTES):
                    into.write(await connection.reader.readexactly(min(member.size - start, CHUNK_BYTES)))
                into.write(bytes(-member.size % tarfile.BLOCKSIZE))
        if fields[0] == TOO_LARGE:
            raise TooLargeError(f"The files to be taken from the sandbox are over {max_bytes:,} bytes.")
        into.write(bytes(2 * tarfile.BLOCKSIZE))

    async def changes(self) -> list[Change]:
        found = []
        async with self._asking("changes") as connection:
            while (fields := await connection.reply())[0] == ITEM:
                found.append(Change(os.fsdecode(fields[1]), CHANGES[fields[2]]))
        return sorted(found)

    async def remember(self) -> None:
        """Make the present files the ones that `changes` compares with."""
        async with self._asking("remember") as connection:
            await connection.reply()

    async def aclose(self) -> None:
        while self._channels:
            await self._channels.pop().aclose()
        await self._launch.aclose()

    def _command(self, words: Sequence[str], workdir: str, variables: Mapping[str, str]) -> dict[str, Any]:
        folder = absolute(workdir, self.workdir)
        return {"words": list(map(str, words)), "workdir": folder, "variables": {**self.variables, **variables}}

    async def _connect(self, count: int) -> list[_Connection]:
        await self._launch.started()
        ours, theirs = zip(*(socket.socketpair() for _ in range(count)), strict=True)
        try:
            # If it has ended, the first read or write says so.
            with suppress(OSError):
                self._launch.send(*theirs)
        finally:
            for each in theirs:
                each.close()
        return [_Connection(*await asyncio.open_unix_connection(sock=each)) for each in ours]

    @asynccontextmanager
    async def _asking(self, do: str, longer: float = 0, /, **request: Any) -> AsyncIterator[_Connection]:
        [connection] = await self._connect(1)
        try:
            async with asyncio.timeout(longer + GRACE_SECONDS):
                await connection.send({"do": do, **request})
                yield connection
        except TimeoutError:
            raise SandboxError("The sandbox stopped answering.") from None
        except (asyncio.IncompleteReadError, ConnectionError):
            await self._launch.aclose()
            raise SandboxError(f"The sandbox has ended. {self._launch.ended.result()}".strip()) from None
        finally:
            connection.close()

    @asynccontextmanager
    async def _putting(self) -> AsyncIterator[_Connection]:
        async with self._asking("put") as connection:
            yield connection
            await connection.send(None)
            await connection.reply()


def _entry(member: tarfile.TarInfo, folder: str) -> tuple[Any, ...] | None:
    """What the supervisor is told of a member, or None for a device, a pipe or the folder itself."""
    if any(".." in name.split("/") for name in (member.name, member.linkname if member.islnk() else "")):
        raise SandboxError(f'The name "{member.name}" leads out of {folder}.')
    path, link = absolute(member.name.lstrip("/"), folder), member.linkname
    kinds = {"file": member.isreg(), "folder": member.isdir(), "symlink": member.issym(), "link": member.islnk()}
    kind = next((name for name, matches in kinds.items() if matches), None)
    if not kind or path == folder:
        return None
    link = absolute(link.lstrip("/"), folder) if member.islnk() else link
    return path, kind, member.mode & 0o1777, member.mtime, link, member.size


def _member(path: bytes, link: bytes, figures: bytes) -> tarfile.TarInfo:
    member = tarfile.TarInfo(os.fsdecode(path).lstrip("/") or ".")
    mode, member.mtime, member.size = map(int, figures.split())
    member.mode, member.linkname = stat.S_IMODE(mode), os.fsdecode(link)
    member.type = tarfile.DIRTYPE if stat.S_ISDIR(mode) else tarfile.SYMTYPE if stat.S_ISLNK(mode) else tarfile.REGTYPE
    return member
