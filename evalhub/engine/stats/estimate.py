"""A mean score and its 95% interval. The scenario is the unit: its samples are averaged first."""

import math
from array import array
from collections import Counter, defaultdict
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

    def clipped(self, floor: float = 0.0, ceiling: float = 1.0) -> "Estimate":
        """The estimate cut to the bounds. A mean that is moved onto one keeps half of its interval."""
        if self.mean is None:
            return self
        mean = min(max(self.mean, floor), ceiling)
        if self.low is None or self.high is None:
            return Estimate(mean, self.stderr)
        half = (self.high - self.low) / 2
        low = min(self.low, mean, ceiling - half if self.mean > ceiling or self.low >= ceiling else mean)
        high = max(self.high, mean, floor + half if self.mean < floor or self.high <= floor else mean)
        return Estimate(mean, self.stderr, max(low, floor), min(high, ceiling))


class Tally:
    """An accumulator for an `Estimate`. It takes scenarios one at a time, and keeps one number for each."""

    def __init__(self) -> None:
        self.means = array("d")
        self.scores = 0
        self.is_pass_fail = True
        self._clusters: dict[Hashable, MutableSequence[float]] = defaultdict(lambda: array("d"))

    @classmethod
    def of_means(
        cls, means: Sequence[float], scores: int, is_pass_fail: bool, clusters: Sequence[Hashable] = ()
    ) -> "Tally":
        """A tally of scenarios whose scores are averaged already."""
        tally = cls()
        tally.means, tally.scores, tally.is_pass_fail = array("d", means), scores, is_pass_fail
        for mean, cluster in zip(means, clusters, strict=False):
            if cluster is not None:
                tally._clusters[cluster].append(mean)
        return tally

    def add(self, scores: Iterable[float], cluster: Hashable = None) -> None:
        """Add one scenario's scores. What is not a finite number is left out."""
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

    def independent_size(self, stderr: float | None, clustered: float | None) -> float:
        """How many independent scenarios these are worth, given the two errors from `moments`.

        Only scenarios that differ from the rest of their cluster show that it is worth more than one.
        """
        if self.units == len(self.means):
            return self.units
        size = len(self.means) * (stderr / clustered) ** 2 if stderr and clustered else len(self.means)
        odd = sum(len(members) - max(Counter(members).values()) for members in self._clusters.values())
        return min(size, self.units * (1 + odd))

    def estimate(self) -> Estimate:
        if not self.means:
            return Estimate()
        mean, stderr, clustered = self.moments()
        if self.is_pass_fail:
            size = effective_size(mean, clustered and clustered**2, least=self.units, most=self.scores)
            return Estimate(mean, stderr, *wilson(mean, size))
        if clustered is None or self.units < 2:
            return Estimate(mean, stderr)
        from evalhub.engine.stats.bounded import score_margins  # NumPy is slow to import

        half = student(self.units - 1, 0.975) * clustered
        below, above = score_margins(self.means, self.independent_size(stderr, clustered), *scale_of(self.means))
        return Estimate(mean, stderr, mean - max(below, half), mean + max(above, half)).clipped(*limits_of(self.means))


def estimate(groups: Sequence[Sequence[float]], clusters: Sequence[Hashable] | None = None) -> Estimate:
    """The mean score and its interval. `groups` has each scenario's scores, and `clusters` its cluster."""
    tally = Tally()
    for group, cluster in zip(groups, clusters or [None] * len(groups), strict=True):
        tally.add(group, cluster)
    return tally.estimate()


def mean_of_means(groups: Sequence[Sequence[tuple[float, Hashable]]], is_pass_fail: bool) -> Estimate:
    """The unweighted mean of the means of groups of (score, cluster), so a small group counts as much as a large one.

    A cluster may span groups. The error is the clustered sandwich form.
    """
    means = [math.fsum(value for value, _ in group) / len(group) for group in groups]
    mean, residuals = math.fsum(means) / len(means), defaultdict[Hashable, float](float)
    for group, own in zip(groups, means, strict=True):
        for value, cluster in group:
            residuals[cluster] += (value - own) / len(group) / len(groups)
    if (units := len(residuals)) <= len(groups):
        return Estimate(mean)
    stderr = math.sqrt(math.fsum(each**2 for each in residuals.values()) * units / (units - len(groups)))
    # Kish's effective size: a small group weighs as much as a large one, so it limits what the whole can show.
    size = len(groups) ** 2 / math.fsum(1 / len(group) for group in groups)
    if is_pass_fail:
        return Estimate(mean, stderr, *wilson(mean, effective_size(mean, stderr**2, min(units, size), size)))
    values, half = [value for group in groups for value, _ in group], student(units - len(groups), 0.975) * stderr
    return Estimate(mean, stderr, *widened(mean, half, min(units, size), values)).clipped(*limits_of(values))


def scale_of(scores: Sequence[float]) -> tuple[float, float]:
    """The lowest and highest score that another scenario is taken to be able to get: 0 and 1, or any seen beyond."""
    return min(0.0, min(scores)), max(1.0, max(scores))


def limits_of(scores: Sequence[float]) -> tuple[float, float]:
    """Where an interval is cut: at 0 and at 1, unless a score lies beyond."""
    return 0.0 if min(scores) >= 0 else -math.inf, 1.0 if max(scores) <= 1 else math.inf


def unseen_share(size: float) -> float:
    """The largest share of scenarios that a sample of this size may have missed: Wilson's upper limit for none."""
    return Z**2 / (size + Z**2)


def widened(mean: float, half: float, size: float, scores: Sequence[float]) -> tuple[float, float]:
    """The interval `mean` ± `half`, made to allow for unseen scenarios at either end of the scale of `scores`."""
    least, most = scale_of(scores)
    share = unseen_share(size)
    return mean - max(half, share * (mean - least)), mean + max(half, share * (most - mean))


def wilson(share: float, size: float) -> tuple[float, float]:
    centre = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * math.sqrt(share * (1 - share) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return (0.0 if share == 0 else max(centre - half, 0.0), 1.0 if share == 1 else min(centre + half, 1.0))


def effective_size(share: float, variance: float | None, least: float, most: float) -> float:
    """How many independent trials would have this variance.

    At 0% or 100%, or with a single unit, the data cannot show that repeats are independent, so they add nothing.
    """
    if variance is None or share in (0, 1) or least == 1:
        return least
    return min(max(share * (1 - share) / variance, least), most) if variance > 1e-24 else most


def student(degrees: int, quantile: float) -> float:
    from scipy.special import stdtrit  # slow to import, and pass/fail runs never need it

    return float(stdtrit(degrees, quantile))
