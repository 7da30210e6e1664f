"""Decodes JSON values from a large text, without building one that is over the limit for a row.

As Python objects, JSON can take 25 times the size of its text. So a value is measured before it is built.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from evalhub.engine.formats.tables.table import MAX_RECORD_BYTES, MIB, WrittenFloat

WINDOW = MIB
"""A value of up to this many characters is built without being measured."""
_LONGEST_WORD = 16
"""A number, `-Infinity` or an escape that a window cuts looks like a fault this close to the window's end."""
_SPACE = re.compile(r"[ \t\n]*")
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


class LongValueError(Exception):
    """The value does not end within the limit for a row."""


def outside_strings(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Each consecutive block of some JSON in UTF-8, without its strings."""
    is_inside, carried = False, b""
    for block in blocks:
        plain = (carried + block).replace(b"\\\\", b"")
        carried = b"\\" * plain.endswith(b"\\")
        parts = plain.replace(b'\\"', b"").split(b'"')
        yield b"".join(parts[is_inside::2])
        is_inside ^= len(parts) % 2 == 0


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        raise repeated_key(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return values


def repeated_key(key: str) -> ValueError:
    return ValueError(f'the key "{key}" appears twice')


class JsonCursor:
    """A position in a JSON text. Its methods raise what `json` does, with positions in the whole text."""

    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0
        self._decode = json.JSONDecoder(object_pairs_hook=_unique, parse_float=WrittenFloat).raw_decode
        self._start, self._window = 0, text[:WINDOW]

    def value(self) -> Any:
        """Decode the value here, and move past it. After a `LongValueError` the position is unchanged."""
        if self.position < self._start:
            self._start, self._window = self.position, self.text[self.position : self.position + WINDOW]
        while True:
            safe_end = len(self._window) - _LONGEST_WORD
            try:
                value, end = self._decode(self._window, self.position - self._start)
                if end < safe_end or self._start + len(self._window) == len(self.text):
                    self.position = self._start + end
                    return value
            except json.JSONDecodeError as error:
                if error.pos < safe_end and not error.msg.startswith("Unterminated"):
                    raise json.JSONDecodeError(error.msg, self.text, self._start + error.pos) from None
            if self._start == self.position:
                break
            self._start, self._window = self.position, self.text[self.position : self.position + WINDOW]
        if not self._ends_within_limit():
            raise LongValueError
        value, self.position = self._decode(self.text, self.position)
        return value

    def _ends_within_limit(self) -> bool:
        if (end := self.position + MAX_RECORD_BYTES) >= len(self.text) or self.text[self.position] not in "[{":
            return True  # a text or a number takes no more memory than its characters
        blocks = (self.text[at : at + WINDOW].encode(errors="replace") for at in range(self.position, end, WINDOW))
        depth = 0
        for block in outside_strings(blocks):
            steps = memoryview(block.translate(_STEPS, _NOT_BRACKETS)).cast("b")
            if -depth in accumulate(steps):
                return True
            depth += sum(steps)
        return False

    def is_at(self, mark: str) -> bool:
        """Move past any space, and say whether this comes next."""
        self.position = _SPACE.match(self.text, self.position).end()  # type: ignore[union-attr]
        return self.text.startswith(mark, self.position)

    def members(self, closing: str) -> Iterator[int]:
        """Step into the list or object here, and stop at each member, counting from 1, for the caller to decode it."""
        self.position += 1
        number = 0
        while not self.is_at(closing):
            if number:
                self._pass(",")
            yield (number := number + 1)
        self.position += 1

    def key(self) -> str:
        """Decode a member's name, and move to its value."""
        if not self.is_at('"'):
            raise json.JSONDecodeError("Expecting property name enclosed in double quotes", self.text, self.position)
        name: str = self.value()
        self._pass(":")
        return name

    def _pass(self, mark: str) -> None:
        if not self.is_at(mark):
            raise json.JSONDecodeError(f"Expecting '{mark}' delimiter", self.text, self.position)
        self.position += 1
        self.is_at("")
