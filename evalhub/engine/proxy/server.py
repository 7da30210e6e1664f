"""The proxy's HTTP server: for each rollout, one listener on loopback and one key, which end with it."""

import asyncio
import hmac
import logging
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

import orjson
from aiohttp import web

from evalhub.engine.core.errors import EvalHubError, InputError, NotFoundError, TooLargeError
from evalhub.engine.core.text import dumps, loads, shorten
from evalhub.engine.providers.image_parts import images_in
from evalhub.engine.providers.image_tokens import image_tokens
from evalhub.engine.providers.pricing import BYTES_PER_TOKEN
from evalhub.engine.providers.provider import Reply
from evalhub.engine.proxy.call import Call
from evalhub.engine.proxy.chat import ChatWire
from evalhub.engine.proxy.failures import BAD_KEY, Failure, failure_of
from evalhub.engine.proxy.fields import Json
from evalhub.engine.proxy.messages import MessagesWire
from evalhub.engine.proxy.responses import ResponsesWire
from evalhub.engine.proxy.retries import Answer, Answers
from evalhub.engine.proxy.wire import Memory, Wire

MAX_BODY_BYTES = 64 * 2**20
SILENT_SECONDS = 30.0
"""How long a stream's status is held back, so that an error can still have its own."""
KEEP_ALIVE_SECONDS = 5.0
MAX_REFUSALS = 20
_COUNT_TOKENS = "/messages/count_tokens"
WIRES: dict[str, type[Wire]] = {
    "/chat/completions": ChatWire,
    "/responses": ResponsesWire,
    "/messages": MessagesWire,
    _COUNT_TOKENS: MessagesWire,
}
_VERSIONS = re.compile(r"^(/+v1)*/*")  # one SDK adds /v1 to its base URL, and the other expects it there
_STREAM_HEADERS = {"Content-Type": "text/event-stream", "Cache-Control": "no-cache"}

_unlogged = logging.Logger(__name__, logging.CRITICAL)
"""For aiohttp, which would log each malformed request of an agent, with its key."""


@dataclass(slots=True)
class Access:
    """How a rollout's agent reaches the proxy."""

    port: int = 0
    key: str = field(default_factory=lambda: f"evalhub-{secrets.token_hex(24)}", repr=False)
    refusals: list[str] = field(default_factory=list)
    """Why requests were refused before they became calls. Each reason is given once, up to `MAX_REFUSALS`."""

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


@asynccontextmanager
async def serving(answer: Callable[[Call], Awaitable[Reply]], model: str = "evalhub") -> AsyncIterator[Access]:
    """Serve one rollout's calls until the block ends, which cancels those that are still running.

    `answer` refuses a call with `RefusedCallError`, or with a model's own failure. Any exception that is no
    `EvalHubError` is raised again at the end of the block. `model` is the name that `GET /v1/models` lists.
    """
    loop, proxy = asyncio.get_running_loop(), _Proxy(answer, model)
    server = web.Server(
        proxy.handle,
        request_factory=partial(web.BaseRequest, loop=loop, client_max_size=MAX_BODY_BYTES),
        handler_cancellation=True,
        access_log=None,
        logger=_unlogged,
    )
    listener = await loop.create_server(server, "127.0.0.1", 0, backlog=1024)
    proxy.access.port = listener.sockets[0].getsockname()[1]
    try:
        yield proxy.access
    finally:
        proxy.is_open = False
        listener.close()
        for connection in server.connections:
            connection.force_close()
        await proxy.answers.cancel()
    if proxy.fault:
        raise proxy.fault


