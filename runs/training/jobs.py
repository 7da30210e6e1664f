"""Claiming, stopping, resuming and deleting training jobs."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.db import transaction
from django.db.models import Q, QuerySet

from evalhub.accounts.models import Role
from evalhub.accounts.scope import unscoped, widened
from evalhub.engine.core.errors import ConflictError, InputError, NotFoundError
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.training.extra import NO_EXTRA, is_installed
from runs.execution.control import delete_run
from runs.execution.endpoints import ChosenModel
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.jobs.stages import wake
from runs.models import ACTIVE, Endpoint, Queue, Run, Status, Training, TrainingRole
from runs.results.lookup import find_row


def all_trainings() -> QuerySet[Training]:
    return Training.objects.select_related("suite").defer("rows").order_by("-id")


def find_training(reference: int) -> Training:
    sweep()
    return find_row(all_trainings(), reference)


def claimable() -> int | None:
    """The id of the next training that waits for a worker, if this process can train."""
    free = Training.objects.filter(status=Status.QUEUED, worker="", is_owned=False).order_by("id")
    return first if (first := free.values_list("id", flat=True).first()) and is_installed() else None


def supervise(training_id: int, should_stop: Callable[[], bool]) -> None:
    """Run a training in a child process, which frees its memory at the end and cannot crash the worker."""
    with subprocess.Popen([sys.executable, "-P", "-m", "runs.training", str(training_id)]) as child:
        while child.poll() is None and not should_stop():
            time.sleep(0.2)
        child.terminate()
    if child.returncode > 0:
        reason = f"Its process failed with status {child.returncode}. See the worker's log."
        Training.objects.filter(pk=training_id, status=Status.QUEUED).update(status=Status.PAUSED, reason=reason)


def cancel_training(training: Training, caller: Caller) -> None:
    """Ask a training to stop. It does so within a batch, and saves a checkpoint."""
    caller.require(Role.RESEARCHER, "Cancelling a training")
    unfinished = Training.objects.filter(pk=training.pk, status__in=(*ACTIVE, Status.PAUSED))
    unfinished.update(status=Status.CANCELLED, reason="")


@transaction.atomic
def resume_training(training: Training, budget: float | None, caller: Caller) -> None:
    """Queue a stopped training again, to go on from its last checkpoint."""
    caller.require(Role.RESEARCHER, "Resuming a training")
    if caller.owner and not is_installed():
        raise InputError(NO_EXTRA)
    judges = [each for part in training.parts for each in (part["judge_spec"], *part["panel"]) if each]
    anchors = [training.anchor_spec] * (training.anchor_spec != training.model_spec)
    for spec in map(ModelSpec.parse, [*judges, *anchors] if budget else []):
        ChosenModel(spec.label, spec, None).require_price("at the start, with --judge-price or --helper-price")
    stopped = Training.objects.filter(pk=training.pk, worker="").exclude(status=Status.COMPLETED)
    fields = {"budget_usd": budget or training.budget_usd, "is_owned": bool(caller.owner), "losses": 0}
    if not stopped.update(status=Status.QUEUED, reason="", worker=caller.owner, **fields):
        raise ConflictError(f"Training {training.pk} is {'complete' if not training.worker else 'still at work'}.")
    if not caller.owner:
        transaction.on_commit(lambda: wake(Queue.GPU))


def drop_steps(training: Training, after: int) -> None:
    steps = training.runs.exclude(role=TrainingRole.EVALUATION).filter(step__gt=after)
    for run_id in list(steps.values_list("run", flat=True)):
        with suppress(NotFoundError):
            delete_run(run_id, Caller())


def delete_training(training: Training, caller: Caller) -> None:
    """Delete a training, its steps, and its checkpoints' files and stored models. Its evaluations stay, as runs."""
    is_own = caller.user is not None and training.created_by_id == caller.user.pk
    caller.require_own_or_admin(is_own, "Deleting this training")
    if training.is_active or training.worker:
        raise ConflictError(f"Training {training.pk} is still at work. Cancel it first.")
    folder = training.folder
    with widened():
        if problem := _use_of(folder):
            raise ConflictError(problem)
    with unscoped():
        if _use_of(folder):
            raise ConflictError("One of its checkpoints is in use. Ask an admin of the installation to delete it.")
    drop_steps(training, 0)
    with transaction.atomic():
        Endpoint.objects.filter(name__in=[each["model"] for each in training.checkpoints]).delete()
        training.delete()
    shutil.rmtree(folder, ignore_errors=True)


def _use_of(folder: Path) -> str:
    """Why the checkpoints in a folder cannot be deleted, or "" if they can."""
    inside = Q(model_spec__model__startswith=f"{folder}/")
    if heir := Training.objects.filter(inside | Q(anchor_spec__model__startswith=f"{folder}/")).first():
        return f"Training {heir.pk} uses one of its checkpoints. Delete that first."
    if run := Run.objects.filter(inside, status__in=(*ACTIVE, Status.PAUSED)).first():
        return f"Run {run.pk} uses one of its checkpoints, and is not finished. Cancel it first."
    return ""
