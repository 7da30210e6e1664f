"""A folder whose disk can be made to run out of room."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

LARGEST_FILE = 2**20


class Disk:
    """A small tmpfs where one may be mounted. Elsewhere, a limit on the size of its writers' files stands in."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="evalhub-disk-"))
        self.folder.chmod(0o755)
        mount = ["mount", "-t", "tmpfs", "-o", "size=160m,mode=755", "tmpfs", self.folder]
        may_mount = (
            sys.platform == "linux"
            and shutil.which("mount")
            and os.geteuid() == 0
            and not os.environ.get("EVALHUB_TEST_NO_MOUNT")
        )
        self.is_mounted = may_mount and subprocess.run(mount, capture_output=True, check=False).returncode == 0

    @property
    def can_fill(self):
        return self.is_mounted or bool(shutil.which("prlimit"))

    @contextmanager
    def full(self, writers, user=None):
        """`writers` are the ids of the processes that write to it, as `user`."""
        ballast = self.folder / "ballast"
        try:
            _fill(ballast) if self.is_mounted else _limit(writers, user, LARGEST_FILE)
            yield
        finally:
            ballast.unlink() if self.is_mounted else _limit(writers, user, "unlimited")

    def close(self):
        if self.is_mounted:
            subprocess.run(["umount", "--lazy", self.folder], check=True)
        shutil.rmtree(self.folder)


def _fill(path):
    with path.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(2**20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise


def _limit(pids, user, size):
    for pid in pids:
        # It may fail for a child, which can end at any moment.
        subprocess.run(["prlimit", f"--pid={pid}", f"--fsize={size}:"], user=user, capture_output=True, check=False)
        _limit(_children(pid), user, size)


def _children(parent):
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if stat.read_text().rpartition(")")[2].split()[1] == str(parent):
                yield stat.parent.name
