"""Sees a run through: does its work or watches others do it, shows progress, and handles Ctrl-C."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stdout
from types import FrameType

import click

from evalhub.cli.hub import Document, Hub
from evalhub.cli.output import UNFINISHED, say
from evalhub.cli.progress import run_progress
from evalhub.cli.summaries import finish, print_summary
from runs.db.bulk import OUTAGE
from runs.db.outages import cause_of
from runs.execution.control import pause_own_work
from runs.models import ACTIVE
from runs.results.progress import Progress
from runs.worker import BackgroundWorker

POLL_SECONDS = 0.2


def see_through(hub: Hub, run_id: int, grading_id: int | None) -> int:
    """Print the summary once the run is over or interrupted, and return the exit status."""
    [summary] = wait_for(hub, [run_id], grading_id)
    if summary["status"] not in ACTIVE:
        return finish(summary, grading_id)
    print_summary(summary)
    say(f"Run {run_id} goes on in its workers. To stop it: evalhub cancel {run_id}")
    return UNFINISHED


def wait_for(hub: Hub, run_ids: list[int], grading_id: int | None) -> list[Document]:
    """Their summaries, once all are over or the wait is interrupted."""
    with interruption() as interrupted, ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # what the user's own code prints is not the result
        worker = stack.enter_context(BackgroundWorker(own_work=True)) if hub.owner else None
        show = stack.enter_context(run_progress())
        _wait(lambda: _together([hub.progress(id_, grading_id) for id_ in run_ids]), show, interrupted, worker)
    _let_go(hub, run_ids)
    return [hub.summary(run_id, grading_id) for run_id in run_ids]


def wait_while(hub: Hub, run_ids: list[int], is_busy: Callable[[], bool]) -> None:
    """For work on these runs that no summary shows."""
    with interruption() as interrupted, BackgroundWorker(own_work=True) if hub.owner else nullcontext():
        while is_busy() and not interrupted.wait(POLL_SECONDS * 3):
            pass
    _let_go(hub, run_ids)


def _let_go(hub: Hub, run_ids: list[int]) -> None:
    for run_id in run_ids if hub.owner else ():
        try:
            pause_own_work(run_id, hub.owner, "It was interrupted.")
        except OUTAGE as error:
            say(f"The database failed ({cause_of(error)}). What it had stored is safe.")
            say(f"Once it is back, carry on: evalhub resume {run_id}")
            raise click.Abort from None


def _together(each: list[Progress | None]) -> Progress | None:
    parts = [part for part in each if part]
    if len(parts) < len(each):
        return None
    counts = {name: sum(getattr(part, name) for part in parts) for name in ("rollouts", "finished", "errors", "graded")}
    leading = next((part for part in parts if part.status in ACTIVE), parts[0])
    return Progress(leading.status, leading.reason, in_flight=any(part.in_flight for part in parts), **counts)


def _wait(
    look: Callable[[], Progress | None],
    show: Callable[[Progress], None],
    interrupted: threading.Event,
    worker: BackgroundWorker | None,
) -> None:
    reason = ""
    while not interrupted.is_set() and (worker is None or worker.is_alive):
        began = time.monotonic()
        if progress := look():
            show(progress)
            if progress.status not in ACTIVE and not progress.in_flight:
                return
            if progress.status in ACTIVE and progress.reason and progress.reason != reason:
                say(reason := progress.reason)
        # Counting a large run takes a while, and should not take much from the run itself.
        _pause(min(max(POLL_SECONDS, (time.monotonic() - began) * 20), 2.0), interrupted, worker)


def _pause(seconds: float, interrupted: threading.Event, worker: BackgroundWorker | None) -> None:
    """It is cut short when the worker has nothing left to do, for then the run is probably over."""
    if worker is None:
        interrupted.wait(seconds)
        return
    until = time.monotonic() + seconds
    while time.monotonic() < until and not interrupted.is_set():
        if worker.runs_out_within(POLL_SECONDS / 4):
            return


@contextmanager
def interruption() -> Iterator[threading.Event]:
    interrupted = threading.Event()

    def handle(number: int, frame: FrameType | None) -> None:
        interrupted.set()
        signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
