"""A process's hold on a training job. A step can take far longer than a lease, so a thread renews it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet

from evalhub.engine.core.errors import HaltError
from runs.db import outages
from runs.db.bulk import OUTAGE
from runs.jobs.lease import LostError
from runs.models import Status, Training

T = TypeVar("T")
LOOK_SECONDS = 2.0


class StoppedError(HaltError):
    """It was cancelled, or this process is shutting down."""


def lease_end() -> float:
    return time.time() + 2 * float(settings.LEASE_SECONDS)


def patiently(work: Callable[[], T], should_stop: Callable[[], bool]) -> T:
    """Wait out a database that is down. `work` must be safe to repeat."""
    while True:
        try:
            return work()
        except OUTAGE as error:
            if should_stop():
                raise
            outages.note(error)
            connection.close()
            time.sleep(outages.RETRY_SECONDS)


class Lease:
    def __init__(self, training: Training, should_stop: Callable[[], bool]) -> None:
        self.training, self.should_stop = training, should_stop
        self._status: str | None = Status.RUNNING
        self.spend: Callable[[], float] = lambda: training.spent_usd
        """The total so far. It is stored at each renewal, so that a killed process loses none of it."""
        self._counting = threading.Lock()
        self._released = threading.Event()
        self._thread = threading.Thread(target=self._keep, name="lease", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._released.set()
        self._thread.join()

    @property
    def held(self) -> QuerySet[Training]:
        return Training.objects.filter(pk=self.training.pk, claim=self.training.claim)

    def _keep(self) -> None:
        while not self._released.wait(min(LOOK_SECONDS, settings.LEASE_SECONDS / 3)):
            try:
                self.held.update(lease_until=lease_end())
                self.count_spend()
                self._status = self.held.values_list("status", flat=True).first()
            except OUTAGE as error:
                outages.note(error)
                connection.close()
        connection.close()

    def check(self) -> None:
        """It does not touch the database."""
        if self._status is None:
            raise LostError(f"Training {self.training.pk} was taken over by another process.")
        if self._status != Status.RUNNING or self.should_stop():
            raise StoppedError("It was interrupted.")

    @contextmanager
    def write(self, **fields: Any) -> Iterator[None]:
        """A transaction that goes ahead only while the claim holds. It sets these fields."""
        with transaction.atomic():
            if not self.held.update(lease_until=lease_end(), **fields):
                self._status = None
                self.check()
            yield
        for name, value in fields.items():
            setattr(self.training, name, value)

    def count_spend(self) -> None:
        with self._counting:
            self.held.update(spent_usd=self.spend())
