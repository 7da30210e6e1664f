"""Forwarded ports and the egress proxy. The forwarder runs on the host, so that the tests can be its clients."""

import asyncio
import os
import random
import shutil
import socket
import sys
from contextlib import asynccontextmanager, suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import httpx2
import pytest

from evalhub.engine.core.errors import SandboxError
from evalhub.engine.sandboxes import destinations
from evalhub.engine.sandboxes.destinations import PRIVATE_HOSTS, Destinations, RefusedError, is_public
from evalhub.engine.sandboxes.egress import egress
from evalhub.engine.sandboxes.forwarders.forwarder import ACK, DATA, HEADER, OPEN, READY
from evalhub.engine.sandboxes.forwarding import FRAME_BYTES, MAX_CONNECTIONS, forwarded, forwarded_port
from tests.support.needs import need


class Pipes:
    def __init__(self, process):
        self.process = process

    async def read(self):
        return await self.process.stdout.read(65536)

    async def write(self, data):
        self.process.stdin.write(data)
        await self.process.stdin.drain()

    async def aclose(self):
        self.process.stdin.close()
        await self.process.communicate()


class Host:
    """Stands for a sandbox that has only some programs."""

    def __init__(self, folder, *programs):
        self.folder, self.channels = folder, []
        for name in ("sh", *programs):
            (folder / name).symlink_to(sys.executable if name == "python3" else need(shutil.which(name), name))

    async def spawn(self, words):
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(*words, stdin=pipe, stdout=pipe, env={"PATH": str(self.folder)})
        self.channels.append(Pipes(process))
        return self.channels[-1]


@pytest.fixture(params=["perl", "python3"])
def either(request, tmp_path):
    return Host(tmp_path, request.param)


