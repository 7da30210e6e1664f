"""A webhook's receiver, on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

PATH = "/services/T0/a-secret-path"


class Posted(NamedTuple):
    path: str
    headers: Any
    body: bytes


class Receiver(ThreadingHTTPServer):
    """It answers with each of `statuses` in turn, and then 200. For None it says nothing until it is closed."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}{PATH}"
        self.posts, self.statuses, self.closing = [], [], threading.Event()

    @property
    def sent(self):
        return [json.loads(each.body) for each in self.posts]

    @property
    def events(self):
        return [each["event"] for each in self.sent]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append(Posted(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        if (status := self.server.statuses.pop(0) if self.server.statuses else 200) is None:
            self.server.closing.wait()
            return
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def receiving():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.closing.set()
            receiver.shutdown()
