from typing import IO

import click

from evalhub.cli.backup import contents, require_local
from evalhub.cli.output import result, say
from evalhub.cli.shared_flags import json_option
from evalhub.engine.core.text import clean_text
from runs.models import Run
from runs.operations.restore import RESTORED, restore
from runs.search import indexing


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Delete all that this installation holds, to make room.")
@json_option
def command(file: IO[bytes], replace: bool) -> None:
    """Read what `evalhub backup` wrote from FILE, or with "-" from standard input. It is all restored, or nothing is.

    The backup may come from either database, and from any earlier release.
    """
    require_local("restore")
    rows = restore(file, clean_text(str(file.name)), replace)
    say("The data is in. Indexing it for search, which a worker finishes if this is interrupted.")
    indexing.catch_up()
    paused = list(Run.objects.filter(stages__reason=RESTORED).order_by("id").values_list("id", flat=True).distinct())
    advice = f" Paused, until `evalhub resume`: run {', '.join(map(str, paused))}." * bool(paused)
    result({"rows": rows, "paused": paused}, f"Restored {contents(rows)}.{advice}")
