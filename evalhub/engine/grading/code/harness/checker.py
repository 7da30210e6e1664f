"""The process that runs the tests. It reads a job from standard input, and reports on standard output in lines of JSON.

The candidate cannot read its memory or its descriptors, or trace it. Killing it leaves no verdict, which is no pass.
"""

from __future__ import annotations

import builtins
import ctypes
import json
import os
import resource
import signal
import sys
from reprlib import Repr
from types import ModuleType

from evalhub.engine.grading.code.harness import testing
from evalhub.engine.grading.code.harness.candidate import MODULE, Candidate, limit
from evalhub.engine.grading.code.harness.peer import Peer
from evalhub.engine.grading.code.harness.proxies import DESCRIPTIVE, Proxy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

PR_SET_DUMPABLE = 4
NOBODY = 65534
SHOWN = 300
_UNSEEN = object()


def _is_open(target: Any, name: Any) -> bool:
    """Whether the candidate may use an attribute of an object that the tests gave it."""
    if type(name) is not str or name.startswith("_"):
        return False
    # A format string reads any attribute, so only a `format` that the tests wrote is safe.
    return "format" not in name or not callable(member := getattr(target, name, None)) or _is_of_tests(member)


def _is_of_tests(function: Any) -> bool:
    return getattr(function, "__module__", "") == "__main__"


class Checker(Peer):
    is_checker = True

    def __init__(self, incoming: int, outgoing: int, child: int, job: dict[str, Any], reports: int) -> None:
        super().__init__(incoming, outgoing)
        self._child, self._job, self._reports = child, job, reports
        self._test, self._seen, self._has_started = "", _UNSEEN, False
        self._names = vars(sys.modules["__main__"])

    def perform(self, operation: str, arguments: list[Any]) -> Any:
        """The candidate reaches only the objects that the tests gave it, and only their public attributes."""
        if not self.codec.has_lent(arguments[0]):
            raise TypeError("the tests gave no such object")
        is_described = operation == "getattr" and type(arguments[1]) is str and arguments[1] in DESCRIPTIVE
        if operation.endswith("attr") and not is_described and not _is_open(*arguments[:2]):
            raise AttributeError(arguments[1])
        return super().perform(operation, arguments)

    def report(self, **fields: Any) -> None:
        os.write(self._reports, f"{self._job['token']}{json.dumps(fields)}\n".encode())

    def end(self, **fields: Any) -> NoReturn:
        """Give the last report and exit, so that no `except` in the tests can go on from here."""
        if self._child:
            os.kill(self._child, signal.SIGKILL)
            os.waitpid(self._child, 0)
        self.report(**fields, is_last=True)
        os._exit(0)

    def fail(self, mistake: str, message: str) -> NoReturn:
        if not self._has_started:
            self.end(broken=message)
        self.end(test=self._test, status="failed", mistake=mistake, message=message)

    def time_out(self, *_: Any) -> NoReturn:
        self.fail("timeout", f"It took over {self._job['seconds']:g} s of CPU time.")

    def lost(self, error: BaseException | None) -> NoReturn:
        if isinstance(error, MemoryError):
            self.fail("out_of_memory", "Its result is too large.")
        if error:
            self.fail("tampering", "It wrote to the pipe that carries its results.")
        child, self._child = self._child, 0
        os.kill(child, signal.SIGTERM)  # in case it only closed its pipes
        _, status, usage = os.wait4(child, 0)
        code = os.waitstatus_to_exitcode(status)
        if code == -signal.SIGPROF or usage.ru_utime + usage.ru_stime > self._job["seconds"]:
            self.time_out()
        if code == -signal.SIGKILL:
            self.fail("out_of_memory", f"It was killed, as it is for using over {self._job['memory_mb']:,} MB.")
        if code < 0:
            self.fail("crashed", f"It was ended by a signal ({signal.strsignal(-code)}).")
        self.fail("early_exit", f"It exited with status {code} before the tests were over.")

    def ask(self, operation: str, *arguments: Any) -> Any:
        try:
            return super().ask(operation, *arguments)
        except StopIteration as error:
            is_named = any(arguments[0] is self._names.get(name) for name in self._job["names"])
            if is_named and arguments[1:2] == ("call",):  # it would quietly end a test's map()
                raise RuntimeError("the function raised StopIteration") from error
            raise

    def run(self) -> NoReturn:
        job, names = self._job, self._names
        names.clear()
        names.update(__name__="__main__", __builtins__=builtins, __test__=self._block, __seen__=self._see)
        try:
            for module in job["modules"]:
                __import__(module)
            exec(compile(job["helpers"], "<prompt>", "exec", dont_inherit=True), names)
            tests = compile(job["tests"], "<tests>", "exec", dont_inherit=True)
            self.ask("prepare", job["preamble"])
        except Exception as error:
            self.fail("", _described(error))
        if "random" in sys.modules:
            sys.modules["random"].seed(0)
        self.codec.classes = _Defined(names, job["common_classes"])
        self._has_started = True
        self.report(started=True)
        try:
            self._load()
            exec(tests, names)
            for name, test in testing.collect(names, job["functions"], job["entry"]):
                with _Test(self, name):
                    test()
        except BaseException as error:
            self.fail(*self.explained(error))
        self.end(finished=True)

    def _load(self) -> None:
        job = self._job
        self.ask("load", job["code"], tuple(job["common_classes"]), job["seconds"], job["memory_mb"])
        sys.modules[MODULE] = module = ModuleType(MODULE)
        vars(module).update(__getattr__=self._global, __all__=[])
        for name in job["names"]:
            try:
                self._names[name] = value = self._global(name)
            except AttributeError:
                if name in job["required"]:
                    self.fail("missing_name", f"It does not define {name}.")
                continue
            if name in job["tested_classes"] and isinstance(value, Proxy):
                self.tested_classes.add(value._handle_)

    def _global(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.ask("global", name)

    def _block(self, number: int) -> _Test:
        return _Test(self, self._job["blocks"][number])

    def _see(self, value: Any) -> Any:
        """Keep the left side of an assert's comparison, for the message."""
        self._seen = value
        return value

    def begin(self, name: str) -> None:
        self._test, self._seen = name, _UNSEEN

    def explained(self, error: BaseException) -> tuple[str, str]:
        """The kind of mistake that an exception shows, and a message."""
        is_undefined = type(error) is NameError and error.name in {*self._job["names"]} - {*self._job["required"]}
        if is_undefined or isinstance(error, testing.BrokenTestError):
            self.end(broken=_described(error))
        if isinstance(error, MemoryError):
            return "out_of_memory", f"It needs over {self._job['memory_mb']:,} MB of memory."
        if isinstance(error, SystemExit):
            return "early_exit", "It exited before the tests were over."
        if not isinstance(error, AssertionError) or "_text_" in vars(error):
            return "exception", _described(error)
        return "wrong_answer", str(error)[:SHOWN] if self._seen is _UNSEEN else f"It gave {_shown(self._seen)}."


class _Defined(dict[str, "Any"]):
    """The classes of some names, as the tests have defined them so far."""

    def __init__(self, names: dict[str, Any], allowed: list[str]) -> None:
        self._names, self._allowed = names, allowed

    def get(self, name: str, default: Any = None) -> Any:
        found = self._names.get(name) if name in self._allowed else None
        return found if issubclass(type(found), type) else default

    def __contains__(self, name: Any) -> bool:
        return self.get(name) is not None

    def __missing__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self.get(name)


class _Test:
    """A context that reports one test, and lets the next go on."""

    def __init__(self, checker: Checker, name: str) -> None:
        self._checker, self._name = checker, name

    def __enter__(self) -> None:
        self._checker.begin(self._name)

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        if error is None or isinstance(error, testing.Skipped):
            self._checker.report(test=self._name, status="skipped" if error else "passed")
        else:
            mistake, message = self._checker.explained(error)
            self._checker.report(test=self._name, status="failed", mistake=mistake, message=message)
        self._checker.begin("")
        return True


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:SHOWN]


