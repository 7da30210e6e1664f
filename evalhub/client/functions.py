"""The user's graders, tools and agent, which run in the user's process when a worker calls them."""

import asyncio
import inspect
import re
import secrets
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from types import CodeType
from typing import Any

from evalhub.client.graders import check_grader, grade
from evalhub.engine.core.credentials import without_keys
from evalhub.engine.core.errors import GradingError, InputError, ToolError
from evalhub.engine.core.loops import background_loop
from evalhub.engine.core.programs import IN_CLIENT, call_function, in_thread
from evalhub.engine.core.text import clean, digest, shorten
from evalhub.engine.proxy.relay import Relay
from evalhub.engine.rollouts.task import OVER, AgentTask
from evalhub.engine.worlds.functions import Function, plain, result_text
from evalhub.operations.functions import CallResult, PendingCall

RELAYS = "relays"
MAX_CONVERSATIONS = 10_000
"""An agent's task is kept for its next turn, until this many others have been used since."""


class Functions:
    """The functions among a call's keywords, by name. In the keywords, each is replaced by python:NAME#HASH."""

    def __init__(self, keywords: dict[str, Any]) -> None:
        self.session = secrets.token_hex(16)
        self.named: dict[str, Function] = {}
        self._conversations: OrderedDict[str, ClientTask] = OrderedDict()
        self._relays: dict[str, Relay] = {}
        self._grading_slots: asyncio.Semaphore | None = None
        graders = keywords.get("graders", [])
        self._taken = {each for each in graders if isinstance(each, str)}
        keywords["graders"] = [each if isinstance(each, str) else self._add([each], check_grader) for each in graders]
        if not isinstance(tools := keywords.get("tools", ""), str):
            keywords["tools"] = self._add(tools if isinstance(tools, Iterable) else [tools], _check_tool)
        if not isinstance(agent := keywords.get("agent", ""), str):
            keywords["agent"] = self._add([agent], lambda function: inspect.signature(function.function).bind("task"))
            keywords["agent"] = keywords["agent"].partition("#")[0]  # it is the only one, and this is its label

    def _add(self, given: Iterable[Any], check: Callable[[Function], object]) -> str:
        names = []
        for each in given:
            if not callable(each):
                raise InputError(f"A grader, a tool or an agent should be a function, and not {shorten(repr(each))}.")
            name = stem = _stem(function := Function(each))
            number = 1
            while name in self._taken or name in self.named:
                name = f"{stem}_{(number := number + 1)}"
            try:
                check(function)
            except Exception as error:
                raise InputError(f"The function {name} cannot be used: {shorten(str(error), 300)}") from None
            self.named[name] = function
            names.append(f"{name}#{_fingerprint(function)}")
        return IN_CLIENT + ",".join(names) if names else ""

    def take_names(self, stored: Iterable[str]) -> None:
        """Give the functions the names that a run has for them: by their fingerprints, or else in their order."""
        wanted = [each.partition("#") for text in stored for each in text.removeprefix(IN_CLIENT).split(",")]
        left, self.named = list(self.named.values()), {}
        for by in ("fingerprint", "name", "order"):
            for name, _, fingerprint in wanted:
                for function in () if name in self.named else left:
                    is_namesake = re.fullmatch(_stem(function) + r"(_\d+)?" * (by != "name"), name)
                    if is_namesake and (by != "fingerprint" or _fingerprint(function) == fingerprint):
                        self.named[name] = left.pop(left.index(function))
                        break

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
                return await grade(function, call.arguments)
            case "describe_tool":
                return function.as_tool(call.function).to_dict()
            case "use_tool":
                return without_keys(
                    result_text(await call_function(function.function, **function.bind(call.arguments)))
                )
            case "relay":
                return await self._relay(**call.arguments)
        key = call.arguments["conversation"]
        task = self._conversations.setdefault(key, ClientTask([], []))
        self._conversations.move_to_end(key)
        if len(self._conversations) > MAX_CONVERSATIONS:
            self._conversations.popitem(last=False)[1].end()
        if not (relay := self._relays.get(key)):
            return await task.advance(function.function, call.arguments) | {"session": self.session}
        task.base_url, task.api_key, before = f"{relay.access.url}/v1", relay.access.key, relay.clock.seconds
        step = await task.advance(function.function, call.arguments)
        return step | {"session": self.session, "at_proxy": relay.clock.seconds - before}

    async def _relay(self, conversation: str, action: str, **arguments: Any) -> Any:
        """Do what the worker asks of a conversation's proxy. It runs on the loop `RELAYS`, which no agent can block."""
        if action == "open":
            await (relay := Relay()).open(**arguments)
            self._relays[conversation] = relay
            return self.session
        if action == "close":
            if task := self._conversations.pop(conversation, None):
                task.end_soon()
            return await self._relays.pop(conversation).close()
        relay = self._relays[conversation]
        return await (relay.take() if action == "take" else relay.give(**arguments))

    def end_conversations(self) -> None:
        while self._conversations:
            self._conversations.popitem()[1].end()
        while self._relays:
            asyncio.run_coroutine_threadsafe(self._relays.popitem()[1].close(), background_loop(RELAYS))


def _check_tool(function: Function) -> None:
    function.as_tool("")


def _stem(function: Function) -> str:
    return re.sub(r"[^\w-]", "", getattr(function.defined, "__name__", type(function.defined).__name__))[:60]


def _fingerprint(function: Function) -> str:
    """A short hash that tells functions of one name apart, by their code and the plain values that they hold."""
    own = inspect.unwrap(function.defined)
    body = own if hasattr(own, "__code__") else type(own).__call__
    given = [getattr(function.function, name, None) for name in ("args", "keywords")]
    given += [getattr(body, name, None) for name in ("__code__", "__defaults__", "__kwdefaults__")]
    held = [*inspect.getclosurevars(body).nonlocals.values()] if hasattr(body, "__code__") else []
    held += getattr(getattr(own, "__self__", own), "__dict__", {}).values()
    # A list or a dict in a closure or an object is often a log or a cache, which changes as the function is used.
    return digest(_plain_parts([given, [each for each in held if not isinstance(each, list | dict | set)]]))[:8]


def _plain_parts(value: Any) -> Any:
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, _plain_parts(value.co_consts)]
    if isinstance(value, set | frozenset):
        return sorted(map(_plain_parts, value), key=repr)
    if isinstance(value, list | tuple | dict):
        return [_plain_parts(each) for each in (value.items() if isinstance(value, dict) else value)]
    return value if isinstance(value, str | int | float) else None


async def _answer_of(agent: Callable[..., Any], task: AgentTask) -> Any:
    """What an agent returns, or all that it yields, as a streaming one does."""
    answer = await call_function(agent, task)
    if isinstance(answer, AsyncIterator):
        return "".join([piece async for piece in answer])
    return await in_thread("".join, answer) if isinstance(answer, Iterator) else answer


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
            self._solving = asyncio.create_task(_answer_of(agent, self))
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

    def end_soon(self) -> None:
        """As `end`, from any thread."""
        self._loop.call_soon_threadsafe(self.end)

    def end(self) -> None:
        """Cancel an async agent. A plain one's thread cannot be stopped, and is told that the scenario is over."""
        self.stop_reason = self.stop_reason or "stop"
        self._solving.cancel()
        if self._result and not self._result.done():
            self._result.set_result((OVER, True))
