"""Requests to an EvalHub server."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import httpx2

from evalhub import __version__
from evalhub.engine.core.errors import EvalHubError, InputError, NotFoundError
from evalhub.engine.core.text import clean_text, shorten

WAITS = (0.5, 1, 2, 4)
"""Seconds before each further try of a request that is safe to repeat."""
Files = Sequence[tuple[str, Path]]


class UnavailableError(EvalHubError):
    """The server gave no answer."""


class Client:
    def __init__(self, server: str, token: str) -> None:
        self.address = server.strip().rstrip("/").removesuffix("/api/v1")
        token = token.strip()
        try:
            parts = urlsplit(self.address)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
        except ValueError:
            is_valid = False
        if not is_valid:
            raise InputError("--server should be an address like https://evalhub.example.com or http://127.0.0.1:8000.")
        if not token or not (token.isascii() and token.isprintable()):
            raise InputError("--server needs a token, in EVALHUB_TOKEN or --token. Make one: evalhub token create NAME")
        headers = {"Authorization": f"Bearer {token}", "User-Agent": f"evalhub/{__version__}"}
        # Redirects are not followed, so the token goes to this address alone.
        self._http = httpx2.Client(
            base_url=f"{self.address}/api/v1/", headers=headers, timeout=httpx2.Timeout(600, connect=10)
        )

    def get(self, route: str, **query: Any) -> Any:
        return self.send("GET", route, query=query)

    def every(self, route: str, most: int | None = None, **query: Any) -> list[Any]:
        """A list's results, from all its pages."""
        results: list[Any] = []
        query["limit"] = min(most or 1000, 1000)
        while True:
            page = self.get(route, **query)
            results += page["results"]
            if not page["next"] or len(results) >= (most or float("inf")):
                return results[:most]
            query["cursor"] = parse_qs(urlsplit(page["next"]).query)["cursor"][0]

    def send(self, method: str, route: str, *, key: str = "", query: Any = None, body: Any = None) -> Any:
        options = {"params": _given(query), "json": body, "headers": {"Idempotency-Key": key.encode()} if key else {}}
        return self._document(method, route, options, repeatable=method == "GET" or bool(key))

    def upload(self, route: str, files: Files, fields: dict[str, Any]) -> Any:
        """The files are streamed. Every upload that EvalHub takes is safe to repeat."""
        with ExitStack() as stack:
            try:
                parts = [
                    (field, (clean_text(path.name), stack.enter_context(path.open("rb")))) for field, path in files
                ]
            except OSError as error:
                raise InputError(f"{clean_text(str(error.filename))} cannot be read: {error.strerror}.") from None
            return self._document("POST", route, {"files": parts, "data": _given(fields)}, repeatable=True)

    def download(self, route: str, headers: dict[str, str] | None = None, **query: Any) -> Iterator[bytes]:
        """`headers` is filled with the response's, in lower case."""
        with self._failures(), self._http.stream("GET", route, params=_given(query)) as response:
            if response.status_code != 200:
                response.read()
                raise self._refusal(response)
            if headers is not None:
                headers.update(response.headers)
            yield from response.iter_bytes()

    def _document(self, method: str, route: str, options: dict[str, Any], repeatable: bool) -> Any:
        waits = list(WAITS) if repeatable else []
        while True:
            try:
                with self._failures():
                    response = self._http.request(method, route, **options)
                if not response.is_success:
                    raise self._refusal(response)
                return response.json() if response.content else None
            except UnavailableError:
                if not waits:
                    raise
                time.sleep(waits.pop(0))
            except ValueError:
                raise InputError(f"{self.address} did not answer in JSON. Is it an EvalHub server?") from None

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise UnavailableError(f"{self.address} cannot be reached: {shorten(str(error) or repr(error))}.") from None

    def _refusal(self, response: httpx2.Response) -> EvalHubError:
        try:
            message = str(response.json()["error"]["message"])
        except (KeyError, TypeError, ValueError):
            moved = f" It points to {response.headers['Location']}." if response.has_redirect_location else ""
            message = f"{self.address} answered HTTP {response.status_code}, and not as EvalHub does.{moved}"
        kind = {404: NotFoundError, 502: UnavailableError, 503: UnavailableError, 504: UnavailableError}
        return kind.get(response.status_code, InputError)(message)


def _given(fields: dict[str, Any] | None) -> dict[str, Any]:
    return {name: value for name, value in (fields or {}).items() if value not in (None, "")}
