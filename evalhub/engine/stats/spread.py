"""How a measure such as tokens or cost is spread over rollouts."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise

MAX_BINS = 10


@dataclass(frozen=True)
class HistogramBin:
    least: float
    below: float
    rollouts: int


def quantile(ordered: Sequence[float], share: float) -> float:
    """A quantile, interpolated between the two nearest values, as NumPy does by default."""
    index, part = divmod(share * (len(ordered) - 1), 1)
    low = ordered[int(index)]
    return low + part * (ordered[min(int(index) + 1, len(ordered) - 1)] - low)


def histogram(ordered: Sequence[float], finest: float = 0.0) -> list[HistogramBin]:
    """Bins with round edges. Where the values span over a factor of 30, they widen by 1, 2, 5, 10.

    No bin is narrower than `finest`.
    """
    if not ordered:
        return []
    low, high = ordered[0], ordered[-1]
    smallest = max(next((value for value in ordered if value > 0), 1.0), finest)
    edges = _widening(smallest, high) if high > 30 * smallest else _even(low, high, finest)
    edges = [0.0, *edges] if low < edges[0] else edges
    return [HistogramBin(a, b, bisect_left(ordered, b) - bisect_left(ordered, a)) for a, b in pairwise(edges)]


def _round_numbers(near: float, steps: Sequence[int] = (1, 2, 5)) -> Iterator[float]:
    """Round numbers in rising order, from the power of ten at or below `near`."""
    return (float(f"{step}e{power}") for power in count(math.floor(math.log10(near))) for step in steps)


def _widening(smallest: float, high: float) -> list[float]:
    edges: list[float] = []
    for edge in _round_numbers(smallest, (1, 2, 5) if high < 3000 * smallest else (1,)):
        edges = [edge] if edge <= smallest else [*edges, edge]
        if edge > high:
            break
    return edges


def _even(low: float, high: float, finest: float) -> list[float]:
    wanted = max((high - low) / MAX_BINS, high / 20, finest) or 1.0
    width = next(step for step in _round_numbers(wanted) if step >= wanted)
    edges = [float(f"{n * width:.12g}") for n in range(math.floor(low / width) - 1, math.floor(high / width) + 3)]
    return edges[
        bisect_left(edges, math.nextafter(low, math.inf)) - 1 : bisect_left(edges, math.nextafter(high, math.inf)) + 1
    ]
