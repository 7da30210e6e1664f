"""A ratio of sums and its 95% interval, such as instructions met over instructions given.

As for a mean, the scenario is the unit, or its cluster: a prompt's instructions are not independent trials.
"""

import math
from array import array
from collections.abc import Hashable, Sequence

from evalhub.engine.stats.estimate import Estimate, Tally, Z, limits_of, student, widened, wilson

Pair = tuple[float, float]


class RatioTally:
    """An accumulator for a ratio's `Estimate`. It takes scenarios one at a time, and averages each one's samples."""

    def __init__(self, scale: Pair = (0.0, 1.0)) -> None:
        """`scale` is the least and the most that the ratio can be, such as 1 and 10 for a mean rating."""
        self._least, self._span = scale[0], scale[1] - scale[0]
        self._numerators, self._denominators = array("d"), array("d")
        self._clusters: list[Hashable] = []
        self._as_mean: Tally | None = Tally()
        """While every denominator is 1, the ratio is a mean, and has the interval that a score would."""

    def add(self, samples: Sequence[Pair], cluster: Hashable = None) -> None:
        """Add one scenario's samples. One that does not count is (0, 0)."""
        denominators = [denominator for _, denominator in samples]
        numerators = [(numerator - self._least * denominator) / self._span for numerator, denominator in samples]
        if not any(numerators) and not any(denominators):
            return
        self._numerators.append(math.fsum(numerators) / len(samples))
        self._denominators.append(math.fsum(denominators) / len(samples))
        self._clusters.append(cluster)
        if self._as_mean and set(denominators) == {1}:
            self._as_mean.add(numerators, cluster)
        else:
            self._as_mean = None

    def estimate(self) -> Estimate:
        found = self._from_zero_to_one()
        ends = (found.mean, found.low, found.high)
        mean, low, high = (None if each is None else self._least + each * self._span for each in ends)
        return Estimate(mean, found.stderr and found.stderr * self._span, low, high)

    def _from_zero_to_one(self) -> Estimate:
        if self._as_mean:
            return self._as_mean.estimate()
        if not (total := math.fsum(self._denominators)):
            return Estimate()
        ratio = math.fsum(self._numerators) / total
        scenarios = list(zip(self._numerators, self._denominators, strict=True))
        units = self._pooled(scenarios)
        stderr, clustered = _jackknife(scenarios), _jackknife(units)
        # Kish's effective size: what the units are worth if each one's parts all go the same way.
        size = total**2 / math.fsum(denominator**2 for _, denominator in units)
        is_share = all(0 <= numerator <= denominator for numerator, denominator in scenarios)
        if stderr is None or clustered is None:
            return Estimate(ratio, stderr, *wilson(ratio, size)) if is_share else Estimate(ratio, stderr)
        half = student(len(units) - 1, 0.975) * max(stderr, clustered)
        if not is_share:
            ratios = [ratio, *(numerator / denominator for numerator, denominator in scenarios if denominator)]
            return Estimate(ratio, stderr, *widened(ratio, half, size, ratios)).clipped(*limits_of(ratios))
        # Korn and Graubard's way: Wilson's interval for as many independent trials as would have this error.
        low, high = wilson(ratio, ratio * (1 - ratio) * (Z / half) ** 2) if 0 < ratio < 1 and half else (ratio, ratio)
        least, most = widened(ratio, 0, size, [ratio])
        return Estimate(ratio, stderr, min(low, least), max(high, most))

    def _pooled(self, scenarios: list[Pair]) -> list[Pair]:
        """The sums of each cluster, and of each scenario that is in none."""
        alone: list[Pair] = []
        sums: dict[Hashable, Pair] = {}
        for pair, cluster in zip(scenarios, self._clusters, strict=True):
            if cluster is None:
                alone.append(pair)
            else:
                numerator, denominator = sums.get(cluster, (0.0, 0.0))
                sums[cluster] = numerator + pair[0], denominator + pair[1]
        return [*alone, *sums.values()]


def _jackknife(units: Sequence[Pair]) -> float | None:
    """The ratio's standard error, from leaving out one unit at a time. None if one unit has all of the denominator.

    Where a few units have large denominators, the delta method's error is too small.
    """
    numerators, denominators = (math.fsum(column) for column in zip(*units, strict=True))
    if any(denominator >= denominators for _, denominator in units):
        return None
    ratios = [(numerators - numerator) / (denominators - denominator) for numerator, denominator in units]
    count = len(ratios)
    return math.dist(ratios, [math.fsum(ratios) / count] * count) * math.sqrt((count - 1) / count)
