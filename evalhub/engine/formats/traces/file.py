"""A trace file, read as a stream of records whatever its compression and encoding."""

import codecs
import gzip
import io
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self, TypeVar, cast

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.tables.decoding import other_format, unicode_encoding
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.traces import limits
from evalhub.engine.formats.traces.archive import Archive, is_tar, repack_tar
from evalhub.engine.formats.traces.documents import values
from evalhub.engine.formats.traces.loose import as_dict
from evalhub.engine.formats.traces.zstd import ZstdError, ZstdFile

T = TypeVar("T")
COMPANION = "metadata.json"
"""The file that describes a trace file, if the user gave it or it lies beside it. ARE and lm-eval name theirs apart."""
LM_EVAL_SAMPLES = re.compile(r"(.*/)?samples_([^/]+)_(\d{4}-\d\d-\d\dT[\d:.-]*\d)\.jsonl(?:\.gz|\.zst)?")
"""The name of lm-eval's samples file. The groups are the folder, the task and the time."""
_ARE_TRACE = re.compile(r"(.*?)(?:(?:standard|agent2agent|noise)/\w+/)?(hf|lite)/([^/]+_[0-9a-f]{8}\.json)")
_ARE_EXPORT = re.compile(r"(.*/)scenario_[^/]+_[0-9a-f]{8}\.json")
_START = 4096
_BLOCK = 2**16
_DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, ZstdError)
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf|\s)*(?:\{\s*[\"}]|\[\s*[\[\]{]|[\[{]?\s*\Z)")
_ENDINGS = re.compile(r"(?i)(\.(gz|zst|jsonl?|ndjson|traj|eval|eval_results|csv|tsv|xlsx|ya?ml|txt))+$")


def companion_of(name: str) -> str:
    if found := _ARE_TRACE.fullmatch(name):
        return f"{name[: found.start(2)]}lite/{found[3]}"
    if found := LM_EVAL_SAMPLES.fullmatch(name):
        return f"{found[1] or ''}results_{found[3]}.json"
    return "".join(name.rpartition("/")[:2]) + COMPANION


def family_of(name: str) -> str:
    """The key shared by files that make one run, such as ARE's traces in a run folder. For most, it is their name."""
    found = _ARE_TRACE.fullmatch(name) or _ARE_EXPORT.fullmatch(name)
    return f"{found[1]}/" if found else name


class TraceFile:
    """An open trace file, as a context manager. Its records can be read once."""

    def __init__(
        self, path: Path, name: str = "", companion: Path | None = None, on_progress: Callable[[float], object] = bool
    ) -> None:
        self.path, self.name = path, clean_text(name or path.name)
        self.place = ""
        """Where reading has got to, for messages."""
        self.archive: Archive | None = None
        self.folder: Mapping[str, Path] = {}
        """The files of the folder that this one stands for, as for a Harbor job, by name."""
        self.logs: Mapping[str, Path] = {}
        """The files of OTLP log records that were given with it, by name."""
        self.first: Any = None
        """The first JSON value, or None if the file is not JSON."""
        self.other_format = self.first_line = ""
        self._companion, self._on_progress = companion, on_progress
        self._values: Iterator[tuple[str, Any]] = iter(())
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        try:
            self._size = self.path.stat().st_size
            self._raw = self._opened.enter_context(self.path.open("rb"))
        except OSError as error:
            raise InputError(f"{self.name} cannot be read: {error.strerror}.") from None
        with self._opened:  # which closes the file if its start cannot be read
            self._values = self._guarded(self._open())
            if first := next(self._values, None):
                self.first, self._values = first[1], chain([first], self._values)
            self._opened = self._opened.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.close()

    def _open(self) -> Iterator[tuple[str, Any]]:
        if self._size > limits.MAX_FILE_BYTES:
            raise TableError("", f"it is over the limit of {limits.MAX_FILE_BYTES // limits.GIB} GiB. Split it.")
        start = _peek(stream := _decompressed(self._raw))
        if is_tar(start):
            repack_tar(stream, repacked := self._opened.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
            self.archive = Archive(repacked)
            return
        if start.startswith(b"PK\x03\x04"):
            self.archive = Archive(stream)
            return
        self.other_format = other_format(start)
        if (encoding := unicode_encoding(start)) not in ("", "utf-8-sig"):
            start = _after_blank_lines(cast(IO[bytes], _Recoded(stream, encoding)))
            stream.seek(0)
            stream = cast(IO[bytes], _Recoded(stream, encoding))
        elif not start.removeprefix(codecs.BOM_UTF8).strip():
            start = _after_blank_lines(stream)
            stream.seek(0)
        self.first_line = start.decode("utf-8-sig", "replace").strip().partition("\n")[0]
        if _JSON_START.match(start):
            if not (first := next(pairs := values(stream), None)):
                raise TableError("", "the file is empty.")
            yield first
            yield from pairs

    def _guarded(self, pairs: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
        try:
            yield from pairs
        except TableError as error:
            raise error.naming(self.name) from None
        except _DAMAGE as error:
            raise InputError(f"{self.name}: the compressed data is cut short or damaged ({error}).") from None
        except UnicodeError:
            raise InputError(f"{self.name}: the text is cut short, or is not in the encoding of its start.") from None

    @property
    def stem(self) -> str:
        return _ENDINGS.sub("", PurePosixPath(self.name).name) or self.name

    @property
    def head(self) -> dict[str, Any]:
        """The first record: the first value, or the first item if that is a list."""
        return as_dict(self.first[0] if isinstance(self.first, list) and self.first else self.first)

    def values(self) -> Iterator[Any]:
        for place, value in self._values:
            self.place = place
            if not isinstance(value, list) and self._raw.tell() < self._size:
                self._on_progress(self._raw.tell() / self._size)
            yield value

    def records(self) -> Iterator[dict[str, Any]]:
        """Each object, on a line of its own or in a list."""
        for value in self.values():
            for record in self.each(value, "record") if isinstance(value, list) else [value]:
                if not isinstance(record, dict):
                    raise self.fault("this should be a JSON object.")
                yield record

    def each(self, items: Sequence[T], noun: str) -> Iterator[T]:
        """Go through a list that is in memory, and keep the place and the progress up to date."""
        for number, item in enumerate(items, 1):
            self.place = f"{noun} {number}"
            self._on_progress(number / len(items) * (1 if self.archive else self._raw.tell() / self._size))
            yield item

    def companion(self) -> dict[str, Any]:
        if self._companion is None:
            return {}
        with TraceFile(self._companion, companion_of(self.name)) as file:
            return file.head

    def fault(self, cause: str) -> InputError:
        return TableError(self.place, cause).naming(self.name)


def start_of(path: Path) -> str:
    """The first of a file's text, without parsing it. It is empty for a file that cannot be read."""
    try:
        with path.open("rb") as raw:
            start = _peek(_decompressed(raw))
    except (*_DAMAGE, OSError):
        return ""
    return start.decode(unicode_encoding(start) or "utf-8", "ignore")


def _decompressed(stream: IO[bytes]) -> IO[bytes]:
    if (mark := _peek(stream)).startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=stream))
    return cast(IO[bytes], ZstdFile(stream)) if mark.startswith(b"\x28\xb5\x2f\xfd") else stream


def _peek(stream: IO[bytes]) -> bytes:
    start = stream.read(_START)
    stream.seek(0)
    return start


def _after_blank_lines(stream: IO[bytes]) -> bytes:
    """The first text of a stream, which is empty if there is none within the limit for a document."""
    for _ in range(limits.MAX_DOCUMENT_BYTES // _BLOCK):
        if not (block := stream.read(_BLOCK)):
            break
        if found := block.removeprefix(codecs.BOM_UTF8).lstrip():
            return (found + stream.read(_START))[:_START]
    return b""


class _Recoded(io.RawIOBase):
    """UTF-16 or UTF-32, read as UTF-8."""

    def __init__(self, stream: IO[bytes], encoding: str) -> None:
        self._stream, self._decoder = stream, codecs.getincrementaldecoder(encoding)()

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        return self._decoder.decode(data, final=not data).encode()
