"""How often the 95% intervals hold the true value, on seeded simulations, beside Student's interval alone.

python -m benchmarks.intervals
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from evalhub.engine.stats.estimate import Estimate, Tally, estimate, student
from evalhub.engine.stats.paired import Paired, paired

TRIALS = 2000
Draw = Callable[[Generator], tuple[list[float], list[int] | None]]


def flips(pairs: int, better: float, worse: float, cluster: int = 1) -> Draw:
    """Pass/fail differences. The scenarios of a cluster all flip together."""

    def draw(chance: Generator) -> tuple[list[float], list[int] | None]:
        drawn = chance.choice([1.0, -1.0, 0.0], pairs // cluster, p=[better, worse, 1 - better - worse])
        return drawn.repeat(cluster).tolist(), [n // cluster for n in range(pairs)] if cluster > 1 else None

    return draw


def sampled(pairs: int, samples: int, drop: float) -> Draw:
    """The base always passes, and the candidate fails `drop` of its samples, mostly on a few scenarios."""
    return lambda chance: ((-chance.binomial(samples, chance.beta(drop, 1 - drop, pairs)) / samples).tolist(), None)


def noisy(count: int, usual: float, noise: float, rare: float = 0.0, share: float = 0.0) -> Draw:
    """Values around `usual`, of which `share` are `rare` instead."""
    return lambda chance: (
        np.where(chance.random(count) < share, rare, chance.normal(usual, noise, count)).tolist(),
        None,
    )


DIFFERENCES: dict[str, tuple[Draw, float]] = {
    "10 pairs, 10% worse": (flips(10, 0, 0.1), -0.1),
    "50 pairs, 2% worse": (flips(50, 0, 0.02), -0.02),
    "100 pairs, 1% better and 3% worse": (flips(100, 0.01, 0.03), -0.02),
    "500 pairs, 6.5% better and 13.5% worse": (flips(500, 0.065, 0.135), -0.07),
    "30 pairs of 4 samples, a drop of 3 points": (sampled(30, 4, 0.03), -0.03),
    "20 clusters of 10 that flip together, 5% worse": (flips(200, 0, 0.05, 10), -0.05),
    "30 partial scores, noise of 0.02, 4% fall by 0.8": (noisy(30, 0, 0.02, -0.8, 0.04), -0.032),
    "300 partial scores, noise of 0.2": (noisy(300, -0.02, 0.2), -0.02),
    "20 partial scores that gain 0.1, but 5% fall by 0.8": (noisy(20, 0.1, 0, -0.8, 0.05), 0.055),
}
MEANS: dict[str, tuple[Draw, float]] = {
    "A mean of 10 scores of 0.8, but 10% are 0": (noisy(10, 0.8, 0, 0, 0.1), 0.72),
    "A mean of 200 scores around 0.5": (noisy(200, 0.5, 0.15), 0.5),
}


def coverage(name: str, trials: int = TRIALS) -> tuple[float, float]:
    """The share of intervals that hold the truth: EvalHub's, and Student's."""
    (draw, truth), chance, held = (DIFFERENCES | MEANS)[name], np.random.default_rng(0), []
    for _ in range(trials):
        values, clusters = draw(chance)
        found: Paired | Estimate
        found = (
            paired(values, clusters, span=1, draws=2000)
            if name in DIFFERENCES
            else estimate([[each] for each in values])
        )
        tally = Tally.of_means(values, len(values), False, clusters or ())
        mean, _, stderr = tally.moments()
        half = student(tally.units - 1, 0.975) * (stderr or 0)
        held.append(((found.low or 0) <= truth <= (found.high or 0), abs(mean - truth) <= half))
    own, students = np.mean(held, axis=0)
    return float(own), float(students)


if __name__ == "__main__":
    for case in DIFFERENCES | MEANS:
        print("| {} | {:.1%} | {:.1%} |".format(case, *coverage(case)))
