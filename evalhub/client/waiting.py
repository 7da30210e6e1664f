"""Waits for runs to end, and shows their progress."""

import threading
import time
from collections.abc import Sequence
from contextlib import nullcontext

from evalhub.client.progress import run_progress, say
from evalhub.client.transport import Transport
from evalhub.operations.runs import GetRun
from evalhub.operations.summaries import ACTIVE, Progress, Summary

POLL_SECONDS = 0.2


def wait_for_runs(
    transport: Transport, runs: Sequence[int], grading: int | None, interrupted: threading.Event, is_shown: bool = True
) -> list[Summary]:
    """The runs' summaries, once all are over or `interrupted` is set."""
    reason = ""
    with transport.working(runs) as pause, run_progress() if is_shown else nullcontext(lambda progress: None) as show:
        while True:
            began = time.monotonic()
            if progress := _together([transport.progress(run, grading) for run in runs]):
                show(progress)
                if progress.status not in ACTIVE and not progress.in_flight:
                    break
                if progress.status in ACTIVE and progress.reason and progress.reason != reason:
                    say(reason := progress.reason)
            # Counting a large run takes a while, and should not take much from the run itself.
            if pause(min(max(POLL_SECONDS, (time.monotonic() - began) * 20), 2.0), interrupted):
                break
    return [transport.call(GetRun(run=run, grading=grading)) for run in runs]


def _together(each: list[Progress | None]) -> Progress | None:
    """The sum of several runs' progress, with the status of one that is still active. None if any is unknown."""
    parts = [part for part in each if part]
    if len(parts) < len(each):
        return None
    counts = {name: sum(getattr(part, name) for part in parts) for name in ("rollouts", "finished", "errors", "graded")}
    leading = next((part for part in parts if part.status in ACTIVE), parts[0])
    return leading.model_copy(update=counts | {"in_flight": any(part.in_flight for part in parts)})
