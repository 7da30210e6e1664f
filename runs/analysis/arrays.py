"""A run's results under one grading, as arrays, for the figures that take a pass over whole runs.

Reading them from their tables is most of such a pass, so a worker stores a large run's in a `Snapshot`.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
from django.db.models import F, Q, QuerySet, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from evalhub import __version__
from evalhub.engine.core.text import digest
from runs.models import Grading, Rollout, Run, Score, Snapshot, SuiteRow
from runs.results import cache
from runs.results.figures import FIGURES_VERSION
from runs.results.filters import MEASURES

Array = NDArray[Any]
ROW = np.dtype(
    [
        *(("id", "<i8"), ("scenario", "<i8"), ("has_prompt", "?"), ("tags", "<i4")),
        *((name, "<i8") for name in ("key", "target", "cluster")),
    ]
)
"""A suite row. `tags` is an index into `Results.tags`. The last three fields are hashes, and 0 for no text."""
ROLLOUT = np.dtype([("id", "<i8"), ("row", "<i8"), *((name, "<f8") for name in ("output_tokens", *MEASURES, "score"))])
"""A rollout. `row` is an index into `Results.rows`. An unknown value is NaN."""
LAYOUT = f"{__version__} {FIGURES_VERSION} {digest([ROW.descr, ROLLOUT.descr])[:8]}"
Graded = tuple[Run, Grading | None]


@dataclass(frozen=True)
class Results:
    rows: Array
    """The run's suite rows, in the suite's order."""
    rollouts: Array
    """The top-level rollouts, in the order of their ids."""
    tags: list[list[str]]

    @cached_property
    def scored(self) -> Array:
        has_score = ~np.isnan(self.rollouts["score"])
        return self.rollouts if has_score.all() else self.rollouts.compress(has_score)


def current_snapshots() -> QuerySet[Snapshot]:
    return Snapshot.objects.filter(layout=LAYOUT, revision=F("run__revision"), status=F("run__status"))


def snapshot_of(run: Run, grading: Grading | None) -> QuerySet[Snapshot]:
    """A query for a run's current snapshot under a grading, which finds one or none."""
    if run.size < cache.LARGE or (grading.pk if grading else None) != run.grading_id:
        return Snapshot.objects.none()
    return current_snapshots().filter(run=run, revision=run.revision)


def stored_results(run: Run, grading: Grading | None) -> Results | None:
    for rows, rollouts, tags in snapshot_of(run, grading).values_list("rows", "rollouts", "tags"):
        return Results(np.frombuffer(rows, ROW), np.frombuffer(rollouts, ROLLOUT), json.loads(tags))
    return None


def results_of(wanted: Sequence[Graded]) -> list[Results]:
    small = _read([(run, grading) for run, grading in wanted if run.size < cache.LARGE])
    return [next(small) if run.size < cache.LARGE else _of_large(run, grading) for run, grading in wanted]


def _of_large(run: Run, grading: Grading | None) -> Results:
    def load() -> Results:
        return stored_results(run, grading) or next(_read([(run, grading)]))

    return cache.cached(("results", grading and grading.pk), [run], load)


def _read(wanted: Sequence[Graded]) -> Iterator[Results]:
    """Read any number of runs' results in three queries.

    A run may grow between the queries, so each reads the table that the one before refers to.
    """
    found = Score.objects.filter(grading__in=[grading.pk for _, grading in wanted if grading], value__isnull=False)
    scores = _array(found.values_list("grading", "rollout", "value"), 3)
    listed = Rollout.objects.filter(run__in=[run.pk for run, _ in wanted], parent=None)
    rollouts = _array(listed.values_list("run", "id", "row", "output_tokens", *MEASURES.values()), 4 + len(MEASURES))
    suites, positions, rows, tags = _rows([run for run, _ in wanted])
    for run, grading in wanted:
        own = rollouts[rollouts[:, 0] == run.pk]
        own_rows = rows[(suites == run.suite_id) & (positions <= run.reach)]
        if run.is_training_step:
            own_rows = own_rows[np.isin(own_rows["id"], own[:, 2])]
        own[:, 2] = places_in(own_rows["id"], own[:, 2])
        own = own[own[:, 2] >= 0]
        own = own[own[:, 1].argsort()]
        marks = scores[scores[:, 0] == (grading.pk if grading else 0)]
        values = np.append(marks[:, 2], np.nan)[places_in(marks[:, 1], own[:, 1])]
        yield Results(own_rows, np.rec.fromarrays([*own.T[1:], values], ROLLOUT).view(ROLLOUT, np.ndarray), tags)


def _array(query: QuerySet[Any, Any], width: int) -> Array:
    return np.fromiter(query.iterator(), np.dtype((float, width)))


def _rows(runs: list[Run]) -> tuple[Array, Array, Array, list[list[str]]]:
    """The suite, the position and the `ROW` of each of the runs' rows, and the distinct lists of tags."""
    found = SuiteRow.objects.filter(suite__in={run.suite_id for run in runs}, position__lte=max(r.reach for r in runs))
    hashed = lru_cache(maxsize=1024)(_hash)  # targets and clusters repeat
    found = found.annotate(has_prompt=~Q(scenario__preview=""), listed=Cast("tags", TextField()))
    columns = ("suite", "position", "id", "scenario", "has_prompt", "listed", "key", "scenario__target_preview")
    lists: dict[str, int] = {}
    read = np.fromiter(
        (
            (suite, position, (*about, lists.setdefault(tags, len(lists)), _hash(key), hashed(target), hashed(cluster)))
            for suite, position, *about, tags, key, target, cluster in (
                found.order_by("suite", "position").values_list(*columns, "cluster").iterator()
            )
        ),
        np.dtype([("suite", "i8"), ("position", "i8"), ("row", ROW)]),
    )
    return read["suite"], read["position"], read["row"], [json.loads(text) for text in lists]


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True) if text else 0


def places_in(distinct: Array, wanted: Array) -> Array:
    """The index in `distinct` of each value of `wanted`, or -1 where it has none."""
    if np.array_equal(distinct, wanted):
        return np.arange(len(wanted))
    if not len(distinct):
        return np.full(len(wanted), -1)
    order = distinct.argsort()
    places = order[np.searchsorted(distinct[order], wanted).clip(max=len(distinct) - 1)]
    return np.where(distinct[places] == wanted, places, -1)


def means_by(groups: Array, values: Array, size: int) -> Array:
    """The mean of each group's values, for groups numbered from 0. A group with no values has NaN."""
    with np.errstate(invalid="ignore"):
        return np.bincount(groups, values, size) / np.bincount(groups, minlength=size)


def is_partial(scores: Array) -> Array:
    return np.logical_and(scores != 0, scores != 1)


def clusters_of(hashes: Array) -> list[int | None] | None:
    """Clusters as the statistics take them. None for a single cluster, whose scenarios are then the units."""
    return [each or None for each in hashes.tolist()] if (hashes != hashes[:1]).any() else None
