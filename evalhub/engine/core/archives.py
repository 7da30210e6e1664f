"""A folder's files as one value, such as a task's tests."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class Archive:
    data: bytes = field(repr=False)
    """An uncompressed tar file, named from the folder. The same files always give the same bytes."""

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()
