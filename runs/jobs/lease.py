"""A process's hold on an import job."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import transaction

from evalhub.engine.core.errors import EvalHubError
from runs.models import Import

REPORT_SECONDS = 0.5


class LostError(EvalHubError):
    """The job has been given to another process."""


class StoppedError(EvalHubError):
    """This process is shutting down."""


def lease_end() -> float:
    """Longer than a rollout's lease, because parsing one large document cannot be interrupted to renew it."""
    return time.time() + 10 * float(settings.LEASE_SECONDS)


@contextmanager
def holding(job: Import, *fields: str) -> Iterator[None]:
    """A transaction that goes ahead only while the claim holds. It renews the lease, and saves these fields."""
    values = {"lease_until": lease_end()} | {name: getattr(job, name) for name in fields}
    with transaction.atomic():
        if not Import.objects.filter(pk=job.pk, claim=job.claim).update(**values):
            raise LostError(f"{job} was taken over by another process.")
        yield


class Lease:
    def __init__(
        self, job: Import, should_stop: Callable[[], bool] = bool, show: Callable[[float], object] = bool
    ) -> None:
        self.job = job
        self._should_stop, self._show = should_stop, show
        self._reported_at = time.monotonic()

    @contextmanager
    def write(self, *fields: str) -> Iterator[None]:
        with holding(self.job, "progress", *fields):
            yield
        self._reported_at = time.monotonic()

    def save(self, *fields: str) -> None:
        with self.write(*fields):
            pass

    def advance(self, progress: float) -> None:
        """Cheap enough to call for every record."""
        if self._should_stop():
            raise StoppedError("The import was interrupted.")
        self.job.progress = max(progress, self.job.progress)
        self._show(self.job.progress)
        if time.monotonic() - self._reported_at > REPORT_SECONDS:
            self.save()
