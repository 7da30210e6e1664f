"""Reads a backup into this installation's database, in one transaction: a failure leaves what was there.

The tables are first made as the backup's release had them, and migrated once its rows are in.
"""

import io
import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import IO, Any

from django.apps import apps as present_apps
from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DatabaseError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from evalhub import bootstrap
from evalhub.accounts.models import Project
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.formats.traces.zstd import ZstdError, ZstdFile
from runs.admin import tables
from runs.admin.backup import rows_at_once
from runs.db import bulk, space
from runs.jobs import lease, stages
from runs.jobs.processes import Liveness, liveness
from runs.jobs.recovery import release_jobs
from runs.jobs.workers import live_workers
from runs.models import ACTIVE, Delivery, Event, Import, Job, Stage, Status, Training, Unindexed
from runs.operations.models import Heartbeat

RESTORED = "It was restored from a backup."
HEADER_BYTES = 2**20
Migrations = set[tuple[str, str]]


def restore(file: IO[bytes], name: str, replace: bool) -> Counter[str]:
    """Restore a backup, and return the number of rows by table. The word index is left to `indexing.catch_up`."""
    stream = io.BufferedReader(ZstdFile(file))
    migrations = _read_header(stream, name)
    try:
        with bootstrap.migrating():
            _require_room(replace)
            # SQLite changes a table only with its foreign keys off, and cannot turn them off inside a transaction.
            with connection.constraint_checks_disabled(), transaction.atomic():
                if connection.vendor == "postgresql":  # the disk or pipe may be slow
                    tables.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                apps = _empty_tables(migrations)
                with _references_checked_after():
                    rows = _load(stream, apps)
                bootstrap.migrate()
                Unindexed.objects.create(after=0, last=bulk.last_id(Event), queued_at=time.time())
                _pause_unfinished_work()
                Delivery.objects.all().delete()  # those pauses are not news
    except EOFError:
        raise InputError(f"{name} is cut short. Nothing was changed.") from None
    except (ZstdError, ValueError, TypeError, LookupError, OverflowError, RecursionError, ValidationError) as error:
        raise InputError(f"{name} is damaged ({shorten(str(error))}). Nothing was changed.") from None
    except DatabaseError as error:
        raise InputError(f"The database cannot take {name}: {shorten(str(error), 300)}. Nothing was changed.") from None
    space.give_back()
    return rows


def _read_header(stream: IO[bytes], name: str) -> Migrations:
    try:
        header = json.loads(stream.readline(HEADER_BYTES))
        if header["format"] != tables.FORMAT:
            raise ValueError
        is_known = header["version"] <= tables.FORMAT_VERSION
        migrations = {(str(app), str(migration)) for app, migration in header["migrations"]} if is_known else set()
    except EOFError:
        raise InputError(f"{name} is empty or cut short. Nothing was changed.") from None
    except (ZstdError, ValueError, TypeError, LookupError, RecursionError):
        advice = "A bundle or another tool's traces go to `evalhub import`."
        raise InputError(f"{name} is not a file that `evalhub backup` wrote, or is damaged. {advice}") from None
    if not is_known or not migrations <= bootstrap.shipped_migrations():
        raise InputError(f"{name} was written by a later release of EvalHub. Upgrade to restore it.")
    return migrations


def _require_room(replace: bool) -> None:
    present = set(connection.introspection.table_names())
    if Heartbeat._meta.db_table in present and (workers := live_workers()):
        others = f", and {plural(len(workers) - 1, 'other')}" * (len(workers) > 1)
        raise ConflictError(f"This database is in use ({workers[0]}{others}). Stop its servers and workers first.")
    if Stage._meta.db_table in present:
        for run_id, owner in Stage.objects.filter(status__in=ACTIVE).exclude(owner="").values_list("run", "owner"):
            if liveness(owner) is Liveness.ALIVE:
                raise ConflictError(f"A command is working on run {run_id} in this database. Stop it first.")
    for kind in (Import, Training):
        held = kind._base_manager.filter(status__in=ACTIVE).exclude(worker="").values_list("worker", flat=True)
        if kind._meta.db_table in present and Liveness.ALIVE in map(liveness, held):
            raise ConflictError(f"A command is at work in this database ({kind._meta.verbose_name}). Stop it first.")
    own = {
        name
        for name, model in tables.kept_tables(present_apps).items()
        if name in present and model._meta.app_label in bootstrap.own_apps()
    } - {Project._meta.db_table}  # a new installation has the default one
    if not replace and any(tables.execute(f"SELECT 1 FROM {connection.ops.quote_name(name)} LIMIT 1") for name in own):
        raise ConflictError(
            "This installation already has data. Restore into a new EVALHUB_HOME or an empty database, "
            "or give --replace to delete all its runs, suites, rubrics and users."
        )


