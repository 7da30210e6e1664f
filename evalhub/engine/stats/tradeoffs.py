"""What a score costs."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

K = TypeVar("K", bound=Hashable)
CURVE_POINTS = 60


def pareto(points: Mapping[K, tuple[float, float]]) -> list[K]:
    """Of points (cost, score), those that no other beats in one without losing in the other. Cheapest first."""
    best = [
        key
        for key, (cost, score) in points.items()
        if not any((c, s) != (cost, score) and c <= cost and s >= score for c, s in points.values())
    ]
    return sorted(best, key=points.__getitem__)


def budget_curve(passing: Sequence[float] | NDArray[np.float64], rollouts: int) -> list[tuple[float, float]]:
    """(budget, the share of all rollouts that passed within it), from the ordered costs of those that passed.

    Every point is exact, and the last is the pass rate.
    """
    count = min(len(passing), CURVE_POINTS)
    budgets = np.unique([passing[(len(passing) - 1) * n // max(count - 1, 1)] for n in range(count)])
    return list(zip(budgets.tolist(), (np.searchsorted(passing, budgets, "right") / rollouts).tolist(), strict=True))
