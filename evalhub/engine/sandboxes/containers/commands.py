"""Running commands in a container, and killing them."""

import asyncio
import itertools
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress

from evalhub.engine.core.errors import SandboxError
from evalhub.engine.sandboxes.bubblewrap.inside.frames import Output
from evalhub.engine.sandboxes.containers import scripts
from evalhub.engine.sandboxes.containers.engine import ANSWER_SECONDS, ERRORS, OUTPUT, Attachment, Engine, EngineError
from evalhub.engine.sandboxes.sandbox import Finished

KILL_SECONDS = 10
CANNOT_START, KILLED = 126, 137
ROOT = ("", "root", "0")
MAX_ARGUMENT_BYTES = 128 * 1024
"""Linux's limit on one argument or variable."""


class NotStartedError(SandboxError):
    """The engine could not start a process in a container."""


class Process:
    """A shell that the engine has started in a container. As a `Channel`, it is the program that the shell became."""

    def __init__(self, commands: "Commands", exec_id: str, attachment: Attachment, tag: int) -> None:
        self.id, self.attachment, self.tag = exec_id, attachment, tag
        self.pid = 0
        self._commands = commands
        self._early: list[tuple[int, bytes]] = []
        self._is_closed = False

    async def started(self) -> None:
        """Read its process id. Anything else is the engine's account of why there is none."""
        line = b""
        while b"\n" not in line and len(line) < 4096:
            stream, data = await self.attachment.read()
            if not data:
                break
            if stream == OUTPUT:
                line += data
            elif len(self._early) < 64:
                self._early.append((stream, data))
        first, _, rest = line.partition(b"\n")
        if not first.isdigit() or len(first) > 10:
            reason = b"".join(data for _, data in self._early) + line
            raise NotStartedError(reason.decode(errors="replace").strip()[-1000:] or "The engine gave no reason.")
        self.pid = int(first)
        self._early += [(OUTPUT, rest)] if rest else []

    async def next(self) -> tuple[int, bytes]:
        return self._early.pop(0) if self._early else await self.attachment.read()

    async def read(self) -> bytes:
        while (frame := await self.next())[0] != OUTPUT:
            pass
        return frame[1]

    async def write(self, data: bytes) -> None:
        try:
            if self.attachment.writer.is_closing():
                raise ConnectionError
            self.attachment.writer.write(data)
            await self.attachment.writer.drain()
        except OSError:
            raise SandboxError("The program in the sandbox has ended.") from None

    async def aclose(self) -> None:
        """Kill it with its children."""
        if not self._is_closed:
            self.leave()
            await self._commands.kill(self)

    def leave(self) -> None:
        """Hang up, and let its children go on."""
        self._is_closed = True
        self._commands.processes.discard(self)
        self.attachment.writer.close()


class _Stream:
    """One stream of a command, up to the line that has the mark and the status."""

    def __init__(self, mark: bytes, max_bytes: int) -> None:
        self.status: int | None = None
        self._mark, self._output, self._held = mark, Output(max_bytes), b""

    def add(self, data: bytes) -> None:
        if self.status is not None:
            return
        data = self._held + data
        before, _, after = data.partition(self._mark)
        status, is_whole, _ = after[:8].partition(b"\n")
        if is_whole and status.strip().isdigit():
            self.status, self._held = int(status), b""
        else:
            held = len(self._mark) + 8
            before, self._held = data[:-held], data[-held:]
        self._output.add(before)

    def kept(self) -> bytes:
        self._output.add(self._held)
        return self._output.kept()


