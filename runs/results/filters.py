"""Filters and sorts rollouts, in one way for a run's page, the API, exports and search."""

from typing import Any

from django.db import connection
from django.db.models import BooleanField, Exists, F, Func, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Coalesce

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Kind
from evalhub.engine.core.text import shorten
from evalhub.operations.filters import ANY_NOTE, Filters, Where
from rubrics.models import Criterion
from runs.models import Event, Grading, Note, RolloutStatus, SuiteRow, Verdict
from runs.results.audit_verdicts import findings_by, standing, verdicts_in_mode
from runs.results.rollouts import LOST_POINTS, ROUNDING, with_outcome

MEASURES: dict[str, Any] = {
    "tokens": F("input_tokens")
    + Coalesce("cache_read_tokens", 0)
    + Coalesce("cache_write_tokens", 0)
    + F("output_tokens"),
    "cost": F("cost_usd"),
    "latency": F("latency"),
}
SORTS = {"score": "score", "tokens": "output_tokens", "cost": "cost_usd", "latency": "latency"}
SORT_HELP = f"id, or {', '.join(SORTS)}, which a minus sign turns to highest first, as in -cost"
NO_KIND = "unexplained"
"""The value of the `mistake` filter for the rollouts whose grader named no mistake."""


def narrow(filters: Filters, rollouts: QuerySet[Any], grading: Grading | None) -> QuerySet[Any]:
    """The rollouts that pass the filters, out of a query from `with_scores`."""
    if isinstance(filters, Where) and (text := filters.q):
        rollouts = rollouts.filter(Q(scenario_name=text) | Q(task__icontains=text) | Q(preview__icontains=text))
    if filters.outcome:
        rollouts = with_outcome(rollouts, filters.outcome, grading)
    if filters.measure:
        rollouts = rollouts.alias(measured=MEASURES[filters.measure])
        bounds = {"measured__gte": filters.least, "measured__lt": filters.below, "measured__isnull": False}
        rollouts = rollouts.filter(**{name: bound for name, bound in bounds.items() if bound is not None})
    events = Event.objects.filter(rollout=OuterRef("pk"), set_aside=0)
    calls, notes = events.filter(kind=Kind.TOOL_CALL), Note.objects.filter(rollout=OuterRef("pk"))
    failed = Q(status=RolloutStatus.ERROR) | Exists(events.filter(is_error=True))
    conditions = {
        "scenario": lambda: Q(scenario_name=filters.scenario),
        "min_score": lambda: Q(score__gte=(filters.min_score or 0) - ROUNDING),
        "max_score": lambda: Q(score__lte=(filters.max_score or 0) + ROUNDING),
        "tag": lambda: Exists(with_tag(SuiteRow.objects.filter(pk=OuterRef("row")), filters.tag)),
        "mistake": lambda: Q(mistake="" if filters.mistake == NO_KIND else filters.mistake),
        "missed": lambda: Exists(_shortfalls(filters.missed or 0, grading)),
        "ended": lambda: _ended(filters.ended),
        "tool": lambda: Exists(calls.filter(name=filters.tool)),
        "tool_error": lambda: Exists(calls.filter(name=filters.tool_error, is_error=True)),
        "error": lambda: failed if filters.error else ~failed,
        "finding": lambda: Exists(standing(findings_by(filters.finding)).filter(rollout=OuterRef("pk"))),
        "mode": lambda: Exists(verdicts_in_mode(filters.mode or 0).filter(rollout=OuterRef("pk"))),
        "note": lambda: Exists(notes if filters.note == ANY_NOTE else with_tag(notes, filters.note)),
    }
    return rollouts.filter(*(make() for name, make in conditions.items() if getattr(filters, name) not in (None, "")))


def with_tag(rows: QuerySet[Any], tag: str) -> QuerySet[Any]:
    """The rows that have this tag, out of a table with a JSON list of `tags`."""
    if connection.vendor == "postgresql":
        return rows.filter(tags__contains=[tag])
    # Django has no `contains` for JSON on SQLite.
    template = "EXISTS (SELECT 1 FROM json_each(%(expressions)s)"
    return rows.filter(
        Func("tags", Value(tag), template=template, arg_joiner=") WHERE value = ", output_field=BooleanField())
    )


def _shortfalls(criterion_id: int, grading: Grading | None) -> QuerySet[Verdict]:
    """A rollout's verdicts that lost points on a criterion.

    It is matched by its identity, since each scenario's own rubric has a copy of a criterion that they share.
    """
    same = Criterion.objects.filter(pk=criterion_id).values("identity")
    verdicts = Verdict.objects.filter(
        rollout=OuterRef("pk"), grading=grading.pk if grading else OuterRef("run__grading")
    )
    return verdicts.filter(LOST_POINTS, criterion__identity__in=same, turn=0, reviewer="")


def _ended(reason: str) -> Q:
    if reason == "error":
        return Q(status=RolloutStatus.ERROR)
    return Q(status=RolloutStatus.COMPLETED, stop_reason="" if reason == "unknown" else reason)


def check_sort(sort: str) -> str:
    if sort not in ("", "id") and sort.removeprefix("-") not in SORTS:
        raise InputError(f'Rollouts cannot be sorted by "{shorten(sort)}". Choose from: {SORT_HELP}.')
    return sort


def sorted_by(rollouts: QuerySet[Any], sort: str) -> QuerySet[Any]:
    """Order rollouts from `with_scores` by a key of SORTS, with unknown values last, and then by id."""
    if column := SORTS.get(sort.removeprefix("-")):
        order = F(column).desc if sort.startswith("-") else F(column).asc
        return rollouts.order_by(order(nulls_last=True), "id")
    return rollouts.order_by("id")
