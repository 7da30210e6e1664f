"""Which of a suite's scenarios must not be trained on."""

from collections.abc import Iterable

from evalhub.accounts.models import Role
from evalhub.engine.audit.overlap import Task, duplicates, overlaps
from runs.models import Suite, SuiteRow
from runs.services.endpoints import Caller
from runs.services.suites import allow_training

NOT_FOR_TRAINING = "in a suite that is not for training"
REPEATED = "of a scenario that repeats another"


def mark_suite(suite: Suite, for_training: bool, caller: Caller) -> None:
    caller.require(
        *(Role.CURATOR, "Allowing training on a suite") if for_training else (Role.RESEARCHER, "Marking a suite")
    )
    allow_training(suite, for_training)


def barred_rows(suite: Suite, against: Iterable[Suite] = (), dedupe: bool = False) -> dict[int, str]:
    """The reason, by the row's id. A mark follows a scenario into every suite that has it."""
    kept_out = SuiteRow.objects.filter(suite__for_training=False)
    marked = suite.rows.filter(key__in=kept_out.values("key")) | suite.rows.filter(
        scenario__in=kept_out.exclude(scenario__preview="").values("scenario")
    )
    barred, others = dict.fromkeys(marked.values_list("id", flat=True), NOT_FOR_TRAINING), list(against)
    ids, tasks = _tasks(suite) if others or dedupe else ([], [])
    for other in others:
        for number, _, _ in overlaps(tasks, _tasks(other)[1]):
            barred.setdefault(ids[number], f"overlapping with {other}")
    for number, _, _ in duplicates(tasks) if dedupe else ():
        barred.setdefault(ids[number], REPEATED)
    return barred


def _tasks(suite: Suite) -> tuple[list[int], list[Task]]:
    rows = suite.rows.select_related("scenario").order_by("position").iterator(500)
    found = [(row.pk, Task.of(row.as_value())) for row in rows]
    return [id_ for id_, _ in found], [task for _, task in found]
