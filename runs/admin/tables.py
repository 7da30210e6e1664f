"""What a backup holds, and what differs between the two databases in reading and writing it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.apps.registry import Apps
from django.db import connection, models, transaction
from django.db.migrations.recorder import MigrationRecorder

FORMAT, FORMAT_VERSION = "evalhub-backup", 1
Table = type[models.Model]
LEFT_OUT = {
    # The word index differs between the databases, and is built again from the events.
    *("runs.Passage", "runs.Unindexed"),
    *("runs.Snapshot", "runs.Placement", "runs.Standing"),  # they are worked out again
    # These describe the processes and sessions of the moment.
    *("operations.Heartbeat", "sessions.Session", "accounts.FailedSignIn", "runs.FunctionCall"),
    "runs.Delivery",  # a restored copy must not send old news again
}


def all_tables(apps: Apps) -> dict[str, Table]:
    found = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if model._meta.managed and not model._meta.proxy}


def kept_tables(apps: Apps) -> dict[str, Table]:
    return {name: model for name, model in sorted(all_tables(apps).items()) if model._meta.label not in LEFT_OUT}


def stored_fields(model: Table) -> list[Any]:
    return [field for field in model._meta.local_concrete_fields if not field.generated]


def applied_migrations() -> set[tuple[str, str]]:
    return set(MigrationRecorder(connection).applied_migrations())


@contextmanager
def snapshot() -> Iterator[None]:
    """A read-only transaction in which every read sees the same moment, and for which no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            execute("SET LOCAL idle_in_transaction_session_timeout = 0")  # the disk or pipe may be slow
            yield
        return
    execute("BEGIN DEFERRED")  # Django's own transactions take the write lock
    try:
        yield
    finally:
        execute("ROLLBACK")


def execute(sql: str, *values: Any) -> Any:
    """Run a statement, and return its first value, if any."""
    with connection.cursor() as cursor:
        cursor.execute(sql, values or None)
        row = cursor.fetchone() if cursor.description else None
    return row[0] if row else None


def last_id_given(model: Table) -> int | None:
    """The last id that a table gave out. It may be a deleted row's, a link to which must never come to mean another."""
    if not (key := model._meta.auto_field):
        return None
    if connection.vendor == "postgresql":
        sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
        return execute(sql, model._meta.db_table, key.column)
    return execute("SELECT seq FROM sqlite_sequence WHERE name = %s", model._meta.db_table)


def give_ids_after(model: Table, last: int) -> None:
    """Set a table's sequence so that new ids come after `last`, and after those of its rows."""
    table, key = model._meta.db_table, model._meta.pk.column
    last = max(last, model._base_manager.aggregate(last=models.Max("pk"))["last"] or 0)
    if not last:
        return
    if connection.vendor == "postgresql":
        execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", table, key, last)
    else:
        execute("DELETE FROM sqlite_sequence WHERE name = %s", table)
        execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", table, last)
