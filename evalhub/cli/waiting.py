"""Sees work through from the command line: waits for it, and turns Ctrl-C into a pause."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from types import FrameType

from evalhub.cli.connection import connect
from evalhub.cli.output import UNFINISHED
from evalhub.cli.summaries import finish, print_summary
from evalhub.client.progress import say
from evalhub.client.waiting import wait_for_runs
from evalhub.operations.summaries import ACTIVE, Summary

POLL_SECONDS = 0.6


def see_through(run: int, grading: int | None = None) -> int:
    """Print a run's summary once it is over or interrupted, and return the exit status."""
    [summary] = wait_for([run], grading)
    if summary.status not in ACTIVE:
        return finish(summary, grading)
    print_summary(summary)
    say(f"Run {run} goes on in its workers. To stop it: evalhub cancel {run}")
    return UNFINISHED


def wait_for(runs: Sequence[int], grading: int | None = None) -> list[Summary]:
    """The runs' summaries, once all are over or the wait is interrupted."""
    with interruption() as interrupted, redirect_stdout(sys.stderr):  # what the user's code prints is not the result
        return wait_for_runs(connect(), runs, grading, interrupted)


def wait_while(runs: Sequence[int], is_busy: Callable[[], bool]) -> None:
    """Wait for work on these runs that no summary shows, such as an audit."""
    with interruption() as interrupted, connect().working(runs) as pause:
        while is_busy() and not pause(POLL_SECONDS, interrupted):
            pass


@contextmanager
def interruption() -> Iterator[threading.Event]:
    """A block in which SIGINT and SIGTERM set an event. A second one ends the process at once."""
    interrupted = threading.Event()

    def handle(number: int, frame: FrameType | None) -> None:
        interrupted.set()
        signal.signal(number, signal.SIG_DFL)

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
