from typing import IO

import click

from evalhub.cli.backup import contents, require_local
from evalhub.cli.output import result
from evalhub.cli.shared_flags import json_option
from evalhub.client.progress import say
from evalhub.engine.core.text import clean_text
from runs.admin.restore import RESTORED, restore
from runs.models import Stage, Training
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