@pytest.fixture
def box(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return Host(tmp_path, "perl")


async def echo(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
        await writer.drain()
    writer.close()


async def ask(port, data):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(data)
    writer.write_eof()
    answer = await reader.read()
    writer.close()
    return answer


@asynccontextmanager
async def listening(handler):
    async with await asyncio.start_server(handler, "127.0.0.1") as server:
        yield server.sockets[0].getsockname()[1]


async def test_more_connections_than_the_limit_each_get_their_own_bytes_back(either):
    sizes = [0, 1, 3_000_000, *range(1000, 1000 + MAX_CONNECTIONS + 10)]
    sent = [random.Random(size).randbytes(size) for size in sizes]

    async with listening(echo) as host_port, forwarded_port(either, host_port) as port:
        assert await asyncio.gather(*(ask(port, data) for data in sent)) == sent

    assert either.channels[0].process.returncode == 0


async def test_client_that_reads_nothing_holds_up_its_own_handler_alone(either):
    written, ended = [], asyncio.Event()

    async def handler(reader, writer):
        if await reader.readline() == b"short\n":
            return writer.write(b"answer")
        try:
            for _ in range(2000):
                writer.write(bytes(FRAME_BYTES))
                written.append(FRAME_BYTES)
                await writer.drain()
        finally:
            ended.set()

    async with forwarded(either, handler) as port:
        with socket.create_connection(("127.0.0.1", port)) as idle:
            idle.send(b"long\n")
            before = 0
            while not written or len(written) > before:
                before = len(written)
                assert [await ask(port, b"short\n") for _ in range(5)] == [b"answer"] * 5
            assert sum(written) < 20_000_000
        await ended.wait()


async def test_port_comes_back_after_its_forwarder_is_killed(either):
    async with forwarded(either, echo) as port:
        either.channels[0].process.kill()
        await either.channels[0].process.wait()
        answer = None
        while not answer:
            await asyncio.sleep(0.01)
            with suppress(ConnectionError):
                answer = await ask(port, b"again")

    assert answer == b"again"


async def test_image_with_neither_language_is_refused_unless_it_needs_no_network(tmp_path):
    bare = Host(tmp_path)

    with pytest.raises(SandboxError, match="neither Perl nor Python 3"):
        async with egress(bare, None):
            pass
    async with egress(bare, ()) as net:
        assert net.variables == {}


@pytest.mark.parametrize(
    "frames",
    [
        HEADER.pack(DATA, 1, 2**31),
        HEADER.pack(99, 1, 0),
        b"".join(HEADER.pack(OPEN, number, 0) for number in range(MAX_CONNECTIONS + 1)),
        HEADER.pack(OPEN, 1, 0) + (HEADER.pack(DATA, 1, FRAME_BYTES) + bytes(FRAME_BYTES)) * 40,
        HEADER.pack(OPEN, 1, 0) + HEADER.pack(ACK, 1, 0),
    ],
    ids=["huge frame", "unknown kind", "too many connections", "past the window", "unearned credit"],
)
async def test_forwarder_that_breaks_a_limit_is_hung_up_on(frames):
    chunks, closed = asyncio.Queue(), asyncio.Event()
    chunks.put_nowait(HEADER.pack(READY, 80, 0) + frames)

    class Scripted:
        read = chunks.get

        async def spawn(self, words):
            if closed.is_set():
                raise SandboxError("closed")
            return self

        async def write(self, data): ...

        async def aclose(self):
            closed.set()

    async with forwarded(Scripted(), lambda reader, writer: asyncio.Event().wait()):
        await asyncio.wait_for(closed.wait(), 30)


PRIVATE = """0.0.0.0 127.0.0.1 127.9.9.9 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 100.64.0.1
100.100.100.200 168.63.129.16 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00:ec2::254 fec0::1 ff02::1 ::ffff:127.0.0.1
::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a9fe:a9fe 64:ff9b:1::1 2002:7f00:1:: 2001:0:1::1""".split()
PUBLIC = "203.0.113.77 198.51.100.77 172.32.0.1 100.128.0.1 2001:db8::77 ::ffff:203.0.113.77 64:ff9b::cb00:714d".split()


def test_private_addresses_are_known_in_every_spelling():
    assert [text for text in PRIVATE + PUBLIC if is_public(ip_address(text))] == PUBLIC


def test_own_address_is_not_public_whatever_its_range(monkeypatch):
    monkeypatch.setattr(destinations, "PRIVATE", [])

    assert not is_public(ip_address("127.0.0.1"))


@pytest.fixture
def names(monkeypatch):
    """Made-up names with their addresses. `asked` has those that were looked up."""
    known = {"site.test": ["127.0.0.1"], "mixed.test": ["10.0.0.1", "203.0.113.77"], "inner.test": ["10.0.0.1"]}
    asked = []

    async def resolve(host):
        asked.append(host)
        return [ip_address(text) for text in known.get(host, ["203.0.113.77" if host.endswith(".test") else host])]

    monkeypatch.setattr(destinations, "resolve", resolve)
    return asked


@pytest.mark.parametrize(
    ("allowed", "host", "is_allowed"),
    [
        (None, "any.test", True),
        (None, "mixed.test", True),
        (None, "inner.test", False),
        ((), "any.test", False),
        (["One.test."], "one.test", True),
        (["one.test"], "sub.one.test", False),
        (["*.one.test"], "a.b.one.test", True),
        (["*.one.test"], "one.test", False),
        (["*.one.test"], "none.test", False),
        (["203.0.113.77"], "203.0.113.77", True),
        (["203.0.113.0/24"], "any.test", True),
        (["198.51.100.0/24"], "any.test", False),
        (["inner.test", "10.0.0.0/8"], "inner.test", False),
    ],
)
async def test_allowlist_takes_names_suffixes_and_ranges_and_opens_nothing_private(names, allowed, host, is_allowed):
    found = []
    with suppress(RefusedError):
        found = await Destinations(allowed).addresses(host)

    assert found == [ip_address("203.0.113.77")] * is_allowed


@asynccontextmanager
async def site():
    """A server that answers with the request that it got. It yields its port and the requests."""
    requests = []

    async def answer(reader, writer):
        requests.append(head := await reader.readuntil(b"\r\n\r\n"))
        body = head + (await reader.readexactly(4) if head.startswith(b"POST") else b"")
        writer.write(b"HTTP/1.0 200 OK\r\n\r\n" + body)
        writer.close()

    async with listening(answer) as port:
        yield port, requests


def through(net):
    return httpx2.AsyncClient(proxy=net.variables["http_proxy"], verify=False)


async def tunnel(net, target, data):
    proxy = httpx2.Proxy(net.variables["https_proxy"])
    secret = next(httpx2.BasicAuth(*proxy.auth).auth_flow(httpx2.Request("GET", "/"))).headers["Authorization"]
    return await ask(
        proxy.url.port, f"CONNECT {target} HTTP/1.1\r\nHost: x\r\nProxy-Authorization: {secret}\r\n\r\n{data}".encode()
    )


async def test_plain_requests_and_tunnels_reach_a_mirror_that_the_admin_allowed(box, names, monkeypatch):
    monkeypatch.setenv(PRIVATE_HOSTS, "other.test, site.test")

    async with site() as (port, _), egress(box, None) as net, through(net) as client:
        got = await client.get(f"http://site.test:{port}/a%2Fb?q=1", headers={"Host": "elsewhere.test"})
        posted = await client.post(f"http://site.test:{port}", content="body")
        tunnelled = await tunnel(net, f"site.test:{port}", "early\r\n\r\n")

    assert got.text.startswith(f"GET /a%2Fb?q=1 HTTP/1.1\r\nHost: site.test:{port}\r\n")
    assert "proxy-" not in got.text.lower()
    assert posted.text.endswith("\r\n\r\nbody")
    assert tunnelled == b"HTTP/1.1 200 Connected\r\n\r\nHTTP/1.0 200 OK\r\n\r\nearly\r\n\r\n"
    assert (net.reached, net.refused) == (["site.test"], [])


async def test_server_on_the_hosts_loopback_is_refused_in_every_spelling(box):
    spellings = ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]

    async with site() as (port, requests), egress(box, None) as net:
        answers = [await tunnel(net, f"{host}:{port}", "") for host in spellings]

    assert {answer[9:12] for answer in answers} == {b"403"}
    assert (requests, net.refused) == ([], [host.strip("[]") for host in spellings])


async def test_with_no_network_hosts_are_recorded_and_not_even_looked_up(box, names):
    async with egress(box, ()) as net, through(net) as client:
        answer = await client.get("http://answers.test/")

    assert (answer.status_code, net.refused, names) == (403, ["answers.test"], [])
    assert "this sandbox has no network" in answer.text


async def test_another_phases_secret_opens_nothing(box, names, monkeypatch):
    monkeypatch.setenv(PRIVATE_HOSTS, "127.0.0.0/8")

    async with site() as (port, requests), egress(box, ()) as agent, egress(box, None) as tests:
        own, other = (urlsplit(net.variables["http_proxy"]) for net in (agent, tests))
        agent.variables["http_proxy"] = f"http://{own.username}:{own.password}@127.0.0.1:{other.port}"
        async with through(agent) as client:
            answer = await client.get(f"http://site.test:{port}/")

    assert (answer.status_code, requests) == (407, [])


async def test_hosts_own_proxy_is_asked_for_the_checked_address(box, names, monkeypatch):
    monkeypatch.setenv(PRIVATE_HOSTS, "site.test")

    async with site() as (port, requests), egress(box, None) as net:
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:pw@127.0.0.1:{port}")
        await tunnel(net, f"site.test:{port}", "")

    target = f"127.0.0.1:{port}"
    assert requests == [
        f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\nProxy-Authorization: Basic bWU6cHc=\r\n\r\n".encode()
    ]
