"""Lists of rollouts, with their scores under one grading. No body is loaded."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, get_args

from django.db.models import F, FilteredRelation, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from pydantic import ConfigDict, TypeAdapter, ValidationError

from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import shorten
from evalhub.operations.filters import Outcome
from evalhub.operations.rollouts import RolloutSummary
from evalhub.operations.summaries import Tokens
from runs.models import Grading, Rollout, RolloutStatus, Score, Verdict
from runs.models.gradings import REFERENCE_FREE
from runs.results.lookup import find_grading

OUTCOMES = get_args(Outcome)
ROUNDING = 1e-9
LOST_POINTS = Q(criterion__weight__gte=0, value__lt=1) | Q(criterion__weight__lt=0, value__gt=0)
"""The condition that a verdict lost points: a criterion is not fully met, or a fault is present."""


class StepScore(NamedTuple):
    """The score of one step of a strategy."""

    value: float | None = None
    mistake: str = ""
    reason: str = ""


_STEP_SCORES = TypeAdapter(dict[int, StepScore], config=ConfigDict(defer_build=True))


def marks_in(stored: Any) -> dict[int, StepScore]:
    """The scores in a `Score.steps`, by step number. A bundle may hold anything there, which then gives none."""
    with suppress(ValidationError):
        return _STEP_SCORES.validate_python(stored or {})
    return {}


def find_rollout(rollout_id: int, grading: Grading | None = None) -> Any:
    """A rollout with its score under `grading`, if that is one of its run's, and otherwise under the primary one."""
    rollouts = Rollout.objects.filter(pk=rollout_id, run__draft_of=None).select_related("run__grading", "row")
    found = grading and with_scores(rollouts.filter(run=grading.run_id), grading).first()
    if not (found := found or with_scores(rollouts, grading := None).first()):
        raise NotFoundError(f"There is no rollout {rollout_id}.")
    if found.parent_id:  # a step's score is kept with its parent's
        stored = Score.objects.filter(rollout=found.parent_id, grading=grading or found.run.grading)
        step = marks_in(stored.values_list("steps", flat=True).first()).get(found.step, StepScore())
        found.score, found.mistake, found.step_reason = step
    return found


def rollout_and_grading(rollout_id: int, grading_id: int | None) -> tuple[Any, Grading | None]:
    """A rollout with its score under one of its run's gradings, by default the primary one, and that grading."""
    rollout = find_rollout(rollout_id)
    grading = find_grading(rollout.run, grading_id)
    return rollout if grading == rollout.run.grading else find_rollout(rollout_id, grading), grading


def with_scores(rollouts: QuerySet[Rollout], grading: Grading | None) -> QuerySet[Any]:
    """Annotate rollouts with their score and scenario, under a grading or else under each run's primary one."""
    under = Q(scores__grading=grading.pk if grading else F("run__grading"))
    return rollouts.alias(result=FilteredRelation("scores", condition=under)).annotate(
        score=F("result__value"),
        mistake=F("result__mistake"),
        grading_error=F("result__error"),
        reference_free=Value(grading.is_reference_free) if grading else Q(run__grading__grader__in=REFERENCE_FREE),
        scenario_name=F("row__name"),
        position=F("row__position"),
        task=F("row__scenario__preview"),
        target=F("row__scenario__target_preview"),
    )


def pass_mark(grading: Grading | None) -> float:
    """The least score that passes, with room for rounding."""
    return (1.0 if grading is None or grading.threshold is None else grading.threshold) - ROUNDING


def with_outcome(rollouts: QuerySet[Any], outcome: str, grading: Grading | None) -> QuerySet[Any]:
    mark = pass_mark(grading) if grading else Coalesce("run__grading__threshold", 1.0) - ROUNDING
    conditions = {
        "passed": Q(score__gte=mark),
        "failed": Q(score__lt=mark),
        "error": Q(status=RolloutStatus.ERROR) | Q(grading_error__gt=""),
        "unscored": Q(score=None),
    }
    return rollouts.filter(conditions[outcome])


def rollout_summary(rollout: Any) -> RolloutSummary:
    """The summary of a rollout from `with_scores`."""
    return RolloutSummary.of(
        rollout,
        url=rollout.get_absolute_url(),
        run=rollout.run_id,
        scenario=rollout.scenario_name,
        parent=rollout.parent_id,
        reference_free=bool(rollout.reference_free),
        tokens=Tokens.of(rollout.usage),
        latency_s=rollout.latency,
        waited_s=rollout.waited,
        **{name: getattr(rollout, name) or None for name in ("mistake", "stop_reason", "error", "grading_error")},
    )


def verdicts_on(rollout_ids: Iterable[int], *grading_ids: int) -> QuerySet[Verdict]:
    """These rollouts' verdicts and labels under these gradings, found through the index on the rollout.

    Given a plain condition on the grading, SQLite prefers that index, and walks all of the grading's verdicts.
    """
    verdicts = Verdict.objects.alias(unindexed_grading=F("grading_id") + 0)
    return verdicts.filter(rollout__in=rollout_ids, unindexed_grading__in=grading_ids)


def verdicts_of(rollout_ids: Iterable[int], grading: Grading | None) -> QuerySet[Verdict]:
    verdicts = verdicts_on(rollout_ids, grading.pk if grading else 0).filter(reviewer="")
    return verdicts.select_related("criterion").order_by("criterion__position", "turn", "id")


def grader_reasons(grading_id: int | None, rollout_ids: Iterable[int]) -> dict[int, str]:
    """Why each rollout fell short, in the grader's words, by the rollout's id."""
    short = Q(criterion=None) | LOST_POINTS
    verdicts = verdicts_on(rollout_ids, grading_id or 0).filter(short, reviewer="", turn=0)
    reasons: dict[int, str] = defaultdict(str)
    for rollout, reason in verdicts.order_by("id").values_list("rollout", "reason"):
        reasons[rollout] = shorten(f"{reasons[rollout]} {reason}", 500)
    return reasons
