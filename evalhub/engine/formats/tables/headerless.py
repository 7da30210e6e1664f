"""Names the columns of a table of questions that has no header row, as MGSM and MMLU are published."""

import re
from collections.abc import Collection, Sequence
from string import ascii_uppercase

from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.grid import HEADER_SEARCH_ROWS, GridRow, find_header
from evalhub.engine.formats.tables.table import Record, column_key

_NUMBER = re.compile(r"[-+]?[\d.,]*\d")
_MAX_NAME_LENGTH = 30


def column_names(rows: Sequence[GridRow], known: Collection[str]) -> list[str]:
    """Names for a question and its answer, or for a question, its options and a letter. Empty if it is neither."""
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
