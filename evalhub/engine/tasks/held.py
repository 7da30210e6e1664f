"""Tasks' archives outside the database: compressed, in a temporary file."""

import hashlib
import io

from evalhub.engine.formats.spool import Scratch, Shared
from evalhub.engine.formats.traces import zstd

MIB = 2**20
MAX_ARCHIVE_BYTES = 128 * MIB
"""Of one folder of a task, such as environment/ or tests/, as a tar file."""
MAX_TOTAL_BYTES = 4096 * MIB
"""Of the tasks that are read together."""


class HeldArchives(Shared):
    """Tar files by their digests. They last as long as any scenario that refers to this object."""

    def __init__(self) -> None:
        self._file, self._places = Scratch(), dict[str, tuple[int, int]]()
        self.size = 0
        """The bytes of all that was added, before compression."""

    def add(self, data: bytes) -> str:
        """Hold a tar file, and return its digest."""
        self.size += len(data)
        if (digest := hashlib.sha256(data).hexdigest()) not in self._places:
            self.keep(digest, zstd.compress(data))
        return digest

    def add_compressed(self, compressed: bytes) -> str:
        """Hold a compressed tar file from outside, and return its digest. Raises `ValueError` if it is not one."""
        try:
            data = zstd.ZstdFile(io.BytesIO(compressed)).read(MAX_ARCHIVE_BYTES + 1)
        except (EOFError, zstd.ZstdError):
            raise ValueError("a task's files are damaged") from None
        if len(data) > MAX_ARCHIVE_BYTES or self.size + len(data) > MAX_TOTAL_BYTES:
            limits = f"{MAX_ARCHIVE_BYTES // MIB} MiB for one folder, or {MAX_TOTAL_BYTES // MIB:,} MiB in all"
            raise ValueError(f"the tasks' files are over the limit of {limits}")
        return self.add(data)

    def keep(self, digest: str, compressed: bytes) -> None:
        """Hold what `compressed` once gave for this digest."""
        self._places[digest] = self._file.write(compressed)

    def compressed(self, digest: str) -> bytes:
        return self._file.read(*self._places[digest])

    def __contains__(self, digest: str) -> bool:
        return digest in self._places

    def __call__(self, digest: str) -> bytes:
        return zstd.decompress(self.compressed(digest))
