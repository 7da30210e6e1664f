"""CSV and TSV, with whichever separator the header uses."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables import grid
from evalhub.engine.formats.tables.grid import GridRow
from evalhub.engine.formats.tables.table import MAX_RECORD_BYTES, MIB, Table, TableError

SEPARATORS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}


def read_delimited(text: str, known: Collection[str], suffix: str, of_questions: bool = False) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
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
    table.records = grid.to_records(rows, known, table.notes, advice)
    return table


def _headerless(text: str, separators: list[str], known: Collection[str]) -> Table | None:
    # A question's own commas must not be taken for separators in a file that has others.
    for separator in sorted(separators, key=lambda option: option == ","):
        if grid.column_names(_start(text, separator)[:1], known):
            table = Table([], SEPARATORS.get(separator, "CSV"))
            with suppress(TableError):
                if names := grid.column_names(rows := _grid(text, separator, known, table.notes), known):
                    table.records = grid.named_records(rows, names, table.notes)
                    return table
    return None


def _grid(text: str, separator: str, known: Collection[str], notes: list[str]) -> Sequence[GridRow]:
    try:
        return Spool(_rows(text, separator))
    except TableError as error:
        if separator != "\t":
            raise
        # Much TSV is written with no quoting at all, so a cell may just begin with a quotation mark.
        with suppress(TableError):
            rows = Spool(_rows(text, separator, quoting=csv.QUOTE_NONE, skipinitialspace=False))
            if len({len(cells) for _, cells in islice(rows, grid.find_header(rows, known)[0], None)}) <= 1:
                notes.append("Quotation marks were read as ordinary text, because they do not enclose whole cells.")
                return rows
        raise error


def _start(text: str, separator: str) -> list[GridRow]:
    """The rows among which a header may be, as far as they can be read."""
    rows: list[GridRow] = []
    with suppress(TableError):
        for row in islice(_rows(text, separator, sample=MIB, strict=False), grid.HEADER_SEARCH_ROWS):
            rows.append(row)
    return rows


def _header_fit(text: str, separator: str, known: Collection[str]) -> tuple[int, int]:
    at, recognised = grid.find_header(rows := _start(text, separator), known)
    return recognised, len(rows[at][1]) if rows else 0


def _rows(text: str, separator: str, sample: int = 0, **dialect: Any) -> Iterator[GridRow]:
    """The rows that are not blank. With a `sample`, it ends after that many characters, not counting blank rows."""
    blank_rows = re.compile(rf"[\s{re.escape(separator)}]*\n")
    number, is_between_rows = 0, True

    def lines() -> Iterator[str]:
        """Feed the CSV reader. Pass over blank rows in bulk, and refuse a row that is too long before it is split."""
        nonlocal number, is_between_rows
        position, row_start, left = 0, 0, sample or len(text)
        while position < len(text) and left:
            if is_between_rows:
                if blank := blank_rows.match(text, position):
                    number, position = number + text.count("\n", position, blank.end()), blank.end()
                number, is_between_rows, row_start = number + 1, False, position
            end = min(text.find("\n", position) + 1 or len(text), position + left)
            if end - row_start > MAX_RECORD_BYTES:
                cause = f"it is over the limit of {MAX_RECORD_BYTES // MIB} MiB for one row"
                raise TableError(f"row {number}", f"{cause}, or a quotation mark is not closed.")
            yield text[position:end]
            position, left = end, left - (end - position)

    dialect = {"skipinitialspace": True, "strict": True, **dialect}
    try:
        for cells in csv.reader(lines(), delimiter=separator, **dialect):
            if any(cell.strip() for cell in cells):
                yield number, cells
            is_between_rows = True
    except csv.Error as error:
        if "end of data" in str(error):
            cause = "a quotation mark opens a cell and is never closed. The file may be cut short."
        else:
            cause = 'a quoted cell is not closed where it should be. Inside one, write a quotation mark twice ("").'
        raise TableError(f"row {number}", cause) from None
