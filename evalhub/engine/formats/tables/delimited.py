"""CSV and TSV, with whichever separator the header uses."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.grid import HEADER_SEARCH_ROWS, GridRow, find_header, to_records
from evalhub.engine.formats.tables.headerless import column_names, named_records
from evalhub.engine.formats.tables.table import MAX_RECORD_CHARACTERS, MIB, Table, TableError

SEPARATORS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}


def read_delimited(text: str, known: Collection[str], suffix: str, of_questions: bool = False) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    usual = "\t" if suffix in (".tsv", ".tab") else ","
    separators = sorted(SEPARATORS, key=lambda option: option != usual)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        separators, text = [declared[1]], text[declared.end() :]
    if of_questions and (table := _headerless(text, separators, known)):
        return table
    separator = max(separators, key=lambda option: _header_fit(text, option, known))
    table = Table([], SEPARATORS.get(separator, "CSV"))
    rows = _grid(text, separator, known, table.notes)
    advice = f"Put double quotes around a cell that contains {'a tab' if separator == chr(9) else repr(separator)}."
    table.records = to_records(rows, known, table.notes, advice)
    return table


def _headerless(text: str, separators: list[str], known: Collection[str]) -> Table | None:
    # A question's own commas must not be taken for separators in a file that has others.
    for separator in sorted(separators, key=lambda option: option == ","):
        if column_names(_start(text, separator)[:1], known):
            table = Table([], SEPARATORS.get(separator, "CSV"))
            with suppress(TableError):
                if names := column_names(rows := _grid(text, separator, known, table.notes), known):
                    table.records = named_records(rows, names, table.notes)
                    return table
    return None


def _grid(text: str, separator: str, known: Collection[str], notes: list[str]) -> Sequence[GridRow]:
    try:
        return Spool(_rows(text, separator))
    except TableError:
        # Much TSV is written with no quoting at all, so a cell may just begin with a quotation mark.
        lines = [line.split("\t") for line in text.split("\n")]
        rows = [(number, cells) for number, cells in enumerate(lines, 1) if "".join(cells).strip()]
        widths = {len(cells) for _, cells in rows[find_header(rows, known)[0] :]}
        if separator != "\t" or len(widths) > 1 or len(text) > MAX_RECORD_CHARACTERS * len(rows):
            raise
        notes.append("Quotation marks were read as ordinary text, because they do not enclose whole cells.")
        return rows


def _start(text: str, separator: str) -> list[GridRow]:
    """The rows among which a header may be, as far as they can be read."""
    rows: list[GridRow] = []
    with suppress(TableError):
        for row in _rows(text[:MIB], separator, strict=False):
            rows.append(row)
            if len(rows) == HEADER_SEARCH_ROWS:
                break
    return rows


def _header_fit(text: str, separator: str, known: Collection[str]) -> tuple[int, int]:
    at, recognised = find_header(rows := _start(text, separator), known)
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
