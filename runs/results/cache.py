"""In-process cache of run-wide aggregates, invalidated when a run's `revision` or status changes.

A large run that is being written changes faster than it can be aggregated. Inside `lagging`, which is for pages, its
stale result is returned at once and refreshed in the background, and the page must say how old it is. Outside
`lagging`, every result is exact.
"""

import logging
import pickle
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from django.db import connection

from evalhub.accounts.scope import current_scope
from runs.models import ACTIVE, Job, Run, Stage

logger = logging.getLogger(__name__)
T = TypeVar("T")
MAX_BYTES = 32 * 2**20
MAX_RESULTS = 1000
LARGE = 2000
"""The number of rollouts from which results may be stale, and a run has a snapshot."""
OLDEST_SECONDS = 60
REFRESH_FACTOR = 10
"""A stale result is refreshed at this multiple of its computing time, so that watching a run slows it little."""


@dataclass(slots=True)
class Lag:
    seconds: float | None = None
    """The age of the oldest result that was out of date, if any was."""


@dataclass
class _Entry:
    stamp: Hashable
    data: bytes
    """Pickled, so that its size is known and each caller has a copy of its own."""
    arrays: list[memoryview]
    """The buffers of its NumPy arrays, which callers share and cannot change."""
    began: float
    took: float
    is_refreshing: bool = False

    @cached_property
    def size(self) -> int:
        return len(self.data) + sum(each.nbytes for each in self.arrays)


_results: OrderedDict[Hashable, _Entry] = OrderedDict()
_lock = threading.Lock()
_renewer = ThreadPoolExecutor(1, "figures")
_lag: ContextVar[Lag | None] = ContextVar("lag", default=None)


@contextmanager
def lagging() -> Iterator[Lag]:
    """A block in which `cached` may return stale results for large runs. The `Lag` records their age."""
    token = _lag.set(lag := Lag())
    try:
        yield lag
    finally:
        _lag.reset(token)


def cached(name: Hashable, runs: Sequence[Run], compute: Callable[[], T], lasting: bool = True) -> T:
    """The result of `compute`, from the cache if these runs have not changed since it was stored.

    `name` must hold all else that the result depends on. A result that can change while the runs' revisions do not is
    not `lasting`, and is reused only inside `lagging`.
    """
    # The key has each run's creation time, because a database that is restored or replaced reuses ids.
    # It has the caller's projects, so that nothing worked out from a private one reaches those who are not in it.
    key = (name, current_scope().visible, *((run.pk, run.created_at) for run in runs))
    stamp = tuple((run.revision, run.status) for run in runs) if lasting else None
    with _lock:
        if last := _results.get(key):
            _results.move_to_end(key)
    if last is None or not ((lasting and last.stamp == stamp) or _may_serve_stale(last, runs, (key, stamp, compute))):
        last = _compute_and_store(key, stamp, compute)
    value: T = pickle.loads(last.data, buffers=last.arrays)
    return value


def events_are_settled(run: Run) -> bool:
    """Whether no rollout is in flight. One that is adds events without a new revision, even after a pause."""
    return not run.is_active and not Job.objects.filter(stage__run=run, lease_until__isnull=False).exists()


def _may_serve_stale(last: _Entry, runs: Sequence[Run], work: tuple[Any, ...]) -> bool:
    """Whether an outdated result may be returned. If it may, and is due, it is refreshed in the background."""
    lag, age = _lag.get(), time.monotonic() - last.began
    if not lag or age > OLDEST_SECONDS or sum(run.size for run in runs) < LARGE or not _are_being_written(runs):
        return False
    lag.seconds = max(lag.seconds or 0, age)
    with _lock:
        if not last.is_refreshing and age > min(REFRESH_FACTOR * last.took, OLDEST_SECONDS / 2):
            last.is_refreshing = True
            _renewer.submit(copy_context().run, _refresh, *work)
    return True


def _are_being_written(runs: Sequence[Run]) -> bool:
    is_plain = any(run.is_active or run.is_live for run in runs)
    return is_plain or Stage.objects.filter(run__in=runs, status__in=ACTIVE).exists()


def _refresh(key: Hashable, stamp: Hashable, compute: Callable[[], object]) -> None:
    try:
        _compute_and_store(key, stamp, compute)
    except Exception:
        logger.exception("A run's figures could not be renewed")
        with _lock:
            _results.pop(key, None)
    finally:
        connection.close()


def _compute_and_store(key: Hashable, stamp: Hashable, compute: Callable[[], object]) -> _Entry:
    began, arrays = time.monotonic(), list[memoryview]()
    # Computed outside `lagging`, or a result that counts as exact could be built from one that is not.
    exact = copy_context()
    exact.run(_lag.set, None)
    data = pickle.dumps(exact.run(compute), 5, buffer_callback=lambda each: arrays.append(each.raw().toreadonly()))
    result = _Entry(stamp, data, arrays, began, time.monotonic() - began)
    with _lock:
        _results[key] = result
        _results.move_to_end(key, last=result.size <= MAX_BYTES)  # or it would push all the others out first
        size = sum(each.size for each in _results.values())
        while size > MAX_BYTES or len(_results) > MAX_RESULTS:
            size -= _results.popitem(last=False)[1].size
    return result
