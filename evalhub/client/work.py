"""Starts a run, a grading or a resumption from Python, serves the user's functions to it, and waits for its end."""

import asyncio
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from evalhub import display
from evalhub.client.functions import RELAYS, Functions
from evalhub.client.http import HttpTransport, UnavailableError
from evalhub.client.installation import Installation
from evalhub.client.keywords import python_keywords, storing
from evalhub.client.progress import say
from evalhub.client.waiting import wait_for_runs
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.loops import background_loop
from evalhub.engine.core.programs import IN_CLIENT, client_functions, start_thread
from evalhub.engine.core.python_files import forget_files
from evalhub.engine.core.text import plural
from evalhub.engine.providers.spend import BUDGET_STOP
from evalhub.operations.base import Operation
from evalhub.operations.functions import CallResult, ExchangeCalls
from evalhub.operations.gradings import ListGradings
from evalhub.operations.run_changes import Rerun
from evalhub.operations.runs import GetRecord, GetRun, GradeRun, PauseRun, ResumeRun
from evalhub.operations.summaries import ACTIVE, Summary

MIN_POLL_SECONDS, MAX_POLL_SECONDS = 0.005, 0.25
MAX_SILENT_SECONDS = 120.0
GRACE_SECONDS = 5.0
"""How long an interrupted wait goes on for the calls that are in flight, so that they need not be made again."""
_WITH_FUNCTIONS = ("agent", "tools", "graders")


def _stored_functions(transport: HttpTransport, request: ResumeRun) -> list[str]:
    """The graders, tools and agent that a run names. Graders started with a grading come just after it."""
    gradings = transport.call(ListGradings(run=request.run))
    graders = {each.name: each.grader for each in reversed(gradings) if each.id >= (request.grading or 0)}
    settings = transport.call(GetRecord(run=request.run)).settings
    named = [
        *(graders[name] for name in sorted(graders, key=lambda name: (len(name), name))),
        settings.get("tools", ""),
        settings.get("agent", ""),
    ]
    return [each for each in named if client_functions(each)]


class Work:
    """One call of `run`, `rerun`, `grade` or `resume`. It is carried out on a thread, which Ctrl-C asks to stop."""

    def __init__(self, installation: Installation, kind: type[Operation[Any]], keywords: dict[str, Any]) -> None:
        self._installation, self._kind = installation, kind
        self._keywords = keywords = python_keywords(kind, keywords)
        self._is_shown = bool(keywords.pop("progress", True))
        self._plugins = [str(Path(each).absolute()) for each in keywords.pop("plugins", [])]
        if self._plugins and installation.server:
            raise InputError("A plugin is loaded where the work is done. Start the server and its workers with it.")
        self._functions = Functions(keywords)
        # The names that the user's program has too, which a lambda's or a partial's is not.
        self._spelled = {n for n, each in self._functions.named.items() if getattr(each.function, "__name__", "") == n}
        self._code = {name: keywords[name] for name in _WITH_FUNCTIONS if keywords.get(name)}
        if kind is ResumeRun:
            self._keywords = {name: value for name, value in keywords.items() if name not in _WITH_FUNCTIONS}
        self._interrupted = threading.Event()

    def wait(self) -> tuple[Summary, HttpTransport]:
        loop = background_loop("functions")
        with suppress(RuntimeError):  # no loop is running here
            if asyncio.get_running_loop() is loop:
                raise InputError("In an async grader, tool or agent this would wait for ever. Use: await evalhub.arun")
        done = start_thread(self._carry_out, loop)
        try:
            return done.result()
        finally:
            self._interrupted.set()
            wait([done])

    async def await_(self) -> tuple[Summary, HttpTransport]:
        done = asyncio.wrap_future(start_thread(self._carry_out, asyncio.get_running_loop()))
        try:
            return await asyncio.shield(done)
        finally:
            self._interrupted.set()
            await asyncio.wait([done])

    def _start(self) -> tuple[Any, HttpTransport]:
        """Send the request, and return its result."""
        # A process reads a Python file once, and the user may have edited it since.
        has_files = any(not str(self._code.get(name, IN_CLIENT)).startswith(IN_CLIENT) for name in ("agent", "tools"))
        if self._kind is Rerun and not has_files and not self._installation.server:
            stored = self._installation.connect().call(GetRecord(run=self._keywords["run"])).settings
            has_files = any(".py" in str(stored.get(name)) for name in ("agent", "tools"))
        transport = self._installation.connect(self._plugins, afresh=has_files or bool(self._plugins))
        forget_files()
        if self._kind is ResumeRun and self._functions.named:
            self._functions.take_names(_stored_functions(transport, ResumeRun.parse(self._keywords)))
            self._keywords["functions"] = list(self._functions.named)
        with storing(transport, self._kind, self._keywords, bool(self._functions.named)) as fields:
            if self._interrupted.is_set():
                raise InputError("It was interrupted before it started.")
            return transport.call(self._kind.parse(fields)), transport

    def _carry_out(self, loop: asyncio.AbstractEventLoop) -> tuple[Summary, HttpTransport]:
        started, transport = self._start()
        if self._is_shown:
            size = plural(started.rollouts, "rollout")
            say(f"Run {started.id}: {size} of {started.suite} on {display.model_label(started)}")
        with self._serving(transport, started, loop):
            [summary] = wait_for_runs(transport, [started.id], started.grading, self._interrupted, self._is_shown)
            if summary.status in ACTIVE and (self._functions.named or not self._installation.server):
                summary = self._pause(transport, summary)
        self._report(summary)
        return summary, transport

    def _pause(self, transport: HttpTransport, run: Summary) -> Summary:
        transport.call(PauseRun(run=run.id, grading=run.grading, only_grading=self._kind is GradeRun))
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline and (found := transport.progress(run.id, run.grading)) and found.in_flight:
            time.sleep(0.1)
        return transport.call(GetRun(run=run.id, grading=run.grading))

    def _report(self, run: Summary) -> None:
        get = f"{'client' if self._installation.server else 'evalhub'}.get({run.id}"
        get += f", grading={run.grading})" if self._kind is GradeRun else ")"
        if run.status in ACTIVE:
            say(f"Run {run.id} goes on at {self._installation.server}. To see how far it is: {get}")
        elif run.status != "completed":
            again = ["retry_errors=True"] * (run.status == "failed")
            again += ["budget=USD"] * (run.reason or "").startswith(BUDGET_STOP)
            for keyword, given in self._code.items():
                found = client_functions(*given if isinstance(given, list) else [given])
                if names := ", ".join(name if name in self._spelled else "..." for name in found):
                    again.append(f"agent={names}" if keyword == "agent" else f"{keyword}=[{names}]")
            say(f"Run {run.id} is {run.status}. {run.reason or ''}\nTo carry on: {get}.resume({', '.join(again)})")
        elif self._is_shown:
            score = display.with_interval(run.score)
            say(f"Run {run.id} is completed: {score}, with {run.scored:,} of {plural(run.rollouts, 'rollout')} scored")
        for warning in run.warnings:
            if warning.startswith("The commonest"):  # error, or grading error
                say(f"Run {run.id}: {warning}")

    @contextmanager
    def _serving(self, transport: HttpTransport, run: Summary, loop: asyncio.AbstractEventLoop) -> Iterator[None]:
        """A block in which the run's calls of the user's functions are answered."""
        if not self._functions.named:
            yield
            return
        host = FunctionHost(transport, run, self._functions, loop)
        serving = start_thread(host.serve)
        serving.add_done_callback(lambda _: self._interrupted.set())
        try:
            yield
        finally:
            host.stop()
            serving.result()


