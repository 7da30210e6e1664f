"""The two-sided sign-flip test: how often would differences of these sizes, with random signs, add up to as much?"""

import math
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, gammaln

TIE = 1e-12
MAX_EXACT_WORK = 200_000_000
MAX_ENUMERATED = 22
MAX_SIMULATED = 1000
DRAWS = 100_000
ONE_BY_ONE = 50
"""Up to this many coins, halving has no rounding error."""


class Test(NamedTuple):
    p_value: float
    method: str
    """exact, simulated or normal."""


def sign_flip(differences: Iterable[float], draws: int = DRAWS) -> Test:
    """The sign-flip test. For differences of one size, as with one pass/fail sample each, it is McNemar's exact one.

    With no `draws` it is quick, and its p-value can be as small as thousands of tests need: past 22 differences of
    several sizes, it is the normal approximation with a continuity correction.
    """
    signed = differences if isinstance(differences, np.ndarray) else np.fromiter(differences, float)
    if not len(signed := signed[np.abs(signed) > TIE]):
        return Test(1.0, "exact")
    sizes, observed = np.sort(np.abs(signed)), abs(math.fsum(signed.tolist()))
    if sizes[-1] - sizes[0] <= TIE * sizes[-1]:
        rarer = min((signed > 0).sum(), (signed < 0).sum())
        return Test(min(2 * float(bdtr(rarer, len(signed), 0.5)), 1.0), "exact")
    at_least = observed - 1e-9 * float(sizes.sum()) / len(sizes)
    if draws and (steps := _on_a_grid(sizes)):
        chances = np.ones(1)  # the distribution of the sum of those that come out positive
        for step, count in steps.items():
            chances = _with_flips(chances, step, count)
        sums = (2 * np.arange(len(chances)) - (len(chances) - 1)) * float(sizes[0]) / min(steps)
        return Test(min(float(chances[np.abs(sums) >= at_least].sum()), 1.0), "exact")
    if len(sizes) <= MAX_ENUMERATED:
        first, second = _signed_sums(sizes[::2]), np.sort(_signed_sums(sizes[1::2]))
        high = (len(second) - np.searchsorted(second, at_least - first)).sum()
        return Test(min(2 * float(high) / 2 ** len(sizes), 1.0), "exact")  # as many sums are as low
    if not draws:
        return Test(math.erfc(max(observed - sizes[0], 0) / math.sqrt(2 * float(sizes @ sizes))), "normal")
    if len(sizes) > MAX_SIMULATED:
        return Test(math.erfc(observed / math.sqrt(2 * float(sizes @ sizes))), "normal")
    generator, hits = np.random.default_rng(0), 0  # seeded, so that a gate gives one answer every time
    for _ in range(draws // 2000):
        sums = 2 * (generator.integers(0, 2, (2000, len(sizes)), dtype=np.int8) @ sizes) - sizes.sum()
        hits += int(np.sum(np.abs(sums) >= at_least))
    return Test((hits + 1) / (draws + 1), "simulated")


def _signed_sums(sizes: NDArray[np.float64]) -> NDArray[np.float64]:
    """The sum under each choice of signs."""
    sums = np.zeros(1)
    for size in sizes:
        sums = np.concatenate([sums + size, sums - size])
    return sums


def _on_a_grid(sizes: NDArray[np.float64]) -> Counter[int]:
    """The sizes as whole multiples of one step, as the means of a few pass/fail samples are. Empty if they are not."""
    fractions, denominator, steps = Counter[Fraction](), 1, Counter[int]()
    for size, count in zip(*(each.tolist() for each in np.unique(sizes, return_counts=True)), strict=True):
        fraction = Fraction(size).limit_denominator(1000)
        denominator = math.lcm(denominator, fraction.denominator)
        if abs(fraction - size) > TIE * size * 1000 or denominator * sizes[-1] > MAX_EXACT_WORK:
            return steps
        fractions[fraction] += count
    total = sum(fraction * count for fraction, count in fractions.items()) * denominator
    if total * max(len(sizes), 100) <= MAX_EXACT_WORK:
        steps.update({int(fraction * denominator): count for fraction, count in fractions.items()})
    return steps


def _with_flips(chances: NDArray[np.float64], step: int, count: int) -> NDArray[np.float64]:
    """The distribution of a sum, after `count` more coins that each add `step` or nothing."""
    reach, wider = len(chances), np.zeros(len(chances) + step * count)
    if count > max(step, ONE_BY_ONE):
        heads = np.arange(count + 1)
        ways = gammaln(count + 1) - gammaln(heads + 1) - gammaln(count - heads + 1)
        binomial = np.exp(ways - count * math.log(2))
        for start in range(min(step, reach)):
            wider[start::step] = np.convolve(chances[start::step], binomial)
        return wider
    wider[:reach] = chances
    for end in range(reach, len(wider), step):
        wider[:end] /= 2
        wider[step : step + end] += wider[:end].copy()
    return wider


def holm(p_values: list[float]) -> list[float]:
    """Holm's adjusted p-values: the chance of any false finding is at most the level at which each is read."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = highest = min(max(highest, (len(p_values) - rank) * p_values[index]), 1.0)
    return adjusted
