"""Finds a rollout's tests and changed files among its stored events, without loading the others."""

from collections.abc import Iterable

from django.db.models import Q

from evalhub.engine.core.events import Event, Kind
from evalhub.engine.core.task_reports import ChangeReport, VerifierReport, changes_in, verification_in, verifier_report
from evalhub.engine.tasks.spec import TASK
from runs.models import Rollout, Verdict
from runs.results.transcripts import events_of

LAST_EVENTS = 100
"""Outside a task, the reports are among this many events at the end. So a huge import is not read through."""
_REPORTS = Q(kind=Kind.SPAN) & (Q(body__contains='"verification":{') | Q(body__contains='"changes":['))


def stored_reports(rollout: Rollout, world_kind: str | None) -> tuple[list[VerifierReport], list[ChangeReport]]:
    events = events_of(rollout)
    if world_kind != TASK:
        events = events.filter(seq__gt=(events.values_list("seq", flat=True).last() or 0) - LAST_EVENTS)
    return reports_in([each.as_value() for each in events.filter(_REPORTS | Q(kind=Kind.MESSAGE, name="answer"))])


def reports_in(events: list[Event]) -> tuple[list[VerifierReport], list[ChangeReport]]:
    return list(filter(None, map(verification_in, events))), list(filter(None, map(changes_in, events)))


def graded_tests(verdicts: Iterable[Verdict]) -> list[VerifierReport]:
    """The tests that a grader ran itself, as `code` does."""
    return list(filter(None, (verifier_report(each.details) for each in verdicts)))