def _shown(value: Any) -> str:
    short = Repr()
    short.maxlist = short.maxtuple = short.maxset = short.maxdict = 20
    short.maxstring = short.maxother = 100
    try:
        return short.repr(value)[:SHOWN]
    except Exception:
        return f"a {type(value).__name__}"


def main(folder: str, gives_up_root: bool) -> NoReturn:
    """Fork the candidate, and only then read the job. With `gives_up_root`, neither can change the system's files."""
    os.chdir(folder)
    if gives_up_root and os.getuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    if sys.platform == "linux" and ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0):
        raise OSError("The checker could not be closed to other processes.")
    limit(resource.RLIMIT_CORE, 0)
    sys.set_int_max_str_digits(0)
    sys.argv = [MODULE]
    (calls, to_candidate), (replies, to_checker) = os.pipe(), os.pipe()
    nothing, job, reports = os.open(os.devnull, os.O_RDWR), os.dup(0), os.dup(1)
    for standard in range(3):
        os.dup2(nothing, standard)
    child = os.fork()
    for other in (calls, to_checker) if child else (to_candidate, replies, job, reports):
        os.close(other)
    if not child:
        try:
            Candidate(calls, to_checker).run()
        finally:
            os._exit(1)
    with open(job, "rb") as file:  # noqa: PTH123
        given = json.loads(file.readline())
    sys.modules["pytest"] = testing
    checker = Checker(replies, to_candidate, child, given, reports)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPROF, checker.time_out)
    signal.setitimer(signal.ITIMER_PROF, given["checker_seconds"])
    limit(resource.RLIMIT_CPU, int(given["checker_seconds"]) + 3)
    checker.run()
