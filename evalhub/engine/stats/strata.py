"""The unweighted mean of several groups' means, in which a small group counts as much as a large one."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence

from evalhub.engine.stats.estimate import Estimate, effective_size, student, wilson


def mean_of_means(groups: Sequence[Sequence[tuple[float, Hashable]]], is_pass_fail: bool) -> Estimate:
    """Each scenario comes with its cluster, which may span groups. The error is the clustered sandwich form."""
    means = [math.fsum(value for value, _ in group) / len(group) for group in groups]
    mean, residuals = math.fsum(means) / len(means), defaultdict[Hashable, float](float)
    for group, own in zip(groups, means, strict=True):
        for value, cluster in group:
            residuals[cluster] += (value - own) / len(group) / len(groups)
    if (units := len(residuals)) <= len(groups):
        return Estimate(mean)
    stderr = math.sqrt(math.fsum(each**2 for each in residuals.values()) * units / (units - len(groups)))
    if is_pass_fail:
        return Estimate(mean, stderr, *wilson(mean, effective_size(mean, stderr**2, units, sum(map(len, groups)))))
    half = student(units - len(groups), 0.975) * stderr
    return Estimate(mean, stderr, mean - half, mean + half).clipped()
