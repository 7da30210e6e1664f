"""What the hosted adapters share: an official SDK as the transport, with its own retries off.

Requests go through the SDKs' `post`, on their aiohttp transport, and replies are read as plain JSON. The typed
methods spend most of a call's CPU time on converting values, and reject what compatible servers leave out.
"""

import asyncio
import importlib
from abc import abstractmethod
from collections.abc import AsyncIterator
from typing import Any, ClassVar

from evalhub.engine.core.errors import EvalHubError, HaltError, InputError, TransientError, UnreachableError
from evalhub.engine.core.text import clean, clean_text, dumps, loads, shorten
from evalhub.engine.providers.failures import RejectedError, classify, describe
from evalhub.engine.providers.keys import Vendor, key_variable, read_key
from evalhub.engine.providers.provider import Provider, Reply, Request
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.providers.tool_names import ToolNames

# Above this, a reply may take longer than idle connections survive. Anthropic's SDK draws the line here too.
STREAM_ABOVE_TOKENS = 21_333
CONNECT_SECONDS = 10
NO_KEY = "no-key"
_CONTENT_FIELDS = ("messages", "input", "system", "tools")


class HostedProvider(Provider):
    sdk_name: ClassVar[str]
    client_class: ClassVar[str]
    path: ClassVar[str]
    vendor: ClassVar[Vendor | None] = None

    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        self.spec = spec
        self.timeout = timeout
        self.base_url = spec.base_url or (self.vendor.url if self.vendor else "")
        self.adjustments: dict[str, str] = {}
        """What the server turned out not to support, with the note that goes on each reply."""
        self._client: Any = None
        self._key = ""

    @abstractmethod
    def build(self, request: Request, names: ToolNames) -> dict[str, Any]:
        """The request's body."""

    @abstractmethod
    async def assemble(self, chunks: AsyncIterator[dict[str, Any]]) -> dict[str, Any] | None:
        """The body that a stream adds up to, or None if it ended early."""

    @abstractmethod
    def parse(self, payload: dict[str, Any], request: Request, names: ToolNames) -> Reply:
        """Read a reply's body."""

    def adjust(self, complaint: str, request: Request) -> None:
        """Add to `adjustments` if a rejection names something that can be asked for in another way."""

    def check_ready(self) -> None:
        read_key(self.spec, self.vendor)

    async def open(self) -> None:
        try:
            self._key = read_key(self.spec, self.vendor)
        except InputError as error:
            raise HaltError(f"{error} Set it where the worker runs.") from None
        await asyncio.to_thread(self._connect)

    def _connect(self) -> None:
        self._url = self.base_url + self.path  # or the SDK joins them anew for every call, which is slow
        self._sdk = importlib.import_module(self.sdk_name)
        self._http = importlib.import_module("httpx2")
        timeout = self._http.Timeout(self.timeout, connect=min(CONNECT_SECONDS, self.timeout))
        transport = self._sdk.DefaultAioHttpClient(
            limits=self._http.Limits(max_connections=10_000, keepalive_expiry=4), follow_redirects=False
        )
        self._client = getattr(self._sdk, self.client_class)(
            api_key=self._key or NO_KEY, base_url=self.base_url, timeout=timeout, max_retries=0, http_client=transport
        )
        if not self.vendor or self.base_url != self.vendor.url:
            # The SDKs fill these from the environment, where they were set for the vendor alone.
            self._client._custom_headers = {}
            self._client.organization = self._client.project = None

    async def aclose(self) -> None:
        if self._client:
            await self._client.close()

    async def complete(self, request: Request) -> Reply:
        names = ToolNames(request.tools)
        body = self._body(request, names)
        while True:
            try:
                payload = await self._send(body)
                break
            except RejectedError as error:
                self.adjust(str(error), request)
                rejected, body = body, self._body(request, names)
                if body == rejected:
                    raise
        try:
            if payload.get("error"):
                raise self.failure(200, payload, {})
            reply = self.parse(payload, request, names)
        except (AttributeError, IndexError, KeyError, TypeError):
            raise self._unreadable(str(payload)) from None
        reply.sent = {key: value for key, value in body.items() if key not in _CONTENT_FIELDS}
        reply.served_by = str(payload.get("model") or "")
        reply.notes.extend(self.adjustments.values())
        return reply

    def _body(self, request: Request, names: ToolNames) -> dict[str, Any]:
        body = {key: value for key, value in self.build(request, names).items() if value is not None}
        return body | self.spec.options.extra_body

    def streams(self, max_tokens: int | None) -> bool:
        chosen = self.spec.options.stream
        return (max_tokens or 0) > STREAM_ABOVE_TOKENS if chosen is None else chosen

    async def _send(self, body: dict[str, Any]) -> Any:
        sdk, http = self._sdk, self._http
        try:
            if body.get("stream"):
                return await self._stream(body)
            response = await self._client.post(self._url, content=dumps(body).encode(), cast_to=http.Response)
        except sdk.APIStatusError as error:
            raise self.failure(error.status_code, error.body, error.response.headers) from None
        except (sdk.APIConnectionError, http.TransportError) as error:
            raise self._broken(error) from None
        except sdk.APIError as error:
            raise self.failure(200, error.body or error.message, {}) from None
        text = self._keyless(response.content.decode(errors="replace"))
        try:
            return loads(text)
        except ValueError:
            raise self._unreadable(text) from None

    async def _stream(self, body: dict[str, Any]) -> dict[str, Any]:
        stream = await self._client.post(
            self._url, body=body, cast_to=object, stream=True, stream_cls=self._sdk.AsyncStream[object]
        )
        async with stream:
            try:
                payload = await self.assemble(stream)
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise self._unreadable(f"a malformed stream ({error})") from None
        if payload is None:
            raise TransientError(f"The reply from {self.spec.label} broke off before its end.")
        return dict(loads(self._keyless(dumps(clean(payload)))))

    def _keyless(self, reply: str) -> str:
        """A gateway may report a refused key as the model's own words. A short key could be any word."""
        return reply.replace(self._key, "[key]") if len(self._key) >= 20 else reply

    def failure(self, status: int, body: Any, headers: Any) -> EvalHubError:
        said, codes = describe(body)
        variable = key_variable(self.spec, self.vendor)
        unnamed = "No key was sent: name its variable (--api-key-env, or --judge-api-key-env for a judge)."
        advice = f"Check the key in {variable}." if variable else unnamed
        codes = [self._quote(code) for code in codes]
        return classify(self.spec.label, status, self._quote(said), codes, headers, advice)

    def _broken(self, error: BaseException) -> TransientError:
        cause = error.__cause__ or error
        chain = f"{type(cause).__name__} {type(cause.__cause__).__name__}"
        if "Connect" in chain and "Disconnect" not in chain and "Reset" not in chain:
            return UnreachableError(f"{self.spec.label} cannot be reached at {self.base_url}: {self._quote(cause)}.")
        if "Timeout" in chain:
            return TransientError(f"{self.spec.label} sent nothing for {self.timeout:g} s (--timeout).")
        return TransientError(f"The connection to {self.spec.label} broke: {self._quote(cause)}.")

    def _unreadable(self, text: str) -> TransientError:
        return TransientError(f"{self.spec.label} sent something that is not a reply: {self._quote(text)}")

    def _quote(self, said: object) -> str:
        """A server's words, fit to store. Servers echo the key that they refuse."""
        text = str(said).replace(self._key, "[key]") if len(self._key) >= 6 else str(said)
        return shorten(clean_text(text), 500)


def count(source: Any, *path: str) -> int | None:
    """A token count from a reply, or None where the server left it out."""
    for key in path:
        source = source.get(key) if isinstance(source, dict) else None
    return int(source) if isinstance(source, int | float) and 0 <= source < 2**31 else None
