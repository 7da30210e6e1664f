"""Long polling: holds an HTTP request until some work is over."""

import threading
import time
from collections.abc import Callable

MAX_SECONDS = 60
POLL_SECONDS = 0.25
MAX_WAITING = 8
"""How many requests may wait, each on a server thread. Any more are answered at once, and their senders ask again."""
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
