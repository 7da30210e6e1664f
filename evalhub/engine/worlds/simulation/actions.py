"""The log of what was done in a world. Each entry is stored in the body of the event that shows it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from evalhub.engine.core.bodies import Details
from evalhub.engine.core.events import Event

BY_AGENT, BY_WORLD = "agent", "world"


@dataclass(slots=True, eq=False)
class Action:
    """One call of a tool, by the agent or the world. Only one that succeeded is logged."""

    number: int
    """Its place in the log."""
    time: float
    by: str
    app: str
    tool: str
    args: dict[str, Any]
    is_write: bool
    result: Any = None
    """What a write returned. A read's result is not kept."""
    step: str = ""
    """The id of the graph's event, where the world did it."""
    seq: int = 0
    """The stored event that holds it."""

    @property
    def name(self) -> str:
        return f"{self.app}.{self.tool}"

    def details(self) -> Details:
        return {"action": {name: getattr(self, name) for name in self.__slots__ if name != "seq"}}


def actions_in(events: Iterable[Event]) -> list[Action]:
    logged = (Action(**event.body["action"], seq=event.seq) for event in events if "action" in event.body)
    return sorted(logged, key=lambda action: action.number)
