"""Serves one scenario to an outside agent. It is a run like any other, whose agent is whoever connects."""

import asyncio
import os
import signal
import sys
import threading
import time
from contextlib import redirect_stdout, suppress
from typing import Any

import click

from evalhub import bootstrap
from evalhub.cli import options
from evalhub.cli.flags import flags_of
from evalhub.cli.in_process import LocalTransport
from evalhub.cli.output import UNFINISHED
from evalhub.cli.shared_flags import project_option
from evalhub.cli.summaries import finish
from evalhub.cli.waiting import interruption
from evalhub.client.keywords import storing
from evalhub.client.progress import say
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import clean_text
from evalhub.engine.rollouts.outside import agents
from evalhub.engine.rollouts.serving import over_http, over_stdio
from evalhub.engine.rollouts.task import Task
from evalhub.operations.runs import DeleteRun, GetRun, StartRun
from evalhub.operations.settings import GradingChoice
from evalhub.operations.suites import FindSuite
from runs.models import ACTIVE, Suite
from runs.suites.storing import find_suite, store_alone
from runs.worker import BackgroundWorker

AGENT = "mcp-client"
POLL_SECONDS = 0.1
LAST_REPLY_SECONDS = 1.0
A_DAY = 86_400


class Session:
    """The server has a thread of its own, so that it can go on answering after the rollout is stored."""

    def __init__(self, port: int | None) -> None:
        self.port, self.is_used, self.closed = port, False, threading.Event()

    async def solve(self, task: Task) -> None:
        self._task = task
        threading.Thread(target=asyncio.run, args=[self._serve(task)], daemon=True).start()
        await self._until_over(task)

    async def _until_over(self, task: Task) -> None:
        while not task.is_over and not self.closed.is_set():  # noqa: ASYNC110 (they are set from other threads)
            await asyncio.sleep(POLL_SECONDS)

    def _called(self) -> None:
        if not self.is_used:  # a client may start its servers long before it has work for them
            self._task.start_clock()
        self.is_used = True

    async def _serve(self, task: Task) -> None:
        try:
            if self.port is None:
                await over_stdio(task, self._called)
                return
            async with over_http(task, self.port, self._called) as address:
                say(f"Connect: {address}")
                await self._until_over(task)
                await asyncio.sleep(LAST_REPLY_SECONDS)
        except OSError as error:
            say(f"Error: it cannot be served. {error.strerror}.")
        finally:
            self.closed.set()


def _outlive_the_client() -> None:
    """A client kills its server a few seconds after it leaves, which may be too soon for grading.

    So the work goes on in a child, outside the client's process group. The parent passes on signals and its status.
    """
    if not hasattr(os, "fork"):
        return
    if not (child := os.fork()):
        os.setsid()
        return

    def pass_on(number: int, frame: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(child, number)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, pass_on)
    os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _one_row(whole: Suite, row_id: str) -> Suite:
    """A suite of the row with this id, or of the only row."""
    rows = whole.rows.order_by("position")
    row = rows.filter(**{"name": clean_text(row_id)} if row_id else {}).first()
    if not row or not (row_id or whole.size == 1):
        ids = ", ".join(rows.values_list("name", flat=True)[:10])
        raise NotFoundError(f"Choose one of the {whole.size:,} scenarios in {whole} (--id): {ids}.")
    return store_alone(row) if whole.size > 1 else whole


_FIELDS = ("name", "seed", "max_steps", "latency", "notifications", "noise", "delegate", *GradingChoice.model_fields)


@flags_of(
    StartRun,
    only=[name for name in StartRun.model_fields if name in _FIELDS or name.startswith("helper_")],
    without=options.SPELLED_OTHERWISE,
    remote=False,
)
@click.argument("scenario")
@click.option("--id", "row_id", help="Which row, if SCENARIO has several.")
@click.option("--port", type=click.IntRange(0, 65535), help="Serve HTTP on loopback, in place of standard input.")
@options.grading_shorthands
@options.latency_option
@options.plugin_option
@project_option
def command(scenario: str, row_id: str = "", port: int | None = None, **flags: Any) -> int:
    """Serve SCENARIO, a file or a suite's name, to any MCP client, and store the graded rollout."""
    if port is None:
        _outlive_the_client()
    bootstrap.start()
    transport, session = LocalTransport(), Session(port)
    transport.project = click.get_current_context().meta.get("project") or ""
    agents.register(AGENT, session.solve)
    with storing(transport, StartRun, flags | {"suite": scenario, "agent": AGENT, "timeout": A_DAY}) as fields:
        named = fields["suite"]
        suite = find_suite(named if isinstance(named, int) else transport.call(FindSuite(reference=named)).id)
        run_id = transport.call(StartRun.parse(fields | {"suite": _one_row(suite, row_id).pk})).id
    with interruption() as interrupted:
        with BackgroundWorker(own_work=True):
            while (progress := transport.progress(run_id, None)) is None or progress.status in ACTIVE:
                if interrupted.is_set():  # a client that leaves sends a signal, and its rollout is still graded
                    session.closed.set()
                time.sleep(POLL_SECONDS)
        if not session.is_used and session.closed.is_set():
            transport.call(DeleteRun(run=run_id))
            say("No tool was called, so nothing is stored.")
            return UNFINISHED
        with redirect_stdout(sys.stderr if port is None else sys.stdout):
            status = finish(transport.call(GetRun(run=run_id)), None)
        while session.is_used and not session.closed.is_set() and not interrupted.wait(POLL_SECONDS):
            pass
    return status
