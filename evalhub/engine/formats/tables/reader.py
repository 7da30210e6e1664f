"""Picks the reader for a file, by its content first and its name second, and cleans what that returns."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.decoding import decode, unpack, without_fence
from evalhub.engine.formats.tables.delimited import read_delimited
from evalhub.engine.formats.tables.json_files import read_json
from evalhub.engine.formats.tables.large_lines import has_embedded_images, large_lines
from evalhub.engine.formats.tables.table import MAX_FILE_BYTES, MIB, Cleaner, Record, Source, Table, TableError
from evalhub.engine.formats.tables.workbook import read_workbook
from evalhub.engine.formats.tables.yaml_files import read_yaml

_OPENING = re.compile(r"\s*+(.{1,4096})", re.DOTALL)  # unlike `str.lstrip`, it does not copy the rest of the file
_JSON_START = re.compile(r'(?:\s*(?://|#).*\n)*\s*(?:\{\s*["}]|\[\s*[{\]"])')
_YAML_START = re.compile(r"(?:\s*#.*\n)*\s*(?:---|- +[\w\"']+:|\w+: *\n +)")
MAX_PUBLISHED_BYTES = 2048 * MIB
"""The limit on a data set that is read from the disk where it lies, in place of that on an upload."""
_MAX_RATIO = 20
"""How many times its own size a local Parquet or Arrow file may unpack to, past the limit on an upload."""
_ARROW_STARTS = {b"PAR1": "Parquet", b"ARROW1": "Arrow", b"\xff\xff\xff\xff": "Arrow"}


def read_table(
    source: Source, known: Collection[str], encoding: str = "", sheet: str = "", *, of_questions: bool = False
) -> Table:
    """Read a file's records. `known` has the `column_key`s that mark a header, which one `of_questions` may lack."""
    table, records = _opened(source, known, encoding, sheet, of_questions)
    table.records = spooled(records)
    return table


def open_table(
    path: Path, known: Collection[str], encoding: str = "", sheet: str = ""
) -> tuple[Table, Iterator[Record]]:
    """A data set's file as a table without records, and its records, which are read as they are asked for."""
    source = Source.from_path(path)
    if (size := path.stat().st_size) > MAX_PUBLISHED_BYTES:
        raise InputError(f"{source.name} is over the limit of {MAX_PUBLISHED_BYTES // MIB:,} MiB. Split it.")
    if size > MAX_FILE_BYTES and not _arrow_kind(source.start) and not has_embedded_images(path):
        source = Source(source.name, path.read_bytes())
    return _opened(source, known, encoding, sheet, True)


def spooled(records: Iterable[Record]) -> Spool[Record]:
    spool = Spool[Record]()
    for record in records:
        spool.append(record, record.size)
    return spool


def _opened(
    source: Source, known: Collection[str], encoding: str, sheet: str, of_questions: bool
) -> tuple[Table, Iterator[Record]]:
    try:
        if source.path and (kind := _arrow_kind(source.start)):
            return Table([], kind), _cleaned(source.name, _arrow_records(kind, source.path))
        if source.path and has_embedded_images(source.path):
            table = Table([], "JSON Lines")
            return table, _cleaned(source.name, large_lines(source.path, encoding, table.notes))
        if kind := _arrow_kind(data := unpack(source.data)):
            return Table([], kind), _cleaned(source.name, _arrow_records(kind, data))
        table = _read(source, data, known, encoding, sheet, of_questions)
        head = Cleaner("").clean(table.head)
    except TableError as error:
        raise error.naming(source.name) from None
    return replace(table, records=[], head=head), _cleaned(source.name, table.records)


def _cleaned(name: str, records: Iterable[Record]) -> Iterator[Record]:
    try:
        for each in records:
            values = (cleaner := Cleaner(each.place)).clean(each.values)
            yield Record(each.place, values, cleaner.binary_size > 0, cleaner.size + cleaner.binary_size)
    except TableError as error:
        raise error.naming(name) from None


def _arrow_kind(start: bytes) -> str:
    return next((kind for mark, kind in _ARROW_STARTS.items() if start.startswith(mark)), "")


def _arrow_records(kind: str, file: bytes | Path) -> Iterator[Record]:
    from evalhub.engine.formats.tables.arrow import read_ipc, read_parquet

    limit = max(
        MAX_FILE_BYTES, min(MAX_PUBLISHED_BYTES, file.stat().st_size * _MAX_RATIO if isinstance(file, Path) else 0)
    )
    return read_parquet(file, limit) if kind == "Parquet" else read_ipc(file, limit)


def _read(source: Source, data: bytes, known: Collection[str], encoding: str, sheet: str, of_questions: bool) -> Table:
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, known, sheet, of_questions)
    notes = [f'It is not a workbook, so the sheet "{sheet}" was not looked for.'] if sheet else []
    text = without_fence(decode(data, encoding, notes))
    if not (opening := _OPENING.match(text)):
        raise TableError("", "the file is empty.")
    start = opening[1]
    if re.match(r"<(!doctype|html|\?xml)", start, re.IGNORECASE):
        raise TableError("", "this is a web page or XML. If you downloaded it, fetch the raw file instead.")
    if text.startswith("version https://git-lfs"):
        raise TableError("", "this is a Git LFS pointer, and not the file itself. Run: git lfs pull")
    if source.suffix in (".yaml", ".yml"):
        is_json_lines = re.match(r'\s*\{".*\}\n\{"', start)
        table = read_json(text, known) if is_json_lines else read_yaml(text, known)
    elif _JSON_START.match(start) or source.suffix in (".json", ".jsonl", ".ndjson"):
        table = read_json(text, known)
    elif source.suffix not in (".csv", ".tsv") and _YAML_START.match(start):
        table = read_yaml(text, known)
    else:
        table = read_delimited(text, known, source.suffix, of_questions)
    table.notes[:0] = notes
    return table
