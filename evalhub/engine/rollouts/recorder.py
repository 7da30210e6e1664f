"""Numbers a rollout's events as they happen, and totals them."""

import time
from dataclasses import dataclass
from typing import Any

from evalhub.engine.core.events import AGENT, SIMULATED_USER, Event, Kind
from evalhub.engine.core.usage import Cost, Usage, add_usages


@dataclass(slots=True)
class Totals:
    usage: Usage
    cost: Cost | None
    model_calls: int
    cached_calls: int
    tool_calls: int
    latency: float | None
    """Seconds in the model and its tools. None if a reply came from the cache, which says nothing of speed."""
    waited: float | None
    """Seconds in queues, rate limits and failed attempts."""


class Recorder:
    def __init__(self) -> None:
        self.events: list[Event] = []

    def add(self, kind: Kind, actor: str, body: dict[str, Any], **fields: Any) -> Event:
        fields.setdefault("started_at", time.time())
        event = Event(len(self.events) + 1, kind, actor, body, **fields)
        self.events.append(event)
        return event

    def totals(self) -> Totals:
        own = [event for event in self.events if not event.actor.startswith(SIMULATED_USER)]
        calls = [event for event in own if event.kind == Kind.MODEL_CALL]
        cached = sum(bool(call.body.get("cached")) for call in calls)
        is_timed = any(event.actor == AGENT and event.duration is not None for event in own) and not cached
        return Totals(
            usage=add_usages(call.usage for call in calls),
            cost=sum((call.cost for call in calls if call.cost), Cost()) if calls else None,
            model_calls=len(calls),
            cached_calls=cached,
            tool_calls=sum(event.kind == Kind.TOOL_CALL for event in self.events),
            latency=sum(event.duration or 0.0 for event in own) if is_timed else None,
            waited=sum(call.body.get("waited", 0.0) for call in calls),
        )
