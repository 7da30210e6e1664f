"""Runs one job of the harness in a sandbox of its own, and gathers the checker's reports."""

import asyncio
import json
import marshal
import secrets
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import Any

from evalhub.engine.core.errors import GradingError, SandboxError
from evalhub.engine.sandboxes.sandbox import Backend, Channel, Limits, SandboxSpec

Report = dict[str, Any]
MAX_REPORT_BYTES = 32 * 1024 * 1024
CHECKER_MEMORY_MB = 1024
VARIABLES = {"HOME": "/tmp", "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
"""A set's order must not change from one grading to the next, and each thread's buffers count as memory."""
_MODULES = ("", "copies", "proxies", "codec", "peer", "candidate", "testing", "checker")
# It reads no further than the modules, since the job must not be in memory when the candidate is forked.
_BOOTSTRAP = """import marshal,os,sys
os.dup2(1,2)
sys.path[:]=filter(None,sys.path)
n,b=int(sys.argv[1]),b''
while len(b)<n:b+=os.read(0,n-len(b)) or sys.exit()
version,modules=marshal.loads(b)
for name,text,code in modules:
 m=sys.modules[name]=type(sys)(name);exec(marshal.loads(code) if version==sys.version else text,vars(m))
m.main(sys.argv[2],sys.argv[3]=='container')"""


@cache
def _harness() -> bytes:
    """The harness's modules as text, and compiled for a sandbox that has this very Python."""
    modules = []
    for name in (f"{__package__}.harness.{each}".rstrip(".") for each in _MODULES):
        loader: Any = find_spec(name).loader  # type: ignore[union-attr]
        modules.append((name, loader.get_source(name), marshal.dumps(loader.get_code(name))))
    return marshal.dumps((sys.version, modules))


def wall_seconds(cpu_seconds: float) -> float:
    """The limit on the clock, for code that waits. It is long enough for a machine that is ten times overloaded."""
    return 20 + 10 * cpu_seconds


async def run_job(backend: Backend, job: dict[str, Any]) -> list[Report]:
    """The checker's reports. The last has `is_last`, unless the candidate ended the checker.

    Raises `GradingError` if the sandbox fails before any of the candidate's code has run.
    """
    token, reports, said = secrets.token_hex(16), list[Report](), b""
    limits = Limits(memory_mb=job["memory_mb"] + CHECKER_MEMORY_MB, processes=256)
    try:
        sandbox = await backend.start(SandboxSpec(workdir="/tmp", variables=VARIABLES, limits=limits, read_only=True))
        try:
            arguments = [str(len(_harness())), sandbox.workdir, backend.name]
            channel = await sandbox.spawn(["python3", "-B", "-s", "-c", _BOOTSTRAP, *arguments])
            async with asyncio.timeout(wall_seconds(job["seconds"])):
                await channel.write(_harness() + json.dumps(job | {"token": token}).encode() + b"\n")
                said = await _read(channel, token.encode(), reports)
        except TimeoutError:
            message = f"It had not ended after {wall_seconds(job['seconds']):g} s."
            reports += [{"status": "failed", "mistake": "timeout", "message": message, "is_last": True}] * bool(reports)
        finally:
            await sandbox.aclose()
    except SandboxError as error:
        if not reports:
            raise GradingError(f"The sandbox failed. {error}") from None
    if not reports:
        cause = said.decode(errors="replace")[-300:] or "It needs python3, at version 3.11 or later."
        raise GradingError(f"The tests did not start in the sandbox. {cause}")
    return reports


async def _read(channel: Channel, token: bytes, reports: list[Report]) -> bytes:
    """Add the checker's reports to a list, and return the last of any other lines."""
    rest, size, other = b"", 0, b""
    with suppress(ConnectionError, ValueError):
        while size < MAX_REPORT_BYTES and (data := await channel.read()):
            size += len(data)
            *lines, rest = (rest + data).split(b"\n")
            reports += [json.loads(line.removeprefix(token)) for line in lines if line.startswith(token)]
            other = next((line for line in reversed(lines) if not line.startswith(token)), other)
            if reports and reports[-1].get("is_last"):
                break
    return other
