"""Which columns a bundle holds, and checking them on the way in.

Ids, users, stored models and the state of workers belong to one installation, and are left out. A column that is added
later needs a default, for the bundles that lack it.
"""

import json
import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import models

from evalhub.engine.core.errors import GradingError
from evalhub.engine.formats.traces.loose import MAX_COUNT, MAX_NUMBER
from evalhub.engine.grading.metrics import checked_metrics
from runs.db.columns import EVENT_COLUMNS, RESULT_COLUMNS, VERDICT_COLUMNS
from runs.models import Event, Grading, Note, Rollout, Run, Score, Stage, Suite, SuiteRow, Verdict

FORMAT = "evalhub-bundle"
VERSION = 2
"""It adds lines of images and of tasks' archives to version 1, in which a run with neither is still written."""
COLUMNS: dict[type[models.Model], Sequence[str]] = {
    Run: """name model model_spec settings scenarios size package_version status reason notes budget_usd spent_usd
        estimated_usd withheld_usd source created_at started_at finished_at""".split(),
    Suite: ("name", "version", "description", "source", "format", "grader", "size", "notes", "for_training"),
    SuiteRow: ("name", "key", "place", "tags", "cluster", "hint", "metadata"),
    Stage: ("status", "reason"),
    Grading: """grader scorer judge judge_spec panel settings threshold judge_spent_usd judge_cost_known notes purpose
        package_version created_at""".split(),
    Rollout: ("sample", "step", "role", "facts", "starts", *RESULT_COLUMNS),
    Event: ("set_aside", *EVENT_COLUMNS[1:]),
    Note: ("seq", "text", "tags", "author", "created_at"),
    Score: ("value", "mistake", "error", "steps", "metrics"),
    Verdict: (*VERDICT_COLUMNS[3:], "reviewer", "sampling", "drawn_from", "labelled_at", "stale"),
}
_LISTS = {"notes": str, "tags": str, "events": int, "panel": dict}


def written(instance: models.Model) -> dict[str, Any]:
    return {name: plain(getattr(instance, name)) for name in COLUMNS[type(instance)]}


def plain(value: Any) -> Any:
    if isinstance(value, dict):  # PostgreSQL keeps the keys of a JSON column in an order of its own
        return json.loads(json.dumps(value, sort_keys=True))
    return value.isoformat() if isinstance(value, datetime) else value


def read(model: type[models.Model], record: Any) -> dict[str, Any]:
    """A record's columns. Raises `ValueError` for a value that its column could not hold, or a page not show."""
    values = {}
    for name in COLUMNS[model]:
        field: Any = model._meta.get_field(name)
        value = record[name] if name in record or not field.has_default() else field.get_default()
        if not (field.null if value is None else _fits(field, value)):
            raise ValueError(f'the {model._meta.verbose_name} has a "{name}" that is not valid')
        is_moment = value is not None and isinstance(field, models.DateTimeField)
        values[name] = datetime.fromisoformat(value) if is_moment else value
    return values


def _fits(field: Any, value: Any) -> bool:
    if field.name == "votes" and isinstance(value, list):
        return all(isinstance(vote, dict) and type(vote.get("value")) in (int, float) for vote in value)
    if field.name == "metrics":
        return _are_metrics(value)
    if isinstance(field, models.JSONField):
        if field.name in _LISTS:
            return isinstance(value, list) and all(type(item) is _LISTS[field.name] for item in value)
        return isinstance(value, dict) and bool(json.dumps(value, allow_nan=False))
    if isinstance(field, models.BooleanField):
        return isinstance(value, bool)
    if isinstance(field, models.IntegerField):
        ceiling: float = MAX_COUNT * 10 if isinstance(field, models.BigIntegerField) else 2**31
        return type(value) is int and 0 <= value < ceiling
    if isinstance(field, models.FloatField):
        floor = -math.inf if field.name in ("value", "threshold", "sim_time") else 0
        ceiling = 2**63 if type(value) is int else MAX_NUMBER  # SQLite is handed a whole number as one
        return type(value) in (int, float) and floor <= value and abs(value) < ceiling
    is_choice = not field.choices or (field.blank and not value) or value in [choice for choice, _ in field.choices]
    return isinstance(value, str) and is_choice and len(value) <= (field.max_length or math.inf)


def _are_metrics(value: Any) -> bool:
    try:
        return all(list(pair) == value[name] for name, pair in checked_metrics(value).items())
    except GradingError:
        return False
