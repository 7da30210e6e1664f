"""A folder's files as one value, such as a task's tests."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from typing import Self

FetchArchive = Callable[[str], bytes]
"""Gives the tar file with a digest."""


class Archive:
    """An uncompressed tar file, named from the folder. The same files always give the same bytes."""

    def __init__(self, data: bytes) -> None:
        self._read = lambda: data

    @classmethod
    def named(cls, digest: str, fetch: FetchArchive) -> Self:
        """One that is fetched each time that its `data` is asked for."""
        archive = cls(b"")
        archive.digest, archive._read = digest, lambda: fetch(digest)
        return archive

    @property
    def data(self) -> bytes:
        return self._read()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Archive) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"[archive {self.digest[:8]}]"
