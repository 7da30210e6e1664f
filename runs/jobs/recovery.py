"""Cleans up abandoned work: the jobs of lost processes, and the batches and containers of cancelled runs."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from django.conf import settings
from django.db.models import QuerySet

from evalhub.accounts.scope import unscoped
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import clean_text, shorten
from runs.db import bulk, outages
from runs.jobs import lease, stages
from runs.jobs.handler import handler_of
from runs.jobs.processes import Liveness, liveness
from runs.jobs.spending import charge_lost_workers
from runs.models import ACTIVE, Import, Job, Rollout, RolloutStatus, Run, Score, Stage, StageKind, Status, Training
from runs.models.jobs import MAX_LOSSES, ORPHANED

logger = logging.getLogger(__name__)


@unscoped()
def sweep() -> None:
    """Free the jobs, imports and trainings of lost processes. It is cheap, and any process may call it at any time."""
    now = 0 if outages.is_recent() else time.time()
    try:
        charge_lost_workers(now)
        _sweep_runs(now)
        for kind in (Import, Training):
            lost = lease.lost(kind.objects.filter(kind.HELD), now, kind.KEPT_IF_SUSPENDED)
            for job in lost:
                lease.release(lost.filter(pk=job.pk, claim=job.claim, status=job.status), True, **job.after_loss())
    except bulk.OUTAGE as error:
        outages.note(error)
        raise


def _sweep_runs(now: float) -> None:
    lost = lease.lost(Job.objects.filter(Job.HELD), now)
    owned = Stage.objects.filter(status__in=ACTIVE).exclude(owner="")
    orphans = [stage for stage in owned if _is_orphan(stage, now)]
    for run_id in {*lost.values_list("stage__run_id", flat=True).distinct(), *(stage.run_id for stage in orphans)}:
        with suppress(NotFoundError), stages.locked_run(run_id) as run:
            for stage in run.stages.all():
                release_jobs(run, stage, lost.filter(stage=stage), fault="Its worker was lost")
            stages.settle(run)
            for stage in orphans:
                stages.stop(run.stages.filter(pk=stage.pk, epoch=stage.epoch), Status.PAUSED, ORPHANED)
            stages.settle(run)


def _is_orphan(stage: Stage, now: float) -> bool:
    found = liveness(stage.owner)
    is_silent = stage.owner_seen_at < now - 2 * settings.LEASE_SECONDS
    return found is Liveness.DEAD or (found is Liveness.ELSEWHERE and is_silent)


def release_jobs(run: Run, stage: Stage, jobs: QuerySet[Job], fault: str = "") -> None:
    """Free claimed jobs of a locked run. A `fault` counts as a loss, and a job with too many becomes an error."""
    for chunk in bulk.in_chunks(list(jobs.values_list("id", "rollout_id", "losses"))):
        lease.release(Job.objects.filter(pk__in=[job for job, _, _ in chunk]), is_loss=bool(fault))
        if stage.kind == StageKind.GENERATE:
            running = Rollout.objects.filter(pk__in=[rollout for _, rollout, _ in chunk], status=RolloutStatus.RUNNING)
            running.update(status=RolloutStatus.QUEUED)
        if fault and (failed := [rollout for _, rollout, losses in chunk if losses + 1 >= MAX_LOSSES]):
            _give_up(run, stage, failed, f"{fault}, {MAX_LOSSES} times.")


def _give_up(run: Run, stage: Stage, rollout_ids: list[int], error: str) -> None:
    jobs = stage.jobs.filter(rollout__in=rollout_ids)
    if handles := set(jobs.exclude(handle="").values_list("handle", flat=True)):
        _note_unreleased(run, handles, error)
    jobs.delete()
    if stage.kind == StageKind.GENERATE:
        Rollout.objects.filter(pk__in=rollout_ids).update(status=RolloutStatus.ERROR, error=error)
    else:
        columns = ("grading_id", "rollout_id", "mistake", "error")
        bulk.insert(Score, columns, ((stage.grading_id, rollout, "", error) for rollout in rollout_ids))
    stages.results_changed(run)


def release_handles(run_id: int) -> None:
    """Have the handlers release a cancelled run's handles. It calls outside services, so do not hold a lock.

    A handle that cannot be released is kept, and named in the run's notes, or in the log if the run is being deleted.
    """
    waiting: dict[tuple[Stage, str], list[int]] = defaultdict(list)
    jobs = Job.objects.filter(stage__run=run_id, stage__status=Status.CANCELLED).exclude(handle="")
    for job in jobs.select_related("stage"):
        waiting[job.stage, job.handle].append(job.pk)
    failures = defaultdict(list)
    for (stage, handle), job_ids in waiting.items():
        try:
            handler_of(stage).release(stage, handle)
        except Exception as error:
            failures[str(error)].append(handle)
        else:
            Job.objects.filter(pk__in=job_ids, handle=handle).update(handle="", not_before=0)
    for cause, handles in failures.items():
        try:
            with stages.locked_run(run_id) as run:
                _note_unreleased(run, handles, cause)
        except NotFoundError:
            logger.warning("%s", _unreleased_warning(handles, cause))


def _note_unreleased(run: Run, handles: Iterable[str], cause: str) -> None:
    run.notes = list(dict.fromkeys([*run.notes, _unreleased_warning(handles, cause)]))
    run.save(update_fields=["notes"])


def _unreleased_warning(handles: Iterable[str], cause: str) -> str:
    names = shorten(", ".join(sorted(handles)), 1000)
    return clean_text(f"Work outside EvalHub could not be stopped, and may still cost money: {names}. {cause}")
