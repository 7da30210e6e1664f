"""A worker's one transaction with a stage: hand in results, renew leases, and claim more.

It runs on the database thread. No model call happens inside it.
"""

import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum
from uuid import UUID, uuid4

from django.db import DataError, connection
from django.db.models import F, QuerySet

from evalhub.engine.core.errors import HaltError, NotFoundError, PostponeError
from evalhub.engine.core.usage import Cost
from evalhub.engine.providers.spend import Funds, Reading, Unpriced
from runs.jobs import lease, spending, stages
from runs.jobs.handler import Handler, Progress, Work
from runs.jobs.lease import Claim
from runs.jobs.recovery import release_jobs
from runs.models import Job, Run, Stage, Status

MAX_POSTPONEMENTS = 5
UNSTORED = "Results are waiting, because the database cannot store them"


class Order(Enum):
    WORK = "work"
    WIND_DOWN = "wind down"
    """Start no new call, and hand in those in flight."""
    ABORT = "abort"


@dataclass(slots=True)
class Report:
    stage_id: int
    run_id: int
    epoch: int
    worker: str
    progress: dict[Claim, Progress] = field(default_factory=dict)
    released: dict[Claim, str] = field(default_factory=dict)
    """Jobs given back, each with the fault to count against it, or ""."""
    renew: list[Claim] = field(default_factory=list)
    heartbeat: bool = False
    want: int = 0
    spent: Cost = field(default_factory=Cost)
    reading: Reading | None = None
    """The state of the runner's meter, if it makes calls. Without one, its share of the budget stays as it is."""
    share: UUID = field(default_factory=uuid4)
    free_slots: int = 0
    """How many of the jobs that it claims will start at once."""
    halt: HaltError | None = None
    trouble: str = ""
    """Why the results that it has could not be stored."""
    transaction: str = ""
    """PostgreSQL's id for the transaction that counted `spent`, which the exchange fills in."""

    @property
    def unpriced(self) -> Unpriced:
        return self.reading.unpriced if self.reading else Unpriced()


@dataclass(slots=True)
class Answer:
    order: Order
    claimed: list[tuple[Claim, Work]] = field(default_factory=list)
    lost: set[Claim] = field(default_factory=set)
    funds: Funds | None = None


def exchange(report: Report, handler: Handler) -> Answer:
    with stages.locked_run(report.run_id) as run:
        if not (stage := Stage.objects.filter(pk=report.stage_id).first()):
            raise NotFoundError("The preview has been replaced.")
        has_spent = report.spent != Cost() or report.unpriced != Unpriced()
        payer = spending.payer_of(run, stage) if has_spent or report.reading else None
        if has_spent:
            spending.count_spend(payer, stage, report.spent, report.unpriced)
            report.transaction = _transaction_id()
        mentioned = {*report.progress, *report.released, *report.renew}
        held = lease.still_held(mentioned)
        finished = _store(run, stage, handler, {c: p for c, p in report.progress.items() if c in held})
        _give_back(run, stage, {claim: fault for claim, fault in report.released.items() if claim in held})
        if report.heartbeat:
            spending.extend_share(report.share)
            _renew(stage, report.worker, [claim for claim in report.renew if claim in held])

        is_current = stage.epoch == report.epoch
        if report.halt and is_current and stage.is_active and stage.not_before <= time.time():
            _halt(run, stage, report.halt)
            stage.refresh_from_db()
        if stage.status == Status.CANCELLED:
            order = Order.ABORT
        else:
            is_open = is_current and stage.is_active and stage.not_before <= time.time()
            order = Order.WORK if is_open else Order.WIND_DOWN
        claimed = _claim(stage, handler, report.worker, report.want) if order is Order.WORK and report.want else []

        starting = bool(claimed) and (stage.status == Status.QUEUED or bool(stage.reason))
        if starting:
            Stage.objects.filter(pk=stage.pk).update(status=Status.RUNNING, reason="")
        ran_dry = not claimed and (finished or report.released or report.heartbeat)
        if _show_trouble(stage, report) or starting or ran_dry or report.halt:
            stages.settle(run)
        answer = Answer(order, claimed, mentioned - held)
        if report.reading:
            new_jobs = min(len(claimed), report.free_slots)
            answer.funds = spending.renew_share(
                run, stage, payer, report.share, report.worker, report.reading, new_jobs
            )
        return answer


