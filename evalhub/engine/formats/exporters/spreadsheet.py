import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import BUCKETS
from evalhub.engine.formats import columns
from evalhub.engine.formats.cells import flat_metadata
from evalhub.engine.formats.exporter import ExportedRollout, Exporter
from evalhub.engine.formats.tables import column_key

BOM = "\ufeff"  # without it, Excel reads UTF-8 as its local code page
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_FIRST = ("id", "scenario", "sample", "status", "score", "mistake")
_LAST = ("stop_reason", "error", "grading_error", "cost_usd", "latency_s", "tool_calls")
_TOKENS = (*BUCKETS, "total")
_HEADER = (
    *(*_FIRST, "reason", "input", "target", "output", "tags", *_LAST),
    *(*(f"{name}_tokens" for name in _TOKENS), "url", "reference_free", "choices"),
)
_READ_BY_IMPORTS = ("model", "messages", "metadata", "usage", "tokens")
MAX_METADATA_COLUMNS = 500


def csv_line(cells: Iterable[Any]) -> str:
    """One CSV line in which no text can act as a formula."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: Any) -> Any:
    if isinstance(cell, str) and _FORMULA.match(cell) and not re.fullmatch(r"-[0-9]+(\.[0-9]+)?", cell):
        return f"'{cell}"
    return cell


def _cell(value: Any) -> Any:
    return value if type(value) in (int, float) else as_text(value)


def _metadata_header(keys: Sequence[str]) -> list[str]:
    """A column name for each key. One that is taken, or that an import would read as its own, is prefixed."""
    taken, names = {*_HEADER, *columns.KNOWN, *_READ_BY_IMPORTS, ""}, []
    for key in keys:
        name = key
        while column_key(name) in taken:
            name = f"metadata.{name}"
        taken.add(column_key(name))
        names.append(name)
    return names


class Csv(Exporter):
    """One rollout a row, for spreadsheets. What is unknown is an empty cell."""

    media_type = "text/csv"
    suffix = "csv"

    def write(self, rollouts: Iterable[ExportedRollout]) -> Iterator[str]:
        rest = iter(rollouts)
        first = list(itertools.islice(rest, 1))
        every_key = first[0].metadata_keys if first else ()
        keys, has_more = every_key[:MAX_METADATA_COLUMNS], len(every_key) > MAX_METADATA_COLUMNS
        yield BOM + csv_line([*_HEADER, *_metadata_header(keys), *["metadata"] * has_more])
        for rollout in itertools.chain(first, rest):
            metadata = flat_metadata(rollout.row.metadata)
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
                    as_text(scenario.choices or None),
                    *(_cell(metadata.pop(key, None)) for key in keys),
                    *[as_text(metadata or None)] * has_more,
                ]
            )
