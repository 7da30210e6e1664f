"""Event loops on threads of their own, for code that may block its loop and code that must not be blocked."""

import asyncio
import os
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

from evalhub.engine.core.programs import start_thread

T = TypeVar("T")


def background_loop(purpose: str) -> asyncio.AbstractEventLoop:
    """This process's loop for a purpose. It lasts, since the HTTP clients of async functions are bound to it."""
    return _loop_of(os.getpid(), purpose)


@cache
def _loop_of(pid: int, purpose: str) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    start_thread(loop.run_forever)
    return loop


async def in_background(purpose: str, coroutine: Coroutine[Any, Any, T]) -> T:
    """Await a coroutine that runs on a background loop. Cancelling this cancels it."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(coroutine, background_loop(purpose)))