def _transaction_id() -> str:
    if connection.vendor != "postgresql":
        return ""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_current_xact_id()::text")
        return str(cursor.fetchone()[0])


def was_committed(report: Report) -> bool:
    """For an exchange that failed. A connection can break after the commit, and before word of it arrives."""
    with suppress(DataError), connection.cursor() as cursor:  # a server that crashed may never have heard of it
        cursor.execute("SELECT pg_xact_status(%s::xid8)", [report.transaction])
        return bool(cursor.fetchone()[0] == "committed")
    return False


def _show_trouble(stage: Stage, report: Report) -> bool:
    """Returns whether the stage's reason changed."""
    is_over = bool(report.progress) and stage.reason.startswith(UNSTORED)
    reason = f"{UNSTORED} ({report.trouble})." if report.trouble else "" if is_over else stage.reason
    if reason == stage.reason or not stage.is_active:
        return False
    Stage.objects.filter(pk=stage.pk).update(reason=reason)
    return True


def _jobs(claims: Iterable[Claim]) -> QuerySet[Job]:
    return Job.objects.filter(pk__in=[claim.job_id for claim in claims])


def _store(run: Run, stage: Stage, handler: Handler, progress: dict[Claim, Progress]) -> list[Claim]:
    if progress:
        handler.save(run, list(progress.values()))
    finished = [claim for claim, each in progress.items() if each.finished]
    if finished:
        _jobs(finished).delete()
        stages.results_changed(run)
    # A try that made progress counts against no cap.
    advanced = [claim for claim, each in progress.items() if each.is_paid and not each.finished]
    if again := [claim for claim in advanced if claim.number > 1]:
        _jobs(again).filter(losses__gt=0).update(losses=0)
    if stage.postponements and (finished or advanced):
        Stage.objects.filter(pk=stage.pk).update(postponements=0)
        stage.postponements = 0
    return finished


def _give_back(run: Run, stage: Stage, released: dict[Claim, str]) -> None:
    by_fault = defaultdict(list)
    for claim, fault in released.items():
        by_fault[fault].append(claim)
    for fault, claims in by_fault.items():
        release_jobs(run, stage, _jobs(claims), fault)


def _renew(stage: Stage, worker: str, claims: list[Claim]) -> None:
    if claims:
        lease.renew(_jobs(claims))
    if stage.owner == worker:
        Stage.objects.filter(run=stage.run_id, owner=worker).update(owner_seen_at=time.time())


def _halt(run: Run, stage: Stage, halt: HaltError) -> None:
    if not isinstance(halt, PostponeError):
        stages.pause(run, stage, str(halt))
    elif stage.postponements >= MAX_POSTPONEMENTS:
        stages.pause(run, stage, f"{halt} Gave up after {MAX_POSTPONEMENTS} long waits.")
    else:
        until = time.time() + halt.seconds
        Stage.objects.filter(pk=stage.pk).update(
            not_before=until,
            postponements=F("postponements") + 1,
            reason=f"{halt} Waiting until {datetime.fromtimestamp(until, UTC):%H:%M:%S} UTC, as it asks.",
        )


def _claim(stage: Stage, handler: Handler, worker: str, count: int) -> list[tuple[Claim, Work]]:
    # The run's lock keeps other workers out, so these rows need none of their own.
    free = list(stage.jobs.filter(worker="").order_by("id").values_list("id", "claim", "rollout_id")[:count])
    if not free:
        return []
    lease.claim(Job.objects.filter(pk__in=[job_id for job_id, _, _ in free]), worker)
    works = handler.load([rollout_id for _, _, rollout_id in free])
    return [(Claim(job_id, number + 1), work) for (job_id, number, _), work in zip(free, works, strict=True)]
