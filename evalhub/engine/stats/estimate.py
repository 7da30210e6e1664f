"""A mean score and its 95% interval. The scenario is the unit: its samples are averaged first."""

import math
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, MutableSequence, Sequence
from dataclasses import dataclass

Z = 1.959963984540054
_PASS_FAIL = frozenset((0.0, 1.0))


@dataclass(frozen=True, slots=True)
class Estimate:
    mean: float | None = None
    stderr: float | None = None
    low: float | None = None
    high: float | None = None

    def clipped(self) -> "Estimate":
        """Within 0 to 1, as HealthBench reports a mean."""
        mean, low, high = (None if v is None else min(max(v, 0.0), 1.0) for v in (self.mean, self.low, self.high))
        return Estimate(mean, self.stderr, low, high)


class Tally:
    """Takes scenarios one at a time, and keeps one number for each."""

    def __init__(self) -> None:
        self.means = array("d")
        self.scores = 0
        self.is_pass_fail = True
        self._clusters: dict[Hashable, MutableSequence[float]] = defaultdict(lambda: array("d"))

    @classmethod
    def of_means(
        cls, means: Sequence[float], scores: int, is_pass_fail: bool, clusters: Sequence[Hashable] = ()
    ) -> "Tally":
        """For scenarios whose scores are averaged already."""
        tally = cls()
        tally.means, tally.scores, tally.is_pass_fail = array("d", means), scores, is_pass_fail
        for mean, cluster in zip(means, clusters, strict=False):
            if cluster is not None:
                tally._clusters[cluster].append(mean)
        return tally

    def add(self, scores: Iterable[float], cluster: Hashable = None) -> None:
        """What is not a finite number is left out."""
        if not (finite := list(filter(math.isfinite, scores))):
            return
        self.means.append(mean := math.fsum(finite) / len(finite))
        self.scores += len(finite)
        self.is_pass_fail = self.is_pass_fail and _PASS_FAIL.issuperset(finite)
        if cluster is not None:
            self._clusters[cluster].append(mean)

    @property
    def units(self) -> int:
        """How many independent groups the scenarios form."""
        return len(self.means) - sum(len(members) - 1 for members in self._clusters.values())

    def moments(self) -> tuple[float, float | None, float | None]:
        """The mean, its standard error, and that error with clusters allowed for, which is never the smaller."""
        n = len(self.means)
        mean = math.fsum(self.means) / n
        if n < 2:
            return mean, None, None
        variance = math.dist(self.means, [mean] * n) ** 2 / (n * (n - 1))
        residuals = ([value - mean for value in members] for members in self._clusters.values())
        shared = math.fsum(math.fsum(part) ** 2 - math.fsum(r * r for r in part) for part in residuals)
        return mean, math.sqrt(variance), math.sqrt(variance + max(shared, 0.0) / n**2)

    def estimate(self) -> Estimate:
        if not self.means:
            return Estimate()
        mean, stderr, clustered = self.moments()
        if self.is_pass_fail:
            size = effective_size(mean, clustered and clustered**2, least=self.units, most=self.scores)
            return Estimate(mean, stderr, *wilson(mean, size))
        if clustered is None or self.units < 2:
            return Estimate(mean, stderr)
        half = student(self.units - 1, 0.975) * clustered
        floor = 0.0 if min(self.means) >= 0 else -math.inf
        ceiling = 1.0 if max(self.means) <= 1 else math.inf
        return Estimate(mean, stderr, max(mean - half, floor), min(mean + half, ceiling))


def estimate(groups: Sequence[Sequence[float]], clusters: Sequence[Hashable] | None = None) -> Estimate:
    """`groups` has each scenario's scores, and `clusters` its cluster."""
    tally = Tally()
    for group, cluster in zip(groups, clusters or [None] * len(groups), strict=True):
        tally.add(group, cluster)
    return tally.estimate()


def wilson(share: float, size: float) -> tuple[float, float]:
    centre = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * math.sqrt(share * (1 - share) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return (0.0 if share == 0 else max(centre - half, 0.0), 1.0 if share == 1 else min(centre + half, 1.0))


def effective_size(share: float, variance: float | None, least: int, most: int) -> float:
    """How many independent trials would have this variance.

    At 0% or 100%, or with a single unit, the data cannot show that repeats are independent, so they add nothing.
    """
    if variance is None or share in (0, 1) or least == 1:
        return least
    return min(max(share * (1 - share) / variance, least), most) if variance > 1e-24 else most


def student(degrees: int, quantile: float) -> float:
    from scipy.special import stdtrit  # slow to import, and pass/fail runs never need it

    return float(stdtrit(degrees, quantile))
