"""Suites and their rows, as the API and the CLI give them."""

import json
from collections import Counter
from dataclasses import asdict
from typing import Any

from evalhub.engine.core.scenario import Row
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.formats.tables import column_key
from evalhub.engine.grading.checkers.by_target import KINDS, kind_of
from evalhub.engine.rollouts.prompt import build_messages, check_template_on, placeholders
from evalhub.engine.worlds.environment import environment_for
from evalhub.engine.worlds.options import Verbosity, WorldOptions
from runs.models import Scenario, Suite, SuiteRow
from runs.suites.storing import default_grader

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
        "choices": row.scenario.choices,
        **{name: getattr(row, name) for name in ("tags", "cluster", "hint", "metadata")},
        "rubric": [asdict(criterion) for criterion in row.rubric],
    }


def stored_row_fields(stored: SuiteRow) -> dict[str, Any]:
    return row_fields(stored.as_whole_value()) | {"key": stored.key}


def choices_by_scenario(ids: list[int]) -> dict[int, list[str]]:
    """The options of those stored scenarios that have some. Other bodies, which may hold worlds, are not loaded."""
    bodies = Scenario.objects.filter(pk__in=ids, body__contains='"choices":[').values_list("id", "body")
    return {pk: json.loads(body).get("choices", []) for pk, body in bodies}


def problems_of(file: SuiteFile, notifications: Verbosity = "medium") -> list[dict[str, str]]:
    """What is wrong with its worlds. Each oracle is played."""
    return [
        {"id": row.id, "place": row.place, "problem": problem}
        for row in file.rows
        if row.scenario.world and (environment := environment_for(row.scenario))
        for problem in environment.problems(row.scenario)
        or environment.cautions(row.scenario, WorldOptions(notifications=notifications))
    ]


def preview_fields(file: SuiteFile, rows: int = PREVIEW_ROWS, system: str = "", template: str = "") -> dict[str, Any]:
    grader = default_grader(file)
    return {
        "name": file.name,
        "format": file.format,
        "size": len(file.rows),
        "grader": grader,
        "graded_as": _graded_as(file) if grader == "answer" else [],
        "prompt": [message.to_dict() for message in build_messages(file.rows[0], system, template)],
        "unsent": _unsent_columns(file, template),
        "notes": file.notes,
        "template_notes": check_template_on(template, file.rows, file.source) if template else [],
        "problems": problems_of(file),
        "rows": [row_fields(row) for row in file.rows[:rows]],
    }


def _graded_as(file: SuiteFile) -> list[dict[str, Any]]:
    """How many rows the `answer` grader grades in each of its ways."""
    kinds = Counter[str]()
    for row in file.rows:
        try:
            kinds["none" if row.scenario.target is None else kind_of(row)] += 1
        except ValueError:
            kinds["none"] += 1
    described = KINDS | {"none": "nothing, for want of a usable target"}
    return [{"kind": kind, "description": described[kind], "rows": count} for kind, count in kinds.most_common()]


def _unsent_columns(file: SuiteFile, template: str) -> list[str]:
    """The metadata columns that neither are options or a passage, nor have a place in the template."""
    sent = file.sent_columns | set(map(column_key, placeholders(template)))
    names = dict.fromkeys(name for row in file.rows for name in row.metadata)
    return [name for name in names if column_key(name) not in sent]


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
    form = {"target_is": "letter"} if any(row.scenario.choices for row in file.rows) else {}
    return {"name": file.name, "description": file.description, "grader": file.grader, **form, **rules, "rows": rows}
