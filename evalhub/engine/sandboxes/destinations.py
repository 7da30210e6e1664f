"""Which hosts and addresses a sandbox may be connected to, and making that connection."""

import asyncio
import errno
import os
import socket
from base64 import b64encode
from collections.abc import Iterable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass

from evalhub.engine.sandboxes.forwarding import Streams

Address = IPv4Address | IPv6Address

PRIVATE_HOSTS = "EVALHUB_SANDBOX_PRIVATE_HOSTS"
CONNECT_SECONDS = 15
# Python's is_private also takes in the documentation ranges, in which some networks keep their package mirrors.
PRIVATE = [
    ip_network(block)
    for block in (
        "0.0.0.0/8",
        "10.0.0.0/8",
        "100.64.0.0/10",  # carrier-grade NAT, and private networks such as Tailscale's
        "127.0.0.0/8",
        "168.63.129.16/32",  # Azure's service for its own machines
        "169.254.0.0/16",  # link-local, with the clouds' metadata servers
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "224.0.0.0/3",  # multicast, reserved and broadcast
        "::/3",  # These three are all of IPv6 but global unicast.
        "4000::/2",
        "8000::/1",
        "2001::/32",  # Teredo, which wraps IPv4
    )
]
NAT64 = ip_network("64:ff9b::/96")


class RefusedError(Exception):
    """The sandbox may not reach a host. The message is for the program that asked."""


class Hosts:
    """A list of host names, `*.suffix` patterns, addresses and CIDR ranges."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.networks: list[IPv4Network | IPv6Network] = []
        self._names: set[str] = set()
        for entry in entries:
            try:
                self.networks.append(ip_network(entry, strict=False))
            except ValueError:
                self._names.add(entry.lower().rstrip("."))

    def has_name(self, host: str) -> bool:
        return any(host.endswith(name[1:]) if name.startswith("*.") else host == name for name in self._names)

    def has_address(self, address: Address) -> bool:
        return any(address in network for network in self.networks)


def is_public(address: Address) -> bool:
    """Whether an address is neither private, in any spelling, nor one of this machine's own. It sends nothing."""
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
        if wrapped := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(wrapped)
    return not any(address in block for block in PRIVATE) and not _is_own(address)


class Destinations:
    """What one phase of a task may reach: any public host if `allowed_hosts` is None, or else only those."""

    def __init__(self, allowed_hosts: Sequence[str] | None) -> None:
        self._allowed = None if allowed_hosts is None else Hosts(allowed_hosts)
        self._private = Hosts(os.environ.get(PRIVATE_HOSTS, "").replace(",", " ").split())
        self._refusal = "is not among this sandbox's allowed hosts"
        if allowed_hosts is not None and not allowed_hosts:
            self._refusal = "cannot be reached, because this sandbox has no network"

    async def addresses(self, host: str) -> list[Address]:
        """The host's addresses that may be reached. With none, it raises `RefusedError`."""
        ranges = None if self._allowed is None or self._allowed.has_name(host) else self._allowed
        # Even a look-up carries a message out, so a name is resolved only if it may prove to be allowed.
        found = await resolve(host) if ranges is None or ranges.networks else []
        if ranges and not (found := list(filter(ranges.has_address, found))):
            raise RefusedError(f"{host} {self._refusal}.")
        if self._private.has_name(host):
            return found
        if not (found := [address for address in found if self._private.has_address(address) or is_public(address)]):
            raise RefusedError(f"{host} has a private address. An admin can allow it in {PRIVATE_HOSTS}.")
        return found

    async def connect(self, host: str, port: int, scheme: str) -> Streams:
        """Connect to an address that was checked, so that a second look-up cannot change it."""
        *others, last = await self.addresses(host)
        proxy = "" if proxy_bypass(host) else getproxies_environment().get(scheme, "")
        for address in others[:3]:
            with suppress(OSError):
                return await _connect(address, port, proxy)
        return await _connect(last, port, proxy)


async def resolve(host: str) -> list[Address]:
    with suppress(ValueError):
        return [ip_address(host)]
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


async def _connect(address: Address, port: int, proxy: str) -> Streams:
    async with asyncio.timeout(CONNECT_SECONDS):
        if not proxy:
            return await asyncio.open_connection(str(address), port)
        return await _tunnel(f"[{address}]:{port}" if address.version == 6 else f"{address}:{port}", proxy)


async def _tunnel(target: str, proxy: str) -> Streams:
    url = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
    is_secure = url.scheme == "https"
    lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
    if url.username:
        user = unquote(f"{url.username}:{url.password or ''}")
        lines.append(f"Proxy-Authorization: Basic {b64encode(user.encode()).decode()}")
    reader, writer = await asyncio.open_connection(url.hostname, url.port or (443 if is_secure else 80), ssl=is_secure)
    try:
        writer.write("\r\n".join([*lines, "", ""]).encode())
        status = (await reader.readuntil(b"\r\n\r\n"))[9:12].decode("latin-1")
        if status != "200":
            raise ConnectionError(f"the host's own proxy answered {status}")
    except BaseException:
        writer.close()
        raise
    return reader, writer


def _is_own(address: Address) -> bool:
    try:
        with socket.socket(socket.AF_INET6 if address.version == 6 else socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind((str(address), 0))
    except OSError as error:
        return error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT)
    return True
