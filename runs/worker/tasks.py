"""Runs the worker under Celery. A repeated or lost message is harmless, because a task must still claim rows."""

import logging
import threading
import time
from contextlib import suppress
from typing import Any

from celery import signals
from celery.worker import state
from django.db import connection

from evalhub.celery import app
from runs.db import outages
from runs.db.bulk import OUTAGE
from runs.jobs.recovery import sweep
from runs.jobs.stages import DRAIN_TASK, wake
from runs.jobs.workers import send_heartbeat
from runs.worker import Worker
from runs.worker.loop import SWEEP_SECONDS, claimable_stages
from runs.worker.maintenance import queue_with_maintenance

logger = logging.getLogger(__name__)
CLAIM_SECONDS = 900.0
IDLE_SECONDS = 1.0
_draining = threading.Event()


def _queues() -> list[str]:
    return list(app.amqp.queues.consume_from)


def _is_shutting_down() -> bool:
    # Each is None, or the exit status, which may be 0.
    return any(flag is not None and flag is not False for flag in (state.should_stop, state.should_terminate))


@app.task(name=DRAIN_TASK)
def drain() -> None:
    """Serve all of this worker's queues, so that a long run on one does not starve another."""
    _draining.set()
    try:
        with suppress(*OUTAGE):
            if stage := claimable_stages(_queues()).first():
                wake(stage.queue)  # one message wakes one worker, so each wakes the next
        connection.close()
        Worker(_queues(), should_stop=_is_shutting_down, idle_seconds=IDLE_SECONDS, claim_seconds=CLAIM_SECONDS).run()
    finally:
        _draining.clear()


@signals.worker_ready.connect
def _start_polling(**_: Any) -> None:
    threading.Thread(target=_poll, name="polling", daemon=True).start()


def _poll() -> None:
    """While this worker is idle, look for work that no message announced: freed, postponed, or more than one can do."""
    while True:
        try:
            if not _draining.is_set():
                send_heartbeat(_queues())
                sweep()
                if stage := claimable_stages(_queues()).first():
                    wake(stage.queue)
                elif queue := queue_with_maintenance(_queues()):
                    wake(queue)
        except OUTAGE as error:
            outages.note(error)
        except Exception as error:
            logger.warning("Looking for work failed: %s", error)
            connection.close()
        time.sleep(SWEEP_SECONDS)
