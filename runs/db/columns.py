"""The engine's values as the columns of their tables, for `bulk`."""

from collections.abc import Iterable
from typing import Any

from evalhub.engine.core.events import Event, Transcript
from evalhub.engine.core.text import clean_text, dumps, shorten
from evalhub.engine.grading.decision import Decision
from evalhub.engine.rollouts.recorder import Recorder, Totals
from runs.models import RolloutStatus, VerdictStatus
from runs.models.metered import METER_COLUMNS, meter_values

Values = tuple[Any, ...]
EVENT_COLUMNS = (
    *("rollout_id", "seq", "parent_seq", "kind", "actor", "name", "started_at", "duration", "waited", "sim_time"),
    *("sim_duration", "is_error", "size", "preview", "body", *METER_COLUMNS),
)
RESULT_COLUMNS = (
    *("status", "stop_reason", "error", "preview", "model_calls", "cached_calls", "tool_calls"),
    *("latency", "waited", "started_at", "finished_at", *METER_COLUMNS),
)
VERDICT_COLUMNS = (
    *("grading_id", "rollout_id", "criterion_id", "source", "status", "value", "label", "reason", "events", "turn"),
    *("confidence", "votes", "disagreement", "reused", "details", *METER_COLUMNS),
)


def verdict_values(decision: Decision) -> Values:
    """A decision as `VERDICT_COLUMNS`, without the three ids."""
    d, status = decision, VerdictStatus.ERROR if decision.value is None else VerdictStatus.OK
    said = (d.source, status.value, d.value, d.label, clean_text(d.reason), dumps(d.events), d.turn)
    support = (d.confidence, dumps(d.votes), d.disagreement, d.reused, dumps(d.details) if d.details else None)
    return said + support + meter_values(d.usage, d.cost)


def event_values(event: Event) -> Values:
    """An event as `EVENT_COLUMNS`, without the rollout's id."""
    body, name = dumps(event.body), event.name and clean_text(event.name)
    head = (event.seq, event.parent, str(event.kind), event.actor, name)
    timing = (event.started_at, event.duration, event.body.get("waited"), event.sim_time, event.sim_duration)
    content = (event.is_error, len(body), shorten(_marked_text(event)), body)
    return head + timing + content + meter_values(event.usage, event.cost)


def result_values(
    events: list[Event], totals: Totals, stop_reason: str, error: str, times: tuple[float | None, float | None]
) -> Values:
    """The outcome of a rollout as `RESULT_COLUMNS`."""
    last = Transcript(events).last_said
    return (
        RolloutStatus.ERROR.value if error else RolloutStatus.COMPLETED.value,
        *(stop_reason, error, shorten(last.text) if last else ""),
        *(totals.model_calls, totals.cached_calls, totals.tool_calls, totals.latency, totals.waited, *times),
        *meter_values(totals.usage, totals.cost),
    )


def totals_of(events: Iterable[Event]) -> Totals:
    recorder = Recorder()
    recorder.events = list(events)
    return recorder.totals()


def _marked_text(event: Event) -> str:
    """An event's text, with a mark in the place of each image."""
    body: Any = event.body
    has_images = "images" in body or "images" in body.get("message", ())
    return message.marked_text if has_images and (message := event.message) else event.text
