from pathlib import Path
from typing import Any

from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import write_out
from evalhub.client.progress import say
from evalhub.operations.filters import Where
from evalhub.operations.transfer import ExportCounts, ExportRun


@flags_of(ExportRun, "run", without=Where.model_fields.keys() - {"min_score", "max_score"})
@options.output_option
@options.pairs_option("--where", metavar="KEY=VALUE", help="Only some rollouts, such as outcome=failed or tag=algebra.")
@options.plugin_option
def command(output: Path | None = None, **fields: Any) -> None:
    filters = Where.parse(fields.pop("where", {})).model_dump(exclude_unset=True)
    export = connect().call(ExportRun.parse(filters | fields))
    write_out(output, export.pieces, lambda: dict(ExportCounts.sent_with(export) or {}))
    if counts := ExportCounts.sent_with(export):
        say(str(counts))
