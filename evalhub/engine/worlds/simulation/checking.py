"""Finds what is wrong with a world before anything is paid for: its graph, its tools, and its oracle's own run."""

import math
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from evalhub.engine.core.errors import EvalHubError, ToolError
from evalhub.engine.grading.oracle.inbox import email_ids
from evalhub.engine.grading.oracle.verifier import Verifier
from evalhub.engine.worlds.apps.comparing import Prose
from evalhub.engine.worlds.apps.records import Record
from evalhub.engine.worlds.options import Verbosity
from evalhub.engine.worlds.simulation.spec import Step, WorldSpec, placeholders_in
from evalhub.engine.worlds.simulation.world import World


def problems(stored: Any) -> list[str]:
    try:
        world = World(WorldSpec.parse(stored), "high", plays_oracle=True)
        found = [f'Event "{id_}": {each}' for id_, step in world.graph.steps.items() for each in _of_step(world, step)]
        return found or list(_of_turns(world)) or list(_of_play(world))
    except EvalHubError as error:
        return [str(error)]


def cautions(stored: Any, verbosity: Verbosity) -> list[str]:
    world = World(WorldSpec.parse(stored), verbosity)
    found = [
        f"With --notifications {verbosity}, nothing begins turn {turn}, so no agent can pass."
        for turn in _silent_turns(world)
    ]
    return found + list(dict.fromkeys(each for app in world.apps.values() for each in _misspelt(app.state)))


def _misspelt(value: Any) -> Iterator[str]:
    """Warnings about keys that look misspelt. A state keeps those that it does not know, as Gaia2's have many."""
    if isinstance(value, Record):
        for key in value.model_extra or ():
            for meant in get_close_matches(key, type(value).model_fields.keys() - value.model_fields_set, 1, 0.8):
                yield f'A state has the key "{key}", which is not read. Is "{meant}" meant?'
        value = vars(value)
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _misspelt(item)


def _of_step(world: World, step: Step) -> Iterator[str]:
    try:
        tool = world.tool(step.app, step.tool)
        tool.function.bind(step.args, as_is=[name for name, value in step.args.items() if any(placeholders_in(value))])
    except ToolError as error:
        yield str(error)
        return
    parents = [world.graph.steps[id_] for id_ in step.after]
    if step.type == "oracle":
        if not (tool.is_write and tool.is_offered):
            yield f"An oracle's action is a write that the agent can make, and {step.name} is not."
        if not parents or any(parent.closes_turn for parent in parents):
            yield "An action needs something to prompt it: a user's message, an event of the world, or another action."
        if unknown := [id_ for id_ in step.sources or () if id_ not in email_ids(world.spec)]:
            yield f'The source "{unknown[0]}" is not the id of an email that is there at the start.'
        worded = {"", *(name for name, check in tool.checks.items() if isinstance(check, Prose))}
        if unworded := (step.mentions or {}).keys() - worded:
            yield f'"mentions" is for free text, and "{min(unworded)}" is not.'
    elif any(parent.type == "oracle" and not parent.closes_turn for parent in parents):
        yield 'The world answers only a message to the user. To react within a turn, use a condition ("when").'
    elif step.type == "condition" and tool.is_write:
        yield f"A condition reads, and {step.name} writes."
    elif any(
        world.graph.steps[id_].type == "oracle" and world.graph.turn[id_] == world.graph.turn[step.id]
        for id_ in world.graph.uses[step.id]
    ):
        yield "It uses the result of an action of the same turn, which is not known until the turn is over."


def _of_turns(world: World) -> Iterator[str]:
    graph = world.graph
    if not graph.opening or graph.turn[graph.opening.id]:
        yield "No message from the user opens it."
    if not any(step.type == "oracle" for step in graph.steps.values()):
        yield 'It has no oracle action, so any agent would pass. Add one ("oracle" or "say").'
    closings = Counter(graph.turn[id_] for id_, step in graph.steps.items() if step.closes_turn)
    for turn in (turn for turn, count in closings.items() if count > 1):
        yield f"Turn {turn + 1} has two messages to the user, and the first ends it."
    for turn in _silent_turns(world):
        yield f"Nothing in turn {turn} notifies the agent, so it would never begin."


def _silent_turns(world: World) -> Iterator[int]:
    graph, has_alarms = world.graph, any(app.type == "reminders" and app.state for app in world.spec.apps)
    has_alarms = has_alarms or any(step.tool == "add_reminder" for step in graph.steps.values())
    for turn in () if has_alarms else range(1, graph.turns):
        events = [step for id_, step in graph.steps.items() if graph.turn[id_] == turn and not step.background]
        if not any(step.type == "user" or world.notice_of(step) for step in events):
            yield turn + 1


def _of_play(world: World) -> Iterator[str]:
    world.advance(math.inf, lambda: world.graph.expected <= world.times.keys())
    if missed := [step for id_, step in world.graph.steps.items() if id_ in world.graph.expected - world.times.keys()]:
        cause = "never holds" if missed[0].type == "condition" else "does not come"
        yield f'Event "{missed[0].id}" {cause} in the {world.spec.duration:g} s that the oracle has.'
    else:
        for finding in Verifier(world.spec, world.graph).by_rules(world.log).findings:
            yield f"The oracle's own run fails. {finding.text}"
