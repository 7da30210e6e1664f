"""Carries out operations on a server, through its REST API."""

import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any
from urllib.parse import parse_qs, urlsplit

import httpx2

from evalhub import __version__
from evalhub.client.transport import R, Transport
from evalhub.engine.core.errors import STATUSES, EvalHubError, InputError
from evalhub.engine.core.text import clean_text, shorten
from evalhub.operations.base import IDEMPOTENCY_KEY, Download, Listing, Operation, in_project
from evalhub.operations.run_labels import label_texts
from evalhub.operations.runs import GetProgress
from evalhub.operations.summaries import Progress
from evalhub.operations.uploads import Upload

WAITS = (0.5, 1, 2, 4)
"""Seconds before each further try of a request that is safe to repeat."""
MAX_MISSES = 20
"""How many times in a row the server may be away while a run is watched."""
PAGE_SIZE = 1000


class UnavailableError(EvalHubError):
    """The server gave no answer."""


class HttpTransport(Transport):
    def __init__(self, server: str, token: str, is_direct: bool = False) -> None:
        """With `is_direct`, requests pass through no proxy, and leave no lines in the program's own log."""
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
        timeout = httpx2.Timeout(600, connect=10)
        self._http = httpx2.Client(
            base_url=f"{self.address}/api/v1/", headers=headers, timeout=timeout, trust_env=not is_direct
        )
        self._open = httpx2.HTTPTransport().handle_request if is_direct else partial(self._http.send, stream=True)
        self._misses = 0

    def call(self, request: Operation[R]) -> R:
        request = in_project(request, self.project)
        result: Any = self._list(request) if isinstance(request, Listing) else self._with_files(request)
        return result

    def _with_files(self, request: Operation[Any]) -> Any:
        """Send a suite again with its images if the server finds that it names some. Others are read only once."""
        try:
            return self._result(request.for_sending())
        except InputError as error:
            from evalhub.engine.formats.images.files import NEEDS_FILES

            if NEEDS_FILES not in str(error):
                raise
            from evalhub.client.image_files import with_image_files  # it imports the readers of benchmarks

            if not (again := with_image_files(request)):
                raise
        return self._result(again.for_sending())

    def progress(self, run: int, grading: int | None) -> Progress | None:
        try:
            found = self.call(GetProgress(run=run, grading=grading))
        except UnavailableError:
            self._misses += 1
            if self._misses >= MAX_MISSES:
                raise
            return None
        self._misses = 0
        return found

    def _result(self, request: Operation[Any]) -> Any:
        response, kind = self._send(request), request.result_type()
        if kind is Download:
            return Download(self._pieces(response), response.headers["Content-Type"], headers=lambda: response.headers)
        with self._reading():
            return kind.model_validate_json(response.content) if response.content else None

    def _list(self, request: Listing[Any]) -> list[Any]:
        results: list[Any] = []
        paging: dict[str, Any] = {"limit": min(request.limit or PAGE_SIZE, PAGE_SIZE)}
        while True:
            with self._reading():
                page = self._send(request, paging).json()
                results += map(request.result_type().model_validate, page["results"])
            if not page["next"] or len(results) >= (request.limit or float("inf")):
                return results[: request.limit or None]
            paging["cursor"] = parse_qs(urlsplit(page["next"]).query)["cursor"][0]

    def _send(self, request: Operation[Any], paging: dict[str, Any] | None = None) -> httpx2.Response:
        """A request that is safe to repeat is tried again while the server is away. Every upload is safe."""
        route, uploads = request.route, request.uploads()
        fields = request.model_dump(mode="json", exclude_unset=True, exclude={*uploads, IDEMPOTENCY_KEY})
        query, body = ({name: fields[name] for name in request.fields_in(place) if name in fields} for place in _PLACES)
        options: dict[str, Any] = {"params": _given(query | (paging or {}))}
        if has_key := hasattr(request, IDEMPOTENCY_KEY):
            key = getattr(request, IDEMPOTENCY_KEY) or secrets.token_hex(16)
            options["headers"] = {"Idempotency-Key": key.encode()}
        waits = list(WAITS) if route.method == "GET" or has_key or uploads else []
        with ExitStack() as stack:
            if uploads:
                options |= {"data": _given(body), "files": _files(request, stack)}
            elif request.fields_in("body"):
                options["json"] = body
            while True:
                try:
                    built = self._http.build_request(route.method, route.path.format(**fields), **options)
                    return self._answer(built, stream=request.result_type() is Download)
                except UnavailableError:
                    if not waits:
                        raise
                    time.sleep(waits.pop(0))

    def _answer(self, request: httpx2.Request, stream: bool) -> httpx2.Response:
        with self._failures():
            response = self._open(request)
            if not (stream and response.is_success):
                with closing(response):
                    response.read()
            if response.is_success:
                return response
        try:
            message = str(response.json()["error"]["message"])
        except (KeyError, TypeError, ValueError):
            moved = f" It points to {response.headers['Location']}." if response.has_redirect_location else ""
            message = f"{self.address} answered HTTP {response.status_code}, and not as EvalHub does.{moved}"
        if response.status_code in (502, 503, 504):
            raise UnavailableError(message)
        if response.is_server_error:
            raise EvalHubError(message)
        raise next((kind for kind, status in STATUSES.items() if status == response.status_code), InputError)(message)

    def _pieces(self, response: httpx2.Response) -> Iterator[bytes]:
        with self._failures(), closing(response):
            yield from response.iter_bytes()

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise UnavailableError(f"{self.address} cannot be reached: {shorten(str(error) or repr(error))}.") from None

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"{self.address} did not answer in the JSON that was expected. Is it a server of EvalHub {__version__}?"
            ) from None


_PLACES = ("query", "body")


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a query string or a form, in which a dict is KEY=VALUE once for each key."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    return {name: label_texts(value) if isinstance(value, dict) else value for name, value in given.items()}


def _files(request: Operation[Any], stack: ExitStack) -> list[tuple[str, tuple[str, bytes | IO[bytes]]]]:
    """The parts of a multipart form that hold the request's files, which are opened to be streamed."""
    parts = []
    for name in request.uploads():
        given: Upload | list[Upload] | None = getattr(request, name)
        for upload in given if isinstance(given, list) else filter(None, [given]):
            content = upload.content
            try:
                opened = stack.enter_context(content.open("rb")) if isinstance(content, Path) else content
            except OSError as error:
                raise InputError(f"{clean_text(str(content))} cannot be read: {error.strerror}.") from None
            parts.append((name, (upload.name, opened)))
    return parts
