"""Takes work back from workers that died or stopped answering."""

import time
from contextlib import suppress

from django.conf import settings
from django.db.models import F, Q, QuerySet

from evalhub.engine.core.errors import NotFoundError
from runs.db import bulk, outages
from runs.jobs import stages
from runs.jobs.presence import Presence, presence
from runs.jobs.spending import charge_lost_workers
from runs.models import ACTIVE, Job, Rollout, RolloutStatus, Run, Score, Stage, StageKind, Status

MAX_LOSSES = 3
ORPHANED = "The process that was running it ended."


def sweep() -> None:
    """Cheap when nothing is wrong, and safe for any process to call at any time."""
    try:
        _sweep(0 if outages.is_recent() else time.time())
    except bulk.OUTAGE as error:
        outages.note(error)
        raise


def _sweep(now: float) -> None:
    charge_lost_workers(now)
    leased = Job.objects.filter(lease_until__isnull=False)
    workers = leased.values_list("worker", flat=True).distinct()
    lost = leased.filter(Q(lease_until__lt=now) | Q(worker__in=[w for w in workers if presence(w) is Presence.DEAD]))
    owned = Stage.objects.filter(status__in=ACTIVE).exclude(owner="")
    orphans = [stage for stage in owned if _is_orphan(stage, now)]
    for run_id in {*lost.values_list("stage__run_id", flat=True).distinct(), *(stage.run_id for stage in orphans)}:
        with suppress(NotFoundError), stages.locked_run(run_id) as run:
            for stage in run.stages.all():
                release(run, stage, lost.filter(stage=stage), blame="Its worker was lost")
            stages.settle(run)
            for stage in orphans:
                stages.stop(run.stages.filter(pk=stage.pk, epoch=stage.epoch), Status.PAUSED, ORPHANED)
            stages.settle(run)


def _is_orphan(stage: Stage, now: float) -> bool:
    found = presence(stage.owner)
    is_silent = stage.owner_seen_at < now - 2 * settings.LEASE_SECONDS
    return found is Presence.DEAD or (found is Presence.ELSEWHERE and is_silent)


def release(run: Run, stage: Stage, jobs: QuerySet[Job], blame: str = "") -> None:
    """Free claimed jobs. With `blame` it counts against them, so that one which kills its workers is given up."""
    held = list(jobs.values_list("id", "rollout_id", "losses"))
    for start in range(0, len(held), bulk.CHUNK):
        chunk = held[start : start + bulk.CHUNK]
        Job.objects.filter(pk__in=[job for job, _, _ in chunk]).update(
            worker="", lease_until=None, claim=F("claim") + 1, losses=F("losses") + (1 if blame else 0)
        )
        if stage.kind == StageKind.GENERATE:
            running = Rollout.objects.filter(pk__in=[rollout for _, rollout, _ in chunk], status=RolloutStatus.RUNNING)
            running.update(status=RolloutStatus.QUEUED)
        if blame and (spent := [rollout for _, rollout, losses in chunk if losses + 1 >= MAX_LOSSES]):
            _give_up(run, stage, spent, f"{blame}, {MAX_LOSSES} times.")


def _give_up(run: Run, stage: Stage, rollout_ids: list[int], error: str) -> None:
    stage.jobs.filter(rollout__in=rollout_ids).delete()
    if stage.kind == StageKind.GENERATE:
        Rollout.objects.filter(pk__in=rollout_ids).update(status=RolloutStatus.ERROR, error=error)
    else:
        columns = ("grading_id", "rollout_id", "mistake", "error")
        bulk.insert(Score, columns, ((stage.grading_id, rollout, "", error) for rollout in rollout_ids))
    stages.results_changed(run)
