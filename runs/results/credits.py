"""The credit that each criterion earned in each rollout of a grading, with the rubric that it belongs to."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import QuerySet

from rubrics.queries import LoadedVersion, load_versions
from runs.models import Grading, Verdict


class RolloutCredits(NamedTuple):
    rollout: int
    row: int
    rubric: LoadedVersion
    credits: dict[int, float]
    """Each verdict's value, by its criterion's index."""


def rubrics_of(grading: Grading, rollouts: QuerySet[Any] | None = None) -> dict[int, LoadedVersion]:
    """The rubrics that a grading uses, by version id. Where rows have their own, only those of `rollouts`."""
    own = (grading.run.rollouts if rollouts is None else rollouts).values("row__rubric")
    if grading.row_rubrics:
        return load_versions({grading.rubric_for(each["row__rubric"]) for each in own})
    return load_versions([grading.rubric_id] if grading.rubric_id else own)


def credits_of(grading: Grading, rollouts: QuerySet[Any] | None = None) -> Iterator[RolloutCredits]:
    """The credits of each scored rollout, with a scenario's samples next to each other."""
    rubrics = rubrics_of(grading, rollouts)
    scored = grading.scores.exclude(value=None).filter(**{} if rollouts is None else {"rollout__in": rollouts})
    verdicts = Verdict.objects.filter(grading=grading, rollout__in=scored.values("rollout"), reviewer="", turn=0)
    columns = ("rollout", "rollout__row", "criterion__version", "criterion__position", "value")
    rows = verdicts.exclude(criterion=None).order_by("rollout__row", "rollout").values_list(*columns)
    for (rollout, row, version), found in groupby(rows.iterator(), lambda values: values[:3]):
        yield RolloutCredits(rollout, row, rubrics[version], {position - 1: value for *_, position, value in found})
