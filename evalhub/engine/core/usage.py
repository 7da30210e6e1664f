"""Token counts and costs, in which unknown is never zero."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

BUCKETS = ("input", "cache_read", "cache_write", "output", "reasoning")


class Usage(NamedTuple):
    """`input`, `cache_read`, `cache_write` and `output` are disjoint; `reasoning` is a part of `output`."""

    input: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    output: int | None = None
    reasoning: int | None = None

    @property
    def total(self) -> int | None:
        if self.input is None or self.output is None:
            return None
        return self.input + (self.cache_read or 0) + (self.cache_write or 0) + self.output

    def to_dict(self) -> dict[str, int | None]:
        return {**self._asdict(), "total": self.total}


NO_USAGE = Usage()


def add_usages(usages: Iterable[Usage]) -> Usage:
    """The total usage of these calls. It is unknown if any call's count is."""
    listed = list(usages)
    if len(listed) == 1:
        return listed[0]
    columns = list(zip(*listed, strict=True))
    if not listed or None in columns[0] or None in columns[3]:  # input and output
        return Usage()
    return Usage(*[None if column.count(None) == len(listed) else sum(filter(None, column)) for column in columns])


@dataclass(frozen=True, slots=True)
class Cost:
    """US dollars. When `complete` is false, `known` is only a lower bound."""

    known: float = 0.0
    complete: bool = True

    @property
    def usd(self) -> float | None:
        return self.known if self.complete else None

    def __add__(self, other: Self) -> Self:
        return type(self)(self.known + other.known, self.complete and other.complete)


UNKNOWN_COST = Cost(0.0, complete=False)
