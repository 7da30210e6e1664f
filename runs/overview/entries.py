"""Lists the runs in a view with their places and labels, in two narrow queries however many there are."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
from django.db import IntegrityError, transaction
from django.db.models import Case, F, QuerySet, When
from django.db.models.functions import Coalesce

from evalhub.operations.overview import RunsInView
from runs.db.bulk import in_chunks
from runs.models import Run, RunLabel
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
Labels = tuple[tuple[str, str], ...]


class Entry(NamedTuple):
    id: int
    status: str
    revision: int
    system: str
    variant: str
    column: str
    labels: Labels


class View(NamedTuple):
    entries: list[Entry]
    """Newest first."""
    warnings: list[str]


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
    return View(_entries(runs), warnings)


def _entries(runs: QuerySet[Run]) -> list[Entry]:
    stored = [f"placement__{name}" for name in ("grading", "layout", *Place._fields)]
    rows: list[Any] = list(
        runs.order_by(DATED.desc(), "-id").values_list("id", "status", "revision", "grading", *stored)
    )
    places = place([row[0] for row in rows if row[4] != (row[3] or 0) or row[5] != LAYOUT])
    labels = defaultdict[int, list[tuple[str, str]]](list)
    for id_, key, value in RunLabel.objects.filter(run__in=runs.order_by().values("pk")).values_list(
        "run", "key", "value"
    ):
        labels[id_].append((key, value))
    entries = (Entry._make((*row[:3], *places.get(row[0], row[6:]), tuple(sorted(labels[row[0]])))) for row in rows)
    return [entry for entry in entries if entry.column]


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
