"""Keeping the number of tasks in progress to what the machine can hold."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakKeyDictionary

TASKS_PER_CORE = 2
"""An agent spends much of its time waiting for its model. With more, tests would fail for lack of time."""
MEGABYTES_PER_TASK = 2048
_slots = WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore]()


def usual_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = cores * TASKS_PER_CORE
    if hasattr(os, "sysconf"):
        count = min(count, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 1024**2 // MEGABYTES_PER_TASK)
    return max(count, 1)


@asynccontextmanager
async def slot() -> AsyncIterator[None]:
    """A place among this process's tasks."""
    async with _slots.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(usual_count())):
        yield
