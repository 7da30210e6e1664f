"""The user's own programs and functions, which only the local command line may name. Nothing here isolates them."""

import asyncio
import os
import shlex
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any, NamedTuple

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text

KEPT_BYTES = 1024 * 1024


class Ending(NamedTuple):
    status: int | None
    """None if it ran out of time."""
    output: str
    errors: str


def words_of(command: str) -> list[str]:
    """No shell is involved, so no text of a task or an answer can become a part of the command."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"The command {command!r} cannot be read: {error}.") from None
    if not words or not shutil.which(words[0]):
        raise InputError(f'There is no program "{words[0] if words else ""}" that can be run.')
    return words


async def run_program(words: list[str], given: str, seconds: float, variables: dict[str, str]) -> Ending:
    """Whatever it starts ends with it. Files stand in for pipes, which a child that outlives it would hold open."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(given.encode())
        stdin.seek(0)
        process = await asyncio.create_subprocess_exec(
            *words, stdin=stdin, stdout=stdout, stderr=stderr, env=os.environ | variables, start_new_session=True
        )
        status = None
        try:
            with suppress(TimeoutError):
                status = await asyncio.wait_for(process.wait(), seconds)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
            await process.wait()
        return Ending(status, _end_of(stdout), _end_of(stderr))


def _end_of(stream: IO[bytes]) -> str:
    stream.seek(max(stream.seek(0, os.SEEK_END) - KEPT_BYTES, 0))
    return clean_text(stream.read().decode(errors="replace")).strip()


async def in_thread(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """On a thread of its own, which neither waits for a pool nor, if the function hangs, keeps the process alive."""
    done: Future[Any] = Future()

    def run() -> None:
        if done.set_running_or_notify_cancel():
            try:
                done.set_result(function(*args, **kwargs))
            except BaseException as error:
                is_plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
                done.set_exception(error if is_plain else RuntimeError(repr(error)))

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(done)
