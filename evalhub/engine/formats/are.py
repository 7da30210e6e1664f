"""ARE's format, are_simulation_v1, in which Gaia2's scenarios and ARE's traces are both written."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from evalhub.engine.core.text import as_text, clean
from evalhub.engine.formats.traces.loose import as_dict, dicts, dig, number
from evalhub.engine.worlds.apps.app import type_named
from evalhub.engine.worlds.apps.core import TO_AGENT, TO_USER
from evalhub.engine.worlds.simulation.spec import CAPABILITIES, CAPABILITY_TAG, KIND, USUAL_START, placeholder_in

VERSION = "are_simulation_v1"
NOISE_MARK = "env_expansion"
TIME_LIMIT, TIME_LIMIT_FOR_TIME = 1800, 420
"""The time limits, in seconds, under which Gaia2 runs every scenario, whatever its file says."""
_GATE = re.compile(r"condition_turn_(\d+)")
_POLL = re.compile(r"-CHECK_\d+$")
_TIMINGS = {"EQUAL": "near", "LESS_THAN": "by", "GREATER_THAN": "from"}
_STEP_TYPES = {"USER": "world", "ENV": "world", "AGENT": "oracle", "CONDITION": "condition"}
Document = dict[str, Any]


def definition_of(document: Document) -> Document:
    return as_dict(dig(document, "metadata", "definition"))


def event_id(raw: Any) -> str:
    """An event's id, without the suffix that ARE gives to each poll of a condition."""
    return _POLL.sub("", as_text(raw))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def is_gate(id_: str) -> bool:
    return bool(_GATE.fullmatch(id_))


def arguments_of(action: Document) -> Document:
    return {as_text(each.get("name")): _decoded(each) for each in dicts(action.get("args"))}


def _decoded(argument: Document) -> Any:
    """An argument's value. What cannot be decoded stays text, and a tool's own types are applied later."""
    value, kind = argument.get("value"), as_text(argument.get("value_type"))
    base = re.match(r"(?:Optional\[)?(\w*)", kind)[1].lower()  # type: ignore[index]
    if not isinstance(value, str) or placeholder_in(value):
        return value
    if not value:
        return "" if kind == "str" else None
    if base == "bool":
        return value.lower() in ("true", "1", "t", "y", "yes")
    for parse in (json.loads, ast.literal_eval) if base in ("int", "float", "list", "dict") else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return clean(json.loads(json.dumps(parse(value))))
    return value


def tags_of(document: Document) -> list[str]:
    about = definition_of(document)
    named = [as_text(tag).lower() for tag in [about.get("config"), *_listed(about.get("tags"))]]
    if about.get("has_a2a_augmentation"):
        named.insert(0, "agent2agent")
    elif about.get("has_tool_augmentation") or about.get("has_env_events_augmentation"):
        named.insert(0, "noise")
    return [CAPABILITY_TAG + name for name in named if name in CAPABILITIES][:1]


def world_of(document: Document) -> Document:
    about, extra = definition_of(document), as_dict(document.get("augmentation"))
    start = USUAL_START if (given := number(about.get("start_time"))) is None else given
    events = [_step(event, start) for event in dicts(document.get("events"))]
    events = _without_gates([step for step in events if NOISE_MARK not in step["id"]])
    apps = _apps(document)
    if not apps:  # a trace of a scenario from the hub names its apps only in its events
        actions = (as_dict(e.get("action")) for key in ("events", "completed_events") for e in dicts(document.get(key)))
        names = dict.fromkeys(as_text(action["app"]) for action in actions if action.get("app"))
        apps = [{"name": name, "type": type_named(name)} for name in names]
    is_timed = "time" in [as_text(tag).lower() for tag in _listed(about.get("tags"))]
    return {
        "kind": KIND,
        "start": start,
        "duration": TIME_LIMIT_FOR_TIME if is_timed else TIME_LIMIT,
        "seed": about.get("seed") or 0,
        "apps": apps,
        "events": events,
        "augmentation": {
            "apps": _apps(extra),
            "names": as_dict(extra.get("tool_names_mapping")),
            "descriptions": as_dict(extra.get("tool_descriptions_mapping")),
        },
    }


def task_of(world: Document) -> str:
    said = [step for step in world["events"] if step["type"] == "user"]
    first = min(said, key=lambda step: (bool(step["after"]), step["delay"]), default=None)
    return as_text(first["args"].get("content")) if first else ""


def _apps(document: Document) -> list[Document]:
    apps = []
    for app in dicts(document.get("apps")):
        if name := as_text(app.get("name")):
            kind = type_named(as_text(app.get("class_name")) or name)
            apps.append({"name": name, "type": kind, "state": as_dict(app.get("app_state"))})
    return apps


def _step(event: Document, start: float) -> Document:
    action, id_ = as_dict(event.get("action")), event_id(event.get("event_id"))
    if (kind := _STEP_TYPES.get(as_text(event.get("event_type")))) is None:
        raise ValueError(f'the event "{id_}" is of the type {event.get("event_type")}, which cannot be loaded')
    delay, time = number(event.get("event_relative_time")), number(event.get("event_time"))
    return {
        "id": id_,
        "type": "user" if action.get("function") == TO_AGENT else kind,
        "app": as_text(action.get("app")),
        "tool": as_text(action.get("function")),
        "args": arguments_of(action),
        "after": list(map(event_id, _listed(event.get("dependencies")))),
        "delay": delay or 0,
        "at": None if delay is not None or time is None else time - start * (time >= start),
        "timing": _TIMINGS.get(as_text(event.get("event_time_comparator"))),
    }


def _without_gates(steps: list[Document]) -> list[Document]:
    """The steps without a trace's turn gates. What waited for a gate waits for that turn's closing message again."""
    steps = [step for step in steps if not is_gate(step["id"])]
    reached: set[str] = set()
    closings: list[str] = []
    while any(is_gate(parent) for step in steps for parent in step["after"]):
        while more := [step for step in steps if step["id"] not in reached and reached.issuperset(step["after"])]:
            reached.update(step["id"] for step in more)
        closing = (s["id"] for s in steps if s["tool"] == TO_USER and s["id"] in reached and s["id"] not in closings)
        if (found := next(closing, None)) is None:
            break
        closings.append(found)
        for step in steps:
            step["after"] = [found if id_ == f"condition_turn_{len(closings)}" else id_ for id_ in step["after"]]
    return steps
