"""Making sure that no container outlives the process that made it.

Three things see to that. A container's first process ends when this process hangs up, and the engine then removes it.
Since root inside could hold that process up, a watchdog outside removes the container too. If the watchdog was killed
as well, the next process to start a container sweeps up.
"""

import asyncio
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from evalhub.engine.core.errors import SandboxError
from evalhub.engine.core.programs import start_thread
from evalhub.engine.sandboxes.containers import scripts
from evalhub.engine.sandboxes.containers.engine import Engine

OWNER = "evalhub.owner"
"""A label with the machine and the process that made a container."""
IDLE_SECONDS = 3600
"""The age at which another machine's container is swept, if it is not running."""
# Only a shell waits, so that a watchdog costs next to nothing unless it is needed.
WATCHDOG = 'while read -r state; do [ "$state" = removed ] && exit; last=$state; done; exec "$@" "$last"'

_swept: set[str] = set()
_removals: set[asyncio.Task[None]] = set()


class _Watchdog:
    """A shell script that is outside this process's group, and learns of its death by the end of its input."""

    def __init__(self, script: str, *arguments: str) -> None:
        words, unused = ["/bin/sh", "-c", script, "sh", *arguments], subprocess.DEVNULL
        self._process = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=unused, stderr=unused, bufsize=0, start_new_session=True
        )
        self._input = cast(IO[bytes], self._process.stdin)

    def tell(self, state: str) -> None:
        with suppress(OSError):
            self._input.write(f"{state}\n".encode())

    def hang_up(self) -> None:
        self._input.close()
        start_thread(self._process.wait)


class Lifetime:
    """One container, from before it is created until it has been removed."""

    def __init__(self, engine: Engine) -> None:
        self.name = f"evalhub-{secrets.token_hex(8)}"
        self.dependents: list[Lifetime] = []
        """Containers that share its loopback, without whose removal podman will not remove it."""
        self._engine = engine
        self._creating: asyncio.Task[Any] | None = None
        self._removing: asyncio.Task[None] | None = None
        self._watchdog = _Watchdog(WATCHDOG, sys.executable, "-P", "-m", __name__, engine.address, self.name)

    async def create(self, config: Mapping[str, Any]) -> list[str]:
        """Create the container, and return the engine's warnings."""
        labelled = {**config, "Labels": {OWNER: f"{_machine()} {os.getpid()}"}}
        # The engine goes on with a request that is given up, so a removal has to wait for its answer.
        request = self._engine.call("POST", "/containers/create", labelled, params={"name": self.name})
        self._creating = asyncio.create_task(request)
        created = await asyncio.shield(self._creating)
        self._watchdog.tell("created")
        return created.get("Warnings") or []

    async def end(self) -> None:
        """Remove the container. If this is cancelled, that goes on."""
        if not self._removing:
            _removals.add(removing := asyncio.create_task(self._remove()))
            removing.add_done_callback(_removals.discard)
            self._removing = removing
        try:
            await asyncio.shield(self._removing)
        except asyncio.CancelledError:
            await asyncio.wait([self._removing])
            raise

    async def _remove(self) -> None:
        try:
            for dependent in self.dependents:
                await dependent.end()
            if self._creating:
                await asyncio.gather(self._creating, return_exceptions=True)
            with suppress(SandboxError):
                await self._engine.remove(self.name)
                self._watchdog.tell("removed")
        finally:
            # If it has not been told of a removal, the watchdog now tries one.
            self._watchdog.hang_up()


@contextmanager
def watched_build(engine: Engine) -> Iterator[dict[str, str]]:
    """What to add to a build's query so that it ends if it is given up. Docker sees to that, but podman does not."""
    if not engine.is_local_podman:
        yield {}
        return
    tag = (scripts.FIRST_TAG << 11) + secrets.randbits(50)
    watchdog = _Watchdog(scripts.BUILD_WATCHDOG, str(tag))
    try:
        yield {"ulimits": f'["rss={tag}:{tag}"]'}
        watchdog.tell("ended")
    finally:
        watchdog.hang_up()


async def sweep(engine: Engine) -> None:
    """Remove the containers of processes that are gone. It does so once for each engine."""
    if engine.address in _swept:
        return
    _swept.add(engine.address)
    with suppress(SandboxError):
        found = await engine.call("GET", "/containers/json", params={"all": 1, "filters": f'{{"label":["{OWNER}"]}}'})
        for container in sorted(filter(_is_abandoned, found), key=lambda each: -each["Created"]):
            await engine.remove(container["Id"])


def _is_abandoned(container: Mapping[str, Any]) -> bool:
    machine, _, pid = container["Labels"][OWNER].rpartition(" ")
    if machine != _machine() or not pid.isdigit():
        return bool(container["State"] != "running" and container["Created"] < time.time() - IDLE_SECONDS)
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _machine() -> str:
    """A name for the set of processes whose ids this one can check."""
    try:
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:
        return socket.gethostname()


async def _clean_up(address: str, name: str, state: str) -> None:
    """The watchdog's work. A container whose creation was never confirmed may be yet to appear."""
    for pause in (0,) if state == "created" else (0, 1, 2, 4, 8):
        await asyncio.sleep(pause)
        if await Engine(address).remove(name):
            return


if __name__ == "__main__":
    asyncio.run(_clean_up(*sys.argv[1:]))
