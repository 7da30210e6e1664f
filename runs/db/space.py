"""Gives the space of deleted rows back to the disk. On PostgreSQL, autovacuum keeps it for new rows instead."""

import logging
import sqlite3
import time
from pathlib import Path

from django.db import connection

logger = logging.getLogger(__name__)
INCREMENTAL = 2
PAGES_A_STEP = 2000
WORTH_MERGING = 0.1
"""Dropping deleted words means rewriting the whole index, so it waits until this share of the file has gone."""


def database_bytes() -> int:
    if connection.vendor == "sqlite":
        name = connection.settings_dict["NAME"]
        return sum(path.stat().st_size for path in (Path(name), Path(f"{name}-wal")) if path.exists())
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return int(cursor.fetchone()[0])


def give_back() -> None:
    """Shrink the SQLite file, in short transactions so that runs go on writing."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    connection.ensure_connection()
    database: sqlite3.Connection = connection.connection
    try:
        if _pragma(database, "freelist_count") >= WORTH_MERGING * _pragma(database, "page_count"):
            _merge_word_indexes(database)
        if _pragma(database, "auto_vacuum") != INCREMENTAL:  # a file that `bootstrap` did not make, once
            database.executescript(f"PRAGMA auto_vacuum={INCREMENTAL}; VACUUM")
        for _ in range(0, _pragma(database, "freelist_count"), PAGES_A_STEP):
            database.executescript(f"PRAGMA incremental_vacuum({PAGES_A_STEP})")
            _let_others_write()
        _empty_log(database)
    except sqlite3.OperationalError as error:
        logger.warning("The database could not be made smaller (%s). New rows will use its free space.", error)


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _let_others_write() -> None:
    time.sleep(0.02)  # SQLite has no queue for its lock: those who wait for it poll


def _merge_word_indexes(database: sqlite3.Connection) -> None:
    for (name,) in database.execute("SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5(%'").fetchall():
        pages = -PAGES_A_STEP  # a negative number starts a merge of everything, and a positive one carries it on
        while True:
            before = database.total_changes
            database.execute(f"INSERT INTO {name} ({name}, rank) VALUES ('merge', ?)", [pages])
            if database.total_changes - before < 2:
                break
            pages = PAGES_A_STEP
            _let_others_write()


def _empty_log(database: sqlite3.Connection) -> None:
    """Make a WAL checkpoint, which shrinks the file. It holds writers up while it waits, so it waits little."""
    busy_timeout = _pragma(database, "busy_timeout")
    database.execute("PRAGMA busy_timeout=500")
    try:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    finally:
        database.execute(f"PRAGMA busy_timeout={busy_timeout}")
