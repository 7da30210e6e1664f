"""A worker's heavy work, each kind on its own thread: imports, large live traces, indexing, snapshots and training."""

import logging
import threading
from collections.abc import Callable, Collection
from contextlib import suppress

from django.db import connection

from evalhub.engine.core.errors import NotFoundError
from runs.analysis import snapshots
from runs.models import Queue
from runs.search import indexing
from runs.training import jobs as trainings
from runs.transfer.imports import jobs, live

logger = logging.getLogger(__name__)


def queue_with_maintenance(queues: Collection[str]) -> str | None:
    if Queue.DEFAULT in queues and (jobs.claimable() or live.stale_traces() or indexing.is_due() or snapshots.due()):
        return Queue.DEFAULT
    return Queue.GPU if Queue.GPU in queues and trainings.claimable() else None


class Maintenance:
    def __init__(self, queues: Collection[str], should_stop: Callable[[], bool]) -> None:
        self._queues, self._should_stop = queues, should_stop
        self._threads: dict[str, threading.Thread] = {}

    @property
    def is_busy(self) -> bool:
        return any(thread.is_alive() for thread in self._threads.values())

    def start_due(self) -> None:
        """Start what is waiting. A long import does not hold the live traces up."""
        if Queue.GPU in self._queues and self._is_free("training") and (job := trainings.claimable()):
            self._start("training", lambda: trainings.supervise(job, self._should_stop))
        if Queue.DEFAULT not in self._queues:
            return
        if self._is_free("imports") and (free := jobs.claimable()):
            self._start("imports", lambda: jobs.work_on(free[0], self._should_stop))
        if self._is_free("traces") and (stale := live.stale_traces()):
            self._start("traces", lambda: live.rebuild(stale))
        if self._is_free("index") and indexing.is_due():
            self._start("index", lambda: indexing.keep_up(self._should_stop))
        if self._is_free("snapshots") and (run_id := snapshots.due()):
            self._start("snapshots", lambda: snapshots.take(run_id))

    def _is_free(self, name: str) -> bool:
        return name not in self._threads or not self._threads[name].is_alive()

    def _start(self, name: str, work: Callable[[], object]) -> None:
        def run() -> None:
            try:
                with suppress(NotFoundError):
                    work()
            except Exception:
                logger.exception("Work on %s failed", name)
            finally:
                connection.close()

        self._threads[name] = threading.Thread(target=run, name=name, daemon=True)
        self._threads[name].start()
