"""What takes a pass over whole runs is kept in this process, for as long as their results stay the same.

A large run that is being written changes faster than it can be added up. Inside `lagging`, which is for pages, its last
result is given at once and renewed in the background, and the page must say how old that is. All else is exact.
"""

import logging
import pickle
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from django.db import connection

from runs.models import ACTIVE, Job, Run, Stage

logger = logging.getLogger(__name__)
T = TypeVar("T")
MAX_BYTES = 32 * 2**20
MAX_RESULTS = 1000
LARGE = 2000
"""Rollouts. Fewer are added up afresh for every view."""
OLDEST_SECONDS = 60
REFRESH_FACTOR = 10
"""A result is renewed when it is this many times as old as it took to work out, so watching a run slows it little."""


@dataclass(slots=True)
class Lag:
    seconds: float | None = None
    """The age of the oldest result that was out of date, if any was."""


@dataclass
class _Result:
    stamp: Hashable
    data: bytes
    """Pickled, so that its size is known and each caller has a copy of its own."""
    arrays: list[memoryview]
    """NumPy's, which callers share, and cannot change."""
    began: float
    took: float
    is_being_renewed: bool = False

    @cached_property
    def size(self) -> int:
        return len(self.data) + sum(each.nbytes for each in self.arrays)


_results: OrderedDict[Hashable, _Result] = OrderedDict()
_lock = threading.Lock()
_renewer = ThreadPoolExecutor(1, "figures")
_lag: ContextVar[Lag | None] = ContextVar("lag", default=None)


@contextmanager
def lagging() -> Iterator[Lag]:
    token = _lag.set(lag := Lag())
    try:
        yield lag
    finally:
        _lag.reset(token)


def cached(name: Hashable, runs: Sequence[Run], compute: Callable[[], T], lasting: bool = True) -> T:
    """`name` has all that the result depends on, other than these runs' results and statuses.

    It is not `lasting` if it can change while their revisions do not.
    """
    # With the time, because a database that is restored or replaced gives out the same ids again.
    key = (name, *((run.pk, run.created_at) for run in runs))
    stamp = tuple((run.revision, run.status) for run in runs) if lasting else None
    with _lock:
        if last := _results.get(key):
            _results.move_to_end(key)
    if last is None or not ((lasting and last.stamp == stamp) or _will_do(last, runs, (key, stamp, compute))):
        last = _work_out(key, stamp, compute)
    value: T = pickle.loads(last.data, buffers=last.arrays)
    return value


def events_are_settled(run: Run) -> bool:
    """A rollout in flight adds events without changing its run's revision, even after a pause."""
    return not run.is_active and not Job.objects.filter(stage__run=run, lease_until__isnull=False).exists()


def _will_do(last: _Result, runs: Sequence[Run], work: tuple[Any, ...]) -> bool:
    lag, age = _lag.get(), time.monotonic() - last.began
    if not lag or age > OLDEST_SECONDS or sum(run.size for run in runs) < LARGE or not _are_being_written(runs):
        return False
    lag.seconds = max(lag.seconds or 0, age)
    with _lock:
        if not last.is_being_renewed and age > min(REFRESH_FACTOR * last.took, OLDEST_SECONDS / 2):
            last.is_being_renewed = True
            _renewer.submit(_renew, *work)
    return True


def _are_being_written(runs: Sequence[Run]) -> bool:
    is_plain = any(run.is_active or run.is_live for run in runs)
    return is_plain or Stage.objects.filter(run__in=runs, status__in=ACTIVE).exists()


def _renew(key: Hashable, stamp: Hashable, compute: Callable[[], object]) -> None:
    try:
        _work_out(key, stamp, compute)
    except Exception:
        logger.exception("A run's figures could not be renewed")
        with _lock:
            _results.pop(key, None)
    finally:
        connection.close()


def _work_out(key: Hashable, stamp: Hashable, compute: Callable[[], object]) -> _Result:
    began, arrays = time.monotonic(), list[memoryview]()
    # Outside `lagging`, or a result that counts as exact could be built from one that is not.
    data = pickle.dumps(_exactly(compute), 5, buffer_callback=lambda each: arrays.append(each.raw().toreadonly()))
    result = _Result(stamp, data, arrays, began, time.monotonic() - began)
    with _lock:
        _results[key] = result
        _results.move_to_end(key, last=result.size <= MAX_BYTES)  # or it would push all the others out first
        size = sum(each.size for each in _results.values())
        while size > MAX_BYTES or len(_results) > MAX_RESULTS:
            size -= _results.popitem(last=False)[1].size
    return result


def _exactly(compute: Callable[[], object]) -> object:
    token = _lag.set(None)
    try:
        return compute()
    finally:
        _lag.reset(token)
