"""Ports on a sandbox's loopback that lead to the host.

A small program inside listens, and carries every connection over its standard input and output, as frames of a kind,
a connection's number, a length and data. READY gives the port, and OPEN a new connection. Each side may have `WINDOW`
DATA frames of a connection without an ACK, so a slow reader holds up only its own. END closes one direction. CLOSE from
inside says that the client broke off, and CLOSE from the host is a connection's last frame.

The sandbox can take that program over, so the host holds it to these limits, and hangs up if it breaks one.
"""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import Any

from evalhub.engine.core.errors import SandboxError
from evalhub.engine.sandboxes.forwarders.forwarder import ACK, CLOSE, DATA, END, HEADER, OPEN, READY
from evalhub.engine.sandboxes.sandbox import Channel, Sandbox

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

MAX_CONNECTIONS = 64
"""At once, on one port. Further ones wait inside."""
WINDOW = 8
FRAME_BYTES = 64 * 1024
START_SECONDS = 60
MAX_RESTARTS = 20
# Perl comes first because it starts sooner, and can change its name.
LAUNCHER = """perl=$1 python=$2; shift 2
perl -MSocket -MErrno -e 1 2>/dev/null && exec perl -e "$perl" "$@"
for name in python3 python; do command -v $name >/dev/null && exec $name -I -S -c "$python" "$@"; done"""


class NoForwarderError(SandboxError):
    """A sandbox has nothing with which to run the forwarder."""


class _HangUpError(Exception):
    """The forwarder ended, or broke the protocol."""


@asynccontextmanager
async def forwarded(sandbox: Sandbox, handler: Handler) -> AsyncIterator[int]:
    """A port on the sandbox's 127.0.0.1. Each connection to it is given to `handler`, and closed when that returns."""
    link = _Link(await sandbox.spawn(_command(0)), handler)
    try:
        port = await link.port()

        async def serve() -> None:
            nonlocal link
            await link.serve()
            # A command such as `pkill python` may end the forwarder, with no wish to lose the port.
            with suppress(SandboxError):
                for _ in range(MAX_RESTARTS):
                    await link.channel.aclose()
                    link = _Link(await sandbox.spawn(_command(port)), handler)
                    await link.port()
                    await link.serve()

        serving = asyncio.create_task(serve())
        try:
            yield port
        finally:
            await _stop(serving)
    finally:
        await link.channel.aclose()


def forwarded_port(sandbox: Sandbox, host_port: int) -> AbstractAsyncContextManager[int]:
    """A port on the sandbox's 127.0.0.1 that leads to one on the host's."""

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await relay((reader, writer), await asyncio.open_connection("127.0.0.1", host_port))

    return forwarded(sandbox, connect)


async def relay(client: Streams, server: Streams) -> None:
    """Copy each way until the server has said all that it will, and then close the connection to the server."""

    async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while data := await reader.read(FRAME_BYTES):
                writer.write(data)
                await writer.drain()
            writer.write_eof()

    sending = asyncio.create_task(copy(client[0], server[1]))
    try:
        await copy(server[0], client[1])
    finally:
        server[1].transport.abort()
        await _stop(sending)


class _Connection:
    def __init__(self) -> None:
        self.received: asyncio.Queue[bytes] = asyncio.Queue(WINDOW + 1)
        self.credit = asyncio.BoundedSemaphore(WINDOW)
        self.broken = asyncio.Event()


class _Link:
    """The host's end of one forwarder."""

    def __init__(self, channel: Channel, handler: Handler) -> None:
        self.channel = channel
        self._handler = handler
        self._buffer = bytearray()
        self._connections: dict[int, _Connection] = {}
        self._writing = asyncio.Lock()

    async def port(self) -> int:
        try:
            async with asyncio.timeout(START_SECONDS):
                kind, port, _ = await self._read()
        except TimeoutError:
            raise SandboxError(f"A port could not be opened in the sandbox within {START_SECONDS} seconds.") from None
        except _HangUpError:
            kind = port = 0
        if kind != READY or not 0 < port < 65536:
            raise NoForwarderError(
                "The sandbox has neither Perl nor Python 3, and needs one of them to reach a model, a tool or the "
                "network. Add either to its image."
            )
        return port

    async def serve(self) -> None:
        """Carry connections until the forwarder ends or breaks the protocol."""
        tasks: set[asyncio.Task[None]] = set()
        try:
            while True:
                kind, number, data = await self._read()
                if connection := self._connections.get(number):
                    self._receive(connection, kind, data)
                elif kind == OPEN:
                    if len(self._connections) >= MAX_CONNECTIONS:
                        return
                    self._connections[number] = _Connection()
                    tasks.add(task := asyncio.create_task(self._carry(number)))
                    task.add_done_callback(tasks.discard)
        except (_HangUpError, asyncio.QueueFull, ValueError, OSError, SandboxError):
            return
        finally:
            await _stop(*tasks)

    def _receive(self, connection: _Connection, kind: int, data: bytes) -> None:
        if kind in (DATA, END):
            connection.received.put_nowait(data)
        elif kind == ACK:
            connection.credit.release()
        elif kind == CLOSE:
            connection.broken.set()
        else:
            raise _HangUpError

    async def _read(self) -> tuple[int, int, bytes]:
        kind, number, length = HEADER.unpack(await self._take(HEADER.size))
        if kind > ACK or length > FRAME_BYTES:
            raise _HangUpError
        # A flood of small frames must not keep the loop from other rollouts.
        await asyncio.sleep(0)
        return kind, number, await self._take(length)

    async def _take(self, size: int) -> bytes:
        while len(self._buffer) < size:
            if not (data := await self.channel.read()):
                raise _HangUpError
            self._buffer += data
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        return taken

    async def _send(self, kind: int, number: int, data: bytes = b"") -> None:
        async with self._writing:
            if kind == CLOSE:
                del self._connections[number]
            with suppress(OSError, SandboxError):
                await self.channel.write(HEADER.pack(kind, number, len(data)) + data)

    async def _carry(self, number: int) -> None:
        connection, loop = self._connections[number], asyncio.get_running_loop()

        async def deliver() -> None:
            with suppress(OSError):
                while data := await connection.received.get():
                    await loop.sock_sendall(near, data)
                    await self._send(ACK, number)
                near.shutdown(socket.SHUT_WR)

        async def collect() -> None:
            with suppress(OSError):
                while data := await loop.sock_recv(near, FRAME_BYTES):
                    await connection.credit.acquire()
                    await self._send(DATA, number, data)
            await self._send(END, number)

        async def handle() -> None:
            try:
                with suppress(OSError, EOFError):
                    await self._handler(reader, writer)
            finally:
                writer.close()
            await collecting

        with suppress(OSError):
            near, far = socket.socketpair()
            with near:
                near.setblocking(False)
                reader, writer = await asyncio.open_connection(sock=far)
                delivering, collecting = asyncio.create_task(deliver()), asyncio.create_task(collect())
                ends = [asyncio.create_task(handle()), asyncio.create_task(connection.broken.wait())]
                try:
                    await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    await _stop(delivering, collecting, *ends)
                    writer.close()
        await self._send(CLOSE, number)


async def _stop(*tasks: asyncio.Task[Any]) -> None:
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)


def _command(port: int) -> list[str]:
    return ["sh", "-c", LAUNCHER, "sh", *_sources(), *map(str, (port, MAX_CONNECTIONS, WINDOW, FRAME_BYTES))]


@cache
def _sources() -> list[str]:
    folder = files("evalhub.engine.sandboxes.forwarders")
    return [(folder / name).read_text() for name in ("forwarder.pl", "forwarder.py")]
