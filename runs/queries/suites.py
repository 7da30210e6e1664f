"""Suites and their rows, as the API and the CLI give them."""

from dataclasses import asdict
from typing import Any

from evalhub.engine.core.scenario import Row
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.worlds.environment import environment_for
from evalhub.engine.worlds.options import Verbosity, WorldOptions
from runs.models import Suite, SuiteRow
from runs.services.suites import default_grader

PREVIEW_ROWS = 10


def suite_fields(suite: Suite) -> dict[str, Any]:
    plain = ("name", "version", "description", "format", "grader", "size", "notes", "for_training")
    return {
        "id": suite.pk,
        **{name: getattr(suite, name) for name in plain},
        "file": suite.source,
        "url": suite.get_absolute_url(),
        "created_at": suite.created_at.isoformat(timespec="seconds"),
    }


def row_fields(row: Row) -> dict[str, Any]:
    """In the shape that a suite file takes, and with the key that runs pair on."""
    task = row.scenario.to_dict()
    return {
        "id": row.id,
        "key": row.scenario.digest,
        **{name: task[name] for name in ("input", "target", "tools", "world")},
        **{name: getattr(row, name) for name in ("tags", "cluster", "hint", "metadata")},
        "rubric": [asdict(criterion) for criterion in row.rubric],
    }


def stored_row_fields(stored: SuiteRow) -> dict[str, Any]:
    return row_fields(stored.as_whole_value()) | {"key": stored.key}


def problems_of(file: SuiteFile, notifications: Verbosity = "medium") -> list[dict[str, str]]:
    """What is wrong with its worlds. Each oracle is played."""
    return [
        {"id": row.id, "place": row.place, "problem": problem}
        for row in file.rows
        if row.scenario.world and (environment := environment_for(row.scenario))
        for problem in environment.problems(row.scenario)
        or environment.cautions(row.scenario, WorldOptions(notifications=notifications))
    ]


def preview_fields(file: SuiteFile, rows: int = PREVIEW_ROWS) -> dict[str, Any]:
    return {
        "name": file.name,
        "format": file.format,
        "size": len(file.rows),
        "grader": default_grader(file),
        "notes": file.notes,
        "problems": problems_of(file),
        "rows": [row_fields(row) for row in file.rows[:rows]],
    }


def suite_document(file: SuiteFile) -> dict[str, Any]:
    """As a JSON suite file."""
    rules = next((asdict(row.rules) for row in file.rows if row.rubric), {})
    rows = [
        row.metadata
        | {name: value for name, value in row_fields(row).items() if value and name not in ("key", "metadata")}
        | ({} if row.scenario.target is None else {"target": row.scenario.target})
        | ({"rubric": [criterion.to_dict() for criterion in row.rubric]} if row.rubric else {})
        for row in file.rows
    ]
    return {"name": file.name, "description": file.description, "grader": file.grader, **rules, "rows": rows}
