"""A scenario, written in Python. It makes the same row as the short YAML form."""

from collections.abc import Iterable, Mapping
from typing import Any

from evalhub.engine.worlds.simulation.spec import CAPABILITY_TAG
from evalhub.engine.worlds.simulation.universe import Universe

__all__ = ["Story", "Universe"]


class Ref(str):
    """An event's id."""

    @property
    def result(self) -> str:
        """As an argument, what the event returned."""
        return f"{{{{{self}}}}}"


class Story:
    """A scenario. Each method adds an event, and takes its fields as keywords, such as `after` and `mentions`."""

    def __init__(
        self, task: str, apps: Iterable[str] | Mapping[str, Any] = (), universe: Universe | None = None
    ) -> None:
        """`apps` are names, or states by name. With a universe, the states that are not given are its."""
        self.task, self.universe = task, universe
        self.apps = dict(apps) if isinstance(apps, Mapping) else {name: {} for name in apps}
        self.events: list[dict[str, Any]] = []

    def _add(self, verb: str, what: str, args: dict[str, Any] | None, fields: dict[str, Any]) -> Ref:
        name = f"{verb if args is None else what.rpartition('.')[2]}-{len(self.events) + 1}"
        self.events.append({"id": name, verb: what} | ({"args": args} if args else {}) | fields)
        return Ref(self.events[-1]["id"])

    def oracle(self, tool: str, args: dict[str, Any] | None = None, **fields: Any) -> Ref:
        """A write that the agent should make."""
        return self._add("oracle", tool, args or {}, fields)

    def say(self, text: str, **fields: Any) -> Ref:
        """The message with which the agent should end its turn."""
        return self._add("say", text, None, fields)

    def user(self, text: str, **fields: Any) -> Ref:
        return self._add("user", text, None, fields)

    def world(self, tool: str, args: dict[str, Any] | None = None, **fields: Any) -> Ref:
        return self._add("world", tool, args or {}, fields)

    def when(self, tool: str, args: dict[str, Any] | None = None, **fields: Any) -> Ref:
        """The moment at which a read first finds something, or has the text `contains`."""
        return self._add("when", tool, args or {}, fields)

    def row(self, id: str, capability: str = "", **world: Any) -> dict[str, Any]:
        """The story as a suite's row. `world` has such settings as `duration`, `noise` and `delegate`."""
        states = self.universe.states() if self.universe else {}
        apps = {name: states.get(name, {}) | (state or {}) for name, state in (self.apps or states).items()}
        start = {"start": self.universe.start} if self.universe else {}
        tags = [CAPABILITY_TAG + capability] if capability else []
        return {
            "id": id,
            "input": self.task,
            "tags": tags,
            "world": {"apps": apps, "events": self.events} | start | world,
        }
