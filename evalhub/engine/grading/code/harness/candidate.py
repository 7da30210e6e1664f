"""The process that runs the reply's code. It is forked before the tests are read, and is never trusted."""

from __future__ import annotations

import io
import os
import resource
import signal
import sys
from types import ModuleType

from evalhub.engine.grading.code.harness.peer import Peer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

MODULE = "solution"
MAX_PRINTED = 1024 * 1024


def limit(kind: int, most: int) -> None:
    """Lower a resource limit for good."""
    present = resource.getrlimit(kind)[1]
    most = most if present == resource.RLIM_INFINITY else min(most, present)
    resource.setrlimit(kind, (most, most))


class _Printed(io.BytesIO):
    def write(self, data: Any) -> int:
        return super().write(data) if self.tell() < MAX_PRINTED else len(data)


def _equals_anything(value: Any) -> bool:
    try:
        return bool(value == object())
    except Exception:
        return False


class Candidate(Peer):
    is_checker = False

    def __init__(self, incoming: int, outgoing: int) -> None:
        super().__init__(incoming, outgoing)
        self._module = sys.modules[MODULE] = ModuleType(MODULE)
        self._printed, self._pid = _Printed(), os.getpid()
        self._stdout = sys.stdout = io.TextIOWrapper(self._printed, "utf-8", "replace", write_through=True)
        self.operations |= {
            "prepare": self._prepare,
            "load": self._load,
            "global": lambda name: getattr(self._module, name),
            "equals_anything": _equals_anything,
        }

    def run(self) -> NoReturn:
        while True:
            self.serve(*self.receive())

    def lost(self, error: BaseException | None) -> NoReturn:
        if isinstance(error, MemoryError):
            os.kill(self._pid, signal.SIGKILL)  # as the system ends a process that is out of memory
        os._exit(1)

    def printed(self) -> str:
        if self._printed.closed or not self._printed.tell():
            return ""
        text = self._printed.getvalue().decode(errors="replace")
        self._printed.seek(0)
        self._printed.truncate()
        return text

    def _prepare(self, preamble: str) -> None:
        exec(compile(preamble, "<prompt>", "exec", dont_inherit=True), vars(self._module))

    def _load(self, code: str, classes: tuple[str, ...], seconds: float, memory_mb: int) -> None:
        limit(resource.RLIMIT_AS, memory_mb * 1024 * 1024)
        limit(resource.RLIMIT_CPU, int(seconds + sum(os.times()[:2])) + 2)  # for code that turns the timer off
        signal.setitimer(signal.ITIMER_PROF, seconds)
        names = vars(self._module)
        exec(compile(code, "<reply>", "exec", dont_inherit=True), names)
        self.codec.classes = {name: names[name] for name in classes if isinstance(names.get(name), type)}
