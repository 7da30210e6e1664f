"""How far a run is, cheaply enough to ask several times a second."""

from typing import cast

from django.db.models import Count

from evalhub.engine.core.errors import NotFoundError
from evalhub.operations.summaries import Progress, RunStatus
from runs.jobs.stages import combine, stages_of, under
from runs.jobs.workers import missing_worker
from runs.models import ACTIVE, Job, Rollout, RolloutStatus, Run, Score


def progress_of(run_id: int, grading_id: int | None) -> Progress:
    if not (run := Run.with_drafts.filter(pk=run_id).only("size", "grading").first()):
        raise NotFoundError(f"Run {run_id} has been deleted.")
    grading_id = grading_id or run.grading_id
    stages = under(stages_of(run_id), grading_id)
    status, reason = combine(stages)
    if status in ACTIVE and any(not stage.owner for stage in stages):
        reason = missing_worker(run_id, grading_id) or reason
    counts = dict(Rollout.objects.filter(run=run_id, parent=None).values_list("status").annotate(Count("id")))
    errors = counts.get(RolloutStatus.ERROR, 0)
    return Progress(
        status=cast(RunStatus, str(status)),
        reason=reason or None,
        rollouts=run.size,
        finished=counts.get(RolloutStatus.COMPLETED, 0) + errors,
        errors=errors,
        graded=min((Score.objects.filter(grading=s.grading_id).count() for s in stages if s.grading_id), default=0),
        in_flight=Job.objects.filter(stage__in=stages, lease_until__isnull=False).exists(),
    )
