"""pass@k (at least one of k samples passes), pass^k (all k pass) and the worst of k.

Every point of a curve is a mean over the same scenarios. One with fewer than k samples counts with those that it has,
so from there on pass@k is a lower bound, and the other two are upper bounds. Up to there they have no bias.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import comb, fsum

Curve = dict[str, float]
MAX_SAMPLES = 64


def pass_curves(groups: Iterable[Sequence[bool]]) -> tuple[Curve, Curve]:
    """pass@k and pass^k, by k."""
    shapes = Counter((len(group), sum(group)) for group in groups)
    any_of: Curve = {}
    all_of: Curve = {}
    for k in range(1, max((n for n, _ in shapes), default=0) + 1):
        drawn = [(n, passed, min(k, n), count) for (n, passed), count in shapes.items()]
        any_of[str(k)] = fsum(count * (1 - comb(n - c, j) / comb(n, j)) for n, c, j, count in drawn) / shapes.total()
        all_of[str(k)] = fsum(count * (comb(c, j) / comb(n, j)) for n, c, j, count in drawn) / shapes.total()
    return any_of, all_of


def worst_of_k(groups: Iterable[Sequence[float]]) -> Curve:
    """The expected lowest score of k samples, by k."""
    curves = [
        [
            sum(score * (comb(len(group) - i, k - 1) / comb(len(group), k)) for i, score in enumerate(group, 1))
            for k in range(1, min(len(group), MAX_SAMPLES) + 1)
        ]
        for group in map(sorted, groups)
    ]
    return {
        str(k): fsum(curve[min(k, len(curve)) - 1] for curve in curves) / len(curves)
        for k in range(1, max(map(len, curves), default=0) + 1)
    }
