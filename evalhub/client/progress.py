"""Messages and progress on standard error: a bar in a terminal or a notebook, and a line now and then in a log."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalhub.operations.summaries import Progress

LOG_SECONDS = 10
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_terminal = threading.Lock()
"""Held while a bar is drawn. Other runs that are waited for at the same time write lines."""


def inert(text: str) -> str:
    """The text without control characters: what comes from files and models must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def say(*messages: str) -> None:
    for message in messages:
        print(inert(message), file=sys.stderr, flush=True)


@contextmanager
def run_progress() -> Iterator[Callable[["Progress"], None]]:
    if "ipykernel" in sys.modules and (shell := sys.modules["IPython"].get_ipython()) and hasattr(shell, "kernel"):
        yield _notebook_bar()
        return
    if not sys.stderr.isatty() or _terminal.locked():
        log = now_and_then()
        yield lambda progress: log(_counts(progress))
        return
    with _terminal, _bar(counted=True) as bar:
        rollouts, graded = bar.add_task("Rollouts"), bar.add_task("Graded")

        def show(progress: "Progress") -> None:
            label = f"Rollouts ({progress.errors} in error)" if progress.errors else "Rollouts"
            bar.update(rollouts, completed=progress.finished, total=progress.rollouts, description=label)
            bar.update(graded, completed=progress.graded, total=progress.rollouts - progress.errors)

        yield show


def _counts(progress: "Progress") -> str:
    return f"{progress.finished:,} of {progress.rollouts:,} rollouts finished, {progress.graded:,} graded"


def _notebook_bar() -> Callable[["Progress"], None]:
    """A bar in a cell's output. It is plain HTML, so it needs no widgets."""
    output = sys.modules["IPython.display"].display({"text/plain": ""}, raw=True, display_id=True)

    def show(progress: "Progress") -> None:
        bar = f'<progress value="{progress.finished}" max="{progress.rollouts}"></progress> {_counts(progress)}'
        output.update({"text/plain": _counts(progress), "text/html": bar}, raw=True)

    return show


@contextmanager
def share_done(label: str) -> Iterator[Callable[[float], None]]:
    if not sys.stderr.isatty():
        log = now_and_then()
        yield lambda share: log(f"{label}: {share:.0%}")
        return
    with _bar(counted=False) as bar:
        task = bar.add_task(label, total=1.0)
        yield lambda share: bar.update(task, completed=share)


def _bar(counted: bool) -> Any:
    from rich import progress as columns
    from rich.console import Console

    return columns.Progress(
        columns.TextColumn("{task.description}"),
        columns.BarColumn(),
        columns.MofNCompleteColumn() if counted else columns.TaskProgressColumn(),
        columns.TimeElapsedColumn(),
        columns.TimeRemainingColumn(),
        console=Console(stderr=True),
        refresh_per_second=4,
        transient=True,
        redirect_stdout=False,
    )


def now_and_then() -> Callable[[str], None]:
    shown_at = time.monotonic()

    def log(line: str) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > LOG_SECONDS:
            shown_at = time.monotonic()
            say(line)

    return log
