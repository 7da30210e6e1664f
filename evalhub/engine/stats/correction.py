"""A judged score, corrected by people's labels for the judge's errors."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean

from evalhub.engine.stats.estimate import Estimate, Z, limits_of, student, widened


def prediction_powered(
    judged: Sequence[float],
    labels: Mapping[int, float],
    clusters: Sequence[Hashable] | None = None,
    trust: float | None = None,
    weights: Sequence[float] | None = None,
) -> Estimate:
    """The prediction-powered mean. `labels` has people's scores for two or more of `judged`, at random, by index.

    `trust` weighs the judge, from 0 to 1. By default it is tuned, so that a useless judge does no harm.
    `weights` has each score's weight in the mean. By default they are equal.
    """
    rest = {index: score for index, score in enumerate(judged) if index not in labels}
    spread = _variance(judged)
    if trust is None:
        mean_label, mean_judged = fmean(labels.values()), fmean(judged[index] for index in labels)
        covariance = fmean((label - mean_label) * (judged[index] - mean_judged) for index, label in labels.items())
        trust = min(max(covariance / spread * len(rest) / len(judged), 0.0), 1.0) if spread else 0.0
    terms = [{index: label - trust * judged[index] for index, label in labels.items()}]
    terms += [{index: trust * score for index, score in rest.items()}] if rest else []
    mean, plain, by_cluster = 0.0, 0.0, defaultdict[Hashable, float](float)
    for term in terms:
        own = [weights[index] if weights else 1.0 for index in term]
        centre, total = fmean(term.values(), own), math.fsum(own)
        mean += centre
        for (index, value), weight in zip(term.items(), own, strict=True):
            plain += (residual := (value - centre) * weight / total) ** 2
            by_cluster[clusters[index] if clusters else index] += residual
    variance = max(plain, math.fsum(part**2 for part in by_cluster.values()))
    # A sample in which the judge happens not to err would claim too much, so the interval allows for one unseen error.
    unseen = (4 * max(spread, _variance(list(labels.values()))) or 1.0) / len(labels) ** 2
    half = student(len(labels) - 1, 0.975) * math.sqrt(variance + unseen)
    scores = [*judged, *labels.values()]
    return Estimate(mean, math.sqrt(variance), *widened(mean, half, len(labels), scores)).clipped(*limits_of(scores))


def _variance(values: Sequence[float]) -> float:
    mean = fmean(values)
    return fmean((value - mean) ** 2 for value in values)


def rogan_gladen(judged: tuple[int, int], negatives: tuple[int, int], positives: tuple[int, int]) -> Estimate | None:
    """The Rogan-Gladen pass rate, from (hits, count) of the judge's passes, and of its true negatives and positives.

    None if a class has no labels, or the judge is no better than chance.
    """
    if not (judged[1] and negatives[1] and positives[1]):
        return None
    rate, specificity, sensitivity = (hits / count for hits, count in (judged, negatives, positives))
    n, m0, m1 = judged[1] + Z**2, negatives[1] + 2, positives[1] + 2
    p, q0, q1 = (judged[0] + Z**2 / 2) / n, (negatives[0] + 1) / m0, (positives[0] + 1) / m1
    if min(specificity + sensitivity, q0 + q1) <= 1:
        return None
    smoothed, v0, v1 = (p + q0 - 1) / (q0 + q1 - 1), q0 * (1 - q0) / m0, q1 * (1 - q1) / m1
    centre = smoothed + 2 * Z**2 * (smoothed * v1 - (1 - smoothed) * v0)
    stderr = math.sqrt(p * (1 - p) / n + (1 - smoothed) ** 2 * v0 + smoothed**2 * v1) / (q0 + q1 - 1)
    mean = (rate + specificity - 1) / (specificity + sensitivity - 1)
    return Estimate(mean, stderr, centre - Z * stderr, centre + Z * stderr).clipped()
