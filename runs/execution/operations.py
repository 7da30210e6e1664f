"""The handlers of the operations that start, change and delete runs, and of those on gradings."""

from django.db.models import QuerySet

from evalhub.operations.base import Rows
from evalhub.operations.gradings import GetGrading, ListGradings, MakePrimary, StoredGrading
from evalhub.operations.runs import CancelRun, DeleteRun, GradeRun, NewRun, ResumeRun, StartRun
from evalhub.operations.settings import NewGrading
from evalhub.operations.summaries import Summary
from runs.execution.control import cancel_run, delete_run, resume_run, runs_code
from runs.execution.gradings import grade_run, make_primary
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.models import Grading
from runs.results.lookup import find_row, find_run, run_and_grading
from runs.results.summary import summary_of


def start(request: StartRun, caller: Caller) -> Summary:
    caller = caller.keeping_work(request.runs_code or request.grades_with_code)
    return summary_of(create_run(request.part(NewRun), caller, request.idempotency_key).pk)


def grade(request: GradeRun, caller: Caller) -> Summary:
    caller = caller.keeping_work(request.grades_with_code)
    grading = grade_run(find_run(request.run), request.part(NewGrading), caller, request.idempotency_key)
    return summary_of(request.run, grading.pk)


def resume(request: ResumeRun, caller: Caller) -> Summary:
    resume_run(request.run, request, caller.keeping_work(runs_code(*run_and_grading(request))))
    return summary_of(request.run, request.grading)


def cancel(request: CancelRun, caller: Caller) -> Summary:
    cancel_run(find_run(request.run).pk, caller)
    return summary_of(request.run)


def delete(request: DeleteRun, caller: Caller) -> None:
    delete_run(find_run(request.run).pk, caller)


def list_gradings(request: ListGradings, caller: Caller) -> Rows[StoredGrading]:
    return Rows(_gradings().filter(run=request.run) if request.run else _gradings(), _grading_result)


def get_grading(request: GetGrading, caller: Caller) -> StoredGrading:
    return _grading_result(find_row(_gradings(), request.grading))


def set_primary(request: MakePrimary, caller: Caller) -> StoredGrading:
    make_primary(find_row(_gradings(), request.grading), caller)
    return _grading_result(find_row(_gradings(), request.grading))


def _gradings() -> QuerySet[Grading]:
    return Grading.objects.filter(run__draft_of=None).select_related("run", "stage", "rubric__rubric")


def _grading_result(grading: Grading) -> StoredGrading:
    return StoredGrading.of(
        grading,
        run=grading.run_id,
        name=str(grading),
        status=grading.stage.status,
        primary=grading.run.grading_id == grading.pk,
        rubric=grading.rubric_id,
    )