class _Proxy:
    def __init__(self, answer: Callable[[Call], Awaitable[Reply]], model: str) -> None:
        self._answer, self._model, self._memory = answer, model, Memory()
        self.access, self.answers, self.is_open = Access(), Answers(), True
        self.fault: Exception | None = None

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        path = _VERSIONS.sub("/", request.path.rstrip("/"), count=1)
        is_anthropics = path.startswith("/messages") or "anthropic-version" in request.headers
        kind = WIRES.get(path) or (MessagesWire if is_anthropics else ChatWire)
        if not self._has_key(request):
            return _error(kind, BAD_KEY)
        try:
            return await self._route(request, path, kind)
        except InputError as error:
            refusals = self.access.refusals
            if request.method == "POST" and str(error) not in refusals and len(refusals) < MAX_REFUSALS:
                refusals.append(str(error))
            return _error(kind, failure_of(error))
        except ConnectionError:
            raise
        except Exception as error:
            return _error(kind, self._failure(error))

    def _has_key(self, request: web.BaseRequest) -> bool:
        offered = request.headers.get("Authorization", "").rpartition(" ")[2], request.headers.get("x-api-key", "")
        key = self.access.key.encode()
        return self.is_open and any(hmac.compare_digest(each.encode(errors="replace"), key) for each in offered)

    def _failure(self, error: Exception) -> Failure:
        if not isinstance(error, EvalHubError):
            self.fault = self.fault or error
        return failure_of(error)

    async def _route(self, request: web.BaseRequest, path: str, kind: type[Wire]) -> web.StreamResponse:
        if request.method == "GET" and (path == "/models" or path.startswith("/models/")):
            return _json(_models(self._model, path.removeprefix("/models").lstrip("/")))
        if request.method != "POST" or path not in WIRES:
            served = ", ".join(f"POST /v1{each}" for each in WIRES)
            asked = shorten(f"{request.method} {request.path}", 100)
            raise NotFoundError(f"EvalHub's proxy has no {asked}. It serves {served} and GET /v1/models.")
        data = await _read(request)
        wire = kind(_parse(data), self._memory)
        if path == _COUNT_TOKENS:
            return _json({"input_tokens": _estimate_tokens(wire.call)})
        if not self.is_open:
            return _error(kind, BAD_KEY)
        headers = request.headers
        key = headers.get("Idempotency-Key") or headers.get("X-Idempotency-Key", "")
        retries = int(count) if re.fullmatch("[0-9]{1,9}", count := headers.get("X-Stainless-Retry-Count", "")) else 0
        answer = self.answers.to(path, data, key, retries, partial(self._call, wire.call))
        wire.id, wire.created = answer.id, answer.created
        try:
            return await self._reply(request, wire, answer)
        except (asyncio.CancelledError, ConnectionError):
            answer.is_abandoned = True
            raise

    async def _call(self, call: Call) -> Reply:
        try:
            return await self._answer(call)
        except Exception as error:
            self._failure(error)  # its client may have hung up
            raise

    async def _reply(self, request: web.BaseRequest, wire: Wire, answer: Answer) -> web.StreamResponse:
        # An unstreamed reply has no keep-alive: the first byte would fix its status, and hide a later error.
        await asyncio.wait([answer.task], timeout=SILENT_SECONDS if wire.streams else None)
        if not answer.task.done():
            return await self._reply_slowly(request, wire, answer)
        if isinstance(error := answer.task.exception(), Exception):
            return _error(type(wire), failure_of(error))
        if not wire.streams:
            return _json(wire.whole(answer.task.result()))
        return web.Response(body="".join(wire.events(answer.task.result())).encode(), headers=_STREAM_HEADERS)

    async def _reply_slowly(self, request: web.BaseRequest, wire: Wire, answer: Answer) -> web.StreamResponse:
        response = web.StreamResponse(headers=_STREAM_HEADERS)
        await response.prepare(request)
        while not answer.task.done():
            await response.write(wire.waiting().encode())
            await asyncio.wait([answer.task], timeout=KEEP_ALIVE_SECONDS)
        try:
            ending = "".join(wire.events(answer.task.result()))
        except Exception as error:
            ending = "".join(wire.error_events(self._failure(error)))
        await response.write_eof(ending.encode())
        return response


async def _read(request: web.BaseRequest) -> bytes:
    """A request's body, which aiohttp decompresses. One that says it is too large is not read."""
    with suppress(web.HTTPRequestEntityTooLarge):
        if (request.content_length or 0) <= MAX_BODY_BYTES:
            try:
                return await request.read()
            except web.RequestPayloadError:
                raise InputError("The request's body is not what its Content-Encoding or its length says.") from None
    raise TooLargeError(f"The request is over {MAX_BODY_BYTES / 2**20:g} MiB. Send fewer or smaller images.")


def _parse(data: bytes) -> Json:
    try:
        body = loads(data.decode())
    except (ValueError, RecursionError) as error:
        raise InputError(f"The request's body is not JSON: {shorten(str(error))}.") from None
    try:
        orjson.dumps(body)
    except orjson.JSONEncodeError as error:
        if "Recursion" in str(error):
            raise InputError("The request's JSON is nested over 250 deep.") from None
    if not isinstance(body, dict):
        raise InputError("The request's body should be a JSON object.")
    return body


def _estimate_tokens(call: Call) -> int:
    """A call's input tokens, roughly: the run's model has a tokenizer of its own, and is not asked."""
    texts = [[each.content, *(made.arguments for made in each.tool_calls)] for each in call.messages]
    size = len(dumps([texts, [tool.to_dict() for tool in call.tools]]).encode())
    return size // BYTES_PER_TOKEN + image_tokens(images_in(call.messages)).usual


def _models(listed: str, asked: str) -> Json:
    """The list of models, or the one that was asked for, with the fields of both OpenAI and Anthropic."""
    model = {"id": asked or listed, "object": "model", "created": 0, "owned_by": "evalhub", "type": "model"}
    model |= {"display_name": listed, "created_at": "1970-01-01T00:00:00Z", "lifecycle": "active"}
    listing = {"object": "list", "data": [model], "has_more": False, "first_id": listed, "last_id": listed}
    return model if asked else listing


def _json(body: Json, status: int = 200, **headers: str) -> web.Response:
    return web.Response(body=dumps(body).encode(), status=status, headers=headers, content_type="application/json")


def _error(kind: type[Wire], failure: Failure) -> web.Response:
    # The run's own client has already retried whatever a retry could mend.
    return _json(kind.error(failure), kind.status(failure), **{"x-should-retry": "false"})
