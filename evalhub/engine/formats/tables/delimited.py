"""CSV and TSV, with whichever separator the header uses."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.grid import HEADER_SEARCH_ROWS, GridRow, find_header, to_records
from evalhub.engine.formats.tables.table import MAX_RECORD_CHARACTERS, MIB, Table, TableError

SEPARATORS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}


def read_delimited(text: str, known: Collection[str], suffix: str) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        usual = "\t" if suffix in (".tsv", ".tab") else ","
        separator = max(SEPARATORS, key=lambda option: (*_header_fit(text, option, known), option == usual))
    table = Table([], SEPARATORS.get(separator, "CSV"))
    try:
        rows: Sequence[GridRow] = Spool(_rows(text, separator))
    except TableError:
        # Much TSV is written with no quoting at all, so a cell may just begin with a quotation mark.
        lines = [line.split("\t") for line in text.split("\n")]
        rows = [(number, cells) for number, cells in enumerate(lines, 1) if "".join(cells).strip()]
        widths = {len(cells) for _, cells in rows[find_header(rows, known)[0] :]}
        if separator != "\t" or len(widths) > 1 or len(text) > MAX_RECORD_CHARACTERS * len(rows):
            raise
        table.notes.append("Quotation marks were read as ordinary text, because they do not enclose whole cells.")
    advice = f"Put double quotes around a cell that contains {'a tab' if separator == chr(9) else repr(separator)}."
    table.records = to_records(rows, known, table.notes, advice)
    return table


def _header_fit(text: str, separator: str, known: Collection[str]) -> tuple[int, int]:
    rows: list[GridRow] = []
    with suppress(TableError):
        for row in _rows(text[:MIB], separator, strict=False):
            rows.append(row)
            if len(rows) == HEADER_SEARCH_ROWS:
                break
    at, recognised = find_header(rows, known)
    return recognised, len(rows[at][1]) if rows else 0


def _rows(text: str, separator: str, strict: bool = True) -> Iterator[GridRow]:
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))  # a StringIO would take four bytes a character
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if any(cell.strip() for cell in cells):
                yield number, cells
    except csv.Error as error:
        if "field limit" in str(error):
            cause = (
                f"a cell is over the limit of {MAX_RECORD_CHARACTERS // MIB} MiB, or a quotation mark is not closed."
            )
        elif "end of data" in str(error):
            cause = "a quotation mark opens a cell and is never closed. The file may be cut short."
        else:
            cause = 'a quoted cell is not closed where it should be. Inside one, write a quotation mark twice ("").'
        raise TableError(f"row {number + 1}", cause) from None
