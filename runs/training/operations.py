"""The handlers of the operations on training jobs."""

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
from runs.models import Training
from runs.models.settings import grades_with_code
from runs.training import jobs
from runs.training.evaluation import start_evaluation
from runs.training.reports import training_report, training_summary
from runs.training.starting import create_training


def start(request: StartTraining, caller: Caller) -> TrainingReport:
    rewarded_by = [request.grader, *(part.name for part in request.rewards)]
    is_open = request.is_unconfined or bool(request.pass_env)
    caller = caller.keeping_work(is_open or any(grades_with_code(name, {}) for name in rewarded_by))
    if is_open:
        caller.require_local("A training with --sandbox none or --pass-env")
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
    jobs.resume_training(training, request.budget, _caller_for(training, caller))
    return _report(training.pk)


def evaluate(request: EvaluateTraining, caller: Caller) -> TrainingReport:
    training = jobs.find_training(request.training)
    start_evaluation(training, request, _caller_for(training, caller))
    return _report(training.pk)


def delete(request: DeleteTraining, caller: Caller) -> None:
    jobs.delete_training(jobs.find_training(request.training), caller)


def _report(training: int) -> TrainingReport:
    return training_report(jobs.find_training(training))


def _caller_for(training: Training, caller: Caller) -> Caller:
    """The caller to go on with a training, which keeps the work if no worker may do it. That must be a local one."""
    runs_code = any(grades_with_code(part["grader"], part["settings"]) for part in training.parts)
    if not runs_code and not training.settings.get("pass_env"):
        return caller
    (caller := caller.keeping_work(runs_code=True)).require_local(f"Training {training.pk}")
    return caller
