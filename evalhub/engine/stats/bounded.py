"""Score interval for the mean of values that lie between two bounds.

It holds each mean that Pearson's test accepts against the likeliest distribution with that mean. That distribution may
put weight on a bound that the sample never reached, so values that are all alike still get an interval with width.
On 0 and 1 it is Wilson's interval, and on -1, 0 and 1 it is Tango's for paired proportions.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evalhub.engine.stats.estimate import Z, unseen_share

MAX_STEPS = 100


def score_margins(values: Sequence[float], size: float, least: float, most: float) -> tuple[float, float]:
    """How far the 95% interval reaches below and above the mean. `size` is the effective sample size."""
    distinct, counts = np.unique(values, return_counts=True)
    shares = counts / len(values)
    mean = float(shares @ distinct)
    return (
        max(_margin(mean - distinct, shares, size), unseen_share(size) * (mean - least)),
        max(_margin(distinct - mean, shares, size), unseen_share(size) * (most - mean)),
    )


def _margin(residuals: NDArray[np.float64], shares: NDArray[np.float64], size: float) -> float:
    """The upper margin with weight on the observed values alone.

    At the interval's end, each value's share is divided by 1 + c - c * residual / margin, with c = z² / size, and the
    results add up to 1. Their sum is convex in 1 / margin, so Newton's method descends to that root from above.
    """
    top, c = residuals.argmax(), Z**2 / size
    if len(residuals) < 2 or residuals[top] <= 0:
        return 0.0
    scaled, slope = residuals / residuals[top], 1 + c - shares[top]
    for _ in range(MAX_STEPS):
        weights = 1 / (1 + c - slope * scaled)
        if (excess := shares @ weights - 1) < 1e-13:
            break
        slope -= excess / (shares @ (scaled * weights**2))
    return float(c * residuals[top] / slope)
