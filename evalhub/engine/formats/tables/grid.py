"""Rows of cells to records: finds the header under any title, and skips what is blank."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice

from evalhub.engine.core.text import plural
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.table import Record, TableError, column_key

HEADER_SEARCH_ROWS = 50
GridRow = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and its cells."""


def find_header(rows: Sequence[GridRow], known: Collection[str]) -> tuple[int, int]:
    """The index of the row with the most known column names, and their count."""
    counts = [len({column_key(cell[:100]) for cell in cells} & set(known)) for _, cells in rows[:HEADER_SEARCH_ROWS]]
    best = max(counts, default=0)
    return (counts.index(best), best) if best else (0, 0)


def to_records(rows: Sequence[GridRow], known: Collection[str], notes: list[str], overflow: str) -> Sequence[Record]:
    """`rows` has no blank row. `overflow` is the advice for a cell under no column name."""
    if not rows:
        return []
    at, recognised = find_header(rows, known)
    number, header = rows[at][0], [cell.strip() for cell in rows[at][1]]
    if at:
        verb = "was" if at == 1 else "were"
        notes.append(f"The header is in row {number}; {plural(at, 'row')} above it {verb} skipped.")
    keys = [column_key(name) for name in header if name]
    if recognised and (twice := [key for key, count in Counter(keys).items() if count > 1]):
        raise TableError(f"row {number}", f'two columns are named "{twice[0]}". Rename or remove one.')
    width = max(index for index, name in enumerate(header) if name) + 1
    records = Spool[Record]()
    for number, cells in islice(rows, at + 1, None):
        if [cell.strip() for cell in cells] == header and len(keys) > 1:
            notes.append(f"Row {number} repeats the header, and was skipped.")
            continue
        if recognised and any(cell.strip() for cell in cells[width:]):
            used = max(index for index, cell in enumerate(cells) if cell.strip()) + 1
            raise TableError(f"row {number}", f"it has {used} cells, but the header has {width}. {overflow}")
        cells = cells + [""] * (width - len(cells))
        values = {
            name or f"column {index + 1}": cell
            for index, (name, cell) in enumerate(zip(header[:width], cells, strict=False))
            if name or cell.strip()
        }
        records.append(Record(f"row {number}", values))
    return records
