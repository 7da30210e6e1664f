"""The apps' states at any event, worked out by doing the logged actions again."""

from collections.abc import Iterator, Sequence
from typing import Any

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.simulation.actions import Action
from evalhub.engine.worlds.simulation.device import Device
from evalhub.engine.worlds.simulation.spec import WorldSpec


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
