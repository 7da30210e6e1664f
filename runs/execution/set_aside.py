"""Leaving the tasks that failed validation out of a run."""

from collections.abc import Sequence
from typing import NamedTuple

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.tasks.spec import BUILT_IN_AGENTS
from evalhub.operations.runs import NewRun
from runs.jobs.caller import Caller
from runs.models import Run, Suite
from runs.models.settings import CONTROL_MODELS

LISTED = 10
TO_INCLUDE = 'To run them all the same, choose "Include tasks that were set aside" (--include-set-aside).'


class SetAside(NamedTuple):
    row: int
    position: int
    name: str
    kinds: list[str]


def set_aside_in(suite: Suite, request: NewRun, caller: Caller) -> list[SetAside]:
    """The tasks that validation has set aside for such a run. The agents that validate always get every task."""
    if request.agent in BUILT_IN_AGENTS or not Run.objects.filter(model__in=CONTROL_MODELS).exists():
        return []
    from runs.execution.task_checks import check_tasks, control_runs_of, task_rows  # other runs start sooner without it

    if not control_runs_of(task_rows(suite.rows.all())).exists():
        return []
    tasks = check_tasks(suite.rows.all(), request, caller).tasks
    return [SetAside(t.row.pk, t.row.position, t.row.name, kinds) for t in tasks if (kinds := t.set_aside_for)]


def listing(tasks: Sequence[SetAside]) -> str:
    names = ", ".join(f"{shorten(task.name, 60)} ({', '.join(task.kinds)})" for task in tasks[:LISTED])
    return names + f" and {len(tasks) - LISTED:,} more" * (len(tasks) > LISTED)


def left_out_note(suite: Suite, tasks: Sequence[SetAside], count: int) -> str:
    """The note of a run of `count` rows that goes without these. Raises `InputError` if that leaves none."""
    if len(tasks) == count:
        raise InputError(
            f"Validating {suite} has set aside every task of this run: {listing(tasks)}. "
            f"If the cause is mended, validate it again. {TO_INCLUDE}"
        )
    said = f"{len(tasks):,} of {plural(count, 'task')} failed the validation of {suite}"
    return f"Set aside, and not in the score: {said}: {listing(tasks)}. {TO_INCLUDE}"


def included_note(tasks: Sequence[SetAside]) -> str:
    return f"The score includes {plural(len(tasks), 'task')} that failed validation: {listing(tasks)}."
