"""JSON files by name: the members of a zip or tar archive, whose names are never used as paths, or loose files."""

import io
import shutil
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from evalhub.engine.core.text import clean_text, shorten
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.traces import limits
from evalhub.engine.formats.traces.documents import first_document
from evalhub.engine.formats.traces.zstd import ZstdError, ZstdFile

ZSTD = 93
MAX_EXTRA_BYTES = 16 * 2**20
"""Of a file that an import can do without, such as a test's output. A larger one is passed over."""
_LOCAL_HEADER = struct.Struct("<26xHH")
_DAMAGE = (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, struct.error, OSError, ValueError)


def is_tar(start: bytes) -> bool:
    return start[257:263] in (b"ustar\x00", b"ustar ") and b"\x00" in start[:257]


def repack_tar(stream: IO[bytes], into: IO[bytes]) -> None:
    """Copy the files that imports read from a tar to a zip, since a compressed tar can be read only from its start."""
    unpacked = kept = 0
    try:
        with tarfile.open(fileobj=stream, mode="r|") as tar, zipfile.ZipFile(into, "w") as repacked:
            names: set[str] = set()
            for member in tar:
                limits.check_unpacked(unpacked := unpacked + member.size + tarfile.BLOCKSIZE)
                name = clean_text(member.name).removeprefix("./")
                is_extra = name.endswith("test-stdout.txt") and member.size <= MAX_EXTRA_BYTES
                if not member.isfile() or not (is_extra or name.endswith((".json", "reward.txt"))) or name in names:
                    continue
                if (kept := kept + member.size) > limits.MAX_FILE_BYTES:
                    raise TableError("", f"its JSON is over the limit of {limits.MAX_FILE_BYTES // limits.GIB} GiB.")
                names.add(name)
                with repacked.open(name, "w", force_zip64=True) as copy:
                    shutil.copyfileobj(cast(IO[bytes], tar.extractfile(member)), copy)
    except tarfile.TarError as error:
        raise TableError("", f"the tar archive is cut short or damaged ({error}). Copy it again.") from None


class Archive:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        try:
            self._zip = zipfile.ZipFile(stream)
        except (*_DAMAGE, NotImplementedError):
            raise TableError("", "the zip archive is cut short or damaged. Copy it again.") from None
        # A member that was written twice is the later one.
        self.names = dict.fromkeys(info.filename for info in self._zip.infolist() if not info.is_dir())
        limits.check_unpacked(sum(info.file_size for info in self._zip.infolist()))

    def size(self, name: str) -> int:
        return self._zip.getinfo(name).file_size

    def load(self, name: str) -> Any:
        place = shorten(clean_text(name))
        return first_document(self._read(self._zip.getinfo(name), place), place)

    def extra(self, name: str) -> bytes:
        """The bytes of a member that an import can do without, or none if it is too large or damaged."""
        with suppress(TableError):
            return self._read(self._zip.getinfo(name), "") if self.size(name) <= MAX_EXTRA_BYTES else b""
        return b""

    def _read(self, info: zipfile.ZipInfo, place: str) -> bytes:
        if max(info.file_size, info.compress_size) > limits.MAX_DOCUMENT_BYTES:
            raise limits.too_large(place)
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, ZSTD):
            raise TableError(place, "it has a password, or is compressed with neither deflate nor zstd.")
        try:
            if info.compress_type != ZSTD:
                with self._zip.open(info) as member:
                    return member.read(info.file_size + 1)
            # zipfile lacks zstd before Python 3.14, and from then on stops at the first of several frames.
            self._stream.seek(info.header_offset)
            self._stream.seek(sum(_LOCAL_HEADER.unpack(self._stream.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
            data = ZstdFile(io.BytesIO(self._stream.read(info.compress_size))).read(info.file_size + 1)
            if len(data) != info.file_size or zlib.crc32(data) != info.CRC:
                raise zipfile.BadZipFile("its size or checksum is wrong")
        except (*_DAMAGE, NotImplementedError) as error:
            raise TableError(place, f"this part of the archive is damaged ({shorten(str(error))}).") from None
        return data


class Folder:
    """Files that were given together, read by name as the members of an `Archive` are."""

    def __init__(self, paths: Mapping[str, Path]) -> None:
        self.names = paths

    def load(self, name: str) -> Any:
        try:
            if self.names[name].stat().st_size > limits.MAX_DOCUMENT_BYTES:
                raise limits.too_large(shorten(name))
            return first_document(self.names[name].read_bytes(), shorten(name))
        except OSError as error:
            raise TableError(shorten(name), f"it cannot be read: {error.strerror}.") from None

    def extra(self, name: str) -> bytes:
        with suppress(OSError):
            return self.names[name].read_bytes() if self.fits_as_extra(name) else b""
        return b""

    def fits_as_extra(self, name: str) -> bool:
        with suppress(OSError):
            return self.names[name].stat().st_size <= MAX_EXTRA_BYTES
        return False
