"""Clients that stop reading a download hold up no page, and are dropped."""

import http.client
import socket
import threading
from contextlib import ExitStack, closing
from itertools import repeat

import pytest
from django.http import StreamingHttpResponse
from waitress import wasyncore

from evalhub.cli import web_server
from evalhub.operations.base import Download
from tests.support.routes import every_route, on_one_database

pytestmark = on_one_database
LINE = b"x" * 1023 + b"\n"


@pytest.fixture
def server():
    """Its /endless/export/ never ends, and counts the downloads that were closed. Its /long.csv has 8 MiB."""

    def application(environ, start_response):
        start_response("200 OK", [])
        try:
            yield from {"/endless/export/": repeat(LINE), "/long.csv": [LINE] * 8192}.get(environ["PATH_INFO"], [b"ok"])
        except GeneratorExit:
            served.closed.release()
            raise

    served = web_server.web_server(application, socket.create_server(("127.0.0.1", 0)), "http")
    served.closed = threading.Semaphore(0)
    (loop := threading.Thread(target=served.run, daemon=True)).start()
    yield served
    served.trigger.pull_trigger(lambda: wasyncore.close_all(served._map))
    loop.join()
    served.task_dispatcher.shutdown()


def get(server, path):
    with closing(http.client.HTTPConnection("127.0.0.1", server.effective_port, timeout=60)) as client:
        client.request("GET", path)
        return client.getresponse().read()


def test_stalled_downloads_hold_up_neither_pages_nor_other_downloads_and_are_then_reset(server, monkeypatch):
    monkeypatch.setattr(web_server, "STALL_SECONDS", 10**6)
    with ExitStack() as stack:
        clients = []
        for _ in range(web_server.PAGE_THREADS + 2):
            clients.append(stack.enter_context(socket.create_connection(("127.0.0.1", server.effective_port), 60)))
            clients[-1].sendall(b"GET /endless/export/ HTTP/1.0\r\n\r\n")
            assert clients[-1].recv(12) == b"HTTP/1.0 200"
        assert get(server, "/healthz") == b"ok"
        assert get(server, "/long.csv") == LINE * 8192
        assert not server.closed.acquire(blocking=False)

        monkeypatch.setattr(web_server, "STALL_SECONDS", 0.1)
        assert all(server.closed.acquire(timeout=60) for _ in clients)
        with pytest.raises(ConnectionResetError):  # and not an end of file, which would pass for a whole download
            list(iter(lambda: clients[0].recv(2**20), b""))


def test_every_route_that_streams_is_served_as_a_download():
    def streams(view):
        if operations := getattr(getattr(view, "cls", None), "operations", None):
            return any(each.result_type() is Download for each in operations.values())
        return getattr(view, "__annotations__", {}).get("return") is StreamingHttpResponse

    routes = [route.replace("{}", "1") for route, view in every_route() if streams(view)]
    assert {"/runs/1/export/", "/api/v1/runs/1/export/", "/api/v1/labels/sheet/", "/compare.csv"} < set(routes)
    assert [route for route in routes if not web_server.DOWNLOAD_PATH.fullmatch(route)] == []
