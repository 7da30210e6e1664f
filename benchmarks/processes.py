"""Starting and measuring whole processes."""

import compileall
import os
import signal
import socket
import subprocess
import sys
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx2

INSPECT = "inspect-ai==0.3.298"


class Measured(NamedTuple):
    cpu: float
    wall: float
    mib: float
    output: bytes


def measure(arguments: list[str], environment: dict[str, str], python: Path | str = sys.executable) -> Measured:
    began = time.perf_counter()
    with subprocess.Popen([python, "-m", *arguments], stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Measured(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, mib, output)


def environment_for(home: Path) -> dict[str, str]:
    """A new installation on SQLite, whatever this shell points at."""
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("EVALHUB_", "DATABASE_", "REDIS_"))
    }
    return kept | {"EVALHUB_HOME": str(home)}


def compile_clone() -> None:
    """As pip does for a wheel, and for the peer. Under PYTHONDONTWRITEBYTECODE, every start would do it again."""
    for package in ("evalhub", "frontend", "rubrics", "runs"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)


def install_peer(folder: Path, *requirements: str) -> Path:
    """Into an environment of its own. Returns the folder of its commands."""
    venv.create(folder / "peer", with_pip=True)
    subprocess.run([folder / "peer/bin/pip", "install", "--quiet", *requirements], check=True)
    return folder / "peer/bin"


@contextmanager
def serving(command: list[str], environment: dict[str, str], folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [*command, "--host", "127.0.0.1", "--port", str(port)]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(
            arguments, env=environment, cwd=folder, stdout=log, stderr=log, start_new_session=True
        )
    try:
        while server.poll() is None:
            with suppress(httpx2.TransportError):
                httpx2.get(f"http://127.0.0.1:{port}/health", timeout=60)
                break
            time.sleep(0.2)
        else:
            sys.exit((folder / "log").read_text())
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()
