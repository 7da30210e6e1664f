"""The jobs of one stage that a worker holds, on its event loop."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from uuid import uuid4

from django.conf import settings

from evalhub.engine.core.errors import HaltError
from evalhub.engine.core.text import clean_text, shorten
from evalhub.engine.providers.budget import Budget
from runs.jobs.handler import Handler, Progress, Work
from runs.jobs.lease import Claim
from runs.jobs.outbox import Outbox
from runs.models import Stage
from runs.worker.exchange import Answer, Order, Report

logger = logging.getLogger(__name__)
FLUSH_SECONDS = 0.5
"""How often the events of unfinished rollouts are stored, so that they can be watched."""
QUICK_SECONDS = 0.5
WINDING_DOWN = HaltError("The stage is no longer this worker's to run.")


@dataclass(slots=True)
class Held:
    work: Work
    task: asyncio.Task[None] | None = None
    stored: int = 0
    finished: bool = False
    seconds: float = 0.0
    fault: str = ""

    @property
    def is_over(self) -> bool:
        return self.finished or (self.task is not None and self.task.done())

    @property
    def is_urgent(self) -> bool:
        """Its job has a paid reply that is not stored yet, and may be waiting for that."""
        return isinstance(self.work.produced, Outbox) and self.work.produced.is_urgent


class StageRunner:
    def __init__(self, stage: Stage, handler: Handler, budget: Budget, worker: str, notify: Callable[[], None]) -> None:
        self.stage = stage
        self.handler = handler
        self.held: dict[Claim, Held] = {}
        self.closing = False
        self.has_news = True
        self.exchanged_at = 0.0
        self.in_doubt: Report | None = None
        """One whose exchange failed, and whose spend may have been counted all the same."""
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
        """Half of its jobs are over, so its calls will stop unless it claims more."""
        return bool(self.handler.clients) and self._over * 2 >= len(self.held) > 0

    def report(self, claiming: bool) -> Report:
        """Changes nothing that matters until `apply`, so a failed exchange can be made again."""
        now = time.monotonic()
        stage = self.stage
        report = Report(stage.pk, stage.run_id, stage.epoch, self._worker, spent=self._budget.unreported)
        report.halt, report.share = self._halt, self._share
        # Leases go by the wall clock, which jumps when a laptop wakes.
        report.heartbeat = abs(time.time() - self._renewed_at) > settings.LEASE_SECONDS / 4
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
                report.progress[claim] = Progress(held.work, held.work.produced[held.stored :], held.finished, is_paid)
            if is_over and not held.finished:
                report.released[claim] = held.fault
            elif not is_over and report.heartbeat:
                report.renew.append(claim)
        if claiming and not self.closing:
            # Jobs that end quickly are claimed ahead, so that calls go on during the next exchange. Slow ones are
            # not, which leaves them to other workers.
            is_quick = any(held.finished and held.seconds < QUICK_SECONDS for held in self.held.values())
            report.want = max(self.handler.concurrency * (2 if is_quick else 1) - (len(self.held) - over), 0)
        if self.handler.clients:
            report.reading = self._budget.reading(between_calls)
            report.free_slots = max(self.handler.concurrency - (len(self.held) - over), 0)
        self.has_news, self.exchanged_at, self._over = False, now, 0
        return report

    def holding_on(self, trouble: str) -> Report:
        """Only renews every lease, which a database that is too full for results can often still do."""
        stage = self.stage
        report = Report(stage.pk, stage.run_id, stage.epoch, self._worker, renew=list(self.held), share=self._share)
        report.heartbeat, report.trouble = True, trouble
        return report

    def resolve_doubt(self, was_counted: bool) -> None:
        if self.in_doubt and was_counted:
            self._budget.hand_over(self.in_doubt.spent, self.in_doubt.unpriced)
        self.in_doubt = None

    def apply(self, report: Report, answer: Answer) -> None:
        self._budget.hand_over(report.spent, report.unpriced)
        if answer.funds:
            self._budget.sync(answer.funds)
        if report.heartbeat:
            self._renewed_at = time.time()
        if report.halt:
            self._halt = None
        for claim, progress in report.progress.items():
            self.held[claim].stored += len(progress.fresh)
            if isinstance(produced := progress.work.produced, Outbox):
                produced.confirm(self.held[claim].stored)
        finished = (claim for claim, progress in report.progress.items() if progress.finished)
        for claim in {*finished, *report.released, *answer.lost}:
            if task := self.held.pop(claim).task:
                task.cancel()
        for claim, work in answer.claimed:
            self.held[claim] = held = Held(work)
            if isinstance(work.produced, Outbox):
                work.produced.on_urgent = self._ended
            held.task = asyncio.create_task(self._run(held))
            held.task.add_done_callback(self._ended)
        if answer.order is Order.ABORT:
            self.abort()
        elif answer.order is Order.WIND_DOWN:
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

    async def _run(self, held: Held) -> None:
        try:
            async with self._slots, self._budget.job() if self.handler.clients else nullcontext():
                if not self.closing:
                    began = time.monotonic()
                    await held.work.run()
                    held.finished, held.seconds = True, time.monotonic() - began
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
