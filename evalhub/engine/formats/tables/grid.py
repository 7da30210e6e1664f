"""Rows of cells to records: finds the header under any title, or names the columns of questions that have none."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice
from string import ascii_uppercase

from evalhub.engine.core.text import plural
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.table import Record, TableError, column_key

HEADER_SEARCH_ROWS = 50
_NUMBER = re.compile(r"[-+]?[\d.,]*\d")
_MAX_NAME_LENGTH = 30
GridRow = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and its cells."""


def find_header(rows: Sequence[GridRow], known: Collection[str]) -> tuple[int, int]:
    """The index of the row with the most known column names, and their count."""
    counts = [len({column_key(cell[:100]) for cell in cells} & set(known)) for _, cells in rows[:HEADER_SEARCH_ROWS]]
    best = max(counts, default=0)
    return (counts.index(best), best) if best else (0, 0)


def to_records(rows: Sequence[GridRow], known: Collection[str], notes: list[str], overflow: str) -> Sequence[Record]:
    """The records below the header, from rows that are not blank. `overflow` is the advice for a cell beyond it."""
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


def column_names(rows: Sequence[GridRow], known: Collection[str]) -> list[str]:
    """Names for headerless rows: a question and its answer (MGSM), or its options and a letter (MMLU). Else empty."""
    first = _trimmed(rows[0][1]) if rows else []
    may_be_question = len(first) > 1 and column_key(first[0][:100]) not in known
    if not may_be_question or any(len(_trimmed(cells)) != len(first) for _, cells in rows):
        return []
    letters = list(ascii_uppercase[: len(first) - 2])
    if len(letters) > 1 and all(_trimmed(cells)[-1].strip() in letters for _, cells in rows):
        return ["question", *letters, "answer"]
    # An answer may be a word such as "target", but only a header below a title has such a name where the question is.
    if len(first) > 2 or find_header([(number, cells[:1]) for number, cells in rows[:HEADER_SEARCH_ROWS]], known)[1]:
        return []
    question, answer = (cell.strip() for cell in first)
    is_question = len(question) > _MAX_NAME_LENGTH or question.endswith(("?", "\uff1f", "\u061f", ".", "\u3002", "="))
    return ["input", "target"] if _NUMBER.fullmatch(answer) or (is_question and column_key(answer) not in known) else []


def named_records(rows: Sequence[GridRow], names: list[str], notes: list[str]) -> Sequence[Record]:
    notes.append(f"The file has no header row, so its columns were read as: {', '.join(names)}.")
    return Spool(Record(f"row {number}", dict(zip(names, cells, strict=False))) for number, cells in rows)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(index for index, cell in enumerate(cells) if cell.strip()) + 1]
