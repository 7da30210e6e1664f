"""The handlers of the operations that read a run."""

import json

from evalhub.operations.base import Rows
from evalhub.operations.runs import GetProgress, GetRecord, GetRun, ListRuns, RunRecord, WaitForRun
from evalhub.operations.summaries import Progress, Summary
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.jobs.waiting import wait_until
from runs.models import ACTIVE
from runs.results.lookup import find_run, run_and_grading
from runs.results.progress import progress_of
from runs.results.run_filters import search_runs
from runs.results.summary import status_under, summarise, summary_of


def list_runs(request: ListRuns, caller: Caller) -> Rows[Summary]:
    return Rows(search_runs(request), summarise, "-id")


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
        git=run.git,
    )
