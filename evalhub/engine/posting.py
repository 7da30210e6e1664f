"""Posts JSON to an address that may itself be a secret: no error, and no log, has any part of it."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.request import getproxies_environment, proxy_bypass

from yarl import URL

from evalhub.engine.core.errors import InputError
from evalhub.engine.sandboxes.destinations import Address, is_public, resolve

MAX_URL_LENGTH = 2000
TIMEOUT_SECONDS = 5.0
PRIVATE = "The address is a private or loopback one, which only an admin of the installation may give."


class Failure(NamedTuple):
    message: str
    is_permanent: bool = False
    wait: float = 0
    """The least number of seconds before another try."""


def read_address(text: str) -> URL:
    text = text.strip()
    if len(text) > MAX_URL_LENGTH:
        raise InputError(f"A webhook's address has at most {MAX_URL_LENGTH:,} characters.")
    with suppress(ValueError):
        if text.isprintable() and " " not in text and (url := URL(text)).scheme in ("http", "https") and url.port:
            (url.raw_host or "").encode("idna")  # as a look-up does, which refuses an empty or a long label
            if url.host:
                return url
    raise InputError("A webhook's address should be like https://hooks.example.com/PATH, with no spaces.")


def domain_of(url: URL) -> str:
    """As much of an address as may be shown. Some services put the secret in the first part of the host's name."""
    with suppress(ValueError):
        return str(ip_address(url.host or ""))
    return ".".join((url.host or "").rstrip(".").split(".")[-2:])


async def public_addresses(url: URL) -> list[Address]:
    return list(filter(is_public, await resolve(url.raw_host or "")))


async def post(address: str, body: bytes, headers: Mapping[str, str], may_be_private: bool) -> Failure | None:
    """Post once. Redirects are not followed, and the response's body is not read."""
    import aiohttp  # checking an address does not need it

    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            url = read_address(address)
            # The connection goes to an address that was checked, so that a second look-up cannot change it.
            places = [url] if may_be_private else [url.with_host(str(each)) for each in await public_addresses(url)]
            if not places:
                return Failure(PRIVATE, is_permanent=True)
            for place in places[:-1][:3]:
                with suppress(aiohttp.ClientConnectorError):
                    return await _post_to(place, url, body, headers)
            return await _post_to(places[-1], url, body, headers)
    except InputError as error:
        return Failure(str(error), is_permanent=True)
    except TimeoutError:
        return Failure(f"The receiver did not answer in {TIMEOUT_SECONDS:g} seconds.", wait=2 * TIMEOUT_SECONDS)
    except aiohttp.ClientSSLError:
        return Failure("The receiver's TLS connection or certificate was not accepted.")
    except OSError:
        return Failure("The receiver cannot be reached: its name is unknown, or it refused the connection.")
    except (aiohttp.ClientError, ValueError) as error:
        return Failure(f"The receiver gave no HTTP answer ({type(error).__name__}).")


async def _post_to(place: URL, url: URL, body: bytes, headers: Mapping[str, str]) -> Failure | None:
    import aiohttp

    async with (
        aiohttp.ClientSession() as session,
        session.post(
            place,
            data=body,
            headers={"Content-Type": "application/json", "Host": url.host_port_subcomponent or "", **headers},
            allow_redirects=False,
            proxy=_proxy_for(url),
            server_hostname=url.raw_host if url.scheme == "https" else None,
        ) as response,
    ):
        status, asked = response.status, response.headers.get("Retry-After", "")
    if 200 <= status < 300:
        return None
    if 300 <= status < 400:
        return Failure(
            f"The receiver answered {status}, a redirect, which is not followed. Give the final address.", True
        )
    wait = int(asked) if re.fullmatch(r"[0-9]{1,4}", asked) else 0
    return Failure(f"The receiver answered {status}.", status < 500 and status not in (408, 425, 429), wait)


def _proxy_for(url: URL) -> str | None:
    host = url.raw_host or ""
    with suppress(ValueError):
        if ip_address(host).is_loopback:
            return None
    if host == "localhost" or proxy_bypass(host) or not (proxy := getproxies_environment().get(url.scheme)):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
