"""The commands and files that EvalHub itself runs and puts in a task's sandbox."""

import asyncio
import io
import os
import tarfile
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from evalhub.engine.core.archives import Archive
from evalhub.engine.core.credentials import without_keys
from evalhub.engine.core.errors import SandboxError
from evalhub.engine.core.text import clean_text, shorten
from evalhub.engine.sandboxes.sandbox import Finished, Sandbox
from evalhub.engine.tasks.spec import HealthCheck

TESTS, SOLUTION, LOGS = "/tests", "/solution", "/logs"
VERIFIER_LOGS, AGENT_LOGS, ARTIFACTS = "/logs/verifier", "/logs/agent", "/logs/artifacts"
MARK = "evalhub"
"""It is in the command line of each of EvalHub's own processes in a sandbox."""
SECONDS = 600
UNTRUSTED_SECONDS = 30
MAX_LISTING_BYTES = 16 * 1024 * 1024
MAX_READ_BYTES = 1024 * 1024
READ_PATHS = "paths=(); while IFS= read -rd '' path; do paths+=(\"$path\"); done\n"
"""Starts a script that is given paths, of which there may be more than a command line holds."""
_REMOVE = READ_PATHS + "printf '%s\\0' \"${paths[@]}\" | xargs -0 rm -rf --"


def text_of(data: bytes) -> str:
    """What a sandbox printed, fit to store."""
    return without_keys(clean_text(data.decode(errors="replace")))


async def try_script(
    sandbox: Sandbox, script: str, words: Sequence[str] = (), paths: Iterable[str] = (), seconds: float = SECONDS
) -> Finished:
    """Run a bash script as root, with these arguments, and these paths on its standard input."""
    given = b"".join(os.fsencode(path) + b"\0" for path in paths)
    command = ["bash", "--norc", "-c", script, MARK, *words]
    return await sandbox.run(command, seconds, given=given, user="root", workdir="/", max_bytes=MAX_LISTING_BYTES)


async def ask(sandbox: Sandbox, script: str, paths: Iterable[str] = ()) -> list[str]:
    """The lines that a script prints in an agent's sandbox, where it may have been made to fail, hang or lie."""
    with suppress(SandboxError):
        return os.fsdecode((await try_script(sandbox, script, (), paths, UNTRUSTED_SECONDS)).output).split("\n")
    return []


async def run_script(
    sandbox: Sandbox, purpose: str, script: str, words: Sequence[str] = (), paths: Iterable[str] = ()
) -> list[str]:
    """The lines that a script prints. Raises `SandboxError`, naming its `purpose`, if it fails."""
    finished = await try_script(sandbox, script, words, paths)
    if finished.status != 0:
        said = shorten(text_of(finished.errors[-500:] or finished.output[-500:]), 500)
        hint = " A task's image needs bash." * (finished.status in (126, 127))
        raise SandboxError(f"The sandbox failed to {purpose} ({ending(finished)}). {said}{hint}")
    return os.fsdecode(finished.output).split("\n")


def script_command(path: str) -> list[str]:
    """The command that runs one of a task's scripts, with bash if its first line names no other program."""
    return ["bash", "-c", '[ -x "$0" ] || chmod +x "$0"; "$0"', path]


def ending(finished: Finished) -> str:
    return "it ran out of time" if finished.status is None else f"exit status {finished.status}"


async def remove(sandbox: Sandbox, paths: Collection[str]) -> None:
    if paths:
        await run_script(sandbox, "remove files", _REMOVE, paths=paths)


async def data_of(archive: Archive) -> bytes:
    return await asyncio.to_thread(lambda: archive.data)


async def put_archive(sandbox: Sandbox, archive: Archive, folder: str) -> None:
    await sandbox.put(io.BytesIO(await data_of(archive)), folder)


async def files_in(archive: Archive | None) -> dict[str, bytes]:
    """An archive's regular files by name. A large one is given as empty."""

    def read(data: bytes) -> dict[str, bytes]:
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            streams = ((each, tar.extractfile(each)) for each in tar if each.isfile())
            return {
                os.path.normpath(each.name): stream.read() if stream and each.size <= MAX_READ_BYTES else b""
                for each, stream in streams
            }

    return await asyncio.to_thread(lambda: read(archive.data)) if archive else {}


def scripts_in(files: Mapping[str, bytes]) -> str:
    """The lines of the shell scripts among these files, without comments."""
    lines = (line for name, data in files.items() if name.endswith(".sh") for line in data.splitlines())
    return b"\n".join(line for line in lines if not line.lstrip().startswith(b"#")).decode(errors="replace")


async def wait_until_healthy(sandbox: Sandbox, check: HealthCheck | None) -> None:
    """Return once the check passes. Failures in its start period do not count against its retries."""
    failures, counted_from = 0, time.monotonic() + (check.start_period if check else 0)
    while check:
        finished = await sandbox.run(["bash", "-c", check.command], check.seconds, merge_streams=True)
        if finished.status == 0:
            return
        failures += time.monotonic() >= counted_from
        if failures >= check.retries:
            said = shorten(text_of(finished.output[-500:]), 500)
            raise SandboxError(f'The health check "{shorten(check.command)}" failed ({ending(finished)}). {said}')
        await asyncio.sleep(check.interval)
