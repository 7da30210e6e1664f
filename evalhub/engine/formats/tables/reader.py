"""Picks the reader for a file, by its content first and its name second, and cleans what that returns."""

import math
import re
import unicodedata
from collections.abc import Collection
from typing import Any

from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.decoding import decode, first_text, unpack, without_fence
from evalhub.engine.formats.tables.delimited import read_delimited
from evalhub.engine.formats.tables.json_files import read_json
from evalhub.engine.formats.tables.table import (
    MAX_DEPTH,
    MAX_RECORD_BYTES,
    Record,
    Source,
    Table,
    TableError,
    too_large,
)
from evalhub.engine.formats.tables.workbook import read_workbook
from evalhub.engine.formats.tables.yaml_files import read_yaml

_JSON_START = re.compile(r'(?:\s*(?://|#).*\n)*\s*(?:\{\s*["}]|\[\s*[{\]"])')
_YAML_START = re.compile(r"(?:\s*#.*\n)*\s*(?:---|- +[\w\"']+:|\w+: *\n +)")


def read_table(
    source: Source, known: Collection[str], encoding: str = "", sheet: str = "", *, of_questions: bool = False
) -> Table:
    """`known` has the column names that mark a header, as `column_key` gives them. One `of_questions` needs none."""
    try:
        table = _read(source, known, encoding, sheet, of_questions)
        table.records = Spool(Record(each.place, _Cleaner(each.place).clean(each.values)) for each in table.records)
        table.head = _Cleaner("").clean(table.head)
    except TableError as error:
        raise error.naming(source.name) from None
    return table


def _read(source: Source, known: Collection[str], encoding: str, sheet: str, of_questions: bool) -> Table:
    data = unpack(source.data)
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, known, sheet, of_questions)
    notes = [f'It is not a workbook, so the sheet "{sheet}" was not looked for.'] if sheet else []
    text = without_fence(decode(data, encoding, notes))
    if not (start := first_text(text, 4096)):
        raise TableError("", "the file is empty.")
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


class _Cleaner:
    """Makes one record storable, with its accents composed, and refuses one that is too large or too deep."""

    def __init__(self, place: str) -> None:
        self.place = place
        self.size = 0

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
        raise TableError(self.place, f"it holds a value of a type that JSON does not have ({type(value).__name__}).")
