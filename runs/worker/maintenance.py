"""A worker's heavy work, each kind on its own thread: imports, traces, indexing, figures, webhooks and training."""

import logging
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NamedTuple

from django.db import connection

from evalhub.engine.core.errors import NotFoundError
from runs.analysis import snapshots
from runs.jobs import deliveries
from runs.models import Queue
from runs.overview import standings
from runs.search import indexing
from runs.training import jobs as trainings
from runs.transfer.imports import jobs, live
from runs.webhooks.sending import send_due

logger = logging.getLogger(__name__)


class Task(NamedTuple):
    queue: Queue
    find: Callable[[], Any]
    """Returns what is due, or something false."""
    run: Callable[[Any, Callable[[], bool]], object]
    """Takes what was found, and `should_stop`."""


TASKS = {
    "imports": Task(Queue.DEFAULT, jobs.claimable, lambda free, should_stop: jobs.work_on(free[0], should_stop)),
    "traces": Task(Queue.DEFAULT, live.stale_traces, lambda stale, _: live.rebuild(stale)),
    "index": Task(Queue.DEFAULT, indexing.is_due, lambda _, should_stop: indexing.keep_up(should_stop)),
    "snapshots": Task(Queue.DEFAULT, snapshots.due, lambda run_id, _: snapshots.take(run_id)),
    "standings": Task(Queue.DEFAULT, standings.due, standings.keep_up),
    "webhooks": Task(Queue.DEFAULT, lambda: deliveries.due().exists(), lambda _, should_stop: send_due(should_stop)),
    "training": Task(Queue.GPU, trainings.claimable, trainings.supervise),
}


def queue_with_maintenance(queues: Collection[str]) -> str | None:
    return next((task.queue for task in TASKS.values() if task.queue in queues and task.find()), None)


class Maintenance:
    def __init__(self, queues: Collection[str], should_stop: Callable[[], bool]) -> None:
        self._queues, self._should_stop = queues, should_stop
        self._threads: dict[str, threading.Thread] = {}

    @property
    def busy_with(self) -> set[str]:
        return {name for name, thread in self._threads.items() if thread.is_alive()}

    def start_due(self) -> None:
        for name, task in TASKS.items():
            if task.queue in self._queues and name not in self.busy_with and (found := task.find()):
                self._threads[name] = threading.Thread(target=self._run, args=(name, found), name=name, daemon=True)
                self._threads[name].start()

    def _run(self, name: str, found: object) -> None:
        try:
            with suppress(NotFoundError):
                TASKS[name].run(found, self._should_stop)
        except Exception:
            logger.exception("Work on %s failed", name)
        finally:
            connection.close()
