"""A zip or tar file as a tree of entries. Nothing is written under a name that the file gives."""

import gzip
import io
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, cast

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.spool import Scratch
from evalhub.engine.formats.tasks.entries import Kind, Member, is_litter
from evalhub.engine.formats.tasks.files import MAX_DEPTH
from evalhub.engine.tasks.held import MAX_ARCHIVE_BYTES, MAX_TOTAL_BYTES, MIB

MAX_MEMBERS = 200_000
_HEADER_BYTES = 4096
"""What a tar file's headers may take for each member, on average."""
_UNIX = 3
_IS_UTF8 = 0x800


def tree_of(name: str, stream: IO[bytes]) -> Member:
    tree = _Tree(name)
    with reading(name):
        start = stream.read(2)
        stream.seek(0)
        if start == b"PK":
            _add_zip(tree, zipfile.ZipFile(stream))
        else:
            _add_tar(
                tree, cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb")) if start == b"\x1f\x8b" else stream
            )
    return tree.root


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, RuntimeError, ValueError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
        cause = f"cannot be read as a zip or tar file ({shorten(str(error), 100)})"
        raise InputError(f"{name} {cause}. Pack the tasks again, with no password.") from None


class _Tree:
    def __init__(self, name: str) -> None:
        self.name, self.root, self._size, self._count = name, Member(), 0, 0

    def count(self, size: int, entries: int = 1) -> None:
        self._size, self._count = self._size + size, self._count + entries
        if self._size > MAX_TOTAL_BYTES or self._count > MAX_MEMBERS:
            limit = f"{MAX_TOTAL_BYTES // MIB:,} MiB or {MAX_MEMBERS:,} files"
            raise InputError(f"{self.name}: unpacked, it is over the limit of {limit}. Split it.")

    def add(self, path: str, member: Member) -> None:
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if ".." in parts or path.startswith("/") or len(parts) > MAX_DEPTH:
            fault = f"is over {MAX_DEPTH} folders deep" if len(parts) > MAX_DEPTH else "leads out of the archive"
            raise InputError(f'{self.name}: the path "{shorten(path, 80)}" {fault}. Pack the tasks\' folder itself.')
        if not parts or any(map(is_litter, parts)):
            return
        folder = self.root
        for part in parts[:-1]:
            if part not in folder.children:
                self.count(0)
            if (folder := folder.children.setdefault(part, Member())).kind != "folder":
                raise InputError(f'{self.name}: "{shorten(path, 80)}" lies inside a link or a file. Pack it again.')
        if member.kind != "folder" or parts[-1] not in folder.children:
            folder.children[parts[-1]] = member


def _add_zip(tree: _Tree, archive: zipfile.ZipFile) -> None:
    tree.count(sum(info.file_size for info in archive.infolist()), len(archive.infolist()))
    for info in archive.infolist():
        mode = info.external_attr >> 16 if info.create_system == _UNIX else 0
        path = _name_of(info) if mode else _name_of(info).replace("\\", "/")
        kind: Kind = "folder" if path.endswith("/") else "link" if stat.S_ISLNK(mode) else "file"
        read = partial(read_member, tree.name, archive, info)
        tree.add(path, Member(kind, info.file_size, bool(mode & 0o100) if mode else None, read))


def _name_of(info: zipfile.ZipInfo) -> str:
    """A member's name. zip on Linux and macOS writes UTF-8 without saying so."""
    try:
        return info.filename if info.flag_bits & _IS_UTF8 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def read_member(name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with reading(name):
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
            raise ValueError("it is compressed by another method than deflate")
        with archive.open(info) as member:
            return member.read(info.file_size + 1)


class _Bounded(io.RawIOBase):
    """A stream that counts what is read, and gives no more than is `allowed`, whatever a header says."""

    def __init__(self, stream: IO[bytes], tree: _Tree) -> None:
        self._stream, self._tree, self.allowed = stream, tree, MIB

    def read(self, size: int = -1) -> bytes:
        self._tree.count(len(data := self._stream.read(size)), 0)
        if (allowed := self.allowed - len(data)) < 0:
            raise ValueError("a header is too long")
        self.allowed = allowed
        return data


def _add_tar(tree: _Tree, stream: IO[bytes]) -> None:
    scratch, files, bounded = Scratch(), dict[str, Member](), _Bounded(stream, tree)
    with tarfile.open(fileobj=cast(Any, bounded), mode="r|", encoding="utf-8") as archive:
        for info in archive:
            tree.count(0)
            if info.size > MAX_ARCHIVE_BYTES:
                limit = f"the limit of {MAX_ARCHIVE_BYTES // MIB} MiB"
                raise InputError(f'{tree.name}: "{shorten(info.name, 80)}" is over {limit}. Pack it without that.')
            bounded.allowed = min(bounded.allowed + _HEADER_BYTES, MIB) + info.size
            cast(Any, archive).members.clear()
            if info.isfile():
                tree.count(info.size if info.issparse() else 0, 0)
                place = scratch.write(cast(IO[bytes], archive.extractfile(info)).read())
                member = Member("file", info.size, bool(info.mode & 0o100), partial(scratch.read, *place))
                files[info.name] = member
            elif info.issym():
                member = Member("link", len(info.linkname), None, partial(info.linkname.encode, errors="replace"))
            elif info.islnk() and info.linkname in files:
                member = files[info.linkname]
            else:
                member = Member("folder" if info.isdir() else "other")
            tree.add(info.name, member)
        # tarfile stops without a word at a file that ends between two members, and gzip checks its sum at the end.
        if not (rest := cast(Any, archive.fileobj).read(tarfile.BLOCKSIZE)) or any(rest):
            raise EOFError("it is cut short")
        stream.read(MIB)
