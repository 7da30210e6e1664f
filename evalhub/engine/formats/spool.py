"""A list for the rows of a large file, which as Python objects would take twenty times the file's size."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from evalhub.engine.formats.traces import zstd

T = TypeVar("T")
LOOSE = 2000


class Spool(Sequence[T]):
    """A list that keeps all but its last items pickled and compressed. Never change an item: make another spool."""

    def __init__(self, items: Iterable[T] = (), loose: int = 0) -> None:
        self._packed: list[bytes | list[T]] = []
        self._last: list[T] = []
        self._loose = loose or LOOSE
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        if len(self._last) == self._loose:
            try:
                self._packed.append(zstd.compress(pickle.dumps(self._last, pickle.HIGHEST_PROTOCOL), 1))
            except RecursionError:  # the reader refuses so deep a row later, and can say which it is
                self._packed.append(self._last)
            self._last = []
        self._last.append(item)

    def __len__(self) -> int:
        return len(self._packed) * self._loose + len(self._last)

    def __iter__(self) -> Iterator[T]:
        return self._from(0)

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        if isinstance(places, int):
            return next(self._from(places))
        if places.step < 0:
            return list(self)[index]
        return list(islice(self._from(places.start), 0, len(places) * places.step, places.step))

    def _from(self, place: int) -> Iterator[T]:
        first, skipped = divmod(place, self._loose)
        for part in [*self._packed, self._last][first:]:
            yield from (pickle.loads(zstd.decompress(part)) if isinstance(part, bytes) else part)[skipped:]
            skipped = 0
