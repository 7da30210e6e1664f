"""Carries out operations on this machine's installation, in the command's own process."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial

import click
from django.conf import settings
from django.db import connection, transaction

from evalhub.client.progress import say
from evalhub.client.transport import Pause, R, ShowStep, Transport
from evalhub.operations.base import Listing, Operation, in_project
from evalhub.operations.summaries import Progress
from runs.db.bulk import OUTAGE
from runs.db.outages import cause_of
from runs.dispatch import dispatch
from runs.execution.control import pause_own_work
from runs.jobs.caller import Caller
from runs.jobs.deliveries import sender
from runs.jobs.processes import this_process
from runs.jobs.recovery import sweep
from runs.models import Stage, Training
from runs.results.progress import progress_of
from runs.worker import BackgroundWorker

POLL_SECONDS = 0.05


class LocalTransport(Transport):
    reads_files_in_place = True

    def __init__(self) -> None:
        self.address = settings.PUBLIC_URL

    def call(self, request: Operation[R]) -> R:
        if request.route.method == "GET":
            sweep()  # there may be no worker to notice that another has died
        result = dispatch(in_project(request, self.project), Caller.local())
        if isinstance(request, Listing):
            result = list(map(result.result_of, result.queryset.order_by(result.order)[: request.limit or None]))
        return result

    def progress(self, run: int, grading: int | None) -> Progress | None:
        try:
            if not self.is_working:
                sweep()
            return progress_of(run, grading)
        except OUTAGE:
            connection.close()
            return None

    def transaction(self, *uploads: object) -> AbstractContextManager[object]:
        for upload in uploads:
            getattr(upload, "suite", None)  # a file is read first, so that SQLite's write lock is not held meanwhile
        return transaction.atomic()

    @contextmanager
    def working(self, runs: Sequence[int]) -> Iterator[Pause]:
        self.is_working = Stage.objects.filter(owner=this_process()).exists()
        if not self.is_working:
            with super().working(runs) as pause:
                yield pause
            return
        sender.start_if_due()  # there may be no worker to retry what an earlier command could not send
        with BackgroundWorker(own_work=True) as worker:
            yield partial(_pause_beside, worker)
        self.is_working = False
        for run in runs:
            try:
                pause_own_work(run, this_process())
            except OUTAGE as error:
                say(f"The database failed ({cause_of(error)}). What it had stored is safe.")
                say(f"Once it is back, carry on: evalhub resume {run}")
                raise click.Abort from None

    def train(self, training: int, should_stop: Callable[[], bool], show: ShowStep) -> bool:
        from runs.training.working import work_on  # other commands start sooner without it

        if is_own := Training.objects.filter(pk=training, worker=this_process()).exists():
            work_on(training, should_stop, show)
        return is_own


def _pause_beside(worker: BackgroundWorker, seconds: float, interrupted: threading.Event) -> bool:
    """A pause that is cut short when the worker has nothing left to do, for then the run is probably over."""
    until = time.monotonic() + seconds
    while time.monotonic() < until and not interrupted.is_set() and not worker.runs_out_within(POLL_SECONDS):
        pass
    return interrupted.is_set() or not worker.is_alive
