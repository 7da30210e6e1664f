"""The back end that makes each sandbox a container."""

import asyncio
import os

from evalhub.engine.core.errors import NoSandboxError
from evalhub.engine.sandboxes.containers.engine import Engine, addresses
from evalhub.engine.sandboxes.containers.images import image_for
from evalhub.engine.sandboxes.containers.lifetime import sweep
from evalhub.engine.sandboxes.containers.sandbox import Container
from evalhub.engine.sandboxes.options import BackendName
from evalhub.engine.sandboxes.sandbox import Sandbox, SandboxSpec

INSTALL = "For containers, install and start Docker, or podman with `systemctl --user enable --now podman.socket`."


class Containers:
    name: BackendName = "container"

    def __init__(self) -> None:
        self._engine: Engine | None = None

    def unavailable(self) -> str:
        problems = []
        for engine in map(Engine, addresses()):
            if not (problem := engine.problem()):
                self._engine = engine
                return ""
            if os.environ.get("DOCKER_HOST") or os.path.lexists(engine.address.removeprefix("unix://")):
                problems.append(f"No container engine answers at {engine.address} ({problem}).")
        return " ".join([*problems, INSTALL])

    async def start(self, spec: SandboxSpec, beside: Sandbox | None = None) -> Sandbox:
        assert beside is None or isinstance(beside, Container)
        if not self._engine and (reason := await asyncio.to_thread(self.unavailable)):
            raise NoSandboxError(reason)
        assert self._engine
        await sweep(self._engine)
        container = Container(self._engine, spec, await image_for(self._engine, spec))
        try:
            await container.start(beside)
        except BaseException:
            await container.aclose()
            raise
        return container