class Commands:
    def __init__(self, engine: Engine, name: str, main: Attachment, file_mb: int) -> None:
        self.processes: set[Process] = set()
        self._engine, self._name, self._main, self._file_mb = engine, name, main, file_mb
        self._tags = itertools.count(scripts.FIRST_TAG)
        self._killing, self._answers = asyncio.Lock(), b""
        self._users: set[str] = set()
        """Those as whom a command has started."""

    async def run(
        self,
        words: Sequence[str],
        seconds: float,
        given: bytes,
        workdir: str,
        user: str,
        variables: Mapping[str, str],
        merge_streams: bool,
        max_bytes: int,
    ) -> Finished:
        if any(
            "\0" in text or len(text.encode(errors="replace")) >= MAX_ARGUMENT_BYTES
            for text in (*words, *variables.values())
        ):
            return _refused("An argument or a variable is too long, or has a NUL character.", merge_streams)
        tag, mark = next(self._tags), secrets.token_hex(16).encode()
        script = scripts.for_run(tag, self._file_mb, workdir, len(given), merge_streams)
        try:
            process = await self._start(script, words, user, variables, tag, mark + b"\n")
        except NotStartedError as error:
            # It worked before, so an earlier command has used up the container's processes or broken its files.
            if (user in self._users or (self._users and user in ROOT)) and await self._is_running():
                return _refused(f"No command can be started: {error}", merge_streams)
            raise await self._explained(error, user) from None
        streams = {OUTPUT: _Stream(mark, max_bytes), ERRORS: _Stream(mark, max_bytes)}
        status = None
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    process.attachment.writer.write(given)
                    status = await self._follow(process, streams)
        finally:
            await process.aclose()
        return Finished(status, streams[OUTPUT].kept(), streams[ERRORS].kept())

    async def spawn(self, words: Sequence[str], user: str) -> Process:
        tag = next(self._tags)
        try:
            return await self._start(scripts.for_spawn(tag, self._file_mb), words, user, {}, tag)
        except NotStartedError as error:
            raise await self._explained(error, user) from None

    async def kill(self, process: Process) -> None:
        """Have the first process kill a command. If that has been stopped, start another to do so."""
        if self._main.writer.is_closing() or not process.tag:
            return
        words = [str(process.tag * 1024), str(process.pid)]
        # Written before the first wait, so that the command dies even if this is cancelled.
        self._main.writer.write(" ".join(words).encode() + b"\n")
        with suppress(TimeoutError):
            async with asyncio.timeout(KILL_SECONDS), self._killing:
                await self._confirmed(words[0].encode())
                return
        with suppress(SandboxError, TimeoutError):
            async with asyncio.timeout(KILL_SECONDS):
                killer = await self._start(scripts.KILL, words, "0", {}, tag=0)
                await killer.read()
                killer.leave()

    async def require_running(self) -> None:
        if not await self._is_running():
            raise SandboxError("The sandbox has ended.")

    def close(self) -> None:
        self._main.close()
        for process in list(self.processes):
            process.leave()
            process.attachment.close()

    async def _confirmed(self, tag: bytes) -> None:
        while tag not in self._answers and (data := (await self._main.read())[1]):
            self._answers = (self._answers + data)[-4096:]

    async def _start(
        self, script: str, words: Sequence[str], user: str, variables: Mapping[str, str], tag: int, first: bytes = b""
    ) -> Process:
        request = {
            **dict.fromkeys(("AttachStdin", "AttachStdout", "AttachStderr"), True),
            "Cmd": ["/bin/sh", "-c", script, "sh", *map(str, words)],
            "Env": [f"{name}={value}" for name, value in variables.items()],
            "User": "0" if user in ROOT else user,  # a number needs no /etc/passwd
            "WorkingDir": "/",
        }
        try:
            created = await self._engine.call("POST", f"/containers/{self._name}/exec", request)
            attachment = await self._engine.attach(f"/exec/{created['Id']}/start", {"Detach": False, "Tty": False})
        except EngineError as error:
            raise NotStartedError(error.reason) from None
        self.processes.add(process := Process(self, created["Id"], attachment, tag))
        try:
            attachment.writer.write(first)
            async with asyncio.timeout(ANSWER_SECONDS):
                await process.started()
        except BaseException as error:
            await process.aclose()
            raise NotStartedError("The engine did not answer.") if isinstance(error, TimeoutError) else error from None
        self._users.add(user)
        return process

    async def _follow(self, process: Process, streams: Mapping[int, _Stream]) -> int | None:
        while any(stream.status is None for stream in streams.values()):
            number, data = await process.next()
            if not data:
                return await self._status(process)
            streams.get(number, streams[ERRORS]).add(data)
        process.attachment.writer.write(b"\n")
        process.leave()
        return streams[OUTPUT].status

    async def _status(self, process: Process) -> int:
        """The status of a shell that was killed before it could give its command's."""
        while True:
            await self.require_running()
            state = await self._engine.find(f"/exec/{process.id}/json") or {}
            if not state.get("Running"):
                return int(state.get("ExitCode") or KILLED)
            await asyncio.sleep(0.1)

    async def _is_running(self) -> bool:
        found = await self._engine.find(f"/containers/{self._name}/json")
        return bool(found and found["State"]["Running"])

    async def _explained(self, error: NotStartedError, user: str) -> SandboxError:
        await self.require_running()
        return SandboxError(f'No command can be started in the sandbox as the user "{user or "root"}": {error}')


def _refused(reason: str, merge_streams: bool) -> Finished:
    text = f"{reason}\n".encode()
    return Finished(CANNOT_START, text, b"") if merge_streams else Finished(CANNOT_START, b"", text)
