"""The proxy of an agent function that runs in a client: it listens there, and its calls go to the worker as JSON.

So the user's process needs to reach only the server, and never holds the model's key.
"""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import fields
from itertools import count
from typing import Any

from evalhub.engine.core.errors import BudgetError, ContextOverflowError, EvalHubError, GaveUpError, ProviderError
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.text import clean
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.provider import Reply, ToolUse
from evalhub.engine.providers.spec import Params
from evalhub.engine.proxy.call import Call, RefusedCallError
from evalhub.engine.proxy.clock import BusyClock

Json = dict[str, Any]
_ERRORS = (RefusedCallError, ContextOverflowError, BudgetError, GaveUpError, ProviderError, EvalHubError)
_OF_A_REPLY = ("stop_reason", "usage", "served_by", "logprobs", "top_logprobs", "refusal", "tier", "stop_text")


def call_to_json(call: Call) -> Json:
    return {each.name: getattr(call, each.name) for each in fields(call)} | {
        "messages": [message.to_dict() for message in call.messages],
        "tools": [tool.to_dict() for tool in call.tools],
        "params": call.params.model_dump(exclude_defaults=True),
        "tool_use": call.tool_use._asdict() | {"strict": list(call.tool_use.strict)},
    }


def call_from_json(data: Json) -> Call:
    parsed: Json = {
        "messages": [Message.from_dict(message) for message in data["messages"]],
        "tools": [Tool(**tool) for tool in data["tools"]],
        "params": Params.parse(data["params"]),
        "tool_use": ToolUse(**data["tool_use"] | {"strict": tuple(data["tool_use"]["strict"])}),
    }
    return Call(**data | parsed)


def outcome_to_json(outcome: Reply | Exception) -> Json:
    if isinstance(outcome, Reply):
        return {name: getattr(outcome, name) for name in _OF_A_REPLY} | {"message": outcome.message.to_dict(False)}
    kind = next((kind for kind in _ERRORS if isinstance(outcome, kind)), EvalHubError)
    return {"error": kind.__name__, "text": str(outcome)}


def _reply_from_json(data: Json) -> Reply:
    if "error" in data:
        raise next(kind for kind in _ERRORS if kind.__name__ == data["error"])(data["text"])
    parsed: Json = {"message": Message.from_dict(data["message"]), "usage": Usage(*data["usage"])}
    return Reply(**data | parsed)


class Relay:
    """One rollout's proxy in a client. The worker opens it, takes its calls, gives their outcomes, and closes it."""

    def __init__(self) -> None:
        self.clock = BusyClock()
        self._stack, self._numbers = AsyncExitStack(), count()
        self._untaken = asyncio.Queue[Json]()
        self._waiting: dict[int, asyncio.Future[Json]] = {}

    async def open(self, model: str) -> None:
        from evalhub.engine.proxy.server import serving

        self.access = await self._stack.enter_async_context(serving(self._answer, model))

    async def take(self) -> list[Json]:
        """Wait for a call, and return all that are waiting."""
        first = await self._untaken.get()
        return [first, *(self._untaken.get_nowait() for _ in range(self._untaken.qsize()))]

    async def give(self, number: int, outcome: Json) -> None:
        if (waiting := self._waiting.pop(number, None)) and not waiting.done():
            waiting.set_result(outcome)

    async def close(self) -> list[str]:
        """Stop listening. Returns why requests were refused before they became calls."""
        await self._stack.aclose()
        return self.access.refusals

    async def _answer(self, call: Call) -> Reply:
        number = next(self._numbers)
        self._waiting[number] = outcome = asyncio.get_running_loop().create_future()
        self._untaken.put_nowait({"number": number, "call": clean(call_to_json(call))})
        self.clock.start()
        try:
            return _reply_from_json(await outcome)
        finally:
            self.clock.stop()
