"""Reading a rollout's events."""

from typing import Any

from pydantic import Field

from evalhub.engine.core.events import Kind
from evalhub.operations.base import Id, Listing, Operation, Result, Route, RunId
from evalhub.operations.summaries import Tokens


class StoredEvent(Result):
    id: int
    seq: int
    parent_seq: int | None
    set_aside: int
    """0, or the interrupted start that it belongs to."""
    kind: Kind
    actor: str
    name: str
    is_error: bool
    started_at: float | None
    """Seconds since the epoch."""
    cost_usd: float | None
    size: int
    """Characters in the body."""
    preview: str
    duration_s: float | None
    waited_s: float | None
    """In queues and retries, before it started."""
    sim_time_s: float | None
    """When it started on a simulated clock."""
    sim_duration_s: float | None
    """What it took on that clock."""
    rollout: int
    tokens: Tokens
    body: Any
    """In a list it is null if it is large: fetch the event itself."""


class ListEvents(Listing[StoredEvent]):
    """List events in the order in which they were stored."""

    route = Route("GET events/", "runs.results.events:list_events")
    rollout: Id | None = None
    run: RunId | None = None
    kind: Kind | None = None
    set_aside: int = Field(default=0, ge=0, lt=2**63)
    """The number of an interrupted start, for its events, which are otherwise left out."""
    seq: Id | None = None
    find: str = ""
    """Only the events of one rollout that have this text, in any letter case."""


class GetEvent(Operation[StoredEvent]):
    """An event with its whole body."""

    route = Route("GET events/{event}/", "runs.results.events:get_event")
    event: Id


class CallInput(Result):
    messages: list[dict[str, Any]]
    rebuilt: bool
    """The import has no full record of the input, so the messages are inferred from the steps before the call."""


class GetCallInput(Operation[CallInput]):
    """Every message that a model call was given."""

    route = Route("GET events/{event}/input/", "runs.results.events:get_input")
    event: Id
