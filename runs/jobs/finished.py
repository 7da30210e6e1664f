"""Stages for work that was done elsewhere, and is stored whole."""

from evalhub import __version__
from runs.models import Grading, Queue, Run, Stage, StageKind, Status


def finished_stage(run: Run, grading: Grading | None, status: str = Status.COMPLETED, reason: str = "") -> Stage:
    kind = (grading.purpose or StageKind.GRADE) if grading else StageKind.GENERATE
    queue = Queue.GRADING if grading else Queue.DEFAULT
    return Stage.objects.create(run=run, grading=grading, kind=kind, queue=queue, status=status, reason=reason)


def finished_grading(run: Run, grading: Grading) -> Grading:
    grading.run, grading.package_version = run, __version__
    grading.save()
    finished_stage(run, grading)
    return grading
