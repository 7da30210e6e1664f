"""Workers' heartbeats, and the work that waits on a queue with no live worker."""

import atexit
import os
import socket
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cache

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from evalhub.engine.core.text import clean_text
from evalhub.engine.training.extra import is_installed
from runs.jobs.processes import Liveness, liveness, this_process
from runs.models import ACTIVE, Job, Queue, Stage
from runs.operations.models import Heartbeat

FORGET_AFTER_SECONDS = 3600


def send_heartbeat(queues: Collection[str]) -> None:
    """Say that this process serves these queues. It writes three times a lease, however often it is called."""
    now, own = time.time(), Heartbeat.objects.filter(process=this_process())
    if own.filter(seen_at__gt=now - settings.LEASE_SECONDS / 3).exists():
        return
    state = {"queues": list(queues), "seen_at": now, "alive_until": now + settings.LEASE_SECONDS}
    if not own.update(**state):
        state["can_train"] = Queue.GPU in queues and is_installed()
        row = Heartbeat(process=this_process(), host=clean_text(socket.gethostname()), pid=os.getpid(), **state)
        Heartbeat.objects.bulk_create([row], ignore_conflicts=True)
        Heartbeat.objects.filter(alive_until__lt=now - FORGET_AFTER_SECONDS).delete()
        _sign_off_at_exit()


@cache
def _sign_off_at_exit() -> None:
    @atexit.register
    def sign_off() -> None:
        with suppress(Exception):  # if the row stays, it only lapses later
            Heartbeat.objects.filter(process=this_process()).delete()


def is_alive(worker: Heartbeat) -> bool:
    return worker.alive_until > time.time() and liveness(worker.process) is not Liveness.DEAD


def live_workers() -> list[Heartbeat]:
    return [worker for worker in Heartbeat.objects.filter(alive_until__gt=time.time()) if is_alive(worker)]


def has_trainer() -> bool:
    return any(worker.can_train for worker in live_workers())


def unattended_stages() -> QuerySet[Stage]:
    """The stages with work on a queue that no worker serves. One that a command owns needs no worker."""
    served = {queue for worker in live_workers() for queue in worker.queues}
    has_jobs = Exists(Job.objects.filter(stage=OuterRef("pk")))
    return Stage.objects.filter(has_jobs, status__in=ACTIVE, owner="").exclude(queue__in=served)


def missing_worker(run_id: int, grading_id: int | None) -> str:
    """A message if the run, this grading or a follower waits on a queue that no worker serves, or else ""."""
    awaited = Q(grading=None) | Q(grading=grading_id) | Q(grading__lead=grading_id or 0)
    queues = set(unattended_stages().filter(awaited, run=run_id).values_list("queue", flat=True))
    return no_worker_on(queues) if queues else ""


def no_worker_on(queues: Collection[str]) -> str:
    names = sorted(queues)
    where = f"the {' and '.join(names)} queue{'s' * (len(names) > 1)}"
    return f"Work is waiting on {where}, which no worker serves. Start one: evalhub worker --queues {','.join(names)}"
