"""Sends a request through an official SDK, with the SDK's own retries off, and reads the reply as plain JSON.

Requests go through the SDKs' `post`, on their aiohttp transport. The typed methods spend most of a call's CPU time on
converting values, and reject what compatible servers leave out.
"""

import asyncio
import importlib
from collections.abc import Mapping
from typing import Any

from evalhub.engine.core.errors import CutShortError, EvalHubError, SilenceError, TransientError, UnreachableError
from evalhub.engine.core.text import clean_text, dumps, loads, shorten
from evalhub.engine.providers.error_bodies import read_error
from evalhub.engine.providers.failures import classify
from evalhub.engine.providers.headers import Headers
from evalhub.engine.providers.streams import Assembler, BodyReader

CONNECT_SECONDS = 10
DRAIN_SECONDS = 1.0
"""How long to wait for the end of a body after its last event. A connection can be reused only after that end."""
NO_KEY = "no-key"


class Transport:
    def __init__(
        self, label: str, base_url: str, key: str, key_variable: str, timeout: float, headers: Headers
    ) -> None:
        self._label, self._base_url, self._key, self._timeout = label, base_url, key, timeout
        self._headers, self._secrets = headers.values, [key, *headers.secrets]
        unnamed = "No key was sent: name its variable (--api-key-env, or --judge-api-key-env for a judge)."
        self._key_advice = f"Check the key in {key_variable}." if key_variable else unnamed

    def connect(self, sdk_name: str, client_class: str, is_vendor: bool) -> None:
        """Import the SDK and build its client. This blocks."""
        settings = self._load(sdk_name)
        client = getattr(self._sdk, client_class)(api_key=self._key or NO_KEY, base_url=self._base_url, **settings)
        self._use(client, is_vendor)

    def _load(self, sdk_name: str) -> dict[str, Any]:
        """Import the SDK. Returns the arguments that each of its client classes takes."""
        self._sdk = importlib.import_module(sdk_name)
        self._http = importlib.import_module("httpx2")
        timeout = self._http.Timeout(self._timeout, connect=min(CONNECT_SECONDS, self._timeout))
        transport = self._sdk.DefaultAioHttpClient(
            limits=self._http.Limits(max_connections=10_000, keepalive_expiry=4), follow_redirects=False
        )
        return {"timeout": timeout, "max_retries": 0, "http_client": transport}

    def _use(self, client: Any, is_vendor: bool) -> None:
        if not is_vendor:
            # The SDKs fill these from the environment, where they were set for the vendor alone.
            client._custom_headers = {}
            client.organization = client.project = None
        client._custom_headers = {**client._custom_headers, **self._headers}
        self._client = client

    async def aclose(self) -> None:
        await self._client.close()

    async def post(self, path: str, body: dict[str, Any], assembler: Assembler) -> tuple[Any, Mapping[str, str], bool]:
        """Returns the reply's payload, its headers, and whether it was streamed."""
        sdk, http, reader = self._sdk, self._http, BodyReader(assembler)
        try:
            response = await self._send(path, body)
        except sdk.APIStatusError as error:
            raise self.failure(error.status_code, error.body, error.response.headers) from None
        except (sdk.APIConnectionError, http.RequestError) as error:
            raise self._unanswered(error) from None
        try:
            await self._read(response, reader)
            payload = reader.payload() if reader.is_stream else None
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise self.unreadable(f"a malformed stream ({error})") from None
        if reader.is_stream and payload is None:
            raise CutShortError(f"The reply from {self._label} broke off before its end.")
        text = self._keyless(dumps(payload) if reader.is_stream else reader.text)
        try:
            return loads(text), response.headers, reader.is_stream
        except ValueError:
            raise self.unreadable(text) from None

    async def _send(self, path: str, body: dict[str, Any]) -> Any:
        # With a relative path the SDK joins the URL anew for every call, which is slow.
        url = self._base_url + path
        return await self._client.post(url, content=dumps(body).encode(), cast_to=self._http.Response, stream=True)

    async def _read(self, response: Any, reader: BodyReader) -> None:
        try:
            async with asyncio.timeout(None) as drain:
                async for chunk in response.aiter_bytes():
                    reader.feed(chunk)
                    if reader.has_ended and drain.when() is None:
                        drain.reschedule(asyncio.get_running_loop().time() + DRAIN_SECONDS)
        except (TimeoutError, self._sdk.APIConnectionError, self._http.RequestError) as error:
            if not reader.has_ended:
                raise self._broken(error, reader.is_stream) from None
        finally:
            await response.aclose()
        reader.close()

    def _keyless(self, text: str, shortest: int = 20) -> str:
        """Text without the keys, which a gateway may report in the model's place. A short key could be any word."""
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[key]")
        return text

    def failure(self, status: int, body: Any, headers: Mapping[str, str]) -> EvalHubError:
        return classify(self._label, status, read_error(body), headers, self._key_advice, self.quote)

    def _unanswered(self, error: BaseException) -> TransientError:
        cause, chain = error.__cause__ or error, _causes(error)
        if "Connect" in chain and "Disconnect" not in chain and "Reset" not in chain:
            return UnreachableError(f"{self._label} cannot be reached at {self._base_url}: {self.quote(cause)}.")
        return self._broken(error, has_streamed=False)

    def _broken(self, error: BaseException, has_streamed: bool) -> TransientError:
        # The aiohttp transport raises a connection that the server closed as a timeout.
        if "Timeout" in (chain := type(error).__name__ + _causes(error)) and "Disconnect" not in chain:
            kind = CutShortError if has_streamed else SilenceError
            return kind(f"{self._label} sent nothing for {self._timeout:g} s (--timeout).")
        return CutShortError(f"The connection to {self._label} broke: {self.quote(error.__cause__ or error)}.")

    def unreadable(self, text: str) -> TransientError:
        return CutShortError(f"{self._label} sent something that is not a reply: {self.quote(text)}")

    def quote(self, said: object) -> str:
        """A server's words, fit to store. Servers echo the key that they refuse."""
        return shorten(clean_text(self._keyless(str(said), shortest=6)), 500)


def _causes(error: BaseException) -> str:
    """The class names of the errors that the SDK's own wraps."""
    cause = error.__cause__ or error
    return f"{type(cause).__name__} {type(cause.__cause__).__name__}"
