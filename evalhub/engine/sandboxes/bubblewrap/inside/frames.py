"""Messages between the host and the supervisor, and the limit on a command's output.

A request is a length and a marshalled value. A reply is a count and that many fields, each a length and plain bytes,
so the host decodes nothing that a sandbox could use against it.
"""

import marshal
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

CHUNK_BYTES = 256 * 1024
DONE, FAILED, TOO_LARGE, ITEM = b"done", b"failed", b"too large", b"item"
GAP = b"\n[... %d bytes left out ...]\n"


def sized(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data


def read_exactly(descriptor: int, count: int) -> bytes:
    data = bytearray()
    while len(data) < count:
        if not (chunk := os.read(descriptor, min(count - len(data), CHUNK_BYTES))):
            raise EOFError
        data += chunk
    return bytes(data)


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def receive(connection: int) -> "Any":
    return marshal.loads(read_exactly(connection, int.from_bytes(read_exactly(connection, 4))))


def reply(connection: int, *fields: bytes) -> None:
    write_all(connection, bytes([len(fields)]) + b"".join(map(sized, fields)))


def attempt(function: "Callable[..., Any]", *arguments: "Any") -> "Any":
    """The function's result, or None if the system refuses it, as when a file or a process has just gone."""
    try:
        return function(*arguments)
    except OSError:
        return None


class Output:
    """The start and the end of a stream, in at most `max_bytes`."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes, self._total = max_bytes, 0
        self._start, self._end = bytearray(), bytearray()

    def add(self, data: bytes) -> None:
        self._total += len(data)
        self._start += data[: self._max_bytes - len(self._start)]
        self._end += data
        del self._end[: max(len(self._end) - self._max_bytes, 0)]

    def kept(self) -> bytes:
        room = self._max_bytes - len(GAP % self._total)
        if self._total <= self._max_bytes or room < 2:
            return bytes(self._start)
        return bytes(self._start[: room // 2] + GAP % (self._total - room) + self._end[room // 2 - room :])
