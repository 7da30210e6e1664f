"""Finds the rows in a JSON or YAML document."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.table import Record, Table, TableError, column_key

TOO_DEEP = "it is nested too deeply to be read."
_LIST_KEYS = ("rows", "scenarios", "data", "examples", "items", "tasks", "samples", "tests", "questions", "criteria")


def table_of(record: Record, format_name: str, known: Collection[str]) -> Table:
    """A list of records, an object that holds such a list, or a single record. A long list comes as a `Spool`."""
    value, head = record.values, {}
    if isinstance(value, str):
        raise TableError("", "it holds plain text, and not a list of rows.")
    if isinstance(value, dict):
        lists = [
            key for key, item in value.items() if isinstance(item, list | Spool) and holds_records(key, item, known)
        ]
        is_record = any(column_key(str(key)) in known and key not in lists for key in value)
        named = [key for key in lists if column_key(str(key)) in _LIST_KEYS]
        if named or (lists and not is_record):
            if len(named or lists) > 1:
                raise TableError("", f"it has several lists of rows ({', '.join(named or lists)}). Keep one a file.")
            key = (named or lists)[0]
            head, value = {column_key(str(name)): item for name, item in value.items() if name != key}, value[key]
    if not isinstance(value, list | Spool):
        return Table([record], format_name)
    records = (Record(f"row {number}", item) for number, item in enumerate(value, 1))
    return Table(Spool(records) if isinstance(value, Spool) else list(records), format_name, head)


def holds_records(key: Any, items: Sequence[Any], known: Collection[str]) -> bool:
    if not items or column_key(str(key)) == "criteria":
        return column_key(str(key)) in _LIST_KEYS and (not items or "criterion" in known)
    return isinstance(items[0], dict) and any(column_key(str(name)) in known for name in items[0])


def may_hold_rows(key: str, earlier_keys: Iterable[str], known: Collection[str]) -> bool:
    """Whether a list under this key may be the document's rows, as far as the keys before it tell."""
    return column_key(key) in _LIST_KEYS or not any(column_key(name) in known for name in earlier_keys)


def class_name(value: Any, names: list[str]) -> Any:
    """The name of a class, for its number in a ClassLabel column. A test split has -1 for a label that is withheld."""
    if type(value) is not int or not -1 <= value < len(names):
        return value
    return names[value] if value >= 0 else None
