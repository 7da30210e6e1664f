"""An installation's health, and its response cache."""

from evalhub.operations.base import Operation, Result, Route


class DatabaseHealth(Result):
    engine: str
    version: str
    latency_s: float
    bytes: int
    free_bytes: int | None
    """The room left on SQLite's disk. Null for PostgreSQL."""


class BrokerHealth(Result):
    latency_s: float | None
    error: str | None


class StuckRun(Result):
    id: int
    name: str


class QueueHealth(Result):
    name: str
    waiting: int
    """The jobs that wait: rollouts to generate or to grade. Those of paused runs are not counted."""
    running: int
    workers: int
    stuck_runs: list[StuckRun]
    """The first 20 runs that wait on the queue while it has no worker."""


class WorkerHealth(Result):
    host: str
    pid: int
    queues: list[str]
    alive: bool
    silent_s: float
    """Seconds since the worker's last heartbeat."""
    jobs: int


class Health(Result):
    ok: bool
    problems: list[str]
    version: str
    database: DatabaseHealth
    broker: BrokerHealth | None
    """Null without REDIS_URL."""
    queues: list[QueueHealth]
    workers: list[WorkerHealth]
    imports_waiting: int


class GetStatus(Operation[Health]):
    """The health of the database, the broker and the workers, and the depth of each queue."""

    route = Route("GET status/", "runs.admin.health:health")


class ClearedCache(Result):
    cleared: int


class ClearCache(Operation[ClearedCache]):
    """Forget every reply stored by runs with --cache. The runs themselves stay."""

    route = Route("DELETE cache/", "runs.admin.health:clear_cache")
