"""Looking into a rollout: its diff with another, and its world's event graph and states."""

from typing import Any, Literal

from pydantic import Field

from evalhub.operations.base import Id, Operation, Result, Route
from evalhub.operations.rollouts import OfRollout, RolloutSummary


class TextPiece(Result):
    text: str
    changed: bool


class DiffStep(Result):
    seq: int
    label: str
    """Who spoke, or the tool's name."""
    is_action: bool
    is_error: bool
    text: list[TextPiece]
    """What was said, or a tool's arguments."""
    result: list[TextPiece]
    is_cut: bool


class DiffPair(Result):
    status: Literal["same", "changed", "left_only", "right_only"]
    left: DiffStep | None
    right: DiffStep | None


class RolloutDiff(Result):
    left: RolloutSummary
    right: RolloutSummary
    first_difference: int | None
    """An index into `steps`."""
    first_different_action: int | None
    """The index of the first difference in tool calls alone."""
    steps: list[DiffPair]
    warnings: list[str]


class DiffRollouts(OfRollout, Operation[RolloutDiff]):
    """Align two rollouts, given by id. OTHER is by default one of the same scenario that went the other way."""

    route = Route("GET rollouts/{rollout}/diff/", "runs.analysis.diff:diff_rollouts")
    other: Id | None = None


class WorldAction(Result):
    """An action in a world of apps, and what the oracle verifier made of it."""

    name: str
    """App.tool"""
    status: str | None
    """matched, happened, undecided, not_reached, or the kind of mistake."""
    event: int | None
    """The rollout's event, by its sequence number."""
    time: float | None
    """Seconds on the simulated clock."""
    window: list[float | None] | None
    reason: str


class GraphNode(WorldAction):
    id: str
    type: str
    """user, world, condition or oracle."""
    args: dict[str, Any]
    after: list[str]
    turn: int
    planned: float
    """Its time by the graph's delays alone."""


class EventGraph(Result):
    turns: int
    events: list[GraphNode]
    extra: list[WorldAction]
    """The agent's writes that the oracle does not have."""


class GetEventGraph(OfRollout, Operation[EventGraph]):
    """The event graph of a rollout in a world of apps, with what the oracle verifier made of each event."""

    route = Route("GET rollouts/{rollout}/world/", "runs.analysis.world:get_graph")


class StateChange(Result):
    path: list[str]
    before: Any
    after: Any


class WorldState(Result):
    event: int | None
    changes: list[StateChange]
    apps: dict[str, Any]
    warnings: list[str]


class GetWorldState(Operation[WorldState]):
    """The apps' states after an event, and what it changed. Without an event: at the end, and all that changed."""

    route = Route("GET rollouts/{rollout}/state/", "runs.analysis.world:get_state")
    rollout: Id
    event: int | None = Field(default=None, ge=1, lt=2**63)
    """The sequence number of the event whose changes to the apps are wanted."""
    app: str = ""
    """Only this app's state, after that event or at the end."""
