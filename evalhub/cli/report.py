from pathlib import Path
from typing import Any

from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import write_out
from evalhub.operations.filters import Where
from evalhub.operations.reports import MakeReport


@flags_of(MakeReport, "run", without=Where.model_fields)
@options.output_option
@options.pairs_option("--where", metavar="KEY=VALUE", help="Show such rollouts, as outcome=failed or tag=algebra.")
def command(output: Path | None = None, **fields: Any) -> None:
    """Write one HTML file on some runs, which opens with no server and no network."""
    filters = Where.parse(fields.pop("where", {})).model_dump(exclude_unset=True)
    write_out(output, connect().call(MakeReport.parse(filters | fields)).pieces)
