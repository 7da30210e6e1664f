"""The handlers of the operations that read a run."""

import json

from django.db.models import QuerySet

from evalhub.operations.base import Rows
from evalhub.operations.runs import GetProgress, GetRecord, GetRun, ListRuns, RunRecord, WaitForRun
from evalhub.operations.summaries import Progress, Summary
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.jobs.waiting import wait_until
from runs.models import ACTIVE, Run, without_steps
from runs.results.lookup import all_runs, find_run, run_and_grading
from runs.results.progress import progress_of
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
