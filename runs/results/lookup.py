"""Finding runs and their gradings by id or name."""

from collections.abc import Sequence

from django.db.models import QuerySet

from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import clean_text
from runs.models import Grading, Run


def all_runs() -> QuerySet[Run]:
    return Run.objects.select_related("suite", "grading__rubric__rubric").order_by("-id")


def find_run(reference: int | str) -> Run:
    """By id, or else the newest with that name."""
    text = clean_text(str(reference))
    runs = all_runs()
    # A number is never read as a name: a mistyped id must not act on some other run.
    if run := (runs.filter(pk=int(text[:30])) if text.isdecimal() else runs.filter(name=text)).first():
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
