"""Finds stages with work, and keeps a runner going for each."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet

from evalhub.engine.core.errors import EvalHubError, NotFoundError
from evalhub.engine.providers.budget import Budget
from runs.db import outages
from runs.db.bulk import OUTAGE
from runs.jobs import stages
from runs.jobs.database import Database
from runs.jobs.handler import handler_of
from runs.jobs.processes import this_process
from runs.jobs.recovery import release_handles, sweep
from runs.jobs.workers import send_heartbeat
from runs.models import ACTIVE, Job, Queue, Stage
from runs.worker.exchange import Directive, ExchangeRequest, ExchangeResponse, exchange, was_committed
from runs.worker.stage_runner import StageRunner

logger = logging.getLogger(__name__)
POLL_SECONDS = 0.2
LOCAL_POLL_SECONDS = 1.5
MAINTENANCE_SECONDS = 0.5
SWEEP_SECONDS = 2.0
MAX_COMMIT_DELAY = 0.1
LAST_TRIES_SECONDS = 10.0
"""How long a stopping worker waits for a database that is down."""


def claimable_stages(queues: Collection[str], owner: str = "") -> QuerySet[Stage]:
    free = Job.objects.filter(stage=OuterRef("pk"), worker="", not_before__lte=time.time())
    due = Stage.objects.filter(status__in=ACTIVE, owner=owner, queue__in=queues, not_before__lte=time.time())
    return due.filter(Exists(free)).exclude(after__status__in=ACTIVE).order_by("id")


class Worker:
    def __init__(
        self,
        queues: Collection[str] = tuple(Queue.values),
        *,
        own_work: bool = False,
        should_stop: Callable[[], bool] = lambda: False,
        idle_seconds: float = math.inf,
        claim_seconds: float = math.inf,
        maintenance: bool = False,
    ) -> None:
        """With `own_work` it takes the stages that belong to this process, and otherwise those that belong to none.
        It does imports if it serves the default queue, or with `maintenance`.

        It returns when `should_stop` says so, giving back what is unfinished; or once it has held nothing for
        `idle_seconds`; or, after `claim_seconds`, when it has finished what it holds.
        """
        self.name = this_process()
        self._queues = queues
        self._owner = self.name if own_work else ""
        self._should_stop = should_stop
        self._idle_seconds = idle_seconds
        self._claim_until = time.monotonic() + claim_seconds
        self._runners: dict[tuple[int, int], StageRunner] = {}
        self._looked_at = self._swept_at = self._maintenance_at = 0.0
        self._loop: asyncio.AbstractEventLoop | None = None
        self._news = asyncio.Event()
        self.ran_out = threading.Event()
        """Set whenever the worker has run out of work. Whoever waits for that clears it."""
        self._maintenance = None
        if not own_work:
            from runs.worker.maintenance import Maintenance  # `evalhub run` starts faster without the importers

            self._maintenance = Maintenance([*queues, Queue.DEFAULT] if maintenance else queues, should_stop)

    def run(self) -> None:
        asyncio.run(self._run())

    def wake(self) -> None:
        """Have the worker ask `should_stop` now. Any thread may call it."""
        if self._loop:
            with suppress(RuntimeError):  # it has stopped already
                self._loop.call_soon_threadsafe(self._news.set)

    async def _run(self) -> None:
        self._database = Database()
        self._loop = asyncio.get_running_loop()
        try:
            await self._work()
        finally:
            for runner in self._runners.values():
                runner.abort()
                await runner.handler.aclose()
            await self._database.close()

    async def _work(self) -> None:
        busy_at = time.monotonic()
        give_up_at, was_busy = math.inf, False
        while True:
            now = time.monotonic()
            if give_up_at == math.inf and self._should_stop():
                give_up_at, self._claim_until = now + LAST_TRIES_SECONDS, 0
                for runner in self._runners.values():
                    runner.abort()
            claiming = now < self._claim_until
            self._news.clear()
            try:
                await self._tick(claiming)
            except OUTAGE:
                for runner in self._runners.values():
                    runner.has_news = True
                await asyncio.sleep(outages.RETRY_SECONDS)
            except Exception:  # nothing restarts the worker inside `evalhub serve`
                logger.exception("The worker failed, and carries on")
                await asyncio.sleep(1)
            has_maintenance = bool(self._maintenance and self._maintenance.busy_with)
            is_busy = has_maintenance or any(runner.held or runner.has_news for runner in self._runners.values())
            if was_busy and not is_busy:
                self.ran_out.set()
            was_busy = is_busy
            if is_busy:
                busy_at = time.monotonic()
                if busy_at > give_up_at:
                    return
            elif not claiming or now - busy_at > self._idle_seconds:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), self._poll_seconds)
                await self._let_results_collect()

    @property
    def _poll_seconds(self) -> float:
        """How long to wait for news. Longer while only local models are at work: each poll takes CPU time from them."""
        busy = [runner.handler.clients for runner in self._runners.values() if runner.held or runner.has_news]
        if busy and all(clients and all(client.provider.in_process for client in clients) for clients in busy):
            return max(min(LOCAL_POLL_SECONDS, float(settings.LEASE_SECONDS) / 8), POLL_SECONDS)
        return POLL_SECONDS

    async def _let_results_collect(self) -> None:
        """Let results collect for a moment, and longer the more are coming: one commit then serves many."""
        runners = self._runners.values()
        until = time.monotonic() + min(sum(len(runner.held) for runner in runners) / 1000, MAX_COMMIT_DELAY)
        while (left := until - time.monotonic()) > 0:
            await asyncio.sleep(min(left, 0.01))
            if any(runner.is_running_low for runner in runners):
                return

    async def _tick(self, claiming: bool) -> None:
        now = time.monotonic()
        if claiming and now - self._looked_at >= POLL_SECONDS:
            self._looked_at = now
            for runner in await self._database(self._new_runners):
                self._runners[runner.stage.pk, runner.stage.epoch] = runner
        if claiming and self._maintenance and now - self._maintenance_at >= MAINTENANCE_SECONDS:
            self._maintenance_at = now
            await self._database(self._maintenance.start_due)
        failure, was_holding = None, self._is_holding
        for key, runner in list(self._runners.items()):
            if runner.has_news or now - runner.exchanged_at >= POLL_SECONDS:
                failure = await self._flush(runner, claiming) or failure
            if runner.is_done:
                del self._runners[key]
                await runner.handler.aclose()
        # After the exchanges: a worker that was suspended renews its leases before it judges anyone's expired.
        if now - self._swept_at >= min(SWEEP_SECONDS, settings.LEASE_SECONDS / 2):
            self._swept_at = now
            await self._database(sweep)
            if not self._owner:
                await self._database(send_heartbeat, self._queues)
        if failure:
            raise failure
        if claiming and was_holding and not self._is_holding:  # one stage's end is often another's start
            self._looked_at = 0.0
            for runner in self._runners.values():
                runner.has_news = True
            self._news.set()

    @property
    def _is_holding(self) -> bool:
        return any(runner.held for runner in self._runners.values())

    async def _flush(self, runner: StageRunner, claiming: bool) -> Exception | None:
        """Make a runner's exchange. An outage is returned, not raised, since other runners' may still go through."""
        if runner.in_doubt:
            runner.resolve_doubt(await self._database(was_committed, runner.in_doubt))
        request = runner.next_request(claiming)
        try:
            await self._exchange(runner, request)
        except OUTAGE as error:
            runner.in_doubt, runner.has_news = request if request.transaction else None, True
            renewal = runner.renewal_request(outages.cause_of(error) if request.progress else "")
            # Or its jobs would be swept, and paid for again and again, for as long as the disk is full.
            with suppress(*OUTAGE):
                await self._exchange(runner, renewal)
            return error
        return None

    async def _exchange(self, runner: StageRunner, request: ExchangeRequest) -> None:
        try:
            response = await self._database(exchange, request, runner.handler)
        except OUTAGE:
            raise
        except NotFoundError:  # the run or the stage was deleted
            response = ExchangeResponse(Directive.ABORT, lost=set(runner.held))
        except Exception as error:
            logger.exception("An exchange for run %s failed", request.run_id)
            await self._isolate(runner, request, error)
            return
        runner.apply(request, response)
        if request.waiting and response.directive is Directive.ABORT:  # these handles came too late for the cancel
            with suppress(*OUTAGE):
                await self._database(release_handles, request.run_id)

    async def _isolate(self, runner: StageRunner, request: ExchangeRequest, error: Exception) -> None:
        """Find the result that cannot be stored, so that it does not take the others with it."""
        if len(request.progress) > 1 or (request.progress and request.want):
            for claim, progress in request.progress.items():
                await self._exchange(runner, replace(runner.empty_request(), progress={claim: progress}))
            runner.has_news = True
        elif request.progress:
            runner.fault(list(request.progress), error)
        else:
            await self._database(_pause, runner.stage, f"The worker failed: {error!r}")
            runner.apply(replace(request, released={}), ExchangeResponse(Directive.ABORT, lost=set(runner.held)))

    def _new_runners(self) -> list[StageRunner]:
        runners = []
        for stage in claimable_stages(self._queues, self._owner):
            if (stage.pk, stage.epoch) in self._runners:
                continue
            budget = Budget()
            try:
                handler = handler_of(stage)(stage, self._database, budget)
            except OUTAGE:
                raise
            except Exception as error:  # such as an extension that is not installed on this worker
                _pause(stage, str(error) if isinstance(error, EvalHubError) else f"It cannot be started: {error!r}")
            else:
                runners.append(StageRunner(stage, handler, budget, self.name, self._news.set))
        return runners


def _pause(stage: Stage, reason: str) -> None:
    with suppress(NotFoundError), stages.locked_run(stage.run_id) as run:
        stages.pause(run, stage, reason)
        stages.settle(run)


class BackgroundWorker:
    """A worker on a thread of its own, for as long as a `with` block lasts."""

    def __init__(self, queues: Collection[str] = tuple(Queue.values), *, own_work: bool) -> None:
        self._stopping = threading.Event()
        self._worker = Worker(queues, own_work=own_work, should_stop=self._stopping.is_set, maintenance=not own_work)
        self._thread = threading.Thread(target=self._worker.run, name="worker", daemon=True)

    def __enter__(self) -> "BackgroundWorker":
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._worker.wake()
        self._thread.join()

    def runs_out_within(self, seconds: float) -> bool:
        """Wait for the worker to run out of work. Returns whether it has done so since this last returned True."""
        if has_run_out := self._worker.ran_out.wait(seconds):
            self._worker.ran_out.clear()
        return has_run_out

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()
