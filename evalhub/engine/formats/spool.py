"""A list for the rows of a large file, which as Python objects would take twenty times the file's size."""

import pickle
import tempfile
import threading
import weakref
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from itertools import islice
from typing import IO, Any, TypeVar

from evalhub.engine.formats.traces import zstd

T = TypeVar("T")
R = TypeVar("R")
LOOSE = 2000
LOOSE_BYTES = 4 * 2**20
_shared: ContextVar[list["Shared"]] = ContextVar("shared")


class Scratch:
    """A temporary file, which is made at the first write and goes with this object."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def write(self, data: bytes) -> tuple[int, int]:
        """Add some bytes, and return their offset and length."""
        with self._lock:
            if not self._file:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            return self._file.seek(0, 2), self._file.write(data)

    def read(self, offset: int, length: int) -> bytes:
        assert self._file
        with self._lock:
            self._file.seek(offset)
            return self._file.read(length)


class Shared:
    """The base of an object that a spool's items refer to, and that is kept as it is and not pickled with them."""

    def __reduce__(self) -> tuple[Any, ...]:
        (kept := _shared.get()).append(self)
        return _shared_object, (len(kept) - 1,)

    def __deepcopy__(self, memo: object) -> "Shared":
        return self


def _shared_object(index: int) -> Shared:
    return _shared.get()[index]


class Spool(Sequence[T]):
    """A list that keeps all but its last items pickled. Never change an item: make another spool.

    They are compressed in memory, or, where they are large, written to a temporary file.
    """

    def __init__(self, items: Iterable[T] = (), loose: int = 0) -> None:
        self._packed: list[bytes | tuple[int, int] | list[T]] = []
        self._starts = [0]
        """The index of the first item of each packed part, and of the last items."""
        self._last: list[T] = []
        self._loose, self._loose_bytes = loose or LOOSE, 0
        self._scratch, self._shared = Scratch(), list[Shared]()
        for item in items:
            self.append(item)

    def append(self, item: T, size: int = 0) -> None:
        """`size` is about how many bytes the item holds, if it may be large."""
        if len(self._last) == self._loose or self._loose_bytes > LOOSE_BYTES:
            self._pack()
        self._last.append(item)
        self._loose_bytes += size

    def _pack(self) -> None:
        try:
            data = self._sharing(pickle.dumps, self._last, pickle.HIGHEST_PROTOCOL)
            self._packed.append(
                self._scratch.write(data) if self._loose_bytes > LOOSE_BYTES else zstd.compress(data, 1)
            )
        except RecursionError:  # the reader refuses so deep a row later, and can say which it is
            self._packed.append(self._last)
        self._starts.append(len(self))
        self._last, self._loose_bytes = [], 0

    def _sharing(self, function: Callable[..., R], *arguments: Any) -> R:
        token = _shared.set(self._shared)
        try:
            return function(*arguments)
        finally:
            _shared.reset(token)

    def __len__(self) -> int:
        return self._starts[-1] + len(self._last)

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
        first = bisect_right(self._starts, place) - 1
        skipped = place - self._starts[first]
        for part in [*self._packed, self._last][first:]:
            yield from (part if isinstance(part, list) else self._unpacked(part))[skipped:]
            skipped = 0

    def _unpacked(self, part: bytes | tuple[int, int]) -> list[T]:
        data = zstd.decompress(part) if isinstance(part, bytes) else self._scratch.read(*part)
        items: list[T] = self._sharing(pickle.loads, data)
        return items
