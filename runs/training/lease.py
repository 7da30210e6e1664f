"""The lease on a training job. A step can take far longer than a lease, so a thread renews it."""

import threading
from collections.abc import Callable
from typing import Self

from django.conf import settings
from django.db import connection

from runs.db import outages
from runs.db.bulk import OUTAGE
from runs.jobs.lease import Lease, StoppedError, renew
from runs.models import Status, Training

RENEW_SECONDS = 2.0


class TrainingLease(Lease[Training]):
    def __init__(self, training: Training, should_stop: Callable[[], bool]) -> None:
        super().__init__(training, should_stop)
        self.spend: Callable[[], float] = lambda: training.spent_usd
        """Gives the total spend so far. It is stored at each renewal, so that a killed process loses none of it."""
        self._status: str | None = Status.RUNNING
        self._renewing = threading.Lock()
        self._released = threading.Event()
        self._thread = threading.Thread(target=self._keep_renewing, name="lease", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._released.set()
        self._thread.join()

    def renew(self) -> None:
        with self._renewing:
            renew(self.held, spent_usd=self.spend())

    def check(self) -> None:
        """Also raise if the last renewal found the job cancelled or taken over."""
        if self._status is None:
            raise self._lost()
        if self._status != Status.RUNNING:
            raise StoppedError("It was interrupted.")
        super().check()

    def _keep_renewing(self) -> None:
        while not self._released.wait(min(RENEW_SECONDS, settings.LEASE_SECONDS / 3)):
            try:
                self.renew()
                self._status = self.held.values_list("status", flat=True).first()
            except OUTAGE as error:
                outages.note(error)
        connection.close()
