import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import BUCKETS
from evalhub.engine.formats.exporter import ExportedRollout, Exporter

BOM = "\ufeff"  # without it, Excel reads UTF-8 as its local code page
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_FIRST = ("id", "scenario", "sample", "status", "score", "mistake")
_LAST = ("stop_reason", "error", "grading_error", "cost_usd", "latency_s", "tool_calls")
_TOKENS = (*BUCKETS, "total")


def csv_line(cells: Iterable[Any]) -> str:
    """One CSV line in which no text can act as a formula."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: Any) -> Any:
    if isinstance(cell, str) and _FORMULA.match(cell) and not re.fullmatch(r"-[0-9]+(\.[0-9]+)?", cell):
        return f"'{cell}"
    return cell


class Csv(Exporter):
    """One rollout a row, for spreadsheets. What is unknown is an empty cell."""

    media_type = "text/csv"
    suffix = "csv"

    def write(self, rollouts: Iterable[ExportedRollout]) -> Iterator[str]:
        tokens = (f"{name}_tokens" for name in _TOKENS)
        yield BOM + csv_line(
            [*_FIRST, "reason", "input", "target", "output", "tags", *_LAST, *tokens, "url", "reference_free"]
        )
        for rollout in rollouts:
            fields, scenario = rollout.fields, rollout.row.scenario
            calls = " ".join(f"{call.name}({call.arguments})" for call in rollout.transcript.final_calls)
            yield csv_line(
                [
                    *(fields[name] for name in _FIRST),
                    rollout.reason,
                    scenario.prompt,
                    as_text(scenario.target),
                    rollout.transcript.output or calls,
                    ", ".join(rollout.row.tags),
                    *(fields[name] for name in _LAST),
                    *(fields["tokens"][name] for name in _TOKENS),
                    fields["url"],
                    "yes" if fields["reference_free"] else "",
                ]
            )
