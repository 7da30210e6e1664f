"""Tells at once whether a process on this machine is still alive, without waiting for its leases to run out.

A process holds a lock on a file named after it. The system drops the lock however the process ends, and unlike a
process id, the name is never reused.
"""

import atexit
import secrets
import threading
import time
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout

FORGET_AFTER_SECONDS = 24 * 3600
_naming = threading.Lock()


class Liveness(Enum):
    ALIVE = "alive"
    DEAD = "dead"
    ELSEWHERE = "elsewhere"
    """It has left no mark on this machine, so only its leases can tell."""


def _folder() -> Path:
    return Path(settings.HOME) / "processes"


@cache
def _held() -> tuple[str, BaseFileLock]:
    _folder().mkdir(exist_ok=True)
    _forget_the_long_dead()
    name = secrets.token_hex(12)
    lock = FileLock(_folder() / f"{name}.lock", thread_local=False)
    lock.acquire()
    (_folder() / name).touch()  # a lock's own file may vanish on release, so this one says "ran here"
    atexit.register(_forget, name)
    return name, lock


def this_process() -> str:
    """The name under which this process holds leases and owns stages."""
    with _naming:  # two threads that both asked first would each be given a name
        return _held()[0]


def liveness(name: str) -> Liveness:
    if not (_folder() / name).exists():
        return Liveness.ELSEWHERE
    try:
        with FileLock(_folder() / f"{name}.lock", timeout=0):
            return Liveness.DEAD
    except Timeout:
        return Liveness.ALIVE


def _forget_the_long_dead() -> None:
    for marker in _folder().iterdir():
        with suppress(OSError):
            is_old = not marker.suffix and marker.stat().st_mtime < time.time() - FORGET_AFTER_SECONDS
            if is_old and liveness(marker.name) is Liveness.DEAD:
                _forget(marker.name)


def _forget(name: str) -> None:
    with suppress(OSError):
        (_folder() / name).unlink()
        (_folder() / f"{name}.lock").unlink()
