"""Finding out which work needs a sandbox, and refusing it where there is none."""

from collections.abc import Collection, Sequence

from django.conf import settings
from django.db.models import Q, QuerySet

from evalhub.engine.core.errors import InputError, NoSandboxError
from evalhub.engine.grading.grader import graders
from evalhub.engine.sandboxes.choosing import FOR_PROGRAMS, choose_backend
from evalhub.engine.sandboxes.options import BackendName, SandboxChoice
from rubrics.models import Criterion
from runs.jobs.caller import Caller
from runs.models import Grading, Queue, SuiteRow

UNCONFINED = "Work with --sandbox none"


def require_sandbox(choice: SandboxChoice, caller: Caller, preferred: Sequence[BackendName] = FOR_PROGRAMS) -> None:
    """Refuse work that this machine would do without a sandbox. A Celery worker that has none pauses it instead."""
    if choice.is_unconfined:
        caller.require_local(UNCONFINED)
    if caller.owner or not settings.REDIS_URL:
        try:
            choose_backend(choice.sandbox, preferred)
        except NoSandboxError as error:
            raise InputError(str(error)) from None


def grades_in_sandbox(
    grader: str, rubric_id: int | None, rows: QuerySet[SuiteRow], newer: Collection[int] = ()
) -> bool:
    """Whether a grader runs what a model wrote, or with no grader, a criterion of this rubric or the rows' own does."""
    own = Q(version=rubric_id) if rubric_id else Q(version__in=rows.values("rubric"))
    criteria = Criterion.objects.filter(own | Q(version__in=list(newer)))
    names = [grader] if grader else criteria.exclude(grader="").order_by().values_list("grader", flat=True).distinct()
    return any(graders.get(name).uses_sandbox for name in names)


def grading_queue(grading: Grading) -> Queue:
    """The queue of a grading that has no local judge."""
    rows = grading.run.suite.rows.filter(position__lte=grading.run.reach)
    newer = (grading.row_rubrics or {}).values()
    is_sandboxed = grades_in_sandbox(grading.grader, grading.rubric_id, rows, newer)
    return Queue.SANDBOX if is_sandboxed else Queue.GRADING
