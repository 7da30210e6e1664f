"""One container as a sandbox."""

import asyncio
import io
import posixpath
import tarfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

from evalhub.engine.core.errors import SandboxError
from evalhub.engine.sandboxes.containers import scripts
from evalhub.engine.sandboxes.containers.changes import Changes
from evalhub.engine.sandboxes.containers.commands import Commands
from evalhub.engine.sandboxes.containers.copying import Copy, stat
from evalhub.engine.sandboxes.containers.engine import CHUNK_BYTES, Engine
from evalhub.engine.sandboxes.containers.images import Image
from evalhub.engine.sandboxes.containers.lifetime import Lifetime
from evalhub.engine.sandboxes.options import BackendName
from evalhub.engine.sandboxes.sandbox import MAX_OUTPUT_BYTES, Change, Channel, Finished, SandboxSpec

# What package managers and a change of user need. Without NET_RAW, nobody can listen in on a shared loopback.
CAPABILITIES = "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_BIND_SERVICE SETFCAP SETGID SETUID SYS_CHROOT"
DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
PROXIES = [case(f"{name}_proxy") for name in ("http", "https", "ftp", "all") for case in (str.lower, str.upper)]
"""Unless they are set, podman may fill these in with its own, which can hold a password."""
CPU_PERIOD = 100_000
ENTRYPOINT_SECONDS = 5
SHARED_MEMORY_MB = 64
MEGABYTE = 1024**2


class Container:
    backend: BackendName = "container"
    is_stand_in = False

    def __init__(self, engine: Engine, spec: SandboxSpec, image: Image) -> None:
        self.workdir = _absolute(spec.workdir, image.config.get("WorkingDir") or "/")
        own = dict(entry.partition("=")[::2] for entry in image.config.get("Env") or ())
        self.variables: Mapping[str, str] = {"PATH": DEFAULT_PATH, **own, **spec.variables}
        self.notes = list(image.notes)
        self.failed_steps: list[str] = []
        self._engine, self._spec, self._image = engine, spec, image
        self._user: str = image.config.get("User") or ""
        self._lifetime = Lifetime(engine)
        self._name = self._lifetime.name
        self._commands: Commands | None = None
        volumes = image.config.get("Volumes") or ()
        self._changes = Changes(engine, self._name, image.id, volumes, image.size + spec.limits.storage_mb * MEGABYTE)
        self._added: set[str] = set()

    async def start(self, beside: "Container | None") -> None:
        if beside:
            beside._lifetime.dependents.append(self._lifetime)
        self.notes += await self._lifetime.create(self._config(beside))
        main = await self._engine.attach(f"/containers/{self._name}/attach?stream=1&stdin=1&stdout=1")
        self._commands = Commands(self._engine, self._name, main, self._spec.limits.storage_mb)
        await self._engine.call("POST", f"/containers/{self._name}/start")
        await self._changes.remember()
        # A sandbox beside one of the same image would only fight that one's services for their ports.
        if (entrypoint := self._image.config.get("Entrypoint")) and not (beside and beside._image.id == self._image.id):
            words = ["/bin/sh", "-c", scripts.ENTRYPOINT, "evalhub", self.workdir, *entrypoint]
            process = await self._commands.spawn(words, self._user)
            with suppress(TimeoutError):
                await asyncio.wait_for(process.read(), ENTRYPOINT_SECONDS)
            process.leave()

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
        folder, user = _absolute(workdir, self.workdir), user or self._user
        return await self._open().run(words, seconds, given, folder, user, variables or {}, merge_streams, max_bytes)

    async def spawn(self, words: Sequence[str]) -> Channel:
        return await self._open().spawn(words, self._user)

    async def put(self, archive: IO[bytes], folder: str = "/") -> None:
        self._open()
        folder = _absolute(folder, self.workdir)
        if not await stat(self._engine, self._name, folder):
            entry = tarfile.TarInfo(folder.lstrip("/"))
            entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            await self._upload(io.BytesIO(entry.tobuf() + bytes(2 * tarfile.BLOCKSIZE)), "/")
        await self._upload(archive, folder)

    async def get(self, paths: Sequence[str], into: IO[bytes], max_bytes: int) -> None:
        self._open()
        copy = Copy(self._engine, self._name, into, max_bytes, self._added)
        await copy.of(_absolute(path, self.workdir) for path in paths)
        # The engine answers alike for a file and for a container that is not there.
        await self._open().require_running()

    async def changes(self) -> list[Change]:
        self._open()
        found = await self._changes.since()
        self._added = {change.path for change in found if change.kind == "added"}
        return found

    async def aclose(self) -> None:
        commands, self._commands = self._commands, None
        try:
            await self._lifetime.end()
        finally:
            # Hanging up sooner would start the engine's own removal, which is slower.
            if commands:
                commands.close()

    def _open(self) -> Commands:
        if not self._commands:
            raise SandboxError("The sandbox has ended.")
        return self._commands

    async def _upload(self, archive: IO[bytes], folder: str) -> None:
        async def chunks() -> AsyncIterator[bytes]:
            while chunk := archive.read(CHUNK_BYTES):
                yield chunk

        # Files keep the owners that the tar file gives them.
        query = {"path": folder, "copyUIDGID": "false"}
        await self._engine.call("PUT", f"/containers/{self._name}/archive", params=query, content=chunks())

    def _config(self, beside: "Container | None") -> dict[str, Any]:
        limits = self._spec.limits
        mounts = [
            {"Type": "bind", "Source": str(path), "Target": str(path), "ReadOnly": True} for path in self._spec.readable
        ]
        host = {
            "AutoRemove": True,
            "NetworkMode": f"container:{beside._name}" if beside else "none",
            "Mounts": mounts,
            "CapDrop": ["ALL"],
            "CapAdd": CAPABILITIES.split(),
            "SecurityOpt": ["no-new-privileges"],
            "Memory": limits.memory_mb * MEGABYTE,
            "MemorySwap": limits.memory_mb * MEGABYTE,
            # Its files count as memory, and no killing frees them.
            "ShmSize": min(SHARED_MEMORY_MB, max(limits.memory_mb // 4, 1)) * MEGABYTE,
            "PidsLimit": limits.processes,
            "LogConfig": {"Type": "none"},
        }
        if limits.cpus:
            # Unlike NanoCpus, a quota may be more than the machine has.
            host |= {"CpuPeriod": CPU_PERIOD, "CpuQuota": max(round(limits.cpus * CPU_PERIOD), 1000)}
        config = {
            **dict.fromkeys(("OpenStdin", "StdinOnce", "AttachStdin", "AttachStdout"), True),
            "Image": self._image.id,
            "Entrypoint": ["/bin/sh"],
            "Cmd": ["-c", scripts.MAIN, "evalhub"],
            "User": "0",
            "WorkingDir": self.workdir,
            "Env": [f"{name}={value}" for name, value in {**dict.fromkeys(PROXIES, ""), **self.variables}.items()],
            "StopSignal": "9",
            "StopTimeout": 0,
            "HostConfig": host,
        }
        # With no network, no other name would resolve.
        return config if beside else config | {"Hostname": "localhost"}


def _absolute(path: str, folder: str) -> str:
    return posixpath.normpath("/" + posixpath.join(folder, path).lstrip("/"))
