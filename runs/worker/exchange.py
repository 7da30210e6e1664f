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
from typing import TypeVar
from uuid import UUID, uuid4

from django.db import DataError, connection
from django.db.models import F, QuerySet

from evalhub.accounts.scope import storing_in
from evalhub.engine.core.errors import HaltError, NotFoundError, PostponeError
from evalhub.engine.core.usage import Cost
from evalhub.engine.providers.spend import Funds, Reading, Unpriced
from runs.jobs import lease, spending, stages
from runs.jobs.handler import Handler, Progress, Wait, Work
from runs.jobs.lease import Claim
from runs.jobs.recovery import release_jobs
from runs.models import Job, Run, Stage, Status

T = TypeVar("T")
MAX_POSTPONEMENTS = 5
UNSTORED = "Results are waiting, because the database cannot store them"


class Directive(Enum):
    """What an exchange tells the runner to do next."""

    WORK = "work"
    WIND_DOWN = "wind down"
    """Start no new call, and hand in those in flight."""
    ABORT = "abort"


@dataclass(slots=True)
class ExchangeRequest:
    """What a stage's runner hands in, and how many more jobs it wants."""

    stage_id: int
    run_id: int
    epoch: int
    worker: str
    progress: dict[Claim, Progress] = field(default_factory=dict)
    released: dict[Claim, str] = field(default_factory=dict)
    """Jobs given back, each with the fault to count against it, or ""."""
    waiting: dict[Claim, Wait] = field(default_factory=dict)
    """Jobs given back until something outside is ready."""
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
    storage_error: str = ""
    """Why the runner's results could not be stored."""
    transaction: str = ""
    """PostgreSQL's id for the transaction that counted `spent`, which the exchange fills in."""

    @property
    def unpriced(self) -> Unpriced:
        return self.reading.unpriced if self.reading else Unpriced()


@dataclass(slots=True)
class ExchangeResponse:
    directive: Directive
    claimed: list[tuple[Claim, Work]] = field(default_factory=list)
    handles: dict[Claim, str] = field(default_factory=dict)
    """For each claimed job, what it has waited on, or ""."""
    lost: set[Claim] = field(default_factory=set)
    funds: Funds | None = None


def exchange(request: ExchangeRequest, handler: Handler) -> ExchangeResponse:
    with stages.locked_run(request.run_id) as run, storing_in(run.project_id):
        if not (stage := Stage.objects.filter(pk=request.stage_id).first()):
            raise NotFoundError("The preview has been replaced.")
        has_spent = request.spent != Cost() or request.unpriced != Unpriced()
        payer = spending.payer_of(run, stage) if has_spent or request.reading else None
        if has_spent:
            spending.count_spend(payer, stage, request.spent, request.unpriced)
            request.transaction = _transaction_id()
        mentioned = {*request.progress, *request.released, *request.waiting, *request.renew}
        held = lease.still_held(mentioned)
        finished = _store(run, stage, handler, {c: p for c, p in request.progress.items() if c in held})
        for fault, claims in _by_value(request.released, held).items():
            release_jobs(run, stage, _jobs(claims), fault)
        for wait, claims in _by_value(request.waiting, held).items():  # a wait is progress, so it clears the losses
            lease.release(_jobs(claims), handle=wait.handle, not_before=time.time() + wait.seconds, losses=0)
        if request.heartbeat:
            spending.extend_share(request.share)
            _renew(stage, request.worker, [claim for claim in request.renew if claim in held])

        is_current = stage.epoch == request.epoch
        if request.halt and is_current and stage.is_active and stage.not_before <= time.time():
            _halt(run, stage, request.halt)
            stage.refresh_from_db()
        is_open = is_current and stage.is_active and stage.not_before <= time.time()
        closing = Directive.ABORT if stage.status == Status.CANCELLED else Directive.WIND_DOWN
        response = ExchangeResponse(Directive.WORK if is_open else closing, lost=mentioned - held)
        if is_open and request.want:
            _claim(stage, handler, request, response)

        starting = bool(response.claimed) and (stage.status == Status.QUEUED or bool(stage.reason))
        if starting:
            Stage.objects.filter(pk=stage.pk).update(status=Status.RUNNING, reason="")
        ran_dry = not response.claimed and (finished or request.released or request.waiting or request.heartbeat)
        if _show_storage_error(stage, request) or starting or ran_dry or request.halt:
            stages.settle(run)
        if request.reading:
            new_jobs = min(len(response.claimed), request.free_slots)
            response.funds = spending.renew_share(
                run, stage, payer, request.share, request.worker, request.reading, new_jobs
            )
        return response


def _transaction_id() -> str:
    if connection.vendor != "postgresql":
        return ""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_current_xact_id()::text")
        return str(cursor.fetchone()[0])


def was_committed(request: ExchangeRequest) -> bool:
    """Whether an exchange that failed was committed all the same: a connection can break just after the commit."""
    with suppress(DataError), connection.cursor() as cursor:  # a server that crashed may never have heard of it
        cursor.execute("SELECT pg_xact_status(%s::xid8)", [request.transaction])
        return bool(cursor.fetchone()[0] == "committed")
    return False


def _show_storage_error(stage: Stage, request: ExchangeRequest) -> bool:
    """Give a failure to store results as the stage's reason, or clear it. Returns whether the reason changed."""
    is_over = bool(request.progress) and stage.reason.startswith(UNSTORED)
    reason = f"{UNSTORED} ({request.storage_error})." if request.storage_error else "" if is_over else stage.reason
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


def _by_value(values: dict[Claim, T], held: set[Claim]) -> dict[T, list[Claim]]:
    """Group the claims that still hold by their values, so that one statement serves each group."""
    groups = defaultdict(list)
    for claim in values.keys() & held:
        groups[values[claim]].append(claim)
    return groups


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


def _claim(stage: Stage, handler: Handler, request: ExchangeRequest, response: ExchangeResponse) -> None:
    # The run's lock keeps other workers out, so these rows need none of their own.
    due = stage.jobs.filter(worker="", not_before__lte=time.time()).order_by("not_before", "id")
    if free := list(due.values_list("id", "claim", "rollout_id", "handle")[: request.want]):
        response.handles = {Claim(job_id, number + 1): handle for job_id, number, _, handle in free}
        lease.claim(_jobs(response.handles), request.worker)
        works = handler.load([rollout_id for _, _, rollout_id, _ in free])
        response.claimed = list(zip(response.handles, works, strict=True))
