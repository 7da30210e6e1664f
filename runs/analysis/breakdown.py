"""Where a run fails, and where its tokens, money and time go. It reads no event's body."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import Avg, Count, Q, QuerySet

from evalhub.engine.core.events import JUDGE, Kind
from evalhub.engine.stats.spread import histogram, quantile
from evalhub.operations.analysis import Breakdown, Distribution, Distributions, Ending, GetBreakdown, ToolUsage
from runs.analysis.arrays import Results, results_of, snapshot_of
from runs.analysis.tags import tag_scores
from runs.jobs.caller import Caller
from runs.models import Event, Grading, RolloutStatus, Run
from runs.results.cache import cached, events_are_settled
from runs.results.filters import MEASURES
from runs.results.lookup import run_and_grading
from runs.results.rollouts import pass_mark, with_scores

MAX_ROWS = 100
FINEST = {"tokens": 1, "cost": 0, "latency": 0.001}


def get_breakdown(request: GetBreakdown, caller: Caller) -> Breakdown:
    return breakdown(*run_and_grading(request))


def breakdown(run: Run, grading: Grading | None) -> Breakdown:
    """A run's breakdown, from the cache or from its snapshot if either is current."""
    is_settled = events_are_settled(run)

    def compute() -> Breakdown:
        if is_settled and (stored := snapshot_of(run, grading).values_list("breakdown", flat=True).first()):
            return Breakdown.model_validate_json(stored)
        return compute_breakdown(run, grading, *results_of([(run, grading)]))

    return cached(("breakdown", grading and grading.pk), [run], compute, is_settled)


def compute_breakdown(run: Run, grading: Grading | None, results: Results) -> Breakdown:
    finished = run.rollouts.filter(parent=None, status__in=(RolloutStatus.COMPLETED, RolloutStatus.ERROR))
    return Breakdown(
        tags=tag_scores(results, grading),
        distributions=Distributions(**{name: _distribution(finished, name) for name in MEASURES}),
        tools=_tools(run),
        endings=_endings(finished, grading),
    )


def _distribution(finished: QuerySet[Any], name: str) -> Distribution | None:
    known = finished.annotate(measured=MEASURES[name]).exclude(measured=None)
    values = array("d", known.order_by("measured").values_list("measured", flat=True).iterator())
    if not values:
        return None
    return Distribution(
        rollouts=len(values),
        median=quantile(values, 0.5),
        p95=quantile(values, 0.95),
        highest=values[-1],
        bins=histogram(values, FINEST[name]),
    )


def _tools(run: Run) -> list[ToolUsage]:
    calls = Event.objects.filter(rollout__run=run, rollout__parent=None, set_aside=0, kind=Kind.TOOL_CALL).exclude(
        actor__startswith=JUDGE
    )
    counted = calls.values("name").annotate(
        calls=Count("id"),
        rollouts=Count("rollout", distinct=True),
        errors=Count("id", filter=Q(is_error=True)),
        latency_s=Avg("duration"),
    )
    return [ToolUsage(**tool) for tool in counted.order_by("-calls", "name")[:MAX_ROWS]]


def _endings(finished: QuerySet[Any], grading: Grading | None) -> list[Ending]:
    completed = with_scores(finished.filter(status=RolloutStatus.COMPLETED), grading)
    counted = completed.values_list("stop_reason").annotate(
        rollouts=Count("id"), scored=Count("score"), mean=Avg("score")
    )
    endings = [
        Ending(reason=reason or "unknown", rollouts=rollouts, scored=scored, mean_score=mean)
        for reason, rollouts, scored, mean in counted.order_by("-rollouts", "stop_reason")[:MAX_ROWS]
    ]
    if errors := finished.filter(status=RolloutStatus.ERROR).count():
        endings.append(Ending(reason="error", rollouts=errors, scored=0, mean_score=None))
    return endings


def scenario_rows(run: Run, grading: Grading | None, mixed: bool) -> Sequence[int]:
    """The ids of the run's suite rows, in order. With `mixed`, those that passed only sometimes."""

    def compute() -> Sequence[int]:
        [results] = results_of([(run, grading)])
        rows, scores, mark = results.rollouts["row"], results.rollouts["score"], pass_mark(grading)
        kinds = [rows[scores >= mark], rows[scores < mark]] if mixed else [rows]
        shown = np.all([np.bincount(each, minlength=len(results.rows)) for each in kinds], axis=0)
        return array("q", results.rows["id"][shown].tobytes())

    return cached(("rows", grading and grading.pk, mixed), [run], compute)