@contextmanager
def _references_checked_after() -> Iterator[None]:
    if connection.vendor == "postgresql":
        tables.execute("SET CONSTRAINTS ALL DEFERRED")  # a migration leaves those that it adds immediate
        yield
        tables.execute("SET CONSTRAINTS ALL IMMEDIATE")  # and cannot change a table that has checks pending
    else:
        yield
        connection.check_constraints()


def _empty_tables(migrations: Migrations) -> Apps:
    """Leaves the database with the tables of these migrations, and no rows. Returns their models."""
    apps = present_apps
    if tables.applied_migrations() != migrations:
        _drop_tables()
        apps = MigrationExecutor(connection).migrate(_latest_of(migrations)).apps
    elif migrations != bootstrap.shipped_migrations():
        apps = MigrationLoader(connection).project_state(_latest_of(migrations)).apps
    for sql in connection.ops.sql_flush(no_style(), list(tables.all_tables(apps)), reset_sequences=True):
        tables.execute(sql)
    return apps


def _latest_of(migrations: Migrations) -> list[tuple[str, str]]:
    return list({app: (app, name) for app, name in sorted(migrations)}.values())


def _drop_tables() -> None:
    """Drop EvalHub's tables. They are found by prefix, since they may be those of any release."""
    present = set(connection.introspection.table_names())
    prefixes = tuple(f"{label}_" for label in bootstrap.own_apps())
    known = {*tables.all_tables(present_apps), "django_migrations"}
    cascade = " CASCADE" * (connection.vendor == "postgresql")
    for name in sorted(name for name in present if name in known or name.startswith(prefixes)):
        tables.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(name)}{cascade}")


def _load(stream: IO[bytes], apps: Apps) -> Counter[str]:
    known, counts = tables.all_tables(apps), Counter[str]()
    last_ids: dict[str, int] = {}
    head: dict[str, Any] = {}
    # Reading on to the end of the stream is what checks its checksum.
    for kind, lines in groupby(map(json.loads, stream), type):
        if kind is dict:
            for head in lines:
                if head.get("last_id"):
                    last_ids[head["table"]] = head["last_id"]
        else:
            counts[head["table"]] += _insert(known[head["table"]], head["columns"], lines)
    if "rows" not in head:
        raise EOFError
    if head["rows"] != counts.total():
        raise ValueError(f"it should have {head['rows']} rows, and has {counts.total()}")
    for name, model in known.items():
        if model._meta.auto_field:
            tables.give_ids_after(model, last_ids.get(name, 0))
    return counts


def _insert(model: tables.Table, columns: list[str], rows: Iterator[list[Any]]) -> int:
    fields = {field.column: field for field in tables.stored_fields(model)}
    readers = [(place, read) for place, column in enumerate(columns) if (read := _reader(fields[column]))]
    count = 0
    for chunk in bulk.in_chunks(rows, rows_at_once(model)):
        for row in chunk:
            for place, read in readers:
                row[place] = read(row[place])
        bulk.insert(model, columns, chunk, skip_conflicts=False)
        count += len(chunk)
    return count


def _reader(field: Any) -> Callable[[Any], Any] | None:
    """The function that turns a field's JSON value into the database's, or None if they are the same."""
    target = field.target_field if field.is_relation else field
    if isinstance(target, models.CharField | models.TextField | models.IntegerField | models.FloatField):
        return None
    if isinstance(field, models.JSONField) and not field.null:  # where None can only be JSON's null
        return lambda value: field.get_db_prep_value(value, connection)
    return lambda value: field.get_db_prep_save(field.to_python(value), connection)


def _pause_unfinished_work() -> None:
    """Pause active runs and trainings: they would spend money at once, on work that may be finished elsewhere."""
    Training.objects.filter(status__in=ACTIVE).update(status=Status.PAUSED, reason=RESTORED)
    lease.release(Training.objects.filter(Training.HELD))
    held = Job.objects.filter(Job.HELD)
    busy = Stage.objects.filter(models.Q(status__in=ACTIVE) | models.Q(pk__in=held.values("stage")))
    for run_id in set(busy.values_list("run", flat=True)):
        with stages.locked_run(run_id) as run:
            for stage in run.stages.all():
                release_jobs(run, stage, held.filter(stage=stage))
            stages.stop(run.stages.all(), Status.PAUSED, RESTORED)
            stages.settle(run)
