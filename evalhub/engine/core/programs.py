"""Runs the user's own programs and functions, which only the local command line may name. This is no sandbox."""

import asyncio
import inspect
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

from evalhub.engine.core.credentials import require_variable_name, without_keys
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text

KEPT_BYTES = 1024 * 1024
# What programs need to find their tools and libraries. Proxy settings are left out, as they may hold a password.
ALLOWED_VARIABLES = frozenset(
    {
        *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "TMPDIR", "TEMP", "TMP", "XDG_RUNTIME_DIR"),
        *("LANG", "LANGUAGE", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME"),
        *("PYTHONPATH", "PYTHONHOME", "PYTHONUTF8", "PYTHONIOENCODING", "PYTHONHASHSEED", "PYTHONDONTWRITEBYTECODE"),
        *("VIRTUAL_ENV", "CONDA_PREFIX", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SSL_CERT_FILE", "SSL_CERT_DIR"),
        *("JAVA_HOME", "GOPATH", "GOROOT", "CARGO_HOME", "RUSTUP_HOME", "NODE_PATH", "DOCKER_HOST", "DOCKER_CONTEXT"),
        *("CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS"),
        *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
    }
)
USE_PASS_ENV = "Put it in an environment variable, and have the program read that (--pass-env VAR)."
PASS_ENV_UNUSED = "--pass-env is for a program or a task. Name one (--grader command, or --mcp-server)."
IN_CLIENT = "python:"
"""Starts a grader, an agent or a list of tools that are functions in a client's process, as in python:find,book.
A name may be followed by # and a hash of the function, so that two functions of one name are different graders."""


def client_functions(*references: str) -> list[str]:
    """The names of the client's functions among these graders, agents and tools."""
    listed = (each.removeprefix(IN_CLIENT) for each in references if each.startswith(IN_CLIENT))
    if not all(names := [each.partition("#")[0] for text in listed for each in text.split(",")]):
        raise InputError(f'"{IN_CLIENT}" should be followed by the name of a function.')
    return names


class Ending(NamedTuple):
    status: int | None
    """The exit status, or None if the program ran out of time."""
    output: str
    errors: str


def split_command(command: str) -> list[str]:
    """Split a command into words. No shell is involved, so no text of a task or an answer can become a part of it."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"The command {command!r} cannot be read: {error}.") from None
    if not words:
        raise InputError('There is no program "" that can be run.')
    return words


def words_of(command: str) -> list[str]:
    """The words of a command whose program is on this machine."""
    if not shutil.which((words := split_command(command))[0]):
        raise InputError(f'There is no program "{words[0]}" that can be run.')
    return words


def restricted_environment(passed: Iterable[str] = ()) -> dict[str, str]:
    """The environment of a program that may run what a model wrote: the allowed variables, and those in `passed`."""
    environment = {name: os.environ[name] for name in ALLOWED_VARIABLES if name in os.environ}
    for name in filter(None, passed):
        require_variable_name(name, "--pass-env")
        if name not in os.environ:
            raise InputError(f"--pass-env names {name}, which is not set. Set it, or leave it out.")
        environment[name] = os.environ[name]
    return environment


async def run_program(
    words: list[str], given: str, seconds: float, variables: dict[str, str], inherited: Mapping[str, str] = os.environ
) -> Ending:
    """Run a program with `variables` added to `inherited`. Whatever it starts ends with it.

    Files stand in for pipes, which a child that outlives it would hold open.
    """
    environment = {**inherited, **variables}
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(given.encode())
        stdin.seek(0)
        process = await asyncio.create_subprocess_exec(
            *words, stdin=stdin, stdout=stdout, stderr=stderr, env=environment, start_new_session=True
        )
        status = None
        try:
            with _watched(process.pid), suppress(TimeoutError):
                status = await asyncio.wait_for(process.wait(), seconds)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
            await process.wait()
        return Ending(status, _end_of(stdout), _end_of(stderr))


@contextmanager
def _watched(group: int) -> Iterator[None]:
    """Have a shell kill a process group if this process is killed, which closes the shell's input."""
    if not hasattr(os, "killpg"):
        yield
        return
    words = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{group}"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()


def _end_of(stream: IO[bytes]) -> str:
    stream.seek(max(stream.seek(0, os.SEEK_END) - KEPT_BYTES, 0))
    return without_keys(clean_text(stream.read().decode(errors="replace"))).strip()


def start_thread(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
    """Call a function on a thread of its own, which waits for no pool and, if it hangs, keeps no process alive."""
    done: Future[Any] = Future()

    def run() -> None:
        if done.set_running_or_notify_cancel():
            try:
                done.set_result(function(*args, **kwargs))
            except BaseException as error:
                is_plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
                done.set_exception(error if is_plain else RuntimeError(repr(error)))

    threading.Thread(target=run, daemon=True).start()
    return done


async def in_thread(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return await asyncio.wrap_future(start_thread(function, *args, **kwargs))


async def call_function(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call a user's function, async or plain, without blocking the event loop or letting it exit the process."""
    is_async = inspect.iscoroutinefunction(function)
    result = function(*args, **kwargs) if is_async else await in_thread(function, *args, **kwargs)
    try:
        return await result if inspect.isawaitable(result) else result
    except SystemExit as error:
        raise RuntimeError(repr(error)) from None
