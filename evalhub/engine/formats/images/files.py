"""Where the images that a suite names by path are found: in its own folder, or in a zip file that is sent with it.

Each function raises `ValueError` with a phrase that follows the image's name.
"""

import io
import posixpath
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Self

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.images.checking import MAX_IMAGE_BYTES, check_bytes
from evalhub.engine.formats.tables.table import MIB

MAX_ARCHIVE_BYTES = 2048 * MIB
"""Of a zip file's members together, unpacked."""
NEEDS_FILES = "is a path, and a server opens none"
"""The words at which a client sends the files."""
ImageFiles = Callable[[str], bytes]
"""Gives the bytes of the file that a row names."""


def no_files(name: str) -> bytes:
    raise ValueError(
        f"{NEEDS_FILES}. Give a data URL, send a zip file of the images with the suite, "
        "or add the suite from the command line"
    )


def read_file(path: Path) -> bytes:
    try:
        check_bytes(path.stat().st_size)
        if not path.is_file():
            raise ValueError("is not a file")
        return path.read_bytes()
    except OSError as error:
        raise ValueError(f"cannot be read ({error.strerror}: {path})") from None


class Folder:
    """The files in a folder and below it. A link that leads out of it is not followed."""

    def __init__(self, folder: Path, base: Path | None = None, way_out: str = "Copy it there") -> None:
        """Paths start at `base`, which is `folder` or lies inside it. `way_out` is the advice on one that leads out."""
        self._folder, self._base, self._way_out = folder.resolve(), (base or folder).resolve(), way_out

    @classmethod
    def of(cls, data: Path) -> Self:
        """A folder of rows, or the folder of a file of them."""
        return cls(data if data.is_dir() else data.parent)

    def __call__(self, name: str) -> bytes:
        # A suite's text has its accents composed, and may have been written on Windows.
        spellings = (name, name.replace("\\", "/"), unicodedata.normalize("NFD", name))
        try:
            paths = [(self._base / each).resolve() for each in spellings]
            if not all(path.is_relative_to(self._folder) for path in paths):
                raise ValueError(f"lies outside the suite's folder, {self._folder}. {self._way_out}")
            return read_file(next(filter(Path.exists, paths), paths[0]))
        except (OSError, RuntimeError) as error:  # a name that is too long, or a loop of links
            raise ValueError(f"cannot be read ({getattr(error, 'strerror', error)})") from None


class Archive:
    """The members of a zip file, by their paths. Nothing is unpacked to disk."""

    def __init__(self, name: str, file: Path | bytes | IO[bytes]) -> None:
        try:
            self._name, self._zip = name, zipfile.ZipFile(io.BytesIO(file) if isinstance(file, bytes) else file)
        except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
            raise InputError(f"{name} cannot be read as a zip file. Zip the folder that holds the images.") from None
        members = [each for each in self._zip.infolist() if not each.is_dir()]
        if sum(each.file_size for each in members) > MAX_ARCHIVE_BYTES:
            raise InputError(f"{name}: unpacked, it is over the limit of {MAX_ARCHIVE_BYTES // MIB:,} MiB.")
        self._members = {_normal(each.filename): each for each in members}
        tops = {path.partition("/")[0] for path in self._members} - {"__MACOSX"}
        self._top = tops.pop() if len(tops) == 1 else ""  # the folder that was zipped

    def __call__(self, name: str) -> bytes:
        if not (member := self._members.get(_normal(name)) or self._members.get(_normal(f"{self._top}/{name}"))):
            raise ValueError(f"is not in {self._name}")
        check_bytes(member.file_size)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
            raise ValueError(f"is compressed in {self._name} by another method than deflate. Zip it again")
        try:
            with self._zip.open(member) as file:
                return file.read(MAX_IMAGE_BYTES)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
            raise ValueError(f"is damaged in {self._name}, or has a password. Zip it again") from None


def _normal(path: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/"))


class Packing:
    """Reads files through `files`, and writes each to a zip file, for a server to read as an `Archive`."""

    def __init__(self, files: ImageFiles, archive: zipfile.ZipFile) -> None:
        self._files, self._zip = files, archive
        self._names: set[str] = set()

    def __call__(self, name: str) -> bytes:
        data = self._files(name)
        if _normal(name) not in self._names:
            self._names.add(_normal(name))
            self._zip.writestr(zipfile.ZipInfo(_normal(name)), data)
        return data
