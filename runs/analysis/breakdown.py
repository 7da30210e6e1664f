"""Where a run fails, and where its tokens, money and time go. It reads no event's body."""

import json
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import Avg, Count, Q, QuerySet

from evalhub.engine.core.events import JUDGE, Kind
from evalhub.engine.stats.spread import histogram, quantile
from runs.analysis.arrays import Graded, Results, results_of, snapshot_of
from runs.analysis.tags import tag_scores
from runs.models import Event, Grading, RolloutStatus, Run
from runs.results.cache import cached, events_are_settled
from runs.results.filters import MEASURES
from runs.results.rollouts import pass_mark, with_scores

MAX_ROWS = 100
FINEST = {"tokens": 1, "cost": 0, "latency": 0.001}


def breakdown(run: Run, grading: Grading | None) -> dict[str, Any]:
    is_settled = events_are_settled(run)

    def compute() -> dict[str, Any]:
        if is_settled and (stored := snapshot_of(run, grading).values_list("breakdown", flat=True).first()):
            return dict(json.loads(stored))
        return compute_breakdown(run, grading, *results_of([Graded(run, grading)]))

    return cached(("breakdown", grading and grading.pk), [run], compute, is_settled)


def compute_breakdown(run: Run, grading: Grading | None, results: Results) -> dict[str, Any]:
    finished = run.rollouts.filter(parent=None, status__in=(RolloutStatus.COMPLETED, RolloutStatus.ERROR))
    return {
        "tags": tag_scores(results, grading),
        "distributions": {name: _distribution(finished, name) for name in MEASURES},
        "tools": _tools(run),
        "endings": _endings(finished, grading),
    }


def _distribution(finished: QuerySet[Any], name: str) -> dict[str, Any] | None:
    known = finished.annotate(measured=MEASURES[name]).exclude(measured=None)
    values = array("d", known.order_by("measured").values_list("measured", flat=True).iterator())
    if not values:
        return None
    return {
        "rollouts": len(values),
        "median": quantile(values, 0.5),
        "p95": quantile(values, 0.95),
        "highest": values[-1],
        "bins": [each._asdict() for each in histogram(values, FINEST[name])],
    }


def _tools(run: Run) -> list[dict[str, Any]]:
    calls = Event.objects.filter(rollout__run=run, rollout__parent=None, set_aside=0, kind=Kind.TOOL_CALL).exclude(
        actor__startswith=JUDGE
    )
    counted = calls.values("name").annotate(
        calls=Count("id"),
        rollouts=Count("rollout", distinct=True),
        errors=Count("id", filter=Q(is_error=True)),
        latency_s=Avg("duration"),
    )
    return [dict(tool) for tool in counted.order_by("-calls", "name")[:MAX_ROWS]]


def _endings(finished: QuerySet[Any], grading: Grading | None) -> list[dict[str, Any]]:
    completed = with_scores(finished.filter(status=RolloutStatus.COMPLETED), grading)
    counted = completed.values_list("stop_reason").annotate(
        rollouts=Count("id"), scored=Count("score"), mean=Avg("score")
    )
    endings = [
        (reason or "unknown", *rest) for reason, *rest in counted.order_by("-rollouts", "stop_reason")[:MAX_ROWS]
    ]
    if errors := finished.filter(status=RolloutStatus.ERROR).count():
        endings.append(("error", errors, 0, None))
    return [dict(zip(("reason", "rollouts", "scored", "mean_score"), ending, strict=True)) for ending in endings]


def scenario_rows(run: Run, grading: Grading | None, mixed: bool) -> Sequence[int]:
    """The ids of the run's suite rows, in order. With `mixed`, those that passed only sometimes."""

    def compute() -> Sequence[int]:
        [results] = results_of([Graded(run, grading)])
        rows, scores, mark = results.rollouts["row"], results.rollouts["score"], pass_mark(grading)
        kinds = [rows[scores >= mark], rows[scores < mark]] if mixed else [rows]
        shown = np.all([np.bincount(each, minlength=len(results.rows)) for each in kinds], axis=0)
        return array("q", results.rows["id"][shown].tobytes())

    return cached(("rows", grading and grading.pk, mixed), [run], compute)
