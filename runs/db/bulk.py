"""Many rows in one call, without building a model instance for each."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import InterfaceError, InternalError, OperationalError, connection
from django.db.models import Model

T = TypeVar("T")
CHUNK = 2000
BATCH_CHARACTERS = 2**20
ROWS_A_STATEMENT = (64, 8, 1)
"""Few sizes, so that each statement is prepared once."""
OUTAGE = (InterfaceError, InternalError, OperationalError)
"""Failures that pass when the database is back. To psycopg, an ended session and a read-only standby are internal."""
# For a type with no adapter, sqlite3 looks for one in two more ways at each value, which doubles an insert's time.
sqlite3.register_adapter(type(None), lambda value: value)
sqlite3.register_adapter(bool, int)


def insert(
    model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]], skip_conflicts: bool = True
) -> None:
    """Insert rows. Those that break a unique constraint are skipped, so a commit in doubt can be repeated."""
    quote = connection.ops.quote_name
    head = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    places, tail = f"({', '.join(['%s'] * len(columns))})", " ON CONFLICT DO NOTHING" * skip_conflicts
    if connection.vendor == "postgresql":
        _execute(f"{head} VALUES {places}{tail}", rows)
        return
    # Python lets other threads run during each statement, and may then wait 5 ms for its turn, holding SQLite's lock.
    for chunk in in_chunks(rows):
        with connection.cursor() as cursor:
            for size in ROWS_A_STATEMENT:
                whole = len(chunk) - len(chunk) % size
                if values := [list(chain.from_iterable(chunk[at : at + size])) for at in range(0, whole, size)]:
                    cursor.executemany(f"{head} VALUES {', '.join([places] * size)}{tail}", values)
                chunk = chunk[whole:]


def insert_new(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[int]:
    """Insert rows that share the value of the first column, which nobody else is adding to. Returns their ids."""
    if not rows:
        return []
    before = last_id(model)
    insert(model, columns, rows, skip_conflicts=False)
    # Filtered here: given the choice, SQLite would walk the column's index, over every earlier row.
    added = model._base_manager.filter(pk__gt=before).order_by("id").values_list("id", columns[0])
    return [id_ for id_, owner in added if owner == rows[0][0]]


def last_id(model: type[Model]) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT max(id) FROM {connection.ops.quote_name(model._meta.db_table)}")
        return int(cursor.fetchone()[0] or 0)


def in_chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def in_batches(items: Iterable[T], size_of: Callable[[T], int], limit: int, count: int = CHUNK) -> Iterator[list[T]]:
    """Lists of up to `count` items, each of which ends early once its items' sizes reach `limit`."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= limit or len(batch) >= count:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def update(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Update rows by id. Each has the columns' values, and then the id."""
    quote = connection.ops.quote_name
    assignments, key = ", ".join(f"{quote(column)} = %s" for column in columns), quote(str(model._meta.pk.column))
    _execute(f"UPDATE {quote(model._meta.db_table)} SET {assignments} WHERE {key} = %s", rows)


def _execute(sql: str, rows: Iterable[Sequence[Any]]) -> None:
    for chunk in in_chunks(rows):
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                # psycopg's executemany is a pipeline. A process that froze inside one would keep its locks for ever,
                # since the server does not count that as idle.
                for statements in in_batches((cursor.mogrify(sql, row) for row in chunk), len, BATCH_CHARACTERS):
                    cursor.execute(";".join(statements))
            else:
                cursor.executemany(sql, chunk)
