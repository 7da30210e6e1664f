"""The difference between two systems on the same scenarios."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtri

from evalhub.engine.stats.estimate import Tally, student
from evalhub.engine.stats.flips import TIE, sign_flip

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

    @property
    def is_regression(self) -> bool:
        return self.p_value is not None and self.p_value < LEVEL and (self.difference or 0) < 0


def paired(differences: Sequence[float], clusters: Sequence[Hashable] | None = None, pass_fail: bool = False) -> Paired:
    """`differences` has each scenario's, candidate less base, and `clusters` its cluster or None."""
    if not differences:
        return Paired(0)
    tally = Tally.of_means(differences, len(differences), pass_fail, clusters or ())
    signed = np.asarray(tally.means)
    mean, stderr, widest = tally.moments()
    is_clustered, test = tally.units < len(differences), sign_flip(signed)
    low = high = detectable = None
    if widest is not None and tally.units > 1:
        half, bound = student(tally.units - 1, 1 - LEVEL / 2) * widest, 1.0 if pass_fail else math.inf
        low, high = max(mean - half, -bound), min(mean + half, bound)
        if len(differences) >= FEWEST_FLIPS:
            detectable = half + student(tally.units - 1, POWER) * widest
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
        clustered_p_value=sign_flip(_sums(differences, clusters or ())).p_value if is_clustered else None,
    )


def _sums(differences: Sequence[float], clusters: Sequence[Hashable]) -> Iterable[float]:
    sums = defaultdict[Hashable, float](float)
    for index, (difference, cluster) in enumerate(zip(differences, clusters, strict=True)):
        sums[index if cluster is None else (cluster,)] += difference
    return sums.values()
