"""Measures Parquet and Arrow data before it is unpacked. A few kilobytes of either can stand for gigabytes."""

import struct
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from evalhub.engine.formats.tables.table import MIB, TableError

MAX_ROWS = 2_000_000
_VALUE_BYTES = 8
"""What each value counts as, besides its text."""
_BATCH_BYTES = 256 * MIB


def _over(limit: int) -> TableError:
    return TableError("", f"unpacked, it is over the limit of {limit // MIB:,} MiB. Split it.")


class Allowance:
    """The rows and unpacked bytes that a file has used of its limits."""

    def __init__(self, limit: int) -> None:
        self._limit, self._rows, self._bytes = limit, 0, 0

    def check_parquet(self, metadata: Any) -> None:
        """Refuse a file whose footer shows it to be over a limit."""
        chunks = [chunk for group in range(metadata.num_row_groups) for chunk in _chunks(metadata.row_group(group))]
        sizes = (max(chunk.total_uncompressed_size, chunk.num_values * _VALUE_BYTES) for chunk in chunks)
        self._check(metadata.num_rows, sum(sizes))

    def spend(self, batch: Any) -> None:
        self._rows += len(batch)
        self._check(self._rows, self._bytes)
        self._bytes += sum(self._size(column) for column in batch.columns)
        self._check(self._rows, self._bytes)

    def _check(self, rows: int, size: int) -> None:
        if rows > MAX_ROWS:
            raise TableError("", f"it is over the limit of {MAX_ROWS:,} rows. Split it.")
        if size > self._limit:
            raise _over(self._limit)

    def _size(self, array: Any) -> int:
        """An array's bytes, with a shared value counted each time that it is used."""
        kind, least = array.type, len(array) * _VALUE_BYTES
        self._check(0, least)
        if isinstance(kind, pa.BaseExtensionType):
            return self._size(array.storage)
        if pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind):
            if pa.types.is_dictionary(kind) and _is_text(kind.value_type):
                return least + (pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
            shared = array.dictionary if pa.types.is_dictionary(kind) else array.values
            return len(array) * max((self._size(shared.slice(at, 1)) for at in range(len(shared))), default=0)
        if pa.types.is_struct(kind):
            return least + sum(self._size(array.field(index)) for index in range(kind.num_fields))
        if pa.types.is_map(kind):
            return least + self._size(array.keys) + self._size(array.items)
        if pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind) or pa.types.is_union(kind):
            raise TableError("", f"a column is of the type {str(kind)[:60]}, which is not read. Save it as Parquet.")
        if pa.types.is_nested(kind):
            return least + self._size(array.flatten())
        if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
            # Views may overlap. Each is 16 bytes, and starts with its length.
            views = memoryview(array.buffers()[1]).cast("B")[array.offset * 16 : (array.offset + len(array)) * 16]
            return least + sum(views.cast("I")[::4])
        return max(least, array.nbytes)


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def _chunks(group: Any) -> list[Any]:
    return [group.column(index) for index in range(group.num_columns)]


def batch_rows(group: Any) -> int:
    """How many rows of a Parquet row group to read at once. Each may repeat a value as large as its whole column."""
    return max(1, min(1024, _BATCH_BYTES // max(1, sum(chunk.total_uncompressed_size for chunk in _chunks(group)))))


def repeated_texts(metadata: Any) -> list[str]:
    """The columns whose lists hold very many texts. They are read as dictionaries, to be measured unexpanded."""
    chunks = (chunk for group in range(metadata.num_row_groups) for chunk in _chunks(metadata.row_group(group)))
    return sorted(
        {
            chunk.path_in_schema
            for chunk in chunks
            if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page and "." in chunk.path_in_schema
            if chunk.num_values > metadata.num_rows
        }
    )


def check_ipc(stream: Any, is_file: bool, limit: int) -> None:
    """Refuse Arrow data whose buffers unpack to more than `limit`. pyarrow would allocate whatever they claim."""
    stream.seek(0)
    start = stream.read(128)
    stream.seek(max(start.find(b"\xff\xff\xff\xff"), 8) if is_file else 0)
    total = 0
    try:
        for message in pa.ipc.MessageReader.open_stream(stream):
            if (total := total + _unpacked_size(message)) > limit:
                raise _over(limit)
    except struct.error:
        raise ValueError("a batch's header is cut short") from None


def _unpacked_size(message: Any) -> int:
    """The size of a batch's buffers. A compressed one starts with its own; the message's flatbuffer says where."""
    if message.type not in ("record batch", "dictionary"):
        return 0
    header = message.metadata.to_pybytes()

    def number(code: str, at: int) -> int:
        return int(struct.unpack_from(f"<{code}", header, at)[0])

    def member(table: int, index: int) -> int:
        fields = table - number("i", table)
        offset = number("H", fields + 4 + 2 * index) if 4 + 2 * index < number("H", fields) else 0
        return offset and table + offset + number("I", table + offset)

    batch = member(number("I", 0), 2)
    batch = member(batch, 1) if message.type == "dictionary" else batch
    if not member(batch, 3):  # no compression
        return int(message.body.size)
    buffers = member(batch, 2)
    places = (struct.unpack_from("<qq", header, buffers + 4 + 16 * index) for index in range(number("I", buffers)))
    return sum(max(size, struct.unpack_from("<q", message.body, at)[0]) for at, size in places if size)
