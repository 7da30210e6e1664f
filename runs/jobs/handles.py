"""Releases the things outside, such as batches and containers, that the jobs of a cancelled run wait on."""

import logging
from collections import defaultdict
from collections.abc import Iterable

from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import clean_text, shorten
from runs.jobs import stages
from runs.jobs.handler import handler_of
from runs.models import Job, Run, Stage, Status

logger = logging.getLogger(__name__)


def release_handles(run_id: int) -> None:
    """Have the handlers release a cancelled run's handles. It calls outside services, so do not hold a lock.

    A handle that cannot be released is kept, and named in the run's notes, or in the log if the run is being deleted.
    """
    waiting: dict[tuple[Stage, str], list[int]] = defaultdict(list)
    jobs = Job.objects.filter(stage__run=run_id, stage__status=Status.CANCELLED).exclude(handle="")
    for job in jobs.select_related("stage"):
        waiting[job.stage, job.handle].append(job.pk)
    failures = defaultdict(list)
    for (stage, handle), job_ids in waiting.items():
        try:
            handler_of(stage).release(stage, handle)
        except Exception as error:
            failures[str(error)].append(handle)
        else:
            Job.objects.filter(pk__in=job_ids, handle=handle).update(handle="", not_before=0)
    for cause, handles in failures.items():
        try:
            with stages.locked_run(run_id) as run:
                note_unreleased(run, handles, cause)
        except NotFoundError:
            logger.warning("%s", _warning(handles, cause))


def note_unreleased(run: Run, handles: Iterable[str], cause: str) -> None:
    run.notes = list(dict.fromkeys([*run.notes, _warning(handles, cause)]))
    run.save(update_fields=["notes"])


def _warning(handles: Iterable[str], cause: str) -> str:
    names = shorten(", ".join(sorted(handles)), 1000)
    return clean_text(f"Work outside EvalHub could not be stopped, and may still cost money: {names}. {cause}")
