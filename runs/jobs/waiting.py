"""Holds a request until some work is over."""

import threading
import time
from collections.abc import Callable

MAX_SECONDS = 60
POLL_SECONDS = 0.25
MAX_WAITING = 8
"""Each takes one of the server's threads. Past this, a request is answered at once, and its sender asks again."""
_places = threading.Semaphore(MAX_WAITING)


def wait_until(is_over: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + min(seconds, MAX_SECONDS)
    if not _places.acquire(timeout=POLL_SECONDS):
        return
    try:
        while not is_over() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
    finally:
        _places.release()
