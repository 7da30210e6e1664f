"""Reads a response's body as it arrives, whether it is server-sent events or one JSON document.

The SDKs' stream classes cost several times as much CPU for each event, and read nothing from a server that answers a
streamed request with plain JSON.
"""

import json
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

import orjson


class Assembler(ABC):
    """Adds one API's stream events up to the body that an unstreamed call would have got."""

    @abstractmethod
    def add(self, event: dict[str, Any]) -> bool:
        """Take the next event. Returns whether it is the last."""

    @abstractmethod
    def payload(self, has_ended: bool) -> dict[str, Any] | None:
        """The body, or None if the stream broke off. `has_ended` says that its last event or `[DONE]` came."""


class BodyReader:
    def __init__(self, assembler: Assembler) -> None:
        self.is_stream = False
        self.has_ended = False
        self._assembler = assembler
        self._error: dict[str, Any] | None = None
        self._plain: list[bytes] = []
        self._unfinished_line: list[bytes] = []
        self._data: list[bytes] = []

    def feed(self, chunk: bytes) -> None:
        if not self.is_stream:
            self._plain.append(chunk)
        self._unfinished_line.append(chunk)
        if b"\n" not in chunk:
            return
        *lines, rest = b"".join(self._unfinished_line).split(b"\n")
        self._unfinished_line = [rest]
        for line in lines:
            if line.startswith(b"data:"):
                self.is_stream = True
                self._data.append(line[5:])
            elif self._data and line in (b"", b"\r"):
                self._dispatch()

    def close(self) -> None:
        """Take a last event that no blank line followed."""
        with suppress(ValueError):  # it is half an event, so the stream broke off
            self.feed(b"\n\n")

    @property
    def text(self) -> str:
        """The body of a response that is not a stream."""
        return b"".join(self._plain).decode(errors="replace")

    def payload(self) -> dict[str, Any] | None:
        """What a stream adds up to, or None if it broke off."""
        return self._error or self._assembler.payload(self.has_ended)

    def _dispatch(self) -> None:
        data = b"\n".join(self._data).strip()
        self._data.clear()
        if self.has_ended or not data:
            return
        if data == b"[DONE]":
            self.has_ended = True
            return
        try:
            event = orjson.loads(data)
        except orjson.JSONDecodeError:  # it refuses NaN, and half of a surrogate pair
            event = json.loads(data.decode(errors="replace"))
        if event.get("error"):
            self._error, self.has_ended = event, True
        elif event.get("type") == "error":
            self._error, self.has_ended = {"error": event | {"type": None}}, True
        else:
            self.has_ended = self._assembler.add(event)
