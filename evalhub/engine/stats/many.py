"""Many paired tests at once: which runs are tied with the best, and where a series of runs really dropped."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalhub.engine.stats.flips import TIE, sign_flip
from evalhub.engine.stats.paired import LEVEL, cluster_sums

TAIL_FACTOR = 3.18
"""A sum with random signs is at most this many times as likely as a normal one to pass any limit (Bentkus and
Dzindzalieta's bound)."""
TOO_RARE_TO_DRAW, FAR_FROM_SIGNIFICANT = 3e-4, 0.2
DRAWS, FEW_DRAWS = 10_000, 2000
Pair = tuple[int, int]
"""The ids of a base run and a candidate."""


class Change(NamedTuple):
    """A candidate's mean score less a base's, on the scenarios that both have scored."""

    difference: float
    p_value: float
    pairs: int

    @property
    def p_of_drop(self) -> float:
        """The two-sided p-value if the score fell, or else 1. Read at 5%, it finds a false drop 2.5% of the time."""
        return self.p_value if self.difference < 0 else 1.0


Tester = Callable[[Sequence[Pair]], Mapping[Pair, Change]]


class Drop(NamedTuple):
    base: int
    candidate: int
    adjusted_p_value: float
    is_gradual: bool


def change_of(differences: NDArray[Any], clusters: Sequence[Hashable] | None = None) -> Change:
    """The sign-flip test of each scenario's difference, by cluster where there are clusters.

    Where it would be simulated, a p-value too small for the draws to show is replaced by an upper bound. A correction
    for hundreds of tests would otherwise leave nothing significant.
    """
    if not len(differences):
        return Change(0.0, 1.0, 0)
    units = np.fromiter(cluster_sums(differences.tolist(), clusters), float) if clusters else differences
    normal = math.erfc(abs(float(units.sum())) / math.sqrt(2 * float(units @ units) or 1))
    p_value, method = sign_flip(units, DRAWS if TOO_RARE_TO_DRAW <= normal <= FAR_FROM_SIGNIFICANT else FEW_DRAWS)
    if method == "simulated" and normal < TOO_RARE_TO_DRAW:
        p_value = TAIL_FACTOR * normal
    mean = float(differences.mean())
    return Change(mean if abs(mean) > TIE else 0.0, p_value, len(differences))


def holm_among(p_values: Mapping[Pair, float], tests: int) -> dict[Pair, float]:
    """Holm's adjusted p-values, where these are some of a larger number of tests, whose others count as p = 1."""
    adjusted, highest = {}, 0.0
    for rank, pair in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[pair] = highest = min(max(highest, (tests - rank) * p_values[pair]), 1.0)
    return adjusted


def beaten_by_best(changes: Mapping[Pair, Change]) -> dict[Pair, float]:
    """The adjusted p-value of each run against the best of them, which is the base of every pair.

    The best was picked from the same scores, so the correction is for every two of the runs.
    """
    runs = len(changes) + 1
    return holm_among({pair: change.p_of_drop for pair, change in changes.items()}, math.comb(runs, 2))


def find_drops(series: Sequence[Mapping[int, float]], test: Tester) -> list[Drop]:
    """The real drops in some series, each of which has its runs' mean scores in order.

    Each run is tested against the one before. For slow declines, each peak is also tested against the lowest point
    before the next peak or drop. Those two were picked from the scores, so they are corrected for every two points
    that are not neighbours. Each kind has half of the 5%, so steady series show any drop in at most 5% of views.
    """
    steps = [pair for means in series for pair in pairwise(means)]
    drops = _significant(steps, len(steps), test, is_gradual=False)
    after_drops = {drop.candidate for drop in drops}
    declines = [pair for means in series for pair in _declines(means, after_drops)]
    distant = sum(math.comb(len(means) - 1, 2) for means in series if means)
    return drops + _significant(declines, distant, test, is_gradual=True)


def _significant(pairs: list[Pair], tests: int, test: Tester, is_gradual: bool) -> list[Drop]:
    changes = test(pairs)
    adjusted = holm_among({pair: changes[pair].p_of_drop for pair in pairs}, tests)
    return [Drop(*pair, adjusted[pair], is_gradual) for pair in pairs if adjusted[pair] < LEVEL]


def _declines(means: Mapping[int, float], after_drops: set[int]) -> list[Pair]:
    """Each peak, with the lowest point that follows it at a distance, before a higher one or a marked drop."""
    stretches: list[list[int]] = []
    for run, mean in means.items():
        if not stretches or run in after_drops or mean >= means[stretches[-1][0]]:
            stretches.append([])
        stretches[-1].append(run)
    return [(runs[0], min(runs[2:], key=means.__getitem__)) for runs in stretches if len(runs) > 2]
