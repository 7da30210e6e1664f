"""Finding runs and their gradings by id or name."""

from collections.abc import Sequence
from typing import TypeVar

from django.db.models import Model, QuerySet

from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import clean_text
from evalhub.operations.runs import OfRun, ResumeRun
from runs.models import Grading, Run

M = TypeVar("M", bound=Model)


def all_runs() -> QuerySet[Run]:
    return (
        Run.objects.select_related("project", "suite", "grading__rubric__rubric")
        .prefetch_related("label_rows")
        .order_by("-id")
    )


def find_run(reference: int | str) -> Run:
    """The run with this id, or else the newest with this name, which is an archived one only if all are."""
    text = clean_text(str(reference))
    runs = all_runs()
    # A number is never read as a name: a mistyped id must not act on some other run.
    if run := (
        runs.filter(pk=int(text[:30])) if text.isdecimal() else runs.filter(name=text).order_by("archived", "-id")
    ).first():
        return run
    raise NotFoundError(f"There is no run {text}.")


def find_runs(ids: Sequence[int]) -> list[Run]:
    found = all_runs().prefetch_related("grading__rubric__criteria").in_bulk(ids)
    return [found.get(id_) or find_run(id_) for id_ in dict.fromkeys(ids)]


def find_grading(run: Run, grading_id: int | None) -> Grading | None:
    """One of the run's gradings, or else its primary one."""
    if grading_id is None:
        return run.grading
    if grading := run.gradings.filter(pk=grading_id).first():
        return grading
    known = ", ".join(f"{grading.pk} ({grading})" for grading in run.gradings.order_by("id")) or "none"
    raise NotFoundError(f"Run {run.pk} has no grading {grading_id}. Its gradings: {known}.")


def run_and_grading(request: OfRun | ResumeRun) -> tuple[Run, Grading | None]:
    """The run that a request names, and the grading that it names or else the primary one."""
    return (run := find_run(request.run)), find_grading(run, request.grading)


def find_row(rows: QuerySet[M], id_: int) -> M:
    """The row with this id, or a `NotFoundError` that names its kind."""
    if found := rows.filter(pk=id_).first():
        return found
    raise NotFoundError(f"There is no {rows.model._meta.verbose_name} {id_}.")
