from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.rubric_shapes import Shape
from evalhub.api.strictness import Route
from runs.admin.health import health


class DatabaseHealth(Shape):
    engine: str
    version: str
    latency_s: float
    bytes: int
    free_bytes: int | None
    """On SQLite's disk."""


class BrokerHealth(Shape):
    latency_s: float | None
    error: str | None


class StuckRun(Shape):
    id: int
    name: str


class QueueHealth(Shape):
    name: str
    waiting: int
    """Jobs: rollouts to generate or to grade. Those of paused runs are not counted."""
    running: int
    workers: int
    stuck_runs: list[StuckRun]
    """The first 20 that wait on it while it has no worker."""


class WorkerHealth(Shape):
    host: str
    pid: int
    queues: list[str]
    alive: bool
    silent_s: float
    """Since its last heartbeat."""
    jobs: int


class Health(Shape):
    ok: bool
    problems: list[str]
    version: str
    database: DatabaseHealth
    broker: BrokerHealth | None
    """Null without REDIS_URL."""
    queues: list[QueueHealth]
    workers: list[WorkerHealth]
    imports_waiting: int


class Status(Route):
    @extend_schema(responses=Health)
    def get(self, request: Request) -> Response:
        """The health of the database, the broker and the workers, and the depth of each queue."""
        return Response(health())
