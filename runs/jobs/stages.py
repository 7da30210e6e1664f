"""The states of a run's stages, and the run's own state, which follows from them.

Every function here but `locked_run` expects the run to be locked by it.
"""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Min, Q, QuerySet
from django.utils import timezone

from evalhub.engine.core.errors import NotFoundError
from runs.db import bulk
from runs.jobs import deliveries
from runs.models import ACTIVE, Grading, Job, Rollout, RolloutStatus, Run, Stage, StageKind, Status

logger = logging.getLogger(__name__)
DRAIN_TASK = "evalhub.drain"
_PRECEDENCE = (Status.PAUSED, Status.FAILED, Status.CANCELLED, Status.COMPLETED)


@contextmanager
def locked_run(run_id: int) -> Iterator[Run]:
    """A transaction that holds the run. Taking this lock before any other rules out deadlocks."""
    with transaction.atomic():
        try:
            run = Run.objects.select_for_update(no_key=True).defer("figures", "settings").get(pk=run_id)
        except Run.DoesNotExist:
            raise NotFoundError(f"There is no run {run_id}.") from None
        yield run


def add_jobs(stage: Stage, rollouts: Iterable[int] | QuerySet[Rollout]) -> None:
    ids = list(rollouts.order_by("id").values_list("id", flat=True)) if isinstance(rollouts, QuerySet) else rollouts
    bulk.insert(Job, ("stage_id", "rollout_id"), ((stage.pk, rollout_id) for rollout_id in ids))


def add_grading_jobs(grading: Grading, rollouts: QuerySet[Rollout]) -> None:
    """Add a job for each completed rollout. A ranking gets one for a scenario's samples, once all are over."""
    if not grading.ranks:
        add_jobs(grading.stage, rollouts.filter(status=RolloutStatus.COMPLETED))
        return
    groups = Rollout.objects.filter(run=grading.run_id, parent=None, row__in=rollouts.values("row")).values("row")
    over = groups.annotate(
        first=Min("id", filter=Q(status=RolloutStatus.COMPLETED)), unfinished=Count("id", filter=Q(status__in=ACTIVE))
    ).filter(unfinished=0, first__isnull=False)
    add_jobs(grading.stage, sorted(over.values_list("first", flat=True)))


def start(stage: Stage, owner: str) -> None:
    """Open a stage to `owner`, or to any worker. Its waits end, and its jobs' losses are forgotten."""
    stage.status, stage.reason, stage.owner, stage.owner_seen_at = Status.QUEUED, "", owner, time.time()
    stage.not_before = stage.postponements = 0
    stage.epoch += 1
    stage.save()
    stage.jobs.exclude(losses=0, not_before=0).update(losses=0, not_before=0)
    if not owner:
        transaction.on_commit(lambda: wake(stage.queue))


def stop(stages: QuerySet[Stage], status: Status, reason: str) -> None:
    stages.filter(status__in=ACTIVE).update(status=status, reason=reason)


def pause(run: Run, stage: Stage, reason: str) -> None:
    """Pause a stage. Gradings go on without their generation, but pausing the primary one pauses that too."""
    stages = run.stages.filter(pk=stage.pk)
    if stage.grading_id and stage.grading_id == run.grading_id:
        stages |= run.stages.filter(kind=StageKind.GENERATE)
    stop(stages, Status.PAUSED, reason)


def settle(run: Run) -> None:
    """Close the stages that have nothing left to do, and bring the run's status up to date."""
    stages = stages_of(run.pk)
    more_rollouts_coming = False
    for stage in stages:
        if stage.status not in (*ACTIVE, Status.PAUSED):
            continue
        if stage.kind == StageKind.GENERATE:
            if not stage.jobs.exists():
                _finish_generation(run, stage)
            more_rollouts_coming = stage.is_active or stage.jobs.exclude(worker="").exists()
        elif stage.is_active and not more_rollouts_coming and not stage.jobs.exists():
            stage.status, stage.reason = Status.COMPLETED, ""
            stage.save(update_fields=["status", "reason"])
    status, reason = combine(under(stages, run.grading_id))
    if (status, reason) != (run.status, run.reason):
        is_new = status != run.status
        run.status, run.reason = status, reason
        if status == Status.RUNNING:
            run.started_at = run.started_at or timezone.now()
        if status not in (*ACTIVE, Status.PAUSED):
            run.finished_at = run.finished_at or timezone.now()
        run.save(update_fields=["status", "reason", "started_at", "finished_at"])
        if is_new:
            deliveries.record_status(run)


def _finish_generation(run: Run, stage: Stage) -> None:
    stage.status, stage.reason = Status.COMPLETED, ""
    if not run.rollouts.filter(parent=None, status=RolloutStatus.COMPLETED).exists():
        first = run.rollouts.order_by("id").values_list("error", flat=True).first()
        stage.status, stage.reason = Status.FAILED, f"Every rollout ended in an error. The first: {first}"
    stage.save(update_fields=["status", "reason"])


def stages_of(run_id: int) -> list[Stage]:
    return list(Stage.objects.filter(run=run_id).annotate(lead_id=F("grading__lead")).order_by("id"))


def under(stages: Iterable[Any], grading_id: int | None) -> list[Stage]:
    """Of `stages_of`, those that a run's status under a grading follows: generation, it, and its followers."""
    return [
        stage
        for stage in stages
        if not stage.grading_id or (grading_id and grading_id in (stage.grading_id, stage.lead_id))
    ]


def combine(stages: Iterable[Stage]) -> tuple[str, str]:
    """The status and reason of a run, from the stages of its generation and grading."""
    listed = list(stages)
    if active := [stage for stage in listed if stage.is_active]:
        is_running = any(stage.status in (Status.RUNNING, Status.COMPLETED) for stage in listed)
        return Status.RUNNING if is_running else Status.QUEUED, next((s.reason for s in active if s.reason), "")
    worst = min(listed, key=lambda stage: _PRECEDENCE.index(Status(stage.status)))
    return worst.status, worst.reason


def results_changed(run: Run) -> None:
    Run.objects.filter(pk=run.pk).update(revision=F("revision") + 1, revised_at=time.time())


def wake(queue: str) -> None:
    """Tell Celery's workers that there is work. They also look by themselves, so a lost message only delays it."""
    if not settings.REDIS_URL:
        return
    from kombu.exceptions import OperationalError

    from evalhub.celery import app

    try:
        app.send_task(DRAIN_TASK, queue=queue, expires=60)
    except OperationalError as error:
        logger.warning("Redis cannot be reached (%s). The work is stored, and starts when it is back.", error)
