"""Finds the items that two sequences share, in a time that grows with their length and not with its square."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher

from evalhub.engine.core.text import shared_start

WINDOW = 250
"""How many items of each sequence are given to difflib at once, since it takes up to cubic time."""
Match = tuple[int, int]


def matches(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[Match]:
    """The index pairs of equal items, rising on both sides. They include the sequences' whole common prefix."""
    start = shared_start(left, right)
    found = [(index, index) for index in range(start)]
    is_long = max(len(left), len(right)) - start > WINDOW
    anchors = _unique_matches(left[start:], right[start:]) if is_long else []
    i = j = start
    for next_i, next_j in [*((a + start, b + start) for a, b in anchors), (len(left), len(right))]:
        found += [(i + a, j + b) for a, b in _by_windows(left[i:next_i], right[j:next_j])]
        found.append((next_i, next_j))
        i, j = next_i + 1, next_j + 1
    return found[:-1]


def _unique_matches(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[Match]:
    """The longest rising chain of the items that each has exactly once, as in a patience diff."""
    in_left, in_right = Counter(left), Counter(right)
    places = {item: j for j, item in enumerate(right) if in_right[item] == in_left[item] == 1}
    ends: list[Match] = []
    previous: dict[Match, Match | None] = {}
    for match in ((i, places[item]) for i, item in enumerate(left) if item in places):
        length = bisect_left(ends, match[1], key=lambda end: end[1])
        previous[match] = ends[length - 1] if length else None
        ends[length : length + 1] = [match]
    chain, last = [], ends[-1] if ends else None
    while last:
        chain.append(last)
        last = previous[last]
    return chain[::-1]


def _by_windows(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[Match]:
    found: list[Match] = []
    i = j = 0
    while i < len(left) and j < len(right):
        a, b = left[i : i + WINDOW], right[j : j + WINDOW]
        if length := shared_start(a, b):
            blocks = [(0, 0, length)]
        else:
            blocks = [*SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()[:-1]]
        found += [(i + x + step, j + y + step) for x, y, size in blocks for step in range(size)]
        i, j = (found[-1][0] + 1, found[-1][1] + 1) if blocks else (i + len(a), j + len(b))
    return found
