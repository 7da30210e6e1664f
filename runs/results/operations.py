"""The handlers of the operations that read a run."""

import json
from typing import cast

from django.db.models import Count, QuerySet

from evalhub.engine.core.errors import NotFoundError
from evalhub.operations.base import Rows
from evalhub.operations.runs import GetProgress, GetRecord, GetRun, ListRuns, RunRecord, WaitForRun
from evalhub.operations.summaries import Progress, RunStatus, Summary
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.jobs.stages import combine, stages_of, under
from runs.jobs.waiting import wait_until
from runs.jobs.workers import missing_worker
from runs.models import ACTIVE, Job, Rollout, RolloutStatus, Run, Score, without_steps
from runs.results.lookup import all_runs, find_run, run_and_grading
from runs.results.summary import status_under, summarise, summary_of


def list_runs(request: ListRuns, caller: Caller) -> Rows[Summary]:
    runs = all_runs().filter(training__training=request.training) if request.training else without_steps(all_runs())
    runs = runs.filter(**request.model_dump(include={"status", "model", "name"}, exclude_defaults=True))
    return Rows(_of_suite(runs, request.suite) if request.suite else runs, summarise, "-id")


def _of_suite(runs: QuerySet[Run], reference: str) -> QuerySet[Run]:
    name, at, version = reference.partition("@")
    if at:
        return runs.filter(suite__name=name, suite__version=version if _is_number(version) else 0)
    return runs.filter(suite=int(name)) if _is_number(name) else runs.filter(suite__name=name)


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= 18


def get_run(request: GetRun, caller: Caller) -> Summary:
    return summary_of(request.run, request.grading)


def wait_for_run(request: WaitForRun, caller: Caller) -> Summary:
    _, grading = run_and_grading(request)
    wait_until(lambda: status_under(find_run(request.run), grading)[0] not in ACTIVE, request.timeout)
    return summary_of(request.run, request.grading)


def get_progress(request: GetProgress, caller: Caller) -> Progress:
    run_and_grading(request)
    sweep()
    return progress_of(request.run, request.grading)


def get_record(request: GetRecord, caller: Caller) -> RunRecord:
    run = find_run(request.run)
    return RunRecord(
        suite=run.suite.reference,
        suite_digest=run.suite.digest,
        model=run.model_spec or None,
        settings=json.loads(run.settings),
        package_version=run.package_version,
    )


def progress_of(run_id: int, grading_id: int | None) -> Progress:
    """How far a run is, cheaply enough to ask several times a second."""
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
