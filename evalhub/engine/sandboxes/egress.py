"""A sandbox's only way to the network: an HTTP proxy on the host, behind a forwarded port."""

import asyncio
import re
import secrets
from base64 import b64encode
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import h11

from evalhub.engine.sandboxes.destinations import Destinations, RefusedError
from evalhub.engine.sandboxes.forwarding import FRAME_BYTES, NoForwarderError, Streams, forwarded, relay
from evalhub.engine.sandboxes.sandbox import Sandbox

MAX_LISTED_HOSTS = 100
LOOPBACK = "localhost,.localhost,127.0.0.1,127.0.0.0/8,0.0.0.0,::1"
HOST = re.compile(r"[a-z0-9_.:-]{1,253}")
HOP_HEADERS = {b"connection", b"keep-alive", b"proxy-authorization", b"proxy-connection", b"te", b"upgrade", b"expect"}


@dataclass
class Egress:
    variables: dict[str, str] = field(default_factory=dict)
    """What a command needs in its environment to use the proxy. They hold a secret, good until the proxy closes."""
    reached: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    """Hosts that were allowed, but had no address or took no connection."""


@asynccontextmanager
async def egress(sandbox: Sandbox, allowed_hosts: Sequence[str] | None) -> AsyncIterator[Egress]:
    """Let commands with the result's variables reach these hosts, or any public one for None.

    With no host allowed, it only records which were asked for, and does without that in an image that cannot.
    """
    proxy = _Proxy(Destinations(allowed_hosts))
    async with AsyncExitStack() as stack:
        try:
            port = await stack.enter_async_context(forwarded(sandbox, proxy.handle))
        except NoForwarderError:
            if allowed_hosts is None or allowed_hosts:
                raise
        else:
            url = f"http://{proxy.user}@127.0.0.1:{port}"
            variables = {"http_proxy": url, "https_proxy": url, "no_proxy": LOOPBACK}
            proxy.record.variables = variables | {name.upper(): value for name, value in variables.items()}
        yield proxy.record


class _Peer:
    """One HTTP connection."""

    def __init__(self, role: Any, streams: Streams) -> None:
        self.http = h11.Connection(role, max_incomplete_event_size=FRAME_BYTES)
        self.reader, self.writer = streams

    async def receive(self) -> Any:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            self.http.receive_data(await self.reader.read(FRAME_BYTES))
        return event

    async def send(self, event: h11.Event) -> None:
        self.writer.write(self.http.send(event) or b"")
        await self.writer.drain()

    async def copy_body(self, to: "_Peer") -> None:
        while isinstance(event := await self.receive(), h11.Data):
            await to.send(event)
        await to.send(h11.EndOfMessage())

    async def refuse(self, status: HTTPStatus, why: str) -> None:
        body = f"EvalHub: {why}\n".encode()
        headers = [("Content-Type", "text/plain"), ("Content-Length", str(len(body))), ("Connection", "close")]
        if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
            headers.append(("Proxy-Authenticate", 'Basic realm="sandbox"'))
        # For a tunnel, most programs show the reason and not the body.
        await self.send(h11.Response(status_code=status, headers=headers, reason=body.strip()))
        await self.send(h11.Data(body))


class _Proxy:
    def __init__(self, destinations: Destinations) -> None:
        self.user = f"sandbox:{secrets.token_hex(16)}"
        self.record = Egress()
        self._destinations = destinations

    async def handle(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = _Peer(h11.SERVER, (reader, writer))
        with suppress(h11.ProtocolError):
            while isinstance(request := await client.receive(), h11.Request):
                await self._answer(client, request)
                if client.http.states != {h11.CLIENT: h11.DONE, h11.SERVER: h11.DONE}:
                    return
                client.http.start_next_cycle()

    async def _answer(self, client: _Peer, request: h11.Request) -> None:
        given = dict(request.headers).get(b"proxy-authorization", b"").rpartition(b" ")[2]
        if not secrets.compare_digest(given, b64encode(self.user.encode())):
            return await client.refuse(HTTPStatus.PROXY_AUTHENTICATION_REQUIRED, "use the address in $http_proxy.")
        is_tunnel = request.method == b"CONNECT"
        try:
            url = urlsplit(("https://" if is_tunnel else "") + request.target.decode("ascii"))
            host, port = (url.hostname or "").rstrip("."), url.port or (443 if is_tunnel else 80)
            if not HOST.fullmatch(host) or not (is_tunnel or url.scheme == "http"):
                raise ValueError
        except ValueError:
            return await client.refuse(HTTPStatus.BAD_REQUEST, "ask for an http:// URL, or CONNECT to HOST:PORT.")
        try:
            server = await self._destinations.connect(host, port, url.scheme)
        except RefusedError as refusal:
            _note(self.record.refused, host)
            return await client.refuse(HTTPStatus.FORBIDDEN, str(refusal))
        except (OSError, EOFError, ValueError, asyncio.LimitOverrunError) as error:
            _note(self.record.failed, host)
            why = str(error).encode("ascii", "replace").decode() or "it timed out"
            return await client.refuse(HTTPStatus.BAD_GATEWAY, f"{host} could not be reached: {' '.join(why.split())}")
        _note(self.record.reached, host)
        try:
            if is_tunnel:
                await client.send(h11.Response(status_code=200, headers=[], reason="Connected"))
                server[1].write(client.http.trailing_data[0])
                return await relay((client.reader, client.writer), server)
            # The Host header is the URL's, so that an allowed server is not asked for another site.
            headers = [(b"Host", url.netloc.rpartition("@")[2].encode()), *_passed_on(request, b"host")]
            target = (url.path or "/") + (f"?{url.query}" if url.query else "")
            passed = h11.Request(method=request.method, target=target, headers=headers)
            return await _exchange(client, _Peer(h11.CLIENT, server), passed)
        finally:
            server[1].close()


async def _exchange(client: _Peer, server: _Peer, request: h11.Request) -> None:
    await server.send(request)
    if client.http.they_are_waiting_for_100_continue:
        await client.send(h11.InformationalResponse(status_code=100, headers=[]))
    await client.copy_body(server)
    while isinstance(response := await server.receive(), h11.InformationalResponse):
        pass
    await client.send(
        h11.Response(status_code=response.status_code, headers=_passed_on(response), reason=response.reason)
    )
    await server.copy_body(client)


def _passed_on(message: h11.Request | h11.Response, *without: bytes) -> list[tuple[bytes, bytes]]:
    dropped = HOP_HEADERS.union(without)
    if b"transfer-encoding" in dict(message.headers):
        dropped.add(b"content-length")
    return [(name, value) for name, value in message.headers.raw_items() if name.lower() not in dropped]


def _note(hosts: list[str], host: str) -> None:
    if host not in hosts and len(hosts) < MAX_LISTED_HOSTS:
        hosts.append(host)
