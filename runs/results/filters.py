"""Narrowing rollouts, in one way for a run's page, the API, exports and search."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from django.db import connection
from django.db.models import BooleanField, Exists, F, Func, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from pydantic import Field, model_validator

from evalhub.engine.core.events import Kind
from evalhub.engine.core.options import Options
from rubrics.models import Criterion
from runs.models import Event, Grading, Note, RolloutStatus, SuiteRow, Verdict
from runs.results.audit_verdicts import named, sorted_as, standing
from runs.results.rollouts import LOST_POINTS, ROUNDING, with_outcome

MEASURES: dict[str, Any] = {
    "tokens": F("input_tokens")
    + Coalesce("cache_read_tokens", 0)
    + Coalesce("cache_write_tokens", 0)
    + F("output_tokens"),
    "cost": F("cost_usd"),
    "latency": F("latency"),
}
ANY_NOTE = "*"
NO_KIND = "unexplained"
"""In place of the mistake, where the grader names none."""


class Filters(Options):
    outcome: Literal["passed", "failed", "error", "unscored"] | None = None
    min_score: float | None = None
    max_score: float | None = None
    scenario: str = ""
    """The suite row's own id."""
    tag: str = ""
    mistake: str = ""
    missed: int | None = Field(None, ge=1, lt=2**63)
    """It lost points on the criterion with this id."""
    ended: str = ""
    """Why it ended: its stop reason, "error" or "unknown"."""
    tool: str = ""
    """It called this tool."""
    tool_error: str = ""
    """A call of this tool failed."""
    error: bool | None = None
    """Whether it, or any of its steps, failed."""
    note: str = ""
    """It has a note with this tag, or with "*" any note."""
    finding: str = ""
    """The scanner of this name found something in it, or with "*" any did."""
    mode: int | None = Field(None, ge=1, lt=2**63)
    """It was sorted into the failure mode with this id."""
    measure: Literal["tokens", "cost", "latency"] | None = None
    """What `least` and `below` bound."""
    least: float | None = None
    below: float | None = None

    @model_validator(mode="after")
    def _bounds_something(self) -> Self:
        if not self.measure and (self.least, self.below) != (None, None):
            raise ValueError('"least" and "below" need a "measure": tokens, cost or latency')
        return self

    @classmethod
    def of(cls, query: Mapping[str, Any]) -> Self:
        return cls.parse({name: query[name].strip() for name in cls.model_fields if query.get(name)})

    def narrow(self, rollouts: QuerySet[Any], grading: Grading | None) -> QuerySet[Any]:
        """For rollouts from `with_scores`."""
        if self.outcome:
            rollouts = with_outcome(rollouts, self.outcome, grading)
        if self.measure:
            rollouts = rollouts.alias(measured=MEASURES[self.measure])
            bounds = {"measured__gte": self.least, "measured__lt": self.below, "measured__isnull": False}
            rollouts = rollouts.filter(**{name: bound for name, bound in bounds.items() if bound is not None})
        events = Event.objects.filter(rollout=OuterRef("pk"), set_aside=0)
        calls, notes = events.filter(kind=Kind.TOOL_CALL), Note.objects.filter(rollout=OuterRef("pk"))
        failed = Q(status=RolloutStatus.ERROR) | Exists(events.filter(is_error=True))
        conditions = {
            "scenario": lambda: Q(scenario_name=self.scenario),
            "min_score": lambda: Q(score__gte=(self.min_score or 0) - ROUNDING),
            "max_score": lambda: Q(score__lte=(self.max_score or 0) + ROUNDING),
            "tag": lambda: Exists(with_tag(SuiteRow.objects.filter(pk=OuterRef("row")), self.tag)),
            "mistake": lambda: Q(mistake="" if self.mistake == NO_KIND else self.mistake),
            "missed": lambda: Exists(_shortfalls(self.missed or 0, grading)),
            "ended": lambda: _ended(self.ended),
            "tool": lambda: Exists(calls.filter(name=self.tool)),
            "tool_error": lambda: Exists(calls.filter(name=self.tool_error, is_error=True)),
            "error": lambda: failed if self.error else ~failed,
            "finding": lambda: Exists(standing(named(self.finding)).filter(rollout=OuterRef("pk"))),
            "mode": lambda: Exists(sorted_as(self.mode or 0).filter(rollout=OuterRef("pk"))),
            "note": lambda: Exists(notes if self.note == ANY_NOTE else with_tag(notes, self.note)),
        }
        return rollouts.filter(*(make() for name, make in conditions.items() if getattr(self, name) not in (None, "")))


class Where(Filters):
    q: str = ""
    """A scenario's id, or text in the start of the input or the output."""

    def narrow(self, rollouts: QuerySet[Any], grading: Grading | None) -> QuerySet[Any]:
        if self.q:
            rollouts = rollouts.filter(
                Q(scenario_name=self.q) | Q(task__icontains=self.q) | Q(preview__icontains=self.q)
            )
        return super().narrow(rollouts, grading)


def with_tag(rows: QuerySet[Any], tag: str) -> QuerySet[Any]:
    """For a table with a list of `tags`."""
    if connection.vendor == "postgresql":
        return rows.filter(tags__contains=[tag])
    # Django has no `contains` for JSON on SQLite.
    template = "EXISTS (SELECT 1 FROM json_each(%(expressions)s)"
    return rows.filter(
        Func("tags", Value(tag), template=template, arg_joiner=") WHERE value = ", output_field=BooleanField())
    )


def _shortfalls(criterion_id: int, grading: Grading | None) -> QuerySet[Verdict]:
    """By its identity, since each scenario's own rubric has a copy of a criterion that they share."""
    same = Criterion.objects.filter(pk=criterion_id).values("identity")
    verdicts = Verdict.objects.filter(
        rollout=OuterRef("pk"), grading=grading.pk if grading else OuterRef("run__grading")
    )
    return verdicts.filter(LOST_POINTS, criterion__identity__in=same, turn=0, reviewer="")


def _ended(reason: str) -> Q:
    if reason == "error":
        return Q(status=RolloutStatus.ERROR)
    return Q(status=RolloutStatus.COMPLETED, stop_reason="" if reason == "unknown" else reason)
