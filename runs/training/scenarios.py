"""Which of a suite's scenarios must not be trained on, and which are held out."""

import hashlib
from collections.abc import Collection, Iterable

from django.db.models import Q, QuerySet

from evalhub.accounts.scope import unscoped
from evalhub.engine.audit.overlap import Task, duplicates, overlaps
from runs.models import Suite, SuiteRow

NOT_FOR_TRAINING = "in a suite that is not for training"
REPEATED = "of a scenario that repeats another"


@unscoped()
def marked_rows(project: int) -> QuerySet[SuiteRow]:
    """The rows that are not for training in a project: its own and those of the open projects, whoever asks."""
    return SuiteRow.objects.filter(
        Q(suite__project=project) | Q(suite__project__is_private=False), suite__for_training=False
    )


def barred_rows(suite: Suite, against: Iterable[Suite] = (), dedupe: bool = False) -> dict[int, str]:
    """Why each row must not be trained on, by its id.

    A mark follows a task into every suite that asks it, whatever its target there.
    """
    marked, others = marked_rows(suite.project_id), list(against)
    same_key = suite.rows.filter(key__in=marked.values("key")).values_list("id", flat=True)
    barred = dict.fromkeys(same_key, NOT_FOR_TRAINING)
    kept_out = {task.key for task in _tasks(marked.exclude(scenario__preview="")).values()}
    own = _tasks(suite.rows.all()) if kept_out or others or dedupe else {}
    ids, tasks = list(own), list(own.values())
    barred |= {id_: NOT_FOR_TRAINING for id_, task in own.items() if task.key in kept_out}
    for other in others:
        for number, _, _ in overlaps(tasks, list(_tasks(other.rows.all()).values()), strict=True):
            barred.setdefault(ids[number], f"overlapping with {other}")
    for number, _, _ in duplicates(tasks) if dedupe else ():
        barred.setdefault(ids[number], REPEATED)
    return barred


def held_out_rows(suite: Suite, ids: Collection[int], share: float) -> set[int]:
    """The rows to hold out: about this share, and the same each time. Clusters and repeated tasks stay together."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and an export does not need it

    if not share:
        return set()
    tasks = {id_: task for id_, task in _tasks(suite.rows.all()).items() if id_ in ids}
    unit_of = {id_: cluster or key for id_, cluster, key in suite.rows.values_list("id", "cluster", "key")}
    joined, listed = DisjointSet(unit_of[id_] for id_ in tasks), list(tasks)
    for number, first, _ in duplicates(list(tasks.values())):
        joined.merge(unit_of[listed[number]], unit_of[listed[first]])
    order = sorted(joined.subsets(), key=lambda units: hashlib.sha256(min(units).encode()).digest())
    kept = set().union(*order[: min(round(len(order) * share), len(order) - 1)])
    return {id_ for id_ in tasks if unit_of[id_] in kept}


def _tasks(rows: QuerySet[SuiteRow]) -> dict[int, Task]:
    ordered = rows.select_related("scenario").order_by("position")
    return {row.pk: Task.of(row.as_value()) for row in ordered.iterator(500)}
