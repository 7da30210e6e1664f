"""The commands that back the whole database up, and restore it."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

import click
from django.conf import settings
from django.db import DatabaseError

from evalhub import bootstrap
from evalhub.accounts.models import User
from evalhub.cli import options
from evalhub.cli.output import result, write_file
from evalhub.cli.shared_flags import json_option
from evalhub.client.progress import say
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.core.files import sync_file
from evalhub.engine.core.text import clean_text, plural, shorten
from rubrics.models import Rubric
from runs.admin.backup import Backup
from runs.admin.restore import RESTORED, restore
from runs.models import Endpoint, Rollout, Run, Stage, Suite, Training
from runs.search import indexing


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--replace", is_flag=True, help="Write over FILE if it is there.")
@json_option
def back_up(file: Path, replace: bool) -> None:
    """Write the whole database to FILE, or with "-" to standard output. Runs may go on meanwhile.

    It holds every trace, and the hashes of passwords and tokens. `evalhub restore` reads it into either database.
    """
    require_local("backup")
    is_piped = str(file) == "-"
    if is_piped and sys.stdout.isatty():
        raise InputError("A backup is not text. Name a file, or redirect standard output.")
    if not is_piped and file.is_file():
        if Path(settings.DATABASES["default"]["NAME"]).resolve() == file.resolve():
            raise ConflictError(f"{file} is the database itself. Choose another name.")
        if not replace:
            raise ConflictError(f"{file} is already there. Choose another name, or give --replace.")
    place = "that DATABASE_URL names" if os.environ.get("DATABASE_URL") else f"in {settings.HOME}"
    bootstrap.start()
    # A job that lacks its variables finds a new, empty installation, and must not put that in place of a good backup.
    if not any(kind.objects.exists() for kind in (User, Suite, Rubric, Endpoint)):
        raise ConflictError(f"The database {place} is empty. Check EVALHUB_HOME and DATABASE_URL.")
    os.umask(0o077)
    backup = Backup()
    try:
        with closing(backup.pieces()) as pieces:
            _pipe(pieces) if is_piped else write_file(file, pieces)
    except DatabaseError as error:
        raise InputError(f"The database failed, so there is no backup: {shorten(str(error), 300)}") from None
    if is_piped:
        say(f"Backed up {contents(backup.rows)}.")
    else:
        result({"output": str(file), "rows": backup.rows}, f"Backed up {contents(backup.rows)} to {file}.")


def _pipe(pieces: Iterable[bytes]) -> None:
    """Write a backup to standard output. A reader that stops early is an error here, since it has half a backup."""
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            # A file that the shell made for "> FILE" has the shell's umask.
            if is_file := stat.S_ISREG(os.fstat(output.fileno()).st_mode):
                with suppress(PermissionError):
                    os.fchmod(output.fileno(), 0o600)
            output.writelines(pieces)
            if is_file:
                sync_file(output)
    except OSError as error:
        raise InputError(f"The backup cannot be written whole: {error.strerror}.") from None


def require_local(name: str) -> None:
    if click.get_current_context().meta.get("server"):
        raise InputError(f"`evalhub {name}` works on the database itself. Run it without --server and EVALHUB_SERVER.")


def contents(rows: Counter[str]) -> str:
    runs, rollouts = plural(rows[Run._meta.db_table], "run"), plural(rows[Rollout._meta.db_table], "rollout")
    return f"{runs} and {rollouts} ({plural(rows.total(), 'row')} in all)"


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Delete all that this installation holds, to make room.")
@json_option
def restore_backup(file: IO[bytes], replace: bool) -> None:
    """Read what `evalhub backup` wrote from FILE, or with "-" from standard input. It is all restored, or nothing is.

    The backup may come from either database, and from any earlier release.
    """
    require_local("restore")
    rows = restore(file, clean_text(str(file.name)), replace)
    say("The data is in. Indexing it for search, which a worker finishes if this is interrupted.")
    indexing.catch_up()
    stages = list(Stage.objects.filter(reason=RESTORED).select_related("run").order_by("id"))
    trainings = Training.objects.filter(reason=RESTORED).values_list("id", flat=True)
    commands = dict.fromkeys([*map(_command_for, stages), *(f"training resume {id_}" for id_ in trainings)])
    advice = " What was at work is paused. To carry it on:" + "".join(f"\n  evalhub {each}" for each in commands)
    paused = sorted({stage.run_id for stage in stages})
    result({"rows": rows, "paused": paused}, f"Restored {contents(rows)}.{advice * bool(commands)}")


def _command_for(stage: Stage) -> str:
    if stage.is_audit:
        return f"audit {stage.run_id}"
    is_primary = stage.grading_id in (None, stage.run.grading_id)
    return f"resume {stage.run_id}" + ("" if is_primary else f" --grading {stage.grading_id}")
