"""The short form of a world, as people write it in YAML or Python. docs/worlds.md describes it."""

import re
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import as_text
from evalhub.engine.worlds.apps.app import type_named
from evalhub.engine.worlds.apps.core import INTERFACE, SYSTEM, TO_AGENT, TO_USER
from evalhub.engine.worlds.apps.records import seconds_of
from evalhub.engine.worlds.simulation.spec import USUAL_START, Step, WorldSpec

TASK = "task"
"""The id of the user's first message, which is the row's input."""
_VERBS = {"user": "user", "say": "oracle", "oracle": "oracle", "world": "world", "when": "condition"}
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def read_world(world: dict[str, Any], task: str) -> dict[str, Any]:
    """A world in its stored form, from either form. Reading the result gives the same again."""
    fields = dict(world)
    try:
        fields["start"] = seconds_of(fields.get("start", USUAL_START))
    except ValueError as error:
        raise InputError(f"start: {error}.") from None
    if "duration" in fields:
        fields["duration"] = _seconds(fields["duration"])
    fields["apps"] = _apps(fields.get("apps"), fields.pop("universe", None), fields["start"])
    fields["events"] = _events(fields.get("events") or [], task)
    spec = WorldSpec.parse(fields)
    return {"kind": spec.kind} | spec.model_dump(exclude_defaults=True)


def _seconds(value: Any) -> Any:
    """The seconds in a duration such as 90, "90s", "2 min" or "1.5h"."""
    pattern = r"([0-9]+(?:\.[0-9]+)?) *(s|m|h|d)(?:ec(?:ond)?|in(?:ute)?|our|ay)?s?"
    found = re.fullmatch(pattern, value.strip()) if isinstance(value, str) and value[-2:] != "ms" else None
    return float(found[1]) * _UNITS[found[2]] if found else value


def _apps(given: Any, universe: Any, start: float) -> list[Any]:
    states: dict[str, Any] = {}
    if universe is not None:
        from evalhub.engine.worlds.simulation.universe import Universe

        if type(universe) is not int:
            raise InputError("universe: should be a whole number, which is its seed.")
        states = Universe(universe, start).states()
    if isinstance(given, dict):
        listed: list[Any] = [{"name": name, "state": state} for name, state in given.items()]
    elif isinstance(given, list) or given is None:
        listed = [{"name": app} if isinstance(app, str) else app for app in given or states]
    else:
        raise InputError("apps: should be a list of names, or each app's state under its name.")
    apps = []
    for app in listed:
        if not isinstance(app, dict) or not isinstance(state := app.get("state") or {}, dict):
            raise InputError("apps: an app's state should be an object, such as {contacts: [...]}.")
        name = as_text(app.get("name"))
        apps.append({"type": type_named(name)} | app | {"state": states.get(name, {}) | state})
    types = {as_text(app["type"]) for app in apps}
    core = [{"name": name, "type": type_named(name)} for name in (INTERFACE, SYSTEM)]
    return [app for app in core if app["type"] not in types] + apps


def _events(given: Any, task: str) -> list[Step]:
    if not isinstance(given, list) or not all(isinstance(event, dict) for event in given):
        raise InputError("events: should be a list, such as [{say: Done.}].")
    if not any("type" in event for event in given):
        first = given[0] if given else {}
        given = given if first.get("user") == task else [{"id": TASK, "user": task}, *given]
    steps: list[Step] = []
    for number, event in enumerate(given, 0 if given[0].get("id") == TASK else 1):
        try:
            steps.append(Step.parse(event if "type" in event else _spelled_out(event, number, steps)))
        except InputError as error:
            raise InputError(f"event {as_text(event.get('id', number))}: {error}") from None
    return steps


def _spelled_out(event: dict[str, Any], number: int, before: list[Step]) -> dict[str, Any]:
    fields = {name: value for name, value in event.items() if name not in _VERBS}
    if len(verbs := [verb for verb in _VERBS if verb in event]) != 1:
        raise InputError(f"it should have exactly one of: {', '.join(_VERBS)}.")
    verb, what = verbs[0], as_text(event[verbs[0]])
    if verb in ("user", "say"):
        fields |= {"app": INTERFACE, "tool": TO_AGENT if verb == "user" else TO_USER, "args": {"content": what}}
    elif found := re.fullmatch(r"(.+?)(?:\.|__)(\w+)", what.strip()):
        fields |= {"app": found[1], "tool": found[2]}
    else:
        raise InputError(f'"{what}" should be APP.TOOL, such as Emails.send_email.')
    fields |= {name: _seconds(fields[name]) for name in ("delay", "at") if name in fields}
    fields |= {name: as_text(fields[name]) for name in ("contains", "lacks") if name in fields}
    fields |= {name: _texts(fields[name]) for name in ("after", "avoids", "sources") if name in fields}
    if "mentions" in fields:
        by_argument = fields["mentions"] if isinstance(fields["mentions"], dict) else {"": fields["mentions"]}
        fields["mentions"] = {name: list(map(_texts, _listed(each))) for name, each in by_argument.items()}
    kind = _VERBS[verb]
    usual = {"type": kind, "after": _usual_parents(kind, fields["tool"], before)}
    return usual | fields | {"id": as_text(fields.get("id", f"{fields['tool']}-{number}"))}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _texts(value: Any) -> list[str]:
    return [getattr(item, "text", None) or as_text(item) for item in _listed(value)]


def _usual_parents(kind: str, tool: str, before: list[Step]) -> list[str]:
    """A step's default `after`: the latest event for an action, the turn for a closing message, else its start."""
    closed = max((index for index, step in enumerate(before) if step.closes_turn), default=-1)
    turn = before[closed + 1 :]
    if kind != "oracle":
        return [before[max(closed, 0)].id] if before else []
    if tool == TO_USER:
        needed = [step for step in turn if not step.background]
        return [step.id for step in needed if not any(step.id in other.after for other in needed)]
    return [step.id for step in turn if step.type != "oracle" and not step.background][-1:]
