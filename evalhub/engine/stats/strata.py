"""The unweighted mean of several groups' means, in which a small group counts as much as a large one."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence

from evalhub.engine.stats.estimate import Estimate, effective_size, limits_of, student, widened, wilson


def mean_of_means(groups: Sequence[Sequence[tuple[float, Hashable]]], is_pass_fail: bool) -> Estimate:
    """The mean of groups of (score, cluster). A cluster may span groups. The error is the clustered sandwich form."""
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
