"""A file's records, whatever its format, and the limits on them."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, Self

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.spool import Spool

MIB = 1024 * 1024
MAX_FILE_BYTES = 256 * MIB
MAX_RECORD_BYTES = 16 * MIB
MAX_DEPTH = 64
START_BYTES = 4096


class Source:
    """A file's name and content. A local file is read only when its `data` is asked for."""

    def __init__(self, name: str, data: bytes | Path) -> None:
        self.name, self._content = name, data
        self.path = data if isinstance(data, Path) else None
        self.image_files: Callable[[str], bytes] | None = None
        """Gives the images that its rows name by path. By default those in a local file's folder, and else none."""

    @classmethod
    def from_stream(cls, name: str, stream: IO[bytes]) -> Self:
        name = clean_text(name)
        _check_size(name, len(data := stream.read(MAX_FILE_BYTES + 1)))
        return cls(name, data)

    @classmethod
    def from_path(cls, path: Path) -> Self:
        with _opened(path) as stream:
            return cls(clean_text(path.name), path) if path.is_file() else cls.from_stream(path.name, stream)

    @property
    def data(self) -> bytes:
        if isinstance(path := self._content, Path):
            with _opened(path) as stream:
                _check_size(self.name, path.stat().st_size)
                self._content = stream.read(MAX_FILE_BYTES)
        assert isinstance(self._content, bytes)
        return self._content

    @property
    def start(self) -> bytes:
        """Its first bytes, which tell its format."""
        if isinstance(self._content, bytes):
            return self._content[:START_BYTES]
        with _opened(self._content) as stream:
            return stream.read(START_BYTES)

    @property
    def stem(self) -> str:
        return Path(re.sub(r"(?i)\.gz$", "", self.name)).stem

    @property
    def suffix(self) -> str:
        return Path(re.sub(r"(?i)\.gz$", "", self.name)).suffix.lower()


def _check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES // MIB} MiB. Split it into several files.")


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"{clean_text(str(path))} cannot be read: {error.strerror}.") from None


@dataclass(slots=True)
class Record:
    place: str
    values: Any
    has_bytes: bool = False
    """Whether any of its values is a file's bytes, as in Parquet."""
    size: int = 0
    """About how many bytes it holds, once it is cleaned."""


@dataclass(slots=True)
class Table:
    records: Sequence[Record]
    format: str
    head: dict[str, Any] = field(default_factory=dict)
    """In a JSON or YAML document, the keys beside the list of records."""
    notes: list[str] = field(default_factory=list)
    """What was skipped or assumed."""

    @property
    def has_cells(self) -> bool:
        """Whether every value is text, as in a spreadsheet."""
        return not self.format.startswith(("JSON", "YAML", "Parquet", "Arrow"))


class TableError(Exception):
    """A fault in a file whose name the raiser does not know."""

    def __init__(self, place: str, cause: str) -> None:
        self.place, self.cause = place, cause

    def naming(self, name: str) -> InputError:
        return InputError(f"{name}, {self.place}: {self.cause}" if self.place else f"{name}: {self.cause}")


def too_large(place: str) -> TableError:
    cause = f"it is over the limit of {MAX_RECORD_BYTES // MIB} MiB for one row. Shorten it, or leave it out."
    return TableError(place, cause)


class WrittenFloat(float):
    """A number that remembers how it was written, for where it is text: the id 1.10 is not 1.1."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name in its normal form, in which "Ground Truth " and "ground_truth" are the same."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip(" \t\n\ufeff\u200b").casefold())


class Cleaner:
    """Makes one record storable, with its accents composed, and refuses one that is too large or too deep."""

    def __init__(self, place: str) -> None:
        self.place = place
        self.size = 0
        self.binary_size = 0
        """The bytes of files in its cells, such as images, which have limits of their own."""

    def clean(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str):
            self.size += len(value) if value.isascii() else len(value.encode(errors="replace"))
        self.size += 2  # the least that JSON needs for a value and its comma
        if self.size > MAX_RECORD_BYTES:
            raise too_large(self.place)
        if depth > MAX_DEPTH:
            raise TableError(self.place, f"it is nested deeper than the limit of {MAX_DEPTH} levels.")
        if isinstance(value, str):
            return unicodedata.normalize("NFC", clean_text(value))
        if isinstance(value, dict):
            return {self.clean(str(key)): self.clean(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | Spool):
            return [self.clean(item, depth + 1) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            return None
        if value is None or isinstance(value, int | float):
            return value
        if isinstance(value, bytes):
            self.binary_size += len(value) + 1
            return value
        raise TableError(self.place, f"it holds a value of a type that JSON does not have ({type(value).__name__}).")
