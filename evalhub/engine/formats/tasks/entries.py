"""A tree of files, whether it lies on a disk or came as an archive. No link is followed unless that is asked for."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

Kind = Literal["file", "folder", "link", "other"]
_LITTER = {".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini"}


class TaskError(Exception):
    """Why one task is refused. The message starts with the place in its folder."""


class Entry(Protocol):
    @property
    def kind(self) -> Kind: ...

    @property
    def size(self) -> int: ...

    @property
    def is_executable(self) -> bool | None:
        """None where that was not recorded, as in a zip file from Windows."""

    @property
    def children(self) -> Mapping[str, "Entry"]: ...

    def read(self) -> bytes:
        """A file's content, or a link's target."""


def is_litter(name: str) -> bool:
    """Whether a file is one that macOS or Windows leaves in a folder."""
    return name in _LITTER or name.startswith("._") or name.endswith(":Zone.Identifier")


@dataclass
class OnDisk:
    path: Path
    kind: Kind = "folder"

    @cached_property
    def _status(self) -> os.stat_result:
        return self.path.lstat()

    @property
    def size(self) -> int:
        return self._status.st_size

    @property
    def is_executable(self) -> bool | None:
        return bool(self._status.st_mode & 0o100) if os.name == "posix" else None

    @cached_property
    def children(self) -> Mapping[str, "OnDisk"]:
        if self.kind != "folder":
            return {}
        with os.scandir(self.path) as found:
            return {each.name: OnDisk(Path(each), _kind_of(each)) for each in found if not is_litter(each.name)}

    def read(self) -> bytes:
        return os.fsencode(self.path.readlink()) if self.kind == "link" else self.path.read_bytes()


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    return "link" if entry.is_symlink() else "folder" if entry.is_dir() else "file" if entry.is_file() else "other"


@dataclass(slots=True)
class Member:
    """An entry of an archive."""

    kind: Kind = "folder"
    size: int = 0
    is_executable: bool | None = None
    read: Callable[[], bytes] = bytes
    children: dict[str, "Member"] = field(default_factory=dict)
