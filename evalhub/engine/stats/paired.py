"""The difference between two systems on the same scenarios."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtri, ndtri

from evalhub.engine.stats.bounded import score_margins
from evalhub.engine.stats.estimate import Tally, Z, student
from evalhub.engine.stats.flips import DRAWS, TIE, sign_flip

LEVEL = 0.05
POWER = 0.8
FEWEST_FLIPS = 6
"""The exact test cannot reach 5% with fewer scenarios that differ, even if all go one way."""


@dataclass(frozen=True, slots=True)
class Paired:
    pairs: int
    difference: float | None = None
    stderr: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    better: int = 0
    worse: int = 0
    test: str | None = None
    detectable: float | None = None
    """The smallest true difference that this sample would show four times in five."""
    clusters: int | None = None
    clustered_stderr: float | None = None
    clustered_p_value: float | None = None
    size: float = 0
    """How many independent pairs these are worth."""
    span: float = 1.0
    """The largest difference that a pair could have."""

    @property
    def decisive_p_value(self) -> float | None:
        """The p-value that goes with the interval: by cluster, where there are clusters."""
        return self.p_value if self.clustered_p_value is None else self.clustered_p_value

    @property
    def is_regression(self) -> bool:
        return self.decisive_p_value is not None and self.decisive_p_value < LEVEL and (self.difference or 0) < 0


def paired(
    differences: Sequence[float],
    clusters: Sequence[Hashable] | None = None,
    pass_fail: bool = False,
    span: float | None = None,
    draws: int = DRAWS,
) -> Paired:
    """Test each scenario's difference, candidate less base. `clusters` has its cluster or None.

    `span` is the width of the scores' scale, if that is known.
    """
    if not differences:
        return Paired(0)
    tally = Tally.of_means(differences, len(differences), pass_fail, clusters or ())
    signed = np.asarray(tally.means)
    mean, stderr, widest = tally.moments()
    is_clustered, test = tally.units < len(differences), sign_flip(signed, draws)
    decisive = sign_flip(cluster_sums(differences, clusters or ()), draws) if is_clustered else test
    bound = 1.0 if pass_fail or span == 1 else math.inf
    span = 1.0 if pass_fail else max(span or 1.0, float(np.abs(signed).max()))
    size, low, high, detectable = tally.independent_size(stderr, widest), None, None, None
    if widest is not None and tally.units > 1:
        half = student(tally.units - 1, 1 - LEVEL / 2) * widest
        below, above = (max(half, margin) for margin in score_margins(tally.means, size, -span, span))
        if mean > 0:
            below = _towards_zero(mean, below, half, decisive.p_value, span)
        elif mean < 0:
            above = _towards_zero(-mean, above, half, decisive.p_value, span)
        low, high = max(mean - below, -bound), min(mean + above, bound)
        if tally.units >= FEWEST_FLIPS:
            detectable = half + student(tally.units - 1, POWER) * widest if widest > TIE else 0.0
            if pass_fail:  # where few scenarios differ, the standard error promises more than the exact test can give
                detectable = max(detectable, float(bdtri(FEWEST_FLIPS - 1, len(differences), 1 - POWER)))
    return Paired(
        *(len(differences), mean, stderr, low, high, test.p_value),
        better=int((signed > TIE).sum()),
        worse=int((signed < -TIE).sum()),
        test=test.method,
        detectable=detectable or None,
        clusters=tally.units if is_clustered else None,
        clustered_stderr=widest if is_clustered else None,
        clustered_p_value=decisive.p_value if is_clustered else None,
        size=size,
        span=span,
    )


def _towards_zero(distance: float, margin: float, students: float, p_value: float, span: float) -> float:
    """The interval's margin on the side of zero, set so that it leaves zero out exactly when the test does.

    `distance` is the difference's size. Miettinen's test-based margin, distance * z / z(p), reaches zero at p = 0.05.
    """
    deviate = -float(ndtri(max(p_value, 1e-300) / 2))
    by_test = distance * Z / deviate if deviate > 0 else math.inf
    if p_value >= LEVEL:
        return margin if margin >= distance else min(max(by_test, distance), distance + span)
    return min(margin, max(by_test, students) if students < distance else by_test)


def cluster_sums(differences: Sequence[float], clusters: Sequence[Hashable]) -> Iterable[float]:
    """Each cluster's total difference. A scenario whose cluster is None stands alone."""
    sums = defaultdict[Hashable, float](float)
    for index, (difference, cluster) in enumerate(zip(differences, clusters, strict=True)):
        sums[index if cluster is None else (cluster,)] += difference
    return sums.values()
