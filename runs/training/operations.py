"""The handlers of the operations on training jobs."""

from collections.abc import Iterable

from evalhub.engine.grading.grader import graders
from evalhub.operations.base import Rows
from evalhub.operations.training_jobs import (
    CancelTraining,
    DeleteTraining,
    EvaluateTraining,
    GetTraining,
    ListTrainings,
    ResumeTraining,
    StartTraining,
    TrainingReport,
    TrainingSummary,
)
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.training import jobs
from runs.training.evaluation import start_evaluation
from runs.training.reports import training_report, training_summary
from runs.training.starting import create_training


def start(request: StartTraining, caller: Caller) -> TrainingReport:
    caller = _caller_for([request.grader, *(part.name for part in request.rewards)], caller)
    return training_report(create_training(request, caller))


def list_trainings(request: ListTrainings, caller: Caller) -> Rows[TrainingSummary]:
    sweep()
    return Rows(jobs.all_trainings(), training_summary, "-id")


def get_training(request: GetTraining, caller: Caller) -> TrainingReport:
    return _report(request.training)


def cancel(request: CancelTraining, caller: Caller) -> TrainingReport:
    jobs.cancel_training(jobs.find_training(request.training), caller)
    return _report(request.training)


def resume(request: ResumeTraining, caller: Caller) -> TrainingReport:
    training = jobs.find_training(request.training)
    jobs.resume_training(training, request.budget, _caller_for((part["grader"] for part in training.parts), caller))
    return _report(training.pk)


def evaluate(request: EvaluateTraining, caller: Caller) -> TrainingReport:
    training = jobs.find_training(request.training)
    start_evaluation(training, request, _caller_for((part["grader"] for part in training.parts), caller))
    return _report(training.pk)


def delete(request: DeleteTraining, caller: Caller) -> None:
    jobs.delete_training(jobs.find_training(request.training), caller)


def _report(training: int) -> TrainingReport:
    return training_report(jobs.find_training(training))


def _caller_for(rewarded_by: Iterable[str], caller: Caller) -> Caller:
    """The caller to start work with, which keeps it if one of these graders or rubrics runs the user's code."""
    return caller.keeping_work(any(name in graders.names() and graders.get(name).runs_code for name in rewarded_by))
