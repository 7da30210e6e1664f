"""The user's graders, tools and agent, which run in the user's process when a worker calls them."""

import asyncio
import inspect
import math
import re
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, SupportsFloat

from evalhub.engine.core.credentials import without_keys
from evalhub.engine.core.errors import GradingError, InputError, ToolError
from evalhub.engine.core.programs import IN_CLIENT, call_function
from evalhub.engine.core.text import as_text, clean, shorten
from evalhub.engine.rollouts.task import OVER, AgentTask
from evalhub.engine.worlds.functions import Function, plain, result_text
from evalhub.operations.functions import CallResult, PendingCall

GRADER_PARAMETERS = ("input", "output", "target", "metadata", "messages", "choices")
MAX_CONVERSATIONS = 10_000
"""An agent's task is kept for its next turn, until this many others have been used since."""


class Functions:
    """The functions among a call's keywords, by name. In the keywords, each is replaced by python:NAME."""

    def __init__(self, keywords: dict[str, Any]) -> None:
        self.session = secrets.token_hex(16)
        self.named: dict[str, Function] = {}
        self._conversations: OrderedDict[str, ClientTask] = OrderedDict()
        self._grading_slots: asyncio.Semaphore | None = None
        graders = keywords.get("graders", [])
        self._taken = {each for each in graders if isinstance(each, str)}
        keywords["graders"] = [each if isinstance(each, str) else self._add([each], _check_grader) for each in graders]
        if not isinstance(tools := keywords.get("tools", ""), str):
            keywords["tools"] = self._add(tools if isinstance(tools, Iterable) else [tools], _check_tool)
        if not isinstance(agent := keywords.get("agent", ""), str):
            keywords["agent"] = self._add([agent], lambda function: inspect.signature(function.function).bind("task"))

    def _add(self, given: Iterable[Any], check: Callable[[Function], object]) -> str:
        names = []
        for each in given:
            if not callable(each):
                raise InputError(f"A grader, a tool or an agent should be a function, and not {shorten(repr(each))}.")
            defined = (function := Function(each)).defined
            name = stem = re.sub(r"[^\w-]", "", getattr(defined, "__name__", type(defined).__name__))[:60]
            number = 1
            while name in self._taken or name in self.named:
                name = f"{stem}_{(number := number + 1)}"
            try:
                check(function)
            except Exception as error:
                raise InputError(f"The function {name} cannot be used: {shorten(str(error), 300)}") from None
            self.named[name] = function
            names.append(name)
        return IN_CLIENT + ",".join(names) if names else ""

    async def answer(self, call: PendingCall) -> CallResult:
        """Run a call. Whatever goes wrong in the user's function is the result."""
        if call.kind != "grade":
            return await self._timed(call)
        self._grading_slots = self._grading_slots or asyncio.Semaphore(call.concurrency)
        async with self._grading_slots:
            return await self._timed(call)

    async def _timed(self, call: PendingCall) -> CallResult:
        began, limit = time.monotonic(), asyncio.timeout(call.timeout)
        outcome: dict[str, Any]
        try:
            async with limit:
                outcome = {"value": clean(await self._run(call, self.named[call.function]))}
        except BaseException as error:  # such as the outcome of pytest.fail
            said = str(error) if isinstance(error, ToolError | GradingError) else f"{type(error).__name__}: {error}"
            said = f"It took more than {call.timeout:g} s." if limit.expired() else without_keys(said)
            outcome = {"error": shorten(said, 2000) or "It failed.", "timed_out": limit.expired()}
        return CallResult(id=call.id, seconds=time.monotonic() - began, **outcome)

    async def _run(self, call: PendingCall, function: Function) -> Any:
        match call.kind:
            case "grade":
                return await _grade(function, call.arguments)
            case "describe_tool":
                return function.as_tool(call.function).to_dict()
            case "use_tool":
                return without_keys(
                    result_text(await call_function(function.function, **function.bind(call.arguments)))
                )
        key = call.arguments["conversation"]
        task = self._conversations.setdefault(key, ClientTask([], []))
        self._conversations.move_to_end(key)
        if len(self._conversations) > MAX_CONVERSATIONS:
            self._conversations.popitem(last=False)[1].end()
        return await task.advance(function.function, call.arguments) | {"session": self.session}

    def end_conversations(self) -> None:
        while self._conversations:
            self._conversations.popitem()[1].end()


def _check_tool(function: Function) -> None:
    function.as_tool("")


def _check_grader(function: Function) -> None:
    for name, parameter in function.open_parameters.items():
        if name not in GRADER_PARAMETERS and parameter.default is parameter.empty:
            raise InputError(f'it has a parameter "{name}". A grader\'s are: {", ".join(GRADER_PARAMETERS)}.')


async def _grade(function: Function, rollout: dict[str, Any]) -> dict[str, Any]:
    signature = inspect.signature(function.function)
    given = {name: rollout.pop(name) for name in function.open_parameters if name in rollout}
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            given[name] = {key: value for key, value in rollout.items() if key not in signature.parameters}
    bound = inspect.BoundArguments(signature, OrderedDict(given))
    result = await call_function(function.function, *bound.args, **bound.kwargs)
    score, reason = (result.get("score"), result.get("reason")) if isinstance(result, Mapping) else (result, None)
    if isinstance(score, str) or not isinstance(score, SupportsFloat) or not math.isfinite(score):
        raise GradingError(f'It returned {shorten(repr(result))}, and should give a bool, a number or a "score".')
    return {"score": float(score), "reason": without_keys(as_text(plain(reason)))}


class ClientTask(AgentTask):
    """An agent function's task. Its tool calls go to the worker, which records them."""

    _solving: asyncio.Task[Any]
    _step: asyncio.Future[dict[str, Any]]
    _result: asyncio.Future[tuple[str, bool]] | None = None

    async def advance(self, agent: Callable[..., Any], told: dict[str, Any]) -> dict[str, Any]:
        """Start a turn, or pass on a tool's result. Returns the agent's next tool call, or its answer."""
        self._step, self.stop_reason = self._loop.create_future(), told["stop_reason"]
        if "messages" in told:
            self.messages, self.tools = told["messages"], told["tools"]
            self._solving = asyncio.create_task(call_function(agent, self))
        elif self._result and not self._result.done():
            self._result.set_result(tuple(told["result"]))
        try:
            await asyncio.wait([self._solving, self._step], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self.end()
            raise
        return self._step.result() if self._step.done() else {"answer": plain(self._solving.result())}

    async def _use(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        async with self._turn:
            if self._result:  # the agent may have stopped waiting for its last call
                await asyncio.shield(self._result)
            if self.is_over:
                return OVER, True
            self._result = self._loop.create_future()
            self._step.set_result({"tool": tool, "arguments": plain(arguments)})
            return await asyncio.shield(self._result)

    def end(self) -> None:
        """Cancel an async agent. A plain one's thread cannot be stopped, and is told that the scenario is over."""
        self.stop_reason = self.stop_reason or "stop"
        self._solving.cancel()
        if self._result and not self._result.done():
            self._result.set_result((OVER, True))
