"""Reads Parquet and Arrow into records, a batch at a time. Import it on first use: pyarrow is slow to load."""

import datetime
import decimal
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from evalhub.engine.formats.tables.arrow_sizes import Allowance, batch_rows, check_ipc, repeated_texts
from evalhub.engine.formats.tables.documents import class_name
from evalhub.engine.formats.tables.table import MIB, Record, TableError, WrittenFloat

Labels = dict[str, list[str]]
"""For each column of class numbers, the classes' names."""


def read_parquet(file: bytes | Path, limit: int) -> Iterator[Record]:
    with _opened(file, "Parquet") as stream:
        metadata, allowance = pq.read_metadata(stream), Allowance(limit)
        allowance.check_parquet(metadata)
        reader = pq.ParquetFile(
            stream, metadata=metadata, read_dictionary=repeated_texts(metadata), pre_buffer=False, buffer_size=MIB
        )
        batches = (
            batch
            for group in range(metadata.num_row_groups)
            for batch in reader.iter_batches(batch_rows(metadata.row_group(group)), [group], use_threads=False)
        )
        yield from _records(reader.schema_arrow, batches, allowance)


def read_ipc(file: bytes | Path, limit: int) -> Iterator[Record]:
    """Records of Arrow's file format (Feather), or of its stream format, which `datasets` saves."""
    with _opened(file, "Arrow") as stream:
        is_file = stream.read(6) == b"ARROW1"
        check_ipc(stream, is_file, limit)
        stream.seek(0)
        reader = pa.ipc.open_file(stream) if is_file else pa.ipc.open_stream(stream)
        batches = map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader
        yield from _records(reader.schema, batches, Allowance(limit))


@contextmanager
def _opened(file: bytes | Path, kind: str) -> Iterator[Any]:
    try:
        with pa.OSFile(str(file)) if isinstance(file, Path) else pa.BufferReader(file) as stream:
            yield stream
    except (pa.ArrowException, OSError, OverflowError, ValueError) as error:
        cause = str(error).partition("\n")[0][:200].rstrip(".")
        raise TableError("", f"this {kind} file is cut short or damaged ({cause}). Copy it again.") from None


def _records(schema: Any, batches: Iterator[Any], allowance: Allowance) -> Iterator[Record]:
    if twice := [name for name, count in Counter(schema.names).items() if count > 1]:
        raise TableError("", f'two columns are named "{twice[0]}". Rename or remove one.')
    labels, number = _labels(schema), 0
    names = [name for name in schema.names if not name.startswith("__index_level_")]  # pandas' unnamed index
    for batch in batches:
        batch.validate(full=True)
        allowance.spend(batch := batch.select(names))
        for start in range(0, len(batch), 64):
            columns = {name: _values(batch[name].slice(start, 64), labels.get(name)) for name in names}
            for cells in zip(*columns.values(), strict=True):
                number += 1
                yield Record(f"row {number}", dict(zip(names, cells, strict=True)))


def _labels(schema: Any) -> Labels:
    """The ClassLabel columns, which `datasets` lists in the schema."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {name: list(map(str, each["names"])) for name, each in features.items() if "names" in each}
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}


def _values(column: Any, names: list[str] | None) -> list[Any]:
    kind = column.type
    if pa.types.is_float32(kind):  # as a double, 0.1 would be 0.10000000149011612
        column = column.cast(pa.string()).cast(pa.float64())
    elif getattr(kind, "unit", "") == "ns":  # Python's types hold no nanoseconds
        column = column.cast(_in_microseconds(kind), safe=False)
    values = column.to_pylist(maps_as_pydicts="lossy")
    if names:
        return [class_name(value, names) for value in values]
    return values if pa.types.is_string(kind) or pa.types.is_integer(kind) else list(map(_plain, values))


def _in_microseconds(kind: Any) -> Any:
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")


def _plain(value: Any) -> Any:
    """A value in JSON's types. Bytes that are not text stay, for the row reader to take as an image."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, bytes):
        try:
            return value if b"\0" in value else value.decode()
        except UnicodeDecodeError:
            return value
    if isinstance(value, decimal.Decimal):
        return WrittenFloat(text) if "." in (text := f"{value:f}") else int(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
