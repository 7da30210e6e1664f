"""Finishes setting a sandbox up, gives up every privilege, and then serves the host's requests.

Its standard input is a socket, on which the host sends a new connection for each request. When that closes it exits,
and Linux ends every other process. Commands cannot signal process 1, and cannot trace it or open its descriptors.
"""

import _socket
import _thread
import ctypes
import os
import select
import sys
import time

from evalhub.engine.sandboxes.bubblewrap.inside.files import Files
from evalhub.engine.sandboxes.bubblewrap.inside.frames import CHUNK_BYTES, FAILED, attempt, receive, reply
from evalhub.engine.sandboxes.bubblewrap.inside.processes import MIN_PAUSE, SIGKILL, Processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_NAME, PR_CAPBSET_DROP = 1, 4, 15, 24
CAPABILITY_VERSION = 0x20080522
REMOUNT_NOSUID_NODEV = 32 | 2 | 4
SIGINT, SIGPIPE, SIGXFSZ = 2, 13, 25

libc = ctypes.CDLL(None, use_errno=True)


def main(setup: "dict[str, Any]") -> None:
    sys.meta_path.clear()
    files = Files(setup["mounts"], setup["writable"])
    _set_up(setup, files)
    events = select.epoll()
    events.register(0, select.EPOLLIN)
    control = _socket.socket(fileno=0)
    processes = Processes(setup["memory_bytes"], setup["processes"], setup["writable"], events)
    next_look = 0.0
    while True:
        for descriptor, _ in events.poll(max(next_look - time.monotonic(), 0)):
            if descriptor:
                if attempt(os.read, descriptor, CHUNK_BYTES) == b"":
                    events.unregister(descriptor)
                    os.close(descriptor)
                continue
            data, passed, _, _ = control.recvmsg(1, _socket.CMSG_SPACE(8), _socket.MSG_CMSG_CLOEXEC)
            if not data:
                os._exit(0)
            _thread.start_new_thread(_serve, (files, processes, list(memoryview(passed[0][2]).cast("i"))))
            next_look = min(next_look, time.monotonic() + MIN_PAUSE)
        if time.monotonic() >= next_look:
            next_look = processes.limit_memory() + time.monotonic()


def _set_up(setup: "dict[str, Any]", files: Files) -> None:
    os.umask(0o022)
    for path, size in setup["sizes"].items():
        _call("mount", None, os.fsencode(path), None, ctypes.c_ulong(REMOUNT_NOSUID_NODEV), b"size=%d" % size)
    if os.getuid():
        # The host's root made the mounts. From here on, the sandbox's root is a user with no rights on the host.
        for path, _ in list(files.walk("/")):
            attempt(os.lchown, path, 0, 0)
        os.setgroups([])
        os.setresgid(0, 0, 0)
        os.setresuid(0, 0, 0)
    for capability in range(64):
        libc.prctl(PR_CAPBSET_DROP, capability, 0, 0, 0)
    _call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())
    _call("prctl", PR_SET_DUMPABLE, 0, 0, 0, 0)
    _call("prctl", PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)  # a change of user clears what bubblewrap set
    _call("prctl", PR_SET_NAME, b"supervisor", 0, 0, 0)
    # Linux gives process 1 no signal that has its default action, and commands should inherit the defaults.
    for number in (SIGINT, SIGPIPE, SIGXFSZ):
        libc.signal(number, None)
    # With bubblewrap's own descriptors closed, a command can inherit none.
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))


def _call(name: str, *arguments: "Any") -> None:
    if getattr(libc, name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _serve(files: Files, processes: Processes, passed: list[int]) -> None:
    connection = passed[0]
    try:
        request = receive(connection)
        if request["do"] == "run":
            processes.run(connection, request)
        elif request["do"] == "spawn":
            processes.spawn(connection, request, passed[1])
        else:
            files.serve(connection, request)
    except Exception as error:
        attempt(reply, connection, FAILED, os.fsencode(str(error)))
        # The host may still be sending files, and would lose the reason if the connection broke.
        while len(passed) == 1 and attempt(os.read, connection, CHUNK_BYTES):
            pass
    finally:
        os.close(connection)
