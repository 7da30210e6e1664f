"""The opt-in response cache: a call that was answered once is not paid for again."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Protocol

from evalhub.engine.core.messages import Message
from evalhub.engine.core.text import digest, dumps
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.providers.provider import FREE_TOOL_USE, Reply, Request
from evalhub.engine.providers.spec import ModelSpec

_STORED_FIELDS = "stop_reason stop_text usage sent served_by logprobs likelihoods notes refusal".split()


class Store(Protocol):
    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, value: str) -> None: ...


class ResponseCache:
    def __init__(self, spec: ModelSpec, store: Store) -> None:
        self._model = spec.model_dump(include={"provider", "model", "base_url", "options"}, exclude_defaults=True)
        self._store = store
        self._pending: dict[str, asyncio.Event] = {}

    async def through(self, request: Request, call: Callable[[Request], Awaitable[Reply]]) -> Reply:
        # Rows with one prompt are independent samples, unless the temperature is 0. Unset, it is the server's own.
        repeat = [request.repeat] if request.repeat and request.params.temperature != 0 else []
        messages, tools = [each.to_dict() for each in request.messages], [each.to_dict() for each in request.tools]
        params = request.params.model_dump(exclude_defaults=True)
        manner = [request.tool_use, request.json_mode] if request.tool_use != FREE_TOOL_USE or request.json_mode else []
        key = digest([self._model, messages, tools, params, request.sample, *repeat, *request.options, *manner])
        while pending := self._pending.get(key):
            await pending.wait()
        self._pending[key] = asyncio.Event()
        try:
            if stored := await self._store.get(key):
                data = json.loads(stored)
                data |= {"message": Message.from_dict(data["message"]), "usage": Usage(*data["usage"])}
                return Reply(**data, cost=Cost(), cached=True)
            reply = await call(request)
            kept = {name: getattr(reply, name) for name in _STORED_FIELDS}
            await self._store.put(key, dumps({"message": reply.message.to_dict(), **kept}))
            return reply
        finally:
            self._pending.pop(key).set()
