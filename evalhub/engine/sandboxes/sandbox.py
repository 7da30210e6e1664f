"""What a sandbox's back end must do.

A sandbox has its own files, processes and loopback. It has no network, none of the host's variables and none of the
user's files, but for those in its spec. Nothing in it outlives `aclose` or the process that started it. A failure of
the back end itself raises `SandboxError`, and never looks like a failed command.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal, NamedTuple, Protocol

from evalhub.engine.core.archives import Archive
from evalhub.engine.sandboxes.options import BackendName

MAX_OUTPUT_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    memory_mb: int = 2048
    processes: int = 1024
    storage_mb: int = 10_240
    cpus: float | None = None


@dataclass(frozen=True)
class SandboxSpec:
    """With neither `image` nor `context`, a sandbox has a plain system with Python and bash."""

    image: str = ""
    context: Archive | None = None
    """A folder with a Dockerfile. It is built if there is no `image`, or if that cannot be pulled."""
    build_seconds: float = 600
    workdir: str = ""
    """By default the image's."""
    variables: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = Limits()
    readable: Sequence[Path] = ()
    """Files and folders of the user's own program, mounted read-only at the same paths. A task never chooses them."""
    read_only: bool = False
    """No command can change or move the system's files, unless it is root in a container. /tmp can be written."""


class Finished(NamedTuple):
    """How a command ended. Each stream keeps its start and its end, within the limit on output."""

    status: int | None
    """The exit status, or None if it ran out of time and was killed with its children."""
    output: bytes
    errors: bytes


class Change(NamedTuple):
    path: str
    kind: Literal["added", "modified", "deleted"]


class Channel(Protocol):
    """The standard input and output of a program that is running in a sandbox."""

    async def read(self) -> bytes:
        """The next bytes that it wrote, or b"" once it has closed its output."""

    async def write(self, data: bytes) -> None: ...

    async def aclose(self) -> None: ...


class Sandbox(Protocol):
    backend: BackendName
    workdir: str
    variables: Mapping[str, str]
    """The environment of every command: the image's, then the spec's."""
    notes: list[str]
    """Each way in which it differs from its spec, such as an image that was built and not pulled."""
    is_stand_in: bool
    """Whether its spec names an image, and the host's system took that image's place."""
    failed_steps: list[str]
    """The Dockerfile's instructions that a stand-in could not carry out. A task may be unsolvable without them."""

    async def run(
        self,
        words: Sequence[str],
        seconds: float,
        *,
        given: bytes = b"",
        workdir: str = "",
        user: str = "",
        variables: Mapping[str, str] | None = None,
        merge_streams: bool = False,
        max_bytes: int = MAX_OUTPUT_BYTES,
    ) -> Finished:
        """Run a command with no terminal, and return when it ends. What it left in the background goes on."""

    async def spawn(self, words: Sequence[str]) -> Channel:
        """Start a program to talk to."""

    async def put(self, archive: IO[bytes], folder: str = "/") -> None:
        """Unpack a tar file into a folder, which is made if need be. No link leads out of the sandbox."""

    async def get(self, paths: Sequence[str], into: IO[bytes], max_bytes: int) -> None:
        """Write these files and folders as one tar file, named from the root. No link is followed.

        Paths that do not exist are left out. It runs no program that a command could have replaced. Past `max_bytes`
        it raises `TooLargeError`.
        """

    async def changes(self) -> list[Change]:
        """Every path that differs from a new sandbox of the same spec. It too trusts no program inside.

        A folder may be listed as modified because something in it has changed.
        """

    async def aclose(self) -> None:
        """End every process and remove every file. It is safe to repeat, and completes even if cancelled."""


class Backend(Protocol):
    name: BackendName

    def unavailable(self) -> str:
        """Why it cannot be used here and what to install, or "". It is quick, and may be called from any thread."""

    async def start(self, spec: SandboxSpec, beside: Sandbox | None = None) -> Sandbox:
        """A new sandbox. It shares the loopback of the one that it is `beside`, and neither files nor processes."""
