"""The waitress server behind `evalhub serve`, set up so that downloads cannot hold up pages.

waitress keeps a thread for a streamed response until the client has read it, and never drops a client that stops
reading. Here downloads have threads of their own and take turns at the CPU, and a stalled connection is reset.
"""

import re
import socket
import struct
import threading
import time
from typing import Any

from django.db import connection
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ThreadedTaskDispatcher

from evalhub.accounts import bodies
from evalhub.engine.formats.traces.limits import MAX_FILE_BYTES

DOWNLOAD_PATH = re.compile(r".*(?:/export/|/sheet/|\.csv)", re.DOTALL)
PAGE_THREADS = 16
DOWNLOAD_THREADS = 32
"""More downloads than this wait. Each has a database connection while it lasts."""
MAX_CONNECTIONS = 400
STALL_SECONDS = 60.0
AHEAD_BYTES = 2**18
"""How far a download is written ahead of its client, here and again in the kernel."""
TURN_SECONDS = 0.05
TURNS = 2
"""Downloads that may use the CPU at once. With one, a long pass over a run would hold up all the others."""


class Turns:
    """A semaphore that is fair: a thread that releases it cannot take it again before one that is waiting."""

    def __init__(self, count: int) -> None:
        self._queue, self._free = threading.Lock(), threading.Semaphore(count)

    def take(self) -> None:
        with self._queue:
            self._free.acquire()

    def give_up(self) -> None:
        self._free.release()


_turns = Turns(TURNS)


class Channel(bodies.Channel):
    _turn_ends = 0.0
    _idle_at = 0.0
    """When there was last nothing to send. The time that a view takes is not the client's."""

    @property
    def wants_download(self) -> bool:
        return bool(self.requests and DOWNLOAD_PATH.fullmatch(getattr(self.requests[0], "path", "")))

    def set_socket(self, sock: Any, map: Any = None) -> None:
        # Or the kernel takes megabytes at once, and a client that reads slowly looks like one that has stopped.
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, AHEAD_BYTES)
        super().set_socket(sock, map)

    def service(self) -> None:
        if not self.wants_download:
            super().service()
            return
        self._take_turn()
        try:
            super().service()
        finally:
            _turns.give_up()
            connection.close()

    def write_soon(self, data: bytes) -> int:
        if self.wants_download and (self.total_outbufs_len > AHEAD_BYTES or time.monotonic() > self._turn_ends):
            _turns.give_up()
            with self.outbuf_lock:
                self.outbuf_lock.wait_for(lambda: not self.connected or self.total_outbufs_len <= AHEAD_BYTES)
            self._take_turn()
        return super().write_soon(data)

    def _take_turn(self) -> None:
        _turns.take()
        self._turn_ends = time.monotonic() + TURN_SECONDS

    def writable(self) -> bool:
        """The server's loop asks this of every connection at least once a second."""
        if not self.total_outbufs_len:
            self._idle_at = time.time()
        elif self.socket and time.time() - max(self.last_activity, self._idle_at) > STALL_SECONDS:
            # A reset, because to an HTTP/1.0 client, such as a proxy, a plain close looks like the end of the file.
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.handle_close()
            return False
        return super().writable()


class Dispatcher(ThreadedTaskDispatcher):
    """Runs pages and API calls, and hands downloads to a second pool of threads."""

    def __init__(self) -> None:
        super().__init__()
        self.set_thread_count(PAGE_THREADS)
        self._downloads = ThreadedTaskDispatcher()
        self._downloads.set_thread_count(DOWNLOAD_THREADS)

    def add_task(self, task: Any) -> None:
        if task.wants_download:
            self._downloads.add_task(task)
        else:
            super().add_task(task)

    def shutdown(self, cancel_pending: bool = True, timeout: int = 5) -> bool:
        self._downloads.set_thread_count(0)  # a download is not waited for
        return super().shutdown(cancel_pending, timeout)


def web_server(application: Any, listener: socket.socket, scheme: str) -> BaseWSGIServer:
    limits: dict[str, Any] = {
        "recv_bytes": 2**18,
        "inbuf_overflow": 2**22,
        "max_request_body_size": MAX_FILE_BYTES + 2**26,
        "connection_limit": MAX_CONNECTIONS,
        "asyncore_use_poll": True,  # select() fails on a file descriptor above 1,023
    }
    server = create_server(
        application, sockets=[listener], _dispatcher=Dispatcher(), url_scheme=scheme, ident="EvalHub", **limits
    )
    assert isinstance(server, BaseWSGIServer)
    server.channel_class = Channel
    return server
