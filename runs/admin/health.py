"""An installation's health, as the status page, its route and `evalhub status` show it, and its response cache."""

import shutil
import time
from collections import Counter
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Count

from evalhub import __version__
from evalhub.accounts.scope import widened
from evalhub.engine.core.text import shorten
from evalhub.engine.training.extra import NO_EXTRA
from evalhub.operations.installation import (
    BrokerHealth,
    ClearCache,
    ClearedCache,
    DatabaseHealth,
    GetStatus,
    Health,
    QueueHealth,
    StuckRun,
    WorkerHealth,
)
from runs.admin.tables import execute
from runs.db import space
from runs.jobs.caller import Caller
from runs.jobs.workers import has_trainer, is_alive, no_worker_on, unattended_stages
from runs.models import ACTIVE, CachedResponse, Import, Job, Queue, Run, Stage, Status, Training
from runs.operations.models import Heartbeat

BROKER_SECONDS = 2
LOW_DISK_BYTES = 256 * 2**20
RUNS_NAMED = 20


def health(request: GetStatus, caller: Caller) -> Health:
    """Its counts and names are those of the projects that the caller may see."""
    with widened():
        return _health()


def _health() -> Health:
    database, broker, workers = _database(), _broker(), _workers()
    queues = _queues(workers)
    problems = []
    if database.free_bytes is not None and database.free_bytes < LOW_DISK_BYTES:
        problems.append("The database's disk is nearly full. Make room, or delete some runs.")
    if broker and broker.error:
        problems.append(f"Redis cannot be reached, so new work waits: {broker.error}")
    stuck = {queue.name for queue in queues if queue.stuck_runs}
    if Training.objects.filter(status=Status.QUEUED, is_owned=False).exists() and not has_trainer():
        if any(queue.name == Queue.GPU and queue.workers for queue in queues):
            problems.append(f"A training is waiting, and no worker on the gpu queue can do it. {NO_EXTRA}")
        else:
            stuck.add(Queue.GPU)
    if stuck:
        problems.append(no_worker_on(stuck))
    return Health(
        ok=not problems,
        problems=problems,
        version=__version__,
        database=database,
        broker=broker,
        queues=queues,
        workers=workers,
        imports_waiting=Import.objects.exclude(upload="").filter(status=Status.QUEUED).count(),
    )


def _database() -> DatabaseHealth:
    connection.ensure_connection()
    began = time.monotonic()
    execute("SELECT 1")
    latency = time.monotonic() - began
    is_file = connection.vendor == "sqlite"
    return DatabaseHealth(
        engine=connection.display_name,
        version=".".join(map(str, connection.get_database_version())),
        latency_s=latency,
        bytes=space.database_bytes(),
        free_bytes=shutil.disk_usage(connection.settings_dict["NAME"]).free if is_file else None,
    )


def _broker() -> BrokerHealth | None:
    if not settings.REDIS_URL:
        return None
    from kombu import Connection

    limits = {"socket_connect_timeout": BROKER_SECONDS, "socket_timeout": BROKER_SECONDS}
    try:
        with Connection(settings.REDIS_URL, transport_options=limits) as broker:
            channel: Any = broker.channel()
            began = time.monotonic()
            channel.client.ping()
            return BrokerHealth(latency_s=time.monotonic() - began, error=None)
    except Exception as error:  # redis and kombu share no base class
        return BrokerHealth(latency_s=None, error=shorten(str(error)))


def _workers() -> list[WorkerHealth]:
    held = Counter(Job.objects.filter(lease_until__isnull=False).values_list("worker", flat=True))
    return [
        WorkerHealth.of(
            worker,
            alive=is_alive(worker),
            silent_s=round(max(time.time() - worker.seen_at, 0), 1),
            jobs=held[worker.process],
        )
        for worker in Heartbeat.objects.order_by("host", "pid")
        if worker.queues
    ]


def _queues(workers: list[WorkerHealth]) -> list[QueueHealth]:
    jobs = Job.objects.filter(stage__in=Stage.objects.filter(status__in=ACTIVE))
    counts = jobs.values_list("stage__queue").annotate(Count("id"), Count("lease_until"))
    depths = {queue: {"waiting": total - held, "running": held} for queue, total, held in counts}
    stuck = list(unattended_stages().values_list("queue", "run"))
    return [
        QueueHealth(
            name=name,
            **depths.get(name, {"waiting": 0, "running": 0}),
            workers=sum(worker.alive and name in worker.queues for worker in workers),
            stuck_runs=_runs([run for queue, run in stuck if queue == name]),
        )
        for name in Queue.values
    ]


def _runs(ids: list[int]) -> list[StuckRun]:
    return list(map(StuckRun.of, Run.objects.filter(pk__in=ids).order_by("id").only("name")[:RUNS_NAMED]))


def clear_cache(request: ClearCache, caller: Caller) -> ClearedCache:
    return ClearedCache(cleared=CachedResponse.objects.all().delete()[0])
