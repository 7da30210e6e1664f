"""The jobs of one stage that a worker holds, on its event loop."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import cast
from uuid import uuid4

from django.conf import settings

from evalhub.engine.core.errors import HaltError
from evalhub.engine.core.text import clean_text, shorten
from evalhub.engine.providers.budget import Budget
from runs.jobs.handler import Handler, Outbox, Progress, Wait, WaitingHandler, Work
from runs.jobs.lease import Claim
from runs.models import Stage
from runs.worker.exchange import Directive, ExchangeRequest, ExchangeResponse

logger = logging.getLogger(__name__)
FLUSH_SECONDS = 0.5
"""How often the events of unfinished rollouts are stored, so that they can be watched."""
QUICK_SECONDS = 0.5
WINDING_DOWN = HaltError("The stage is no longer this worker's to run.")


@dataclass(slots=True)
class HeldJob:
    work: Work
    handle: str
    task: asyncio.Task[None] | None = None
    stored: int = 0
    finished: bool = False
    seconds: float = 0.0
    fault: str = ""
    wait: Wait | None = None

    @property
    def is_over(self) -> bool:
        return self.finished or bool(self.wait) or (self.task is not None and self.task.done())

    @property
    def is_urgent(self) -> bool:
        """Whether the job has a paid reply that is not stored yet, and may be blocked until it is."""
        return isinstance(self.work.produced, Outbox) and self.work.produced.is_urgent


class StageRunner:
    def __init__(self, stage: Stage, handler: Handler, budget: Budget, worker: str, notify: Callable[[], None]) -> None:
        self.stage = stage
        self.handler = handler
        self.held: dict[Claim, HeldJob] = {}
        self.closing = False
        self.has_news = True
        self.exchanged_at = 0.0
        self.in_doubt: ExchangeRequest | None = None
        """A request whose exchange failed, and whose spend may have been counted all the same."""
        self._budget, self._share = budget, uuid4()
        budget.on_shortage = self._ask_for_money
        self._worker = worker
        self._notify = notify
        self._slots = asyncio.Semaphore(handler.concurrency)
        self._halt: HaltError | None = None
        self._renewed_at = self._flushed_at = 0.0
        self._over = 0

    @property
    def is_done(self) -> bool:
        return self.closing and not self.held and not self.has_news

    @property
    def is_running_low(self) -> bool:
        """Whether half of the runner's jobs are over, so that its calls will stop unless it claims more."""
        return bool(self.handler.clients) and self._over * 2 >= len(self.held) > 0

    def next_request(self, claiming: bool) -> ExchangeRequest:
        """The request for the next exchange. Nothing is forgotten until `apply`, so a failed one can be made again."""
        now = time.monotonic()
        request = self.empty_request()
        request.spent, request.halt = self._budget.unreported, self._halt
        # Leases go by the wall clock, which jumps when a laptop wakes.
        request.heartbeat = abs(time.time() - self._renewed_at) > settings.LEASE_SECONDS / 4
        if flush := now - self._flushed_at > FLUSH_SECONDS:
            self._flushed_at = now
        over = between_calls = 0
        for claim, held in self.held.items():
            is_over = held.is_over
            over += is_over
            between_calls += held.is_urgent and not is_over
            is_due = flush or is_over or held.is_urgent
            if held.finished or (is_due and not held.fault and len(held.work.produced) > held.stored):
                is_paid = held.is_urgent or not isinstance(held.work.produced, Outbox)
                request.progress[claim] = Progress(held.work, held.work.produced[held.stored :], held.finished, is_paid)
            if held.wait:
                request.waiting[claim] = held.wait
            elif is_over and not held.finished:
                request.released[claim] = held.fault
            elif not is_over and request.heartbeat:
                request.renew.append(claim)
        if claiming and not self.closing:
            # Jobs that end quickly are claimed ahead, so that calls go on during the next exchange. Slow ones are
            # not, which leaves them to other workers.
            is_quick = any(held.finished and held.seconds < QUICK_SECONDS for held in self.held.values())
            request.want = max(self.handler.concurrency * (2 if is_quick else 1) - (len(self.held) - over), 0)
        if self.handler.clients:
            request.reading = self._budget.reading(between_calls)
            request.free_slots = max(self.handler.concurrency - (len(self.held) - over), 0)
        self.has_news, self.exchanged_at, self._over = False, now, 0
        return request

    def renewal_request(self, storage_error: str) -> ExchangeRequest:
        """A request that only renews every lease, which a database that is too full for results can often still do."""
        return replace(self.empty_request(), renew=list(self.held), heartbeat=True, storage_error=storage_error)

    def empty_request(self) -> ExchangeRequest:
        return ExchangeRequest(self.stage.pk, self.stage.run_id, self.stage.epoch, self._worker, share=self._share)

    def resolve_doubt(self, was_counted: bool) -> None:
        if self.in_doubt and was_counted:
            self._budget.hand_over(self.in_doubt.spent, self.in_doubt.unpriced)
        self.in_doubt = None

    def apply(self, request: ExchangeRequest, response: ExchangeResponse) -> None:
        self._budget.hand_over(request.spent, request.unpriced)
        if response.funds:
            self._budget.sync(response.funds)
        if request.heartbeat:
            self._renewed_at = time.time()
        if request.halt:
            self._halt = None
        for claim, progress in request.progress.items():
            self.held[claim].stored += len(progress.fresh)
            if isinstance(produced := progress.work.produced, Outbox):
                produced.confirm(self.held[claim].stored)
        finished = (claim for claim, progress in request.progress.items() if progress.finished)
        for claim in {*finished, *request.released, *request.waiting, *response.lost}:
            if task := self.held.pop(claim).task:
                task.cancel()
        for claim, work in response.claimed:
            self.held[claim] = held = HeldJob(work, response.handles[claim])
            if isinstance(work.produced, Outbox):
                work.produced.on_urgent = self._ended
            held.task = asyncio.create_task(self._run(held))
            held.task.add_done_callback(self._ended)
        if response.directive is Directive.ABORT:
            self.abort()
        elif response.directive is Directive.WIND_DOWN:
            self.wind_down()
        if not self.held and not self._budget.is_idle:  # the calls of jobs that it has just lost are still to count
            self.has_news = True

    def fault(self, claims: list[Claim], error: Exception) -> None:
        """Give up on storing these jobs' results."""
        for claim in claims:
            held = self.held[claim]
            held.finished, held.fault = False, clean_text(f"Its result could not be stored ({shorten(repr(error))})")
            if held.task:
                held.task.cancel()
        self.has_news = True

    def wind_down(self) -> None:
        self.closing = True
        self._budget.close()
        for client in self.handler.clients:
            client.halt(WINDING_DOWN)

    def abort(self) -> None:
        self.closing = True
        for held in self.held.values():
            if held.task:
                held.task.cancel()

    async def _run(self, held: HeldJob) -> None:
        try:
            async with self._slots, self._budget.job() if self.handler.clients else nullcontext():
                if not self.closing:
                    began = time.monotonic()
                    if held.handle:
                        held.wait = await cast(WaitingHandler, self.handler).collect(held.work, held.handle)
                    else:
                        held.wait = await held.work.run()
                    held.finished, held.seconds = not held.wait, time.monotonic() - began
        except HaltError as halt:
            if not self.closing:
                self._halt = halt
                self.wind_down()
        except Exception as error:
            logger.exception("A job for rollout %s failed", held.work.rollout_id)
            held.fault = clean_text(f"It failed with {shorten(repr(error))}")

    def _ask_for_money(self) -> None:
        self.has_news = True
        self._notify()

    def _ended(self, task: asyncio.Task[None] | None = None) -> None:
        self.has_news = True
        self._over += 1
        self._notify()
