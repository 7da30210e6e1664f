"""How far two raters agree."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

Pairs = Mapping[tuple[Any, Any], int]
"""How often the first rater said one thing and the second another."""


def _margins(pairs: Pairs) -> tuple[Counter[Hashable], Counter[Hashable]]:
    firsts, seconds = Counter[Hashable](), Counter[Hashable]()
    for (first, second), count in pairs.items():
        firsts[first] += count
        seconds[second] += count
    return firsts, seconds


def macro_f1(pairs: Pairs) -> float | None:
    """The mean F1 over the classes that either uses. None if they use only one between them."""
    firsts, seconds = _margins(pairs)
    scores = [2 * pairs.get((name, name), 0) / uses for name, uses in (firsts + seconds).items()]
    return sum(scores) / len(scores) if len(scores) > 1 else None


def accuracy(pairs: Pairs) -> float | None:
    total = sum(pairs.values())
    return sum(count for (first, second), count in pairs.items() if first == second) / total if total else None


def kappa(pairs: Pairs) -> float | None:
    """Cohen's kappa: 0 is the agreement that chance would give, and 1 is full agreement."""
    (firsts, seconds), observed = _margins(pairs), accuracy(pairs)
    if observed is None:
        return None
    expected = sum(count * seconds[name] for name, count in firsts.items()) / firsts.total() ** 2
    return (observed - expected) / (1 - expected) if expected < 1 else None
