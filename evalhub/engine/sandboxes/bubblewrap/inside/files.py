"""Writes, reads and compares a sandbox's files. It works inside, where no link can lead to the host."""

import _thread
import os
import stat

from evalhub.engine.sandboxes.bubblewrap.inside.frames import (
    CHUNK_BYTES,
    DONE,
    ITEM,
    TOO_LARGE,
    attempt,
    read_exactly,
    receive,
    reply,
    write_all,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

HEADER_BYTES = 512
"""What a tar file spends on each name."""


class Files:
    def __init__(self, mounts: list[str], writable: list[str]) -> None:
        self._mounts, self._devices = set(mounts), {os.stat(place).st_dev for place in writable}
        self._baseline: dict[str, tuple[int, int, int]] = {}
        self._modes: dict[str, int] = {}
        """The modes to set once the present request is done."""
        self._busy = _thread.allocate_lock()

    def serve(self, connection: int, request: "dict[str, Any]") -> None:
        with self._busy:
            try:
                ending = getattr(self, request["do"])(connection, request)
            finally:
                for path in sorted(self._modes, reverse=True):
                    attempt(os.chmod, path, self._modes[path])
                self._modes.clear()
        reply(connection, ending or DONE)

    def walk(self, top: str) -> "Iterator[tuple[str, os.stat_result]]":
        """A path and all that is below it, folders first. It follows no link, and enters none of the host's folders."""
        waiting, devices = [top], set(self._devices)
        while waiting:
            if not (found := attempt(os.lstat, path := waiting.pop())):
                continue
            if path == top:
                devices.add(found.st_dev)
            elif found.st_dev not in devices or path in self._mounts:
                continue
            yield path, found
            if stat.S_ISDIR(found.st_mode):
                self._unlock(path)
                waiting += [os.path.join(path, name) for name in sorted(attempt(os.listdir, path) or (), reverse=True)]

    def remember(self, connection: int, request: "dict[str, Any]") -> None:
        self._baseline = {path: (*_outline(found), self._content(path, found)) for path, found in self.walk("/")}

    def changes(self, connection: int, request: "dict[str, Any]") -> None:
        gone = dict(self._baseline)
        for path, found in self.walk("/"):
            if not (before := gone.pop(path, None)):
                reply(connection, ITEM, os.fsencode(path), b"added")
            elif path != "/" and (before[:2] != _outline(found) or before[2] != self._content(path, found)):
                reply(connection, ITEM, os.fsencode(path), b"modified")
        for path in gone:
            reply(connection, ITEM, os.fsencode(path), b"deleted")

    def get(self, connection: int, request: "dict[str, Any]") -> bytes | None:
        room, sent = request["max_bytes"], set()
        for top in request["paths"]:
            if top in sent or top.split("/")[1] == "proc" or not self._unlock_parents(top):
                continue
            for path, found in self.walk(top):
                is_file, is_link = stat.S_ISREG(found.st_mode), stat.S_ISLNK(found.st_mode)
                if path in sent or not (is_file or is_link or stat.S_ISDIR(found.st_mode)):
                    continue
                sent.add(path)
                size = found.st_size if is_file else 0
                if (room := room - HEADER_BYTES - size) < 0:
                    return TOO_LARGE
                link = (attempt(os.readlink, path) if is_link else None) or ""
                figures = b"%d %d %d" % (found.st_mode, found.st_mtime, size)
                reply(connection, ITEM, os.fsencode(path), os.fsencode(link), figures)
                for chunk in self._chunks(path, size):
                    write_all(connection, chunk)
        return None

    def put(self, connection: int, request: "dict[str, Any]") -> None:
        while entry := receive(connection):
            path, kind, mode, modified, link, size = entry
            self._unlock_parents(path)
            if kind == "absent":
                self._remove(path)
                continue
            os.makedirs(os.path.dirname(path), exist_ok=True)
            if kind == "parent":
                os.makedirs(path, exist_ok=True)
            elif kind == "folder":
                if not os.path.isdir(path) or os.path.islink(path):
                    self._remove(path)
                    os.mkdir(path)
                self._unlock(path)
                self._modes[path] = mode
            else:
                self._remove(path)
                if kind == "file":
                    _write(connection, path, mode, modified, size)
                else:
                    (os.symlink if kind == "symlink" else os.link)(link, path)

    def _remove(self, top: str) -> None:
        for path, found in reversed(list(self.walk(top))):
            (os.rmdir if stat.S_ISDIR(found.st_mode) else os.unlink)(path)
            self._modes.pop(path, None)

    def _unlock(self, path: str) -> None:
        """Let the owner into a file or a folder for the present request, as root would be let in."""
        mode = found.st_mode if (found := attempt(os.lstat, path)) else 0
        needed = 0o700 if stat.S_ISDIR(mode) else 0o400 if stat.S_ISREG(mode) else 0
        if mode & needed != needed:
            self._modes.setdefault(path, stat.S_IMODE(mode))
            attempt(os.chmod, path, stat.S_IMODE(mode) | needed)

    def _unlock_parents(self, path: str) -> bool:
        """Unlock the folders that lead to a path, and return whether none of them is a link."""
        names, is_direct = path.split("/"), True
        for count in range(1, len(names)):
            self._unlock(parent := "/".join(names[:count]) or "/")
            is_direct = is_direct and not os.path.islink(parent)
        return is_direct

    def _chunks(self, path: str, size: int) -> "Iterator[bytes]":
        """Exactly `size` bytes of a file, even if a command shortens or replaces it meanwhile."""
        if not size:
            return
        self._unlock(path)
        descriptor = attempt(os.open, path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            for start in range(0, size, CHUNK_BYTES):
                count = min(size - start, CHUNK_BYTES)
                data = None if descriptor is None else attempt(os.pread, descriptor, count, start)
                yield (data or b"").ljust(count, b"\0")
        finally:
            if descriptor is not None:
                os.close(descriptor)

    def _content(self, path: str, found: os.stat_result) -> int:
        # Times would miss a write through mmap. Python's hash of bytes has a secret key, so no command can match it.
        if stat.S_ISLNK(found.st_mode):
            return hash(attempt(os.readlink, path))
        return hash(tuple(map(hash, self._chunks(path, _outline(found)[1]))))


def _outline(found: os.stat_result) -> tuple[int, int]:
    return found.st_mode, found.st_size if stat.S_ISREG(found.st_mode) else 0


def _write(connection: int, path: str, mode: int, modified: float, size: int) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL)
    try:
        for start in range(0, size, CHUNK_BYTES):
            write_all(descriptor, read_exactly(connection, min(size - start, CHUNK_BYTES)))
        os.fchmod(descriptor, mode)
        os.utime(descriptor, (modified, modified))
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        os.close(descriptor)
