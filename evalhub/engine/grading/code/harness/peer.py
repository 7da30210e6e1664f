"""One end of the pipes between the checker and the candidate. Each may call the other's objects, one call at a time."""

from __future__ import annotations

import json
import sys
from _thread import RLock

from evalhub.engine.grading.code.harness.codec import Codec
from evalhub.engine.grading.code.harness.copies import plain
from evalhub.engine.grading.code.harness.proxies import SPECIAL_METHODS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

MAX_MESSAGE_BYTES = 256 * 1024 * 1024


def _special(target: Any, name: str, arguments: Any, keywords: Any) -> Any:
    if name not in SPECIAL_METHODS:
        raise AttributeError(name)
    if name == "call":
        return target(*arguments, **dict(keywords))
    return getattr(type(target), f"__{name}__")(target, *arguments)


def _copy(target: Any, is_deep: bool) -> Any:
    import copy

    return copy.deepcopy(target) if is_deep else copy.copy(target)


def _await(coroutine: Any) -> Any:
    import asyncio

    return asyncio.run(coroutine)


class Peer:
    is_checker: bool

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming, self._outgoing = open(incoming, "rb"), open(outgoing, "wb")  # noqa: SIM115
        self._lock, self._depth = RLock(), 0
        self.codec = Codec(self)
        self.tested_classes: set[int] = set()
        """The handles of the candidate's classes that the tests name."""
        self.constructed: set[int] = set()
        """The handles of the instances that the tests made of those, or got from their operators."""
        self.operations: dict[str, Callable[..., Any]] = {
            "special": _special,
            "getattr": getattr,
            "setattr": setattr,
            "delattr": delattr,
            "copy": _copy,
            "plain": plain,
            "await": _await,
        }

    def lost(self, error: BaseException | None) -> NoReturn:
        """The other side has gone, or with `error`, has sent what is not a message."""
        raise NotImplementedError

    def printed(self) -> str:
        """What to write to the other side's standard output."""
        return ""

    def ask(self, operation: str, *arguments: Any) -> Any:
        """Have the other side do something, serve its own calls meanwhile, and return or raise the outcome."""
        with self._lock:
            self._send(operation, list(arguments), self.is_checker and not self._depth)
            self._depth += 1
            try:
                while (received := self.receive())[0] not in ("return", "raise"):
                    self.serve(*received)
            finally:
                self._depth -= 1
        outcome, [value] = received
        if outcome == "raise":
            raise value
        return value

    def perform(self, operation: str, arguments: list[Any]) -> Any:
        return self.operations[operation](*arguments)

    def serve(self, operation: str, arguments: list[Any]) -> None:
        try:
            outcome, value = "return", self.perform(operation, arguments)
        except BaseException as error:
            outcome, value = "raise", error.with_traceback(None)
        try:
            self._send(outcome, [value], not self._depth)
        except Exception as error:
            self._send("raise", [error.with_traceback(None)], not self._depth)

    def _send(self, operation: str, values: list[Any], is_outermost: bool) -> None:
        line = json.dumps([operation, self.codec.pack(values, is_outermost), self.printed()], check_circular=False)
        try:
            self._outgoing.write(line.encode() + b"\n")
            self._outgoing.flush()
        except OSError:
            self.lost(None)

    def receive(self) -> tuple[str, list[Any]]:
        try:
            if not (line := self._incoming.readline(MAX_MESSAGE_BYTES)).endswith(b"\n"):
                self.lost(MemoryError() if len(line) == MAX_MESSAGE_BYTES else None)
            operation, message, printed = json.loads(line)
            values = self.codec.unpack(message)
            if printed:
                sys.stdout.write(printed)
        except Exception as error:
            self.lost(error)
        return operation, values
