"""Picks the reader for a file, by its content first and its name second, and cleans what that returns."""

import re
from collections.abc import Collection

from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.decoding import decode, unpack, without_fence
from evalhub.engine.formats.tables.delimited import read_delimited
from evalhub.engine.formats.tables.json_files import read_json
from evalhub.engine.formats.tables.table import Cleaner, Record, Source, Table, TableError
from evalhub.engine.formats.tables.workbook import read_workbook
from evalhub.engine.formats.tables.yaml_files import read_yaml

_OPENING = re.compile(r"\s*+(.{1,4096})", re.DOTALL)  # unlike `str.lstrip`, it does not copy the rest of the file
_JSON_START = re.compile(r'(?:\s*(?://|#).*\n)*\s*(?:\{\s*["}]|\[\s*[{\]"])')
_YAML_START = re.compile(r"(?:\s*#.*\n)*\s*(?:---|- +[\w\"']+:|\w+: *\n +)")


def read_table(
    source: Source, known: Collection[str], encoding: str = "", sheet: str = "", *, of_questions: bool = False
) -> Table:
    """Read a file's records. `known` has the `column_key`s that mark a header, which one `of_questions` may lack."""
    try:
        table = _read(source, known, encoding, sheet, of_questions)
        table.records = Spool(Record(each.place, Cleaner(each.place).clean(each.values)) for each in table.records)
        table.head = Cleaner("").clean(table.head)
    except TableError as error:
        raise error.naming(source.name) from None
    return table


def _read(source: Source, known: Collection[str], encoding: str, sheet: str, of_questions: bool) -> Table:
    data = unpack(source.data)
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
