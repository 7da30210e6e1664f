"""The one lease, under which a process holds a rollout's job, an import or a training.

Each change is a conditional UPDATE of the rows that it is given. A row's claim number goes up whenever it changes
hands, and every write must show the current number. That is the fence: a holder that wakes late stores nothing.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet

from evalhub.engine.core.errors import EvalHubError, HaltError
from runs.jobs.processes import Liveness, liveness, this_process
from runs.models import BudgetShare, Import, Job, Status, Training
from runs.models.jobs import Leased

Held = TypeVar("Held", bound=Leased | BudgetShare)
Long = TypeVar("Long", Import, Training)


class LostError(EvalHubError):
    """The job has been given to another process."""


class StoppedError(HaltError):
    """The job was cancelled, or this process is shutting down."""


class Claim(NamedTuple):
    job_id: int
    number: int


def lease_end(kind: type[Leased]) -> float:
    return time.time() + kind.LEASE_FACTOR * float(settings.LEASE_SECONDS)


def claim(free: QuerySet[Leased], worker: str, **fields: Any) -> int:
    """Give these rows to `worker`. Like `renew` and `release`, it also sets `fields`, and returns the row count."""
    return renew(free, worker=worker, claim=F("claim") + 1, **fields)


def renew(held: QuerySet[Leased], **fields: Any) -> int:
    return held.update(lease_until=lease_end(held.model), **fields)


def release(held: QuerySet[Leased], is_loss: bool = False, **fields: Any) -> int:
    """Free these rows. Losses are counted, so that work which keeps killing its holders can be given up."""
    counted = {"losses": F("losses") + 1} if is_loss else {}
    return held.update(worker="", lease_until=None, claim=F("claim") + 1, **counted, **fields)


def lost(held: QuerySet[Held], now: float, kept_if_suspended: Q = Leased.KEPT_IF_SUSPENDED) -> QuerySet[Held]:
    """The held rows whose process has died, or whose lease ended before `now`. Usually none, found in one query."""
    leases = list(held.values_list("worker", "lease_until").distinct())
    states = {worker: liveness(worker) for worker in dict(leases)}
    dead, alive = ([w for w in states if states[w] is state] for state in (Liveness.DEAD, Liveness.ALIVE))
    if not dead and all((end or 0) >= now for _, end in leases):
        return held.none()
    has_ended = Q(lease_until__lt=now) | Q(lease_until=None)
    return held.filter(Q(worker__in=dead) | (has_ended & ~(kept_if_suspended & Q(worker__in=alive))))


def still_held(claims: set[Claim]) -> set[Claim]:
    """The fence for many jobs at once, with their run locked: the claims whose numbers are still current."""
    jobs = Job.objects.filter(pk__in=[each.job_id for each in claims]).values_list("id", "claim") if claims else ()
    return claims.intersection(jobs)


@transaction.atomic
def claim_one(kind: type[Long], pk: int) -> Long | None:
    """Claim a queued import or training for this process. None if another process has it."""
    row = kind.objects.filter(pk=pk)
    free = row.filter(status=Status.QUEUED, worker__in=("", this_process()))
    return row.get() if claim(free, this_process(), status=Status.RUNNING) else None


class Lease(Generic[Long]):
    """This process's hold on one import or training. It has no run to lock, so its own row is the fence."""

    def __init__(self, job: Long, should_stop: Callable[[], bool] = bool) -> None:
        self.job: Long = job
        self.should_stop = should_stop

    @property
    def held(self) -> QuerySet[Long]:
        """The job's row, for as long as this claim holds."""
        return type(self.job).objects.filter(pk=self.job.pk, claim=self.job.claim)

    @contextmanager
    def write(self, **fields: Any) -> Iterator[None]:
        """A transaction that goes ahead only while the claim holds. It renews the lease, and sets these fields."""
        with transaction.atomic():
            if not renew(self.held, **fields):
                raise self._lost()
            yield
        vars(self.job).update(fields)

    def save(self, **fields: Any) -> None:
        with self.write(**fields):
            pass

    def check(self) -> None:
        """Raise if the work should stop. It does not touch the database."""
        if self.should_stop():
            raise StoppedError("It was interrupted.")

    def _lost(self) -> LostError:
        return LostError(f"{type(self.job).__name__} {self.job.pk} was taken over by another process.")
