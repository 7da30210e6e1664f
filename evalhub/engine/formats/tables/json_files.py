"""Reads JSON and JSON Lines into records."""

import json
import re
from collections.abc import Collection
from typing import Any

from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.documents import TOO_DEEP, holds_records, may_hold_rows, table_of
from evalhub.engine.formats.tables.json_values import JsonCursor, LongValueError, repeated_key
from evalhub.engine.formats.tables.table import MAX_RECORD_BYTES, Record, Table, TableError, too_large

MAX_EMPTY_ROWS = 10_000
"""A file of nothing but `{}` is given up here, and not after millions of them."""
_SPACE = re.compile(r"\s*")
_COMMENT = re.compile(r"(?://|#).*")


def read_json(text: str, known: Collection[str]) -> Table:
    """Read one JSON document, or one value a line. The content decides, because .json files hold both."""
    records = _Reader(text, known).read(may_be_document=True)
    return table_of(records[0], "JSON", known) if len(records) == 1 else Table(records, "JSON Lines")


def json_lines(text: str) -> Spool[Record]:
    """The records in a part of a file that is known to be JSON Lines."""
    return _Reader(text, ()).read(may_be_document=False)


class _Reader:
    def __init__(self, text: str, known: Collection[str]) -> None:
        self._text, self._known, self._cursor = text, known, JsonCursor(text)
        self._empty_rows, self._first_empty = 0, ""

    def read(self, may_be_document: bool) -> Spool[Record]:
        text, cursor, records = self._text, self._cursor, Spool[Record]()
        line, counted = 1, 0
        while self._find_value():
            line += text.count("\n", counted, cursor.position)
            counted, place = cursor.position, f"line {line}"
            try:
                is_row = records or not may_be_document
                records.append(Record(place, self._row(place) if is_row else self._document(place)))
            except json.JSONDecodeError as error:
                raise _json_error(text, error, line, is_one_a_line=text[counted] == "{") from None
            except ValueError as error:
                raise TableError(place, f"{str(error).partition(';')[0]}.") from None
            except RecursionError:
                raise TableError(place, TOO_DEEP) from None
        return records

    def _find_value(self) -> bool:
        """Move past blank lines and lines of comment, and say whether anything follows."""
        text, position = self._text, self._cursor.position
        while True:
            end = _SPACE.match(text, position).end()  # type: ignore[union-attr]
            comment = _COMMENT.match(text, end)
            if not comment or (position and text.find("\n", position, end) < 0):
                self._cursor.position = end
                return end < len(text)
            position = comment.end()

    def _row(self, place: str) -> Any:
        try:
            value = self._cursor.value()
        except LongValueError:
            raise too_large(place) from None
        if not value:
            self._empty_rows, self._first_empty = self._empty_rows + 1, self._first_empty or place
            if self._empty_rows > MAX_EMPTY_ROWS:
                raise TableError(self._first_empty, f"it is empty, as are over {MAX_EMPTY_ROWS:,} rows. Remove them.")
        return value

    def _document(self, place: str) -> Any:
        """The file's first value. It may be over the limit for a row if it is, or holds, a list of rows."""
        try:
            return self._cursor.value()
        except LongValueError:
            return self._long_list() if self._cursor.is_at("[") else self._long_object(place)

    def _long_list(self) -> Spool[Any]:
        return Spool(self._row(f"row {number}") for number in self._cursor.members("]"))

    def _long_object(self, place: str) -> dict[str, Any]:
        cursor, members = self._cursor, dict[str, Any]()
        limit = cursor.position + MAX_RECORD_BYTES
        for _ in cursor.members("}"):
            if (key := cursor.key()) in members:
                raise repeated_key(key)
            start = cursor.position
            if cursor.is_at("[") and may_hold_rows(key, members, self._known) and self._starts_with_row(key):
                members[key] = self._long_list()
                limit += cursor.position - start
            else:
                members[key] = self._row(place)
            if cursor.position > limit:
                raise too_large(place)
        return members

    def _starts_with_row(self, key: str) -> bool:
        start = self._cursor.position
        first = [self._row("row 1")] if next(self._cursor.members("]"), None) else []
        self._cursor.position = start
        return bool(first) and holds_records(key, first, self._known)


def _json_error(text: str, error: json.JSONDecodeError, line: int, is_one_a_line: bool) -> TableError:
    rest = text[error.pos : error.pos + 1]
    cause = f"{error.msg.removesuffix(' at').removesuffix(' starting')}, column {error.colno}"
    # A record that is left open fails only where the next one starts.
    if is_one_a_line and error.lineno > line and error.colno == 1 and rest == "{":
        return TableError(f"line {line}", "this is not valid JSON: the record is not closed.")
    if _SPACE.fullmatch(text, error.pos) or error.msg.startswith("Unterminated"):
        return TableError(f"line {line if is_one_a_line else error.lineno}", "the JSON is cut short before its end.")
    if "trailing comma" in error.msg or (rest in "]}" and text[: error.pos].rstrip().endswith(",")):
        cause = "a comma follows the last item"
    elif rest == "'":
        cause = "JSON needs double quotes"
    elif error.msg.startswith("Invalid control") and rest == "\n":
        cause = "a text is not closed before the end of the line"
    return TableError(f"line {error.lineno}", f"this is not valid JSON ({cause}).")
