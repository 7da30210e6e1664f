"""Finding, pulling or building the image of a sandbox."""

import asyncio
import json
import os
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from evalhub.engine.core.archives import Archive
from evalhub.engine.core.errors import SandboxError
from evalhub.engine.sandboxes.containers.engine import Engine, EngineError
from evalhub.engine.sandboxes.containers.lifetime import watched_build
from evalhub.engine.sandboxes.sandbox import SandboxSpec
from evalhub.engine.tasks.images import checked_image

DEFAULT_IMAGE = "python:3.13-slim-bookworm"
BUILT = "localhost/evalhub-task"
PULL_SILENCE_SECONDS = 600
FAILURE_SECONDS = 60
"""How long a failed pull or build is remembered, so that each of a task's samples does not wait for it again."""
LOG_END = 2000
BUILD_ATTEMPTS = 5

_locks: WeakKeyDictionary[asyncio.AbstractEventLoop, defaultdict[str, asyncio.Lock]] = WeakKeyDictionary()
_failures: dict[tuple[str, str], tuple[float, str]] = {}


class Image(NamedTuple):
    id: str
    config: dict[str, Any]
    size: int
    notes: tuple[str, ...] = ()


async def image_for(engine: Engine, spec: SandboxSpec) -> Image:
    """The image that is there, or else the one that can be pulled, or else one that is built."""
    name = spec.image or ("" if spec.context else os.environ.get("EVALHUB_SANDBOX_IMAGE") or DEFAULT_IMAGE)
    try:
        checked_image(name)
    except ValueError as error:
        raise SandboxError(f"{error}.") from None
    if name and (image := await _find(engine, name)):
        return image
    if not spec.context:
        return await _obtain(engine, name)
    tag = f"{BUILT}:{spec.context.digest[:32]}"
    if not (image := await _find(engine, tag)):
        try:
            if name:
                return await _obtain(engine, name)
        except _NotObtainedError:
            pass
        image = await _obtain(engine, tag, spec.context, spec.build_seconds)
    note = f"The image {name} could not be pulled, so one was built from the Dockerfile. Pull it to use it."
    return image._replace(notes=(note,) if name else ())


class _NotObtainedError(SandboxError):
    """A pull or a build failed."""


class _StepKilledError(Exception):
    """A busy podman 4 now and then kills a step by mistake. The steps before it are in its cache."""


async def _find(engine: Engine, name: str) -> Image | None:
    found = await engine.find(f"/images/{name}/json")
    return Image(found["Id"], found.get("Config") or {}, found["Size"]) if found else None


async def _obtain(engine: Engine, name: str, context: Archive | None = None, seconds: float = 0) -> Image:
    """Pull an image, or build it from `context`. Those who want the same one wait for the first."""
    async with _locks.setdefault(asyncio.get_running_loop(), defaultdict(asyncio.Lock))[name]:
        if image := await _find(engine, name):
            return image
        until, failure = _failures.get((engine.address, name), (0, ""))
        if time.monotonic() >= until:
            failure = await (_build(engine, name, context, seconds) if context else _pull(engine, name))
            if image := await _find(engine, name):
                return image
            _failures[engine.address, name] = (time.monotonic() + FAILURE_SECONDS, failure)
        raise _NotObtainedError(failure)


async def _pull(engine: Engine, name: str) -> str:
    """Pull an image, and return what to say if it is still not there."""
    # Without a tag, Docker would pull them all.
    query = {"fromImage": name} if ":" in name.rpartition("/")[2] else {"fromImage": name, "tag": "latest"}
    log = ""
    async for text in _progress(engine, "/images/create", params=query, timeout=PULL_SILENCE_SECONDS):
        log = (log + text)[-LOG_END:]
    return f"The image {name} could not be pulled ({log.strip()}). Pull it yourself if it needs a sign-in."


async def _build(engine: Engine, tag: str, context: Archive, seconds: float) -> str:
    """Build an image, and return what to say if it is still not there."""
    query = {"t": tag, "forcerm": "1"}
    if network := os.environ.get("EVALHUB_SANDBOX_BUILD_NETWORK"):
        query["networkmode"] = network
    data = await asyncio.to_thread(lambda: context.data)
    request = {"content": data, "headers": {"Content-Type": "application/x-tar"}, "timeout": None}
    log, ending = "", "could not be built"
    try:
        async with asyncio.timeout(seconds):
            for _ in range(BUILD_ATTEMPTS):
                with suppress(_StepKilledError), watched_build(engine) as watched:
                    async for text in _progress(engine, "/build", params=query | watched, **request):
                        log = (log + text)[-LOG_END:]
                    if log.rstrip().endswith("signal: killed"):
                        raise _StepKilledError
                    break
    except TimeoutError:
        ending = f"was not built within {seconds:g} seconds"
    return f"The task's image {ending}. The end of the log:\n{log.strip()}"


async def _progress(engine: Engine, path: str, **request: Any) -> AsyncIterator[str]:
    """The log and the errors of a pull or a build. One that fails may well have the status 200."""
    try:
        async with engine.stream("POST", path, **request) as response:
            async for line in response.aiter_lines():
                try:
                    entry = json.loads(line)
                    yield entry.get("stream") or entry.get("error") or ""
                except ValueError:
                    yield line
    except EngineError as error:
        yield error.reason
