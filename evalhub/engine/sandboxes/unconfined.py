"""--sandbox none: commands run on the host, in a temporary folder, without the host's keys. Nothing is isolated."""

import asyncio
import os
import shutil
import signal
import sys
import tarfile
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

from evalhub.engine.core.errors import SandboxError
from evalhub.engine.core.programs import restricted_environment
from evalhub.engine.sandboxes.bubblewrap.inside.frames import CHUNK_BYTES, Output
from evalhub.engine.sandboxes.host import absolute_path
from evalhub.engine.sandboxes.options import BackendName
from evalhub.engine.sandboxes.sandbox import MAX_OUTPUT_BYTES, Change, Channel, Finished, Sandbox, SandboxSpec

Process = asyncio.subprocess.Process


def _refuse(what: str) -> NoReturn:
    raise SandboxError(f"--sandbox none cannot {what}. Use --sandbox bubblewrap or --sandbox container.")


class Unconfined:
    name: BackendName = "none"

    def unavailable(self) -> str:
        return ""

    async def start(self, spec: SandboxSpec, beside: Sandbox | None = None) -> Sandbox:
        if spec.image or spec.context:
            _refuse("run a task, whose scripts would change this machine's own files")
        return _Folder(spec)


class _Channel:
    def __init__(self, process: Any) -> None:
        self._process = process

    async def read(self) -> bytes:
        return await self._process.stdout.read(CHUNK_BYTES)

    async def write(self, data: bytes) -> None:
        try:
            self._process.stdin.write(data)
            await self._process.stdin.drain()
        except ConnectionError:
            raise SandboxError("The program in the sandbox has ended.") from None

    async def aclose(self) -> None:
        _kill(self._process)
        self._process.stdin.close()
        while await self.read():
            pass
        await self._process.wait()


class _Folder:
    backend: BackendName = "none"
    is_stand_in = False

    def __init__(self, spec: SandboxSpec) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="evalhub-", ignore_cleanup_errors=True)
        self._processes: list[Process] = []
        self.workdir = self._folder.name
        self.notes = ["It is no sandbox: it has this machine's files and network, and a limit on time alone."]
        self.failed_steps: list[str] = []
        inherited = restricted_environment()
        path = os.pathsep.join([str(Path(sys.executable).parent), inherited.get("PATH", os.defpath)])
        self.variables: Mapping[str, str] = {**inherited, "PATH": path, **spec.variables}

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
        if user:
            _refuse(f'run a command as the user "{user}"')
        environment = {**self.variables, **(variables or {})}
        if os.sep not in words[0] and not shutil.which(words[0], path=environment["PATH"]):
            return Finished(127, b"", f"{words[0]}: command not found\n".encode())
        # Files stand in for pipes, which a child that outlives the command would hold open.
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            stdin.write(given)
            stdin.seek(0)
            streams = {"stdin": stdin, "stdout": stdout, "stderr": stdout if merge_streams else stderr}
            process, status = await self._start(words, workdir, environment, streams), None
            try:
                with suppress(TimeoutError):
                    code = await asyncio.wait_for(process.wait(), seconds)
                    status = code if code >= 0 else 128 - code
            finally:
                if status is None:
                    _kill(process)
            return Finished(status, _kept(stdout, max_bytes), _kept(stderr, max_bytes))

    async def spawn(self, words: Sequence[str]) -> Channel:
        streams = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE) | {"stderr": asyncio.subprocess.DEVNULL}
        return _Channel(await self._start(words, "", self.variables, streams))

    async def put(self, archive: IO[bytes], folder: str = "/") -> None:
        if not (place := absolute_path(Path(self.workdir, folder))).is_relative_to(self.workdir):
            _refuse(f"write to {folder}, which is on this machine")
        try:
            with tarfile.open(fileobj=archive, mode="r|*") as members:
                members.extractall(place, filter="data")
        except (tarfile.TarError, OSError) as error:
            raise SandboxError(f"The files for {folder} could not be written: {error}.") from None

    async def get(self, paths: Sequence[str], into: IO[bytes], max_bytes: int) -> None:
        _refuse("hand a task's files over")

    async def changes(self) -> list[Change]:
        _refuse("tell which files were changed")

    async def aclose(self) -> None:
        processes, self._processes = self._processes, []
        for process in processes:
            _kill(process)
        self._folder.cleanup()
        for process in processes:
            await (_Channel(process).aclose() if process.stdout else process.wait())

    async def _start(self, words: Sequence[str], workdir: str, environment: Mapping[str, str], streams: Any) -> Process:
        try:
            process = await asyncio.create_subprocess_exec(
                *words, cwd=Path(self.workdir, workdir), env=environment, start_new_session=True, **streams
            )
        except OSError as error:
            raise SandboxError(f"{words[0]} could not be started: {error}.") from None
        self._processes.append(process)
        return process


def _kill(process: Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()


def _kept(stream: IO[bytes], max_bytes: int) -> bytes:
    output = Output(max_bytes)
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    for _ in range(0, size, CHUNK_BYTES):
        output.add(stream.read(CHUNK_BYTES))
    return output.kept()
