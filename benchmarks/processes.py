"""What the benchmarks share: their options, starting and measuring whole processes, and printing ratios."""

import argparse
import compileall
import json
import os
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import httpx2

EVALHUB = [sys.executable, "-m", "evalhub"]
INSPECT = "inspect-ai==0.3.298"


class Measured(NamedTuple):
    cpu: float
    wall: float
    mib: float
    output: bytes


def parser_for(description: str | None, **defaults: int | str) -> argparse.ArgumentParser:
    """A parser with a flag for each keyword, which takes a value of its default's type."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, value in defaults.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(value), default=value, help=f"By default {value}.")
    return parser


def median_and_range(ratios: Sequence[float], digits: int, note: str = "") -> str:
    """Ratios as "5.4 (4.8 to 6.3)", with `note` before the closing bracket."""
    return f"{statistics.median(ratios):.{digits}f} ({min(ratios):.{digits}f} to {max(ratios):.{digits}f}{note})"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def output_of(environment: dict[str, str], *command: object) -> Any:
    """The JSON that a command prints."""
    return json.loads(subprocess.check_output(list(map(str, command)), env=environment))


def evalhub(environment: dict[str, str], *arguments: object) -> Any:
    return output_of(environment, *EVALHUB, *arguments, "--json")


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
    """The environment variables of an installation on SQLite in `home`, whatever this shell points at."""
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("EVALHUB_", "DATABASE_", "REDIS_"))
    }
    return kept | {"EVALHUB_HOME": str(home)}


def compile_clone() -> None:
    """Compile EvalHub, as pip does the peer. Under PYTHONDONTWRITEBYTECODE, every start would do it again."""
    for package in ("evalhub", "frontend", "rubrics", "runs"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)


def install_peer(folder: Path, *requirements: str) -> Path:
    """Install packages into a virtual environment of their own, and return the folder of its commands."""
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
