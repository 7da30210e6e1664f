"""A strategy's score and spend, by its number of attempts."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from evalhub.engine.rollouts.steps import ATTEMPT
from evalhub.engine.stats.estimate import estimate
from evalhub.operations.strategies import ScalingCurve, ScalingPoint
from evalhub.operations.summaries import PerRollout, Score
from runs.analysis.step_trees import spent_on, trees_of
from runs.models import Grading, Run
from runs.results.filters import MEASURES

Spent = dict[str, float | None]


@dataclass
class Point:
    """The scores and spends of a strategy at one number of attempts."""

    run: int
    attempts: int
    scores: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """By the scenario's key, as `clusters` and `spent` are."""
    clusters: dict[str, str] = field(default_factory=dict)
    spent: dict[str, list[Spent]] = field(default_factory=lambda: defaultdict(list))

    def each(self, measure: str, keys: Iterable[str] | None = None) -> float | None:
        """The mean spend of a rollout of these scenarios, or of all. None if any rollout's is not known."""
        values = [spent[measure] for key in (self.spent if keys is None else keys) for spent in self.spent[key]]
        return None if None in values or not values else round(fmean(value or 0 for value in values), 12)

    def result(self) -> ScalingPoint:
        score = estimate(list(self.scores.values()), [self.clusters[key] or None for key in self.scores])
        each = PerRollout(**{name: self.each(name) for name in MEASURES})
        return ScalingPoint.of(self, scenarios=len(self.scores), score=Score.of(score), each=each)


@dataclass
class Line:
    """One strategy's points, by the number of attempts."""

    name: str
    model: str
    uses_feedback: bool
    points: dict[int, Point] = field(default_factory=dict)
    first: Point | None = None
    """The first attempt alone, which is the least that the strategy could spend."""

    @property
    def options(self) -> list[Point]:
        """Every point at which the strategy could stop, by the number of attempts."""
        return [point for _, point in sorted((({1: self.first} if self.first else {}) | self.points).items())]

    def result(self) -> ScalingCurve:
        return ScalingCurve.of(self, points=in_order(self.points))


def in_order(points: dict[int, Point]) -> list[ScalingPoint]:
    return [points[attempts].result() for attempts in sorted(points)]


def curves_of(run: Run, grading: Grading | None) -> tuple[dict[int, Point], dict[int, Point]]:
    """Two curves by the number of attempts: the strategy's answer, and the best of its first independent attempts.

    Every point of both is over the same rollouts, so one with an answer that has no score is in none.
    """
    own: dict[int, Point] = {}
    best: dict[int, Point] = {}
    for tree in trees_of(run, grading):
        picks, attempts = {k: tree.pick(k) for k in tree.facts.picks}, tree.having(ATTEMPT)
        if not picks or any(node is None or node.score.value is None for node in (*picks.values(), *attempts)):
            continue
        found = [
            (own, k, node.score.value or 0.0, {name: tree.spent(k, name) for name in MEASURES})
            for k, node in picks.items()
            if node
        ]
        for k in range(1, len(attempts) + 1):
            value = max(node.score.value or 0.0 for node in attempts[:k])
            found.append((best, k, value, {name: spent_on(attempts[:k], name) for name in MEASURES}))
        for points, k, value, spent in found:
            point = points.get(k) or points.setdefault(k, Point(run.pk, k))
            point.scores[tree.key].append(value)
            point.clusters[tree.key] = tree.cluster
            point.spent[tree.key].append(spent)
    return own, best if len(best) > 1 else {}
