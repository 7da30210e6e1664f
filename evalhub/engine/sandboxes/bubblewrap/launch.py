"""Starts bubblewrap with the supervisor inside, and ends it."""

import asyncio
import json
import marshal
import os
import platform
import re
import shutil
import socket
import subprocess
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import cache
from importlib.util import find_spec
from io import BufferedReader
from pathlib import Path
from typing import Any

from evalhub.engine.core.errors import SandboxError
from evalhub.engine.core.programs import start_thread
from evalhub.engine.sandboxes.bubblewrap.inside.frames import sized
from evalhub.engine.sandboxes.bubblewrap.layout import PYTHON, files_to_write, layout_for
from evalhub.engine.sandboxes.bubblewrap.seccomp import seccomp_filter
from evalhub.engine.sandboxes.host import is_within
from evalhub.engine.sandboxes.sandbox import Limits, SandboxSpec

MEGABYTE = 1024 * 1024
SHARED_MEMORY_BYTES = 64 * MEGABYTE
NOBODY = 65534
EXIT_SECONDS = 2
ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--uid", "0", "--gid", "0", "--hostname", "sandbox", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--as-pid-1", "--chdir", "/"),
)
BOOTSTRAP = """import marshal,posix,sys
n,b=int.from_bytes(posix.read(0,4)),b''
while len(b)<n:b+=posix.read(0,n-len(b)) or sys.exit()
modules,setup=marshal.loads(b)
for name,code in modules:m=sys.modules[name]=type(sys)(name);exec(code,vars(m))
m.main(setup)"""


def storage_bytes(limits: Limits) -> int:
    """A sandbox's files are held in memory, so the lower of the two limits bounds them."""
    return min(limits.storage_mb, limits.memory_mb) * MEGABYTE


@cache
def version_of(program: str) -> tuple[int, ...]:
    said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
    return tuple(map(int, re.findall(r"\d+", said)[:2]))


def is_host_root() -> bool:
    """Whether this is root with other users to become, as root in a user namespace of one user is not."""
    ranges = Path("/proc/self/uid_map").read_text().splitlines() if os.geteuid() == 0 else ()
    return any(first <= NOBODY < first + count for first, _, count in (map(int, line.split()) for line in ranges))


