"""The apps of one world at one moment, and their states at any stored event, from doing its logged actions again."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from evalhub.engine.core.errors import InputError, ToolError
from evalhub.engine.worlds.apps.app import App, AppTool, apps
from evalhub.engine.worlds.simulation.actions import Action
from evalhub.engine.worlds.simulation.spec import AppSpec, WorldSpec


class Device:
    def __init__(self, spec: WorldSpec) -> None:
        self.spec = spec
        self.now = 0.0
        """Seconds since the start."""
        self.next_id = ""
        """Set in a replay, so that a record gets the id that it had."""
        self._ids = 0
        self.apps: dict[str, App[Any]] = {}
        for app in spec.apps:
            if app.name in self.apps:
                raise InputError(f'Two apps are named "{app.name}".')
            if not spec.recorded or app.type in apps.names():
                self.apps[app.name] = self.load(app)

    def load(self, app: AppSpec) -> App[Any]:
        try:
            return apps.get(app.type)(app.state, self)
        except ValidationError as error:
            problem = error.errors()[0]
            where, cause = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
            raise InputError(f"The state of {app.name} is not valid. {where}: {cause}.") from None

    @property
    def time(self) -> float:
        return self.spec.start + self.now

    def new_id(self) -> str:
        self._ids += 1
        given, self.next_id = self.next_id, ""
        return given or hashlib.sha256(f"{self.spec.seed} {self._ids}".encode()).hexdigest()[:12]

    def tool(self, app: str, name: str) -> AppTool:
        if app not in self.apps:
            raise ToolError(f'There is no app "{app}". The apps are: {", ".join(self.apps)}.')
        if name not in (tools := self.apps[app].tools):
            raise ToolError(f'{app} has no tool "{name}". Its tools are: {", ".join(tools)}.')
        return tools[name]

    def run(self, app: str, name: str, bound: dict[str, Any]) -> Any:
        return self.tool(app, name).function.function(self.apps[app], **bound)

    def states(self) -> dict[str, Any]:
        return {name: app.state.model_dump(mode="json", exclude_none=True) for name, app in self.apps.items()}


def states_at(spec: WorldSpec, log: Sequence[Action], seq: int) -> tuple[dict[str, Any], dict[str, Any], list[str]]:
    """The states before and after a stored event, and what could not be done again."""
    device, before, skipped = Device(spec), None, []
    own = next((action.number for action in log if action.seq == seq), None)
    last = own or max((action.number for action in log if action.seq <= seq), default=0)
    for action in (action for action in log if action.number <= last):
        if action.number == own:
            before = device.states()
        # An imported trace's ids were made by another program, and its later actions name them.
        device.now, device.next_id = action.time, action.result if spec.recorded and type(action.result) is str else ""
        try:
            device.run(action.app, action.tool, device.tool(action.app, action.tool).function.bind(action.args))
        except ToolError as error:
            skipped += [f"{action.name} (event {action.seq}) could not be replayed. {error}"] * action.is_write
    after = device.states()
    return before or after, after, skipped


def changes(before: Any, after: Any, path: tuple[str, ...] = ()) -> Iterator[dict[str, Any]]:
    """Each value that was added, removed or replaced."""
    if isinstance(before, list) and isinstance(after, list) and any(isinstance(item, dict) for item in before + after):
        before, after = ({_label(item, n): item for n, item in enumerate(items)} for items in (before, after))
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from changes(before.get(key), after.get(key), (*path, key))
    elif before != after:
        yield {"path": list(path), "before": before, "after": after}


def _label(item: Any, index: int) -> str:
    return str(item.get("name") or index) if isinstance(item, dict) else str(index)