class FunctionHost:
    """Takes a run's calls in batches, runs them on an event loop, and hands their results in."""

    def __init__(
        self, transport: HttpTransport, run: Summary, functions: Functions, loop: asyncio.AbstractEventLoop
    ) -> None:
        self._transport, self._functions, self._loop = transport, functions, loop
        names = list(functions.named)
        self._request = ExchangeCalls(run=run.id, grading=run.grading, session=functions.session, functions=names)
        self._running: dict[str, Future[CallResult]] = {}
        self._news, self._is_leaving = threading.Event(), False

    def serve(self) -> None:
        """Exchange calls until `stop`: at once when a function returns, and less often the less is happening."""
        delay, has_left, answered_at = MIN_POLL_SECONDS, False, time.monotonic()
        try:
            while not has_left:
                self._news.wait(delay)
                time.sleep(MIN_POLL_SECONDS)  # results collect, and one request serves many
                self._news.clear()
                has_left, delay = self._is_leaving, min(delay * 1.5, MAX_POLL_SECONDS)
                try:
                    delay = MIN_POLL_SECONDS if self._exchange(has_left) else delay
                    answered_at = time.monotonic()
                except UnavailableError:
                    if time.monotonic() - answered_at > MAX_SILENT_SECONDS:
                        raise
        finally:
            for future in self._running.values():
                future.cancel()
            self._loop.call_soon_threadsafe(self._functions.end_conversations)

    def stop(self) -> None:
        self._is_leaving = True
        self._news.set()

    def _exchange(self, leaving: bool) -> bool:
        """Returns whether any call or result was passed."""
        results = {id_: future.result() for id_, future in self._running.items() if future.done()}
        fields = {
            "results": list(results.values()),
            "running": list(self._running.keys() - results),
            "leaving": leaving,
        }
        calls = self._transport.call(self._request.model_copy(update=fields))
        for id_ in (*results, *calls.dropped):
            self._running.pop(id_).cancel()
        for call in calls.new:
            loop = background_loop(RELAYS) if call.kind == "relay" else self._loop
            self._running[call.id] = future = asyncio.run_coroutine_threadsafe(self._functions.answer(call), loop)
            future.add_done_callback(lambda _: self._news.set())
        return bool(results or calls.new)
