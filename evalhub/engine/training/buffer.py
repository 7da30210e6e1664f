"""Exploratory Iteration's buffer: partial histories, ranked by the variance of the rewards that followed them."""

import math
import random
from collections.abc import Collection

from evalhub.engine.training.samples import Pick


class Buffer:
    def __init__(self, size: int, sharpness: float) -> None:
        self.size, self._sharpness = size, sharpness
        self.variances: dict[Pick, float] = {}

    def add(self, pick: Pick, variance: float) -> None:
        """Add a history. In a full buffer it replaces the one of lowest variance, if its own is at least as high."""
        if pick not in self.variances and len(self.variances) >= self.size:
            lowest = min(self.variances, key=self.variances.__getitem__)
            if variance < self.variances[lowest]:
                return
            del self.variances[lowest]
        self.variances[pick] = variance

    def chances(self, without_rows: Collection[int] = ()) -> dict[Pick, float]:
        open_ = {pick: variance for pick, variance in self.variances.items() if pick.row not in without_rows}
        most = max(open_.values(), default=0.0)
        weights = {pick: math.exp(self._sharpness * (variance - most)) for pick, variance in open_.items()}
        total = sum(weights.values())
        return {pick: weight / total for pick, weight in weights.items()}

    def draw(self, chance: random.Random, without_rows: Collection[int]) -> Pick | None:
        chances = self.chances(without_rows)
        return chance.choices(list(chances), list(chances.values()))[0] if chances else None