class Launch:
    """One bubblewrap process. A thread starts it and waits for it, as --die-with-parent is tied to that thread."""

    def __init__(self, spec: SandboxSpec, beside: "Launch | None") -> None:
        self._control, theirs = socket.socketpair()
        self._process: subprocess.Popen[bytes] | None = None
        self._started: Future[None] = Future()
        self.pid = 0
        """The supervisor's, on the host."""
        self.ended: Future[str] = start_thread(self._run, spec, beside.pid if beside else 0, theirs)
        """What bubblewrap and the supervisor printed, once every process of the sandbox has gone."""

    async def started(self) -> None:
        await asyncio.shield(asyncio.wrap_future(self._started))

    def send(self, *connections: socket.socket) -> None:
        socket.send_fds(self._control, [b"."], [each.fileno() for each in connections])

    async def aclose(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        ended, cancelled = asyncio.wrap_future(self.ended), None
        while not ended.done():
            try:
                await asyncio.wait([ended], timeout=EXIT_SECONDS)
            except asyncio.CancelledError as error:
                cancelled = error
            else:
                if not ended.done() and self._process:
                    self._process.kill()
        self._control.close()
        if cancelled:
            raise cancelled

    def _run(self, spec: SandboxSpec, beside: int, theirs: socket.socket) -> str:
        said = ""
        try:
            self._start(spec, beside, theirs)
        except Exception as error:
            said = str(error)
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_RDWR)
        finally:
            theirs.close()
            self._started.set_result(None)
        printed = self._process.communicate()[0].decode(errors="replace").strip() if self._process else ""
        return printed[-1000:] or said

    def _start(self, spec: SandboxSpec, beside: int, theirs: socket.socket) -> None:
        program, as_root = shutil.which("bwrap") or "bwrap", is_host_root()
        can_size = version_of(program) >= (0, 7)
        layout = layout_for(spec.readable, as_root, spec.read_only)
        storage = storage_bytes(spec.limits)
        sizes = {"/tmp" if spec.read_only else "/": storage, "/dev/shm": min(storage, SHARED_MEMORY_BYTES)}
        setup = {
            "mounts": [*map(str, layout.mounts), "/proc", "/dev"],
            "writable": list(sizes),
            "sizes": {} if can_size else sizes,
            "memory_bytes": spec.limits.memory_mb * MEGABYTE,
            "processes": spec.limits.processes,
        }
        # The supervisor gives these up before it runs any command.
        capabilities = [*(["SETUID", "SETGID", "CHOWN"] if as_root else []), *([] if can_size else ["SYS_ADMIN"])]
        with ExitStack() as ours, ExitStack() as given:
            passed: list[int] = []

            def share(descriptor: int) -> str:
                given.callback(os.close, descriptor)
                passed.append(descriptor)
                return str(descriptor)

            def tmpfs(path: str) -> list[str]:
                return [*(["--size", str(sizes[path])] if can_size and path in sizes else []), "--tmpfs", path]

            for index, path in layout.copies.items():
                layout.arguments[index] = share(os.open(path, os.O_RDONLY))
            info, told = os.pipe()
            reading = ours.enter_context(os.fdopen(info, "rb"))
            arguments = [*ISOLATION, "--info-fd", share(told), *([] if beside else ["--unshare-net"])]
            arguments += ["--seccomp", share(_holding(seccomp_filter(platform.machine())))]
            for name in [*capabilities, "SETPCAP"] if capabilities else ():
                arguments += ["--cap-add", f"CAP_{name}"]
            if as_root:
                blocked, release = os.pipe()
                ours.callback(os.close, release)
                arguments += ["--userns-block-fd", share(blocked)]
            arguments += [*tmpfs("/"), "--proc", "/proc", "--dev", "/dev", "--perms", "1777", *tmpfs("/dev/shm")]
            arguments += [*(["--perms", "1777", *tmpfs("/tmp")] if spec.read_only else []), *layout.arguments]
            for file, (mode, text) in files_to_write().items():
                if not is_within(Path(file), layout.mounts):
                    arguments += ["--dir", str(Path(file).parent), "--perms", f"{mode:04o}"]
                    arguments += ["--file", share(_holding(os.fsencode(text))), file]
            for place in ("/proc", "/dev", *layout.covers, *(["/"] if spec.read_only else [])):
                arguments += ["--remount-ro", str(place)]
            listed = share(_holding(b"".join(os.fsencode(each) + b"\0" for each in arguments)))
            words = [*_joining(beside, as_root), program, "--args", listed, str(PYTHON), "-I", "-S", "-Xutf8", "-c"]
            self._process = subprocess.Popen(
                [*words, BOOTSTRAP, "evalhub"],
                stdin=theirs.fileno(),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=passed,
                env={},
                cwd="/",
                start_new_session=True,
            )
            given.close()
            theirs.close()
            self.pid = _child_pid(reading)
            # If the host runs out of memory, the sandbox's processes go before any other.
            with suppress(OSError):
                Path(f"/proc/{self.pid}/oom_score_adj").write_text("1000")
            for name in ("uid_map", "gid_map") if as_root else ():
                # Linux exempts the host's root from the limit on processes, and lets it change devices and /proc.
                Path(f"/proc/{self.pid}/{name}").write_text(f"0 {NOBODY} 1\n{NOBODY} 0 1\n")
        self._control.sendall(sized(marshal.dumps((_supervisor(), setup))))


def _child_pid(info: BufferedReader) -> int:
    text = b""
    while b"}" not in text:
        if not (more := info.read1()):
            raise SandboxError("bubblewrap ended before it had made a sandbox.")
        text += more
    return int(json.loads(text)["child-pid"])


def _joining(pid: int, as_root: bool) -> list[str]:
    """The words that run a program in the network namespace of another sandbox."""
    if not pid:
        return []
    if not (program := shutil.which("nsenter")):
        raise SandboxError("Two sandboxes can share a loopback only with nsenter. Install util-linux.")
    return [program, "--target", str(pid), "--net", *([] if as_root else ["--user", "--preserve-credentials"])]


def _holding(data: bytes) -> int:
    """A descriptor from which `data` can be read."""
    descriptor = os.memfd_create("bubblewrap")
    os.pwrite(descriptor, data, 0)
    return descriptor


@cache
def _supervisor() -> list[tuple[str, Any]]:
    """The names and the code of the supervisor's modules, each after those that it imports."""
    names = [f"{__package__}.inside.{name}" for name in ("frames", "files", "processes", "supervisor")]
    return [(name, find_spec(name).loader.get_code(name)) for name in names]  # type: ignore[union-attr]
