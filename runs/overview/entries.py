"""Lists the runs in a view with their places and labels, in two narrow queries however many there are.

Every request makes both. What follows from their rows alone, such as the table's layout, is kept until they differ.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
from django.db import IntegrityError, transaction
from django.db.models import BigIntegerField, Case, F, Q, QuerySet, When
from django.db.models.functions import Coalesce

from evalhub.accounts.models import Project
from evalhub.engine.core.text import dumps
from evalhub.operations.overview import RunsInView
from runs.db.bulk import in_chunks
from runs.models import Run, RunLabel
from runs.overview.imports import joined_columns
from runs.results.lookup import all_runs, find_runs
from runs.results.placement import LAYOUT, NAME, Facets, Place, place_runs, why_left_out
from runs.results.run_filters import filter_runs

DATED = Case(When(source__isnull=True, then=F("created_at")), default=Coalesce("started_at", "created_at"))
"""When a run was made. For another tool's run that is when it ran there, if its file says."""
LAST_RESORT = (
    *("address", "agent", "strategy options", "strategy prompts"),
    *("data seed", "benchmark prompt", "source", "size", "content", "method"),
)
"""The facets that a name has only where nothing else tells it from another."""
PROJECT = "project"
"""A facet of each run's variant, in a view of several projects."""
KEPT_VIEWS = 4
Labels = tuple[tuple[str, str], ...]


class Entry(NamedTuple):
    id: int
    status: str
    revision: int
    system: str
    variant: str
    column: str
    labels: Labels


@dataclass(frozen=True, eq=False)
class View:
    """The runs that a request means. Requests share it, and must not change it or what is made from it."""

    entries: list[Entry]
    """Newest first."""
    warnings: tuple[str, ...]


def view_of(request: RunsInView) -> View:
    warnings = []
    if request.run:
        named = find_runs(request.run)
        warnings = [
            f"Run {run.pk} {why}, so it is left out." for run in named if (why := why_left_out(run, run.grading))
        ]
        runs = Run.objects.filter(pk__in=request.run)
        either = (request.model_copy(update={"archived": is_archived}) for is_archived in (False, True))
        runs = runs.filter(
            pk__in=[id_ for each in either for id_ in filter_runs(each, runs).values_list("id", flat=True)]
        )
    else:
        runs = filter_runs(request).prefetch_related(None)
    rows = _rows(runs)
    return _view(rows, _labels(runs, [row[0] for row in rows]), _project_names(rows), tuple(warnings))


def _rows(runs: QuerySet[Run]) -> tuple[Any, ...]:
    is_current = Q(placement__layout=LAYOUT, placement__grading=Coalesce("grading", 0, output_field=BigIntegerField()))
    columns = ("id", "status", "revision", "placement__system", "placement__variant")
    listed = runs.order_by(DATED.desc(), "-id")
    rows: list[Any] = list(listed.values_list(*columns, Case(When(is_current, then="placement__column")), "project"))
    if unplaced := [row[0] for row in rows if row[5] is None]:
        places = place(unplaced)
        rows = [(*row[:3], *places[row[0]], row[6]) if row[0] in places else row for row in rows]
    return tuple(rows)


def _project_names(rows: tuple[Any, ...]) -> tuple[tuple[int, str], ...]:
    """The ids and names of these rows' projects, if they have several."""
    ids = {row[6] for row in rows}
    return tuple(Project.objects.filter(pk__in=ids).order_by("id").values_list("id", "name")) if len(ids) > 1 else ()


def _labels(runs: QuerySet[Run], ids: list[int]) -> tuple[Any, ...]:
    first, last = min(ids, default=0), max(ids, default=0)
    # A range of ids is read much faster than a second pass over the runs, unless most of it is other runs.
    among = Q(run__gte=first, run__lte=last) if last - first < 2 * len(ids) else Q(run__in=runs.order_by().values("pk"))
    return tuple(RunLabel.objects.filter(among).values_list("run", "key", "value"))


@lru_cache(maxsize=KEPT_VIEWS)
def _view(
    rows: tuple[Any, ...], label_rows: tuple[Any, ...], projects: tuple[Any, ...], warnings: tuple[str, ...]
) -> View:
    labels: dict[int, Labels] = {}
    for id_, key, value in sorted(label_rows):
        labels[id_] = (*labels.get(id_, ()), (key, value))
    names, entries = dict(projects), []
    joined = joined_columns(row[5] for row in rows if row[5])
    for id_, status, revision, system, variant, column, project in (row for row in rows if row[5]):
        if column in joined:
            column, of_file = joined[column]
            variant = dumps(facets_in(variant) | of_file)
        if project in names:  # two projects may each have a model "ckpt" at step=100
            variant = dumps(facets_in(variant) | {PROJECT: f"project {names[project]}"})
        entries.append(Entry(id_, status, revision, system, variant, column, labels.get(id_, ())))
    return View(entries, warnings)


def place(ids: Sequence[int]) -> dict[int, Place]:
    """Place runs that have no placement, or one under another grading: imports, regraded runs and an old release's."""
    places: dict[int, Place] = {}
    for chunk in in_chunks(ids, 200):
        runs = list(loaded_runs().filter(pk__in=chunk))
        with suppress(IntegrityError), transaction.atomic():  # one of them has just been deleted
            places |= place_runs(runs)
    return places


def loaded_runs() -> QuerySet[Run]:
    return all_runs().select_related("selected_from").prefetch_related("grading__rubric__criteria")


@lru_cache(maxsize=4096)
def facets_in(text: str) -> Facets:
    """The facets in one of a placement's texts. Callers share the dict, and must not change it."""
    facets: Facets = orjson.loads(text)
    return facets


def label_facets(labels: Labels) -> Facets:
    return {f"label {key}": f"{key}={value}" for key, value in labels}


def qualifiers(everyone: Sequence[Facets]) -> list[list[str]]:
    """For each of some rows or columns, the phrases that tell it from the others with its name."""
    found: list[list[str]] = [[] for _ in everyone]
    for namesakes in _grouped(range(len(everyone)), [facets[NAME] for facets in everyone]):
        fullest_first = sorted((list(everyone[n]) for n in namesakes), key=lambda own: (-len(own), own))
        names = dict.fromkeys(name for own in fullest_first for name in own)
        for name in [name for name in names if name not in LAST_RESORT]:
            _add_if_differing(name, namesakes, everyone, found)
        for name in [name for name in LAST_RESORT if name in names]:
            for alike in _grouped(namesakes, [tuple(found[n]) for n in namesakes]):
                _add_if_differing(name, alike, everyone, found)
    return found


def _add_if_differing(name: str, group: list[int], everyone: Sequence[Facets], found: list[list[str]]) -> None:
    if len({everyone[n].get(name) for n in group}) > 1:
        for n in group:
            found[n] += [everyone[n][name]] if name in everyone[n] else []


def _grouped(places: Iterable[int], keys: Sequence[object]) -> list[list[int]]:
    groups = defaultdict[object, list[int]](list)
    for n, key in zip(places, keys, strict=True):
        groups[key].append(n)
    return [group for group in groups.values() if len(group) > 1]


def names_of(everyone: Sequence[Facets]) -> list[str]:
    """A name for each of some rows or columns, as short as tells them apart."""
    names, seen = [], Counter[str]()
    for facets, own in zip(everyone, qualifiers(everyone), strict=True):
        name = facets[NAME] + f" ({', '.join(own)})" * bool(own)
        seen[name] += 1  # a user's name for one may read as another's does with its brackets
        names.append(name + f" [{seen[name]}]" * (seen[name] > 1))
    return names
