"""The system calls that a bubblewrap sandbox may not make, as a seccomp filter in classic BPF."""

import errno
import socket
import struct
from functools import cache

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Each call's number on those two, in that order.
ABSENT = {
    # The user's keyring and the kernel's log belong to no namespace.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "syslog": (103, 116),
    # These hold memory that no process is charged for.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    # These lay much of the kernel open, or get past the filter. The C library falls back from clone3 to clone.
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
    "clone3": (435, 435),
}
CLONE, UNSHARE, SOCKET, PRLIMIT = (56, 220), (272, 97), (41, 198), (302, 261)
CLONE_NEWUSER, X32 = 0x10000000, 0x40000000
LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT = 0, 4, 16
ALLOW, REFUSE = 0x7FFF0000, 0x00050000


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


@cache
def seccomp_filter(machine: str) -> bytes:
    column = list(ARCHITECTURES).index(machine)
    allow, absent, forbid = (_step(RETURN, each) for each in (ALLOW, REFUSE | errno.ENOSYS, REFUSE | errno.EPERM))
    steps = [_step(LOAD, ARCHITECTURE), _step(IF_EQUAL, ARCHITECTURES[machine], 1), absent]
    steps += [_step(LOAD, NUMBER), _step(IF_AT_LEAST, X32, 0, 1), absent]
    for numbers in ABSENT.values():
        steps += [_step(IF_EQUAL, numbers[column], 0, 1), absent]

    # In a user namespace of its own, a command could mount a file system with no limit.
    no_namespace = [_step(IF_ANY_BIT, CLONE_NEWUSER, 0, 1), forbid, allow]
    # Other families, such as vsock, are not confined by a network namespace.
    families = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)
    confined = [step for family in families for step in (_step(IF_EQUAL, family, 0, 1), allow)]
    confined.append(_step(RETURN, REFUSE | errno.EAFNOSUPPORT))
    # A command could otherwise lower the supervisor's limits.
    only_itself = [_step(IF_EQUAL, 0, 0, 1), allow, forbid]
    for numbers, rule in ((CLONE, no_namespace), (UNSHARE, no_namespace), (SOCKET, confined), (PRLIMIT, only_itself)):
        steps += [_step(IF_EQUAL, numbers[column], 0, len(rule) + 1), _step(LOAD, FIRST_ARGUMENT), *rule]
    return b"".join([*steps, allow])
