"""Starts Django, and brings the database up to date. Every entry point goes through here."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.db import DatabaseError, connection
from filelock import FileLock

from evalhub import environment
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten

_MIGRATION_LOCK = 0x6576616C  # any number that no other user of the PostgreSQL server picks
_OWN_PACKAGES = ("evalhub", "rubrics", "runs")


def setup(serves_pages: bool = False) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalhub.settings"
    if serves_pages and not apps.ready and (sign_on := environment.sign_on()):
        settings.SIGN_ON = sign_on
        settings.INSTALLED_APPS = [*settings.INSTALLED_APPS, *settings.SIGN_ON_APPS]
    django.setup()


def start(serves_pages: bool = False) -> None:
    setup(serves_pages)
    with migrating():
        migrate()


@contextmanager
def migrating() -> Iterator[None]:
    """Opens the database, and keeps every other process from changing its tables."""
    environment.make_private(settings.HOME, settings.DATABASES["default"])
    with ExitStack() as stack:
        with _opening():
            stack.enter_context(_one_at_a_time())
            if not connection.introspection.table_names() and connection.vendor == "sqlite":
                with connection.cursor() as cursor:  # so that the file can shrink while it is in use
                    cursor.execute("PRAGMA auto_vacuum=INCREMENTAL")
                    cursor.execute("VACUUM")
        yield


def migrate() -> None:
    with _opening():
        if _has_unapplied_migrations():
            from django.core.management import call_command

            call_command("migrate", interactive=False, verbosity=0, skip_checks=True, stdout=io.StringIO())


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        place = "that DATABASE_URL names" if os.environ.get("DATABASE_URL") else f"in {settings.HOME}"
        raise InputError(f"The database {place} cannot be opened: {shorten(str(error), 300)}") from None


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


def own_apps() -> set[str]:
    return {app.label for app in apps.get_app_configs() if app.name.partition(".")[0] in _OWN_PACKAGES}


def shipped_migrations() -> set[tuple[str, str]]:
    """From file names, which is several times quicker than loading every migration."""
    migrated = (app for app in apps.get_app_configs() if app.label not in settings.MIGRATION_MODULES)
    return {(app.label, path.stem) for app in migrated for path in Path(app.path).glob("migrations/0*.py")}


def _has_unapplied_migrations() -> bool:
    if "django_migrations" not in connection.introspection.table_names():
        return True
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        applied = set(cursor.fetchall())
    shipped = shipped_migrations()
    if any(app in own_apps() for app, _ in applied - shipped):
        raise InputError("This database was written by a later release of EvalHub. Upgrade to open it.")
    return bool(shipped - applied)
