"""A strategy's score and spend, by its number of attempts."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

from evalhub.engine.rollouts.steps import ATTEMPT
from evalhub.engine.stats.estimate import estimate
from runs.analysis.trials import spent_on, trials_of
from runs.models import Grading, Run
from runs.results.filters import MEASURES

Spent = dict[str, float | None]


@dataclass
class Point:
    run: int
    attempts: int
    scores: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """By the scenario's key, as are the others."""
    clusters: dict[str, str] = field(default_factory=dict)
    spent: dict[str, list[Spent]] = field(default_factory=lambda: defaultdict(list))

    def each(self, measure: str, keys: Iterable[str] | None = None) -> float | None:
        """The mean for a rollout of these scenarios, or of all. None if that of any is not known."""
        values = [spent[measure] for key in (self.spent if keys is None else keys) for spent in self.spent[key]]
        return None if None in values or not values else round(fmean(value or 0 for value in values), 12)

    def fields(self) -> dict[str, Any]:
        score = estimate(list(self.scores.values()), [self.clusters[key] or None for key in self.scores])
        return {
            "run": self.run,
            "attempts": self.attempts,
            "scenarios": len(self.scores),
            "score": asdict(score),
            "each": {name: self.each(name) for name in MEASURES},
        }


@dataclass
class Line:
    name: str
    model: str
    uses_feedback: bool
    points: dict[int, Point] = field(default_factory=dict)
    first: Point | None = None
    """Its first attempt alone, which is the least that it could spend."""

    @property
    def options(self) -> list[Point]:
        """Every way in which it can spend, by the number of attempts."""
        return [point for _, point in sorted((({1: self.first} if self.first else {}) | self.points).items())]

    def fields(self) -> dict[str, Any]:
        points = [point.fields() for _, point in sorted(self.points.items())]
        return {"name": self.name, "model": self.model, "uses_feedback": self.uses_feedback, "points": points}


def curves_of(run: Run, grading: Grading | None) -> tuple[dict[int, Point], dict[int, Point]]:
    """By the number of attempts: the strategy's answer, and the best of its first independent attempts.

    Every point of both is over the same rollouts, so one with an answer that has no score is in none.
    """
    own: dict[int, Point] = {}
    best: dict[int, Point] = {}
    for trial in trials_of(run, grading):
        picks, attempts = {k: trial.pick(k) for k in trial.facts.picks}, trial.having(ATTEMPT)
        if not picks or any(move is None or move.mark.value is None for move in (*picks.values(), *attempts)):
            continue
        found = [
            (own, k, move.mark.value or 0.0, {name: trial.spent(k, name) for name in MEASURES})
            for k, move in picks.items()
            if move
        ]
        for k in range(1, len(attempts) + 1):
            value = max(move.mark.value or 0.0 for move in attempts[:k])
            found.append((best, k, value, {name: spent_on(attempts[:k], name) for name in MEASURES}))
        for points, k, value, spent in found:
            point = points.get(k) or points.setdefault(k, Point(run.pk, k))
            point.scores[trial.key].append(value)
            point.clusters[trial.key] = trial.cluster
            point.spent[trial.key].append(spent)
    return own, best if len(best) > 1 else {}
