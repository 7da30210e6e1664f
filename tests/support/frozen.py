"""The installations that earlier releases froze, and ways to tell that one has come through whole."""

import json

from evalhub.engine.core.text import digest
from evalhub.engine.formats.traces.zstd import decompress
from runs.results.lookup import find_run
from runs.results.summary import summarise
from tests.support.runs import export_text
from tests.support.traces import FIXTURES

RELEASES = sorted(path.parent for path in FIXTURES.glob("frozen/*/expected.json"))
FIGURES = ("name", "status", "model", "rollouts", "finished", "scored", "errors", "cost_usd", "tool_calls")
RETIRED = set()
"""Tables and "table.column"s whose values a migration has moved or changed on purpose."""
CACHES = {"runs_run.figures"}


def expected_of(release):
    return json.loads((release / "expected.json").read_text())


def facts_of(run_id):
    """What a user would see of a run, by names that the interface promises to keep."""
    run = find_run(run_id)
    summary = summarise(run).model_dump(mode="json")
    lines = [json.loads(line) for line in export_text(run, "rollouts").split("\n") if line]
    return {name: summary[name] for name in FIGURES} | {
        "mean": summary["score"]["mean"],
        "tokens": summary["tokens"]["total"],
        "transcripts": digest([[line["score"], [each["content"] for each in line["messages"]]] for line in lines]),
    }


def rows_in(backup):
    """By table, each row as a dictionary."""
    tables = {}
    for line in map(json.loads, decompress(backup).splitlines()[1:-1]):
        if isinstance(line, dict):
            columns, rows = line["columns"], tables.setdefault(line["table"], [])
        else:
            rows.append(dict(zip(columns, line, strict=True)))
    return tables


def lost_between(earlier, later):
    """The columns of one backup that have a value which another lacks. Rows that were added do not matter."""
    lost, now = set(), rows_in(later)
    for table, rows in rows_in(earlier).items():
        kept = {next(iter(row.values())): row for row in now.get(table, [])}
        for row in rows if table not in RETIRED else ():
            same = kept.get(next(iter(row.values())), {})
            lost |= {f"{table}.{name}" for name, value in row.items() if name not in same or same[name] != value}
    return lost - RETIRED - CACHES
