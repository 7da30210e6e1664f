"""A message that mostly repeats an earlier one, as when an agent keeps its whole history in one growing message.

Its event holds the new text, with a mark in the place of each stretch that the earlier message has too.
"""

from collections.abc import Sequence

from evalhub.engine.core.bodies import Repeat

MIN_CHARACTERS = 1000
"""A shorter message is always stored whole."""
MIN_STRETCH = 64
MAX_SEARCHES = 200


def _mark(seq: int) -> str:
    return f"[…as in event {seq}…]"


def without_repeats(text: str, earlier: dict[int, str]) -> tuple[str, Repeat] | None:
    """A text with marks, and what they stand for. None unless half of it is in one of the `earlier` events' texts."""
    found = {seq: _stretches(text, base) for seq, base in earlier.items() if _mark(seq) not in text}
    sizes = {seq: sum(size for _, _, size in stretches) for seq, stretches in found.items()}
    seq = max(sizes, key=lambda each: (sizes[each], each), default=0)
    if not seq or 2 * sizes[seq] < len(text):
        return None
    own, done = [], 0
    for at, _, size in found[seq]:
        own.append(text[done:at])
        done = at + size
    slices = [[start, start + size] for _, start, size in found[seq]]
    return _mark(seq).join([*own, text[done:]]), {"event": seq, "slices": slices}


def with_repeats(marked: str, repeat: Repeat, base: str) -> str:
    """The whole text. No part of `base` is used twice, so that a bundle's slices cannot multiply a text."""
    (first, *own), done = marked.split(_mark(repeat["event"])), 0
    pieces = [first]
    for (start, end), following in zip(repeat["slices"], own, strict=False):
        pieces += [base[max(start, done) : max(end, done)], following]
        done = max(end, done)
    return "".join(pieces)


def _stretches(text: str, base: str) -> Sequence[tuple[int, int, int]]:
    """What two texts share in the same order: each stretch's start in `text`, its start in `base`, and its length.

    The search takes ever longer strides through new text, so that an unrelated message costs few searches.
    """
    found, done, base_done, at, stride = [], 0, 0, 0, MIN_STRETCH
    for _ in range(MAX_SEARCHES):
        if at + MIN_STRETCH > len(text):
            break
        if (start := base.find(text[at : at + MIN_STRETCH], base_done)) < 0:
            at, stride = at + stride, stride + stride // 2
            continue
        before = _common_length(text[done:at][::-1], base[max(base_done, start - at + done) : start][::-1])
        size = _common_length(text[at:], base[start:])
        found.append((at - before, start - before, before + size))
        done, base_done, at, stride = at + size, start + size, at + size, MIN_STRETCH
    return found


def _common_length(one: str, other: str) -> int:
    """The length of the start that two texts share."""
    size, most = 0, min(len(one), len(other))
    for step in (4096, 256, 16, 1):
        while size + step <= most and one[size : size + step] == other[size : size + step]:
            size += step
    return size
