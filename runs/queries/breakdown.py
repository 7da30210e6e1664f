"""Where a run fails, and where its tokens, money and time go. It reads no event's body."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from django.db.models import Avg, Count, Max, Min, Q, QuerySet

from evalhub.engine.core.events import JUDGE, Kind
from evalhub.engine.stats.estimate import Tally
from evalhub.engine.stats.spread import histogram, quantile
from runs.models import Event, Grading, RolloutStatus, Run, Score
from runs.queries.filters import MEASURES
from runs.queries.kept import events_are_settled, kept
from runs.queries.rollouts import pass_mark, with_scores
from runs.queries.tags import tags_at

MOST_ROWS = 100
FINEST = {"tokens": 1, "cost": 0, "latency": 0.001}


def breakdown(run: Run, grading: Grading | None) -> dict[str, Any]:
    return kept(("breakdown", grading and grading.pk), [run], lambda: _breakdown(run, grading), events_are_settled(run))


def _breakdown(run: Run, grading: Grading | None) -> dict[str, Any]:
    finished = run.rollouts.filter(parent=None, status__in=(RolloutStatus.COMPLETED, RolloutStatus.ERROR))
    return {
        "tags": tag_scores(grading),
        "distributions": {name: _distribution(finished, name) for name in MEASURES},
        "tools": _tools(run),
        "endings": _endings(finished, grading),
    }


def tag_scores(grading: Grading | None) -> list[dict[str, Any]]:
    scores = Score.objects.filter(grading=grading.pk if grading else 0, rollout__parent=None).exclude(value=None)
    columns = scores.order_by("rollout__row").values_list("rollout__row", tags_at("rollout__row__tags"), "value")
    return by_tag(columns.iterator(), grading)


def by_tag(scores: Iterable[Sequence[Any]], grading: Grading | None) -> list[dict[str, Any]]:
    """The largest tags, weakest first. Each score begins (row, tags, value), and they come in order of row."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    for (_, tags), found in groupby(scores, lambda score: score[:2]):
        values = [score[2] for score in found]
        for tag in tags:
            tallies[tag].add(values)
    largest = Counter({tag: len(tally.means) for tag, tally in tallies.items()}).most_common(MOST_ROWS)
    rows = []
    for tag, size in largest:
        score = tallies[tag].estimate()
        rows.append(
            {
                "tag": tag,
                "scenarios": size,
                "score": asdict(grading.reported(score) if grading else score),
            }
        )
    return sorted(rows, key=lambda row: (row["score"]["mean"], row["tag"]))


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
    return [dict(tool) for tool in counted.order_by("-calls", "name")[:MOST_ROWS]]


def _endings(finished: QuerySet[Any], grading: Grading | None) -> list[dict[str, Any]]:
    completed = with_scores(finished.filter(status=RolloutStatus.COMPLETED), grading)
    counted = completed.values_list("stop_reason").annotate(rollouts=Count("id"), mean=Avg("score"))
    endings = [
        (reason or "unknown", *rest) for reason, *rest in counted.order_by("-rollouts", "stop_reason")[:MOST_ROWS]
    ]
    if errors := finished.filter(status=RolloutStatus.ERROR).count():
        endings.append(("error", errors, None))
    return [dict(zip(("reason", "rollouts", "mean_score"), ending, strict=True)) for ending in endings]


def scenario_rows(run: Run, grading: Grading | None, mixed: bool) -> Sequence[int]:
    """The ids of the run's suite rows, in order. With `mixed`, those that passed only sometimes."""
    rows = with_scores(run.rollouts.filter(parent=None), grading).values("row", "position")
    rows = rows.annotate(best=Max("score"), worst=Min("score")).order_by("position")
    if mixed:
        rows = rows.filter(best__gte=pass_mark(grading), worst__lt=pass_mark(grading))
    return kept(("rows", grading and grading.pk, mixed), [run], lambda: array("q", (row["row"] for row in rows)))
