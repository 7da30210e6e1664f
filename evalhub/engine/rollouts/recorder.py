"""Numbers a rollout's events as they happen, and totals them."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from evalhub.engine.core.bodies import Body, ToolCallBody
from evalhub.engine.core.events import AGENT, JUDGE, SIMULATED_USER, Event, Kind, is_model_call, is_tool_call
from evalhub.engine.core.usage import Cost, Usage, add_usages
from evalhub.engine.providers.provider import Reply

T = TypeVar("T")
OVERFLOW = "context_overflow"
"""The name of the error event that stands for a model call whose input was too long."""
PAUSED = "paused"
"""The name of the span at which an outside agent was stopped, because its model could not be called for now."""
OUTSIDE, STATE = "outside", "outside and in memory"
"""The values of a tool call's `effects`: it may have acted outside the rollout, and may also keep state."""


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
    """Keeps events in memory. Its hooks do nothing: `ResumingRecorder` uses them to store and replay a conversation."""

    first_began_at: float | None = None
    """When an interrupted conversation was first begun."""

    def __init__(self) -> None:
        self.events: list[Event] = []

    async def run(self, conversation: Callable[[], Awaitable[T]]) -> T:
        """Run the conversation that adds this recorder's events. `conversation` may be called again, to start over."""
        return await conversation()

    async def before_model_call(self) -> Reply | None:
        """A stored reply to use in place of the call, if there is one."""
        return None

    async def before_tool_call(self, name: str, has_effects: bool) -> Event[ToolCallBody] | None:
        """The stored event, already added, of a call that must not be made again."""
        return None

    def upcoming(self, later: int = 0) -> Event | None:
        """In a replay, the stored event that the next one to be added must match, or one that many after it."""
        return None

    def before_outside_agent(self, is_contained: bool = False) -> Sequence[Event]:
        """Called before the user's own agent starts, which no replay can take the place of.

        It `is_contained` if nothing that it does outlasts its sandbox. Returns the events of an interrupted start.
        """
        return ()

    def revise(self, event: Event) -> None:
        """Called when an event that was added has been given another actor, or another body of the same text."""

    def warn(self, text: str) -> None:
        """Add a warning to the run."""

    async def save(self) -> None:
        """Return once the events so far are stored."""

    def note_replay(self, text: str) -> None:
        """Add this note to the run, if the conversation is being resumed after tool calls."""

    def add(self, kind: Kind, actor: str, body: Body, **fields: Any) -> Event:
        fields.setdefault("started_at", time.time())
        event = Event(len(self.events) + 1, kind, actor, body, **fields)
        self.events.append(event)
        return event

    def totals(self) -> Totals:
        own = [event for event in self.events if not event.actor.startswith(SIMULATED_USER)]
        calls = [event for event in own if is_model_call(event)]
        cached = sum(bool(call.body.get("cached")) for call in calls)
        overlap = sum(call.body.get("overlap", 0.0) for call in calls)
        is_timed = any(event.actor == AGENT and event.duration is not None for event in own) and not cached
        return Totals(
            usage=add_usages(call.usage for call in calls),
            cost=sum((call.cost for call in calls if call.cost), Cost()) if calls else None,
            model_calls=len(calls),
            cached_calls=cached,
            tool_calls=sum(map(is_tool_call, self.events)),
            latency=sum(event.duration or 0.0 for event in own if not event.actor.startswith(JUDGE)) - overlap
            if is_timed
            else None,
            waited=sum(call.body.get("waited", 0.0) for call in calls),
        )
