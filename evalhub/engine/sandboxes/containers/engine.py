"""The Docker API, as Docker and podman serve it. Paths carry no version, since the two have none in common for long."""

import asyncio
import json
import os
import ssl
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2

from evalhub.engine.core.errors import SandboxError

ANSWER_SECONDS = 300
PING_SECONDS = 5
CHUNK_BYTES = 256 * 1024
OUTPUT, ERRORS = 1, 2


class EngineError(SandboxError):
    """The engine refused a request."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"The container engine refused: {reason}")
        self.status, self.reason = status, reason


def addresses() -> list[str]:
    """Where an engine may be: at DOCKER_HOST alone if that is set, and otherwise at the usual sockets."""
    if chosen := os.environ.get("DOCKER_HOST"):
        return [chosen]
    own = os.environ.get("XDG_RUNTIME_DIR", "/run")
    docker = ["/var/run/docker.sock", f"{own}/docker.sock", Path("~/.docker/run/docker.sock").expanduser()]
    return [f"unix://{path}" for path in (*docker, f"{own}/podman/podman.sock", "/run/podman/podman.sock")]


class Attachment:
    """A connection that the engine has joined to a process's standard streams."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self.writer = reader, writer

    async def read(self) -> tuple[int, bytes]:
        """The number of a stream and its next bytes, or b"" at the end of all of them."""
        with suppress(EOFError, OSError):
            while True:
                header = await self._reader.readexactly(8)
                if data := await self._reader.readexactly(int.from_bytes(header[4:])):
                    return header[0], data
        return OUTPUT, b""

    def close(self) -> None:
        self.writer.transport.abort()


class Engine:
    def __init__(self, address: str) -> None:
        self.address = address
        self._url = urlsplit(address)
        self._socket = address.removeprefix("unix://") if self._url.scheme == "unix" else None
        self.is_local_podman = False
        """Known once it has answered."""

    def problem(self) -> str:
        """Why it does not answer, or "". It blocks."""
        if self._url.scheme not in ("unix", "tcp", "http", "https"):
            return "its address should start with unix:// or tcp://"
        try:
            transport = httpx2.HTTPTransport(uds=self._socket, verify=self._tls or False)
            with httpx2.Client(transport=transport, base_url=self._base_url, timeout=PING_SECONDS) as client:
                answer = client.get("/_ping")
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
            return str(error) or type(error).__name__
        self.is_local_podman = bool(self._socket) and "Libpod-API-Version" in answer.headers
        return "" if answer.is_success else f"it answered {answer.status_code}"

    async def call(self, method: str, path: str, body: Any = None, **request: Any) -> Any:
        """The JSON with which it answers, or None."""
        if body:
            # httpx's own encoder fails on the lone surrogates of a file name that is not UTF-8.
            request |= {"content": json.dumps(body), "headers": {"Content-Type": "application/json"}}
        async with self.stream(method, path, **request) as response:
            return json.loads(await response.aread() or b"null")

    async def find(self, path: str) -> Any:
        """The JSON at a path, or None if there is no such thing."""
        async with self.stream("GET", path, may_be_absent=True) as response:
            return None if response.is_error else json.loads(await response.aread())

    @asynccontextmanager
    async def stream(
        self, method: str, path: str, *, may_be_absent: bool = False, **request: Any
    ) -> AsyncIterator[httpx2.Response]:
        with self._reporting():
            async with self._client.stream(method, path, **request) as response:
                if response.is_error and not (may_be_absent and response.status_code == 404):
                    raise _refusal(response.status_code, await response.aread())
                yield response

    async def attach(self, path: str, body: Mapping[str, Any] | None = None) -> Attachment:
        content = json.dumps(body) if body else ""
        lines = [f"POST {path} HTTP/1.1", "Host: docker", "Connection: Upgrade", "Upgrade: tcp"]
        lines += ["Content-Type: application/json", f"Content-Length: {len(content)}", "", content]
        with self._reporting():
            async with asyncio.timeout(ANSWER_SECONDS):
                if self._socket:
                    reader, writer = await asyncio.open_unix_connection(self._socket, limit=CHUNK_BYTES)
                else:
                    reader, writer = await asyncio.open_connection(self._url.hostname, self._port, ssl=self._tls)
                try:
                    writer.write("\r\n".join(lines).encode())
                    if (status := int((await reader.readuntil(b"\r\n\r\n"))[9:12])) >= 300:
                        raise _refusal(status, await reader.read(CHUNK_BYTES))
                except BaseException:
                    writer.transport.abort()
                    raise
        return Attachment(reader, writer)

    async def remove(self, name: str) -> bool:
        """End and remove a container, and return whether there was one."""
        # An engine refuses while it is removing the container by itself, or one that shares its loopback.
        for pause in (0.05, 0.1, 0.2, 0.5, 1, 2, 4, 8, 16, 0):
            try:
                await self.call("DELETE", f"/containers/{name}", params={"force": 1, "v": 1})
            except EngineError as error:
                if error.status == 404:
                    return False
                if not pause:
                    raise
                await asyncio.sleep(pause)
            else:
                break
        return True

    @cached_property
    def _client(self) -> httpx2.AsyncClient:
        # With no connection kept, there is nothing to close, and nothing that belongs to one event loop.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        transport = httpx2.AsyncHTTPTransport(uds=self._socket, verify=self._tls or False, limits=limits)
        return httpx2.AsyncClient(transport=transport, base_url=self._base_url, timeout=ANSWER_SECONDS)

    @cached_property
    def _tls(self) -> ssl.SSLContext | None:
        if self._socket or not (os.environ.get("DOCKER_TLS_VERIFY") or self._url.scheme == "https"):
            return None
        folder = Path(os.environ.get("DOCKER_CERT_PATH") or "~/.docker").expanduser()
        context = ssl.create_default_context(cafile=folder / "ca.pem")
        # Certificates that are made as Docker's manual shows lack extensions that Python 3.13 asks for.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if (folder / "cert.pem").exists():
            context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
        return context

    @property
    def _port(self) -> int:
        return self._url.port or (2376 if self._tls else 2375)

    @property
    def _base_url(self) -> httpx2.URL:
        if self._socket:
            return httpx2.URL("http://docker")
        return httpx2.URL(scheme="https" if self._tls else "http", host=self._url.hostname or "", port=self._port)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.HTTPError, OSError, EOFError) as error:
            reason = str(error) or type(error).__name__
            raise SandboxError(f"The container engine at {self.address} failed: {reason}") from None


def _refusal(status: int, body: bytes) -> EngineError:
    reason = body.decode(errors="replace").strip()
    with suppress(ValueError, KeyError, TypeError):
        reason = json.loads(reason)["message"]
    return EngineError(status, reason[-2000:] or f"status {status}")
