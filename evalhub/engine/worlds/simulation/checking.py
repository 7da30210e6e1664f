"""Finds what is wrong with a world before anything is paid for: its graph, its tools, and its oracle's own run."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from evalhub.engine.core.errors import EvalHubError, ToolError
from evalhub.engine.grading.oracle.verifier import Verifier
from evalhub.engine.worlds.apps.comparing import Prose
from evalhub.engine.worlds.simulation.spec import Step, WorldSpec, placeholders_in
from evalhub.engine.worlds.simulation.world import World


def problems(stored: Any) -> list[str]:
    try:
        world = World(WorldSpec.parse(stored), "high", plays_oracle=True)
        found = [f'Event "{id_}": {each}' for id_, step in world.graph.steps.items() for each in _of_step(world, step)]
        return found or list(_of_turns(world)) or list(_of_play(world))
    except EvalHubError as error:
        return [str(error)]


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
    has_alarms = any(app.type == "reminders" for app in world.spec.apps)
    for turn in () if has_alarms else range(1, graph.turns):
        events = [step for id_, step in graph.steps.items() if graph.turn[id_] == turn and not step.background]
        if not any(e.type == "user" or (e.type == "world" and world.tool(e.app, e.tool).notice) for e in events):
            yield f"Nothing in turn {turn + 1} notifies the agent, so it would never begin."


def _of_play(world: World) -> Iterator[str]:
    world.advance(math.inf, lambda: world.graph.expected <= world.times.keys())
    if missed := [step for id_, step in world.graph.steps.items() if id_ in world.graph.expected - world.times.keys()]:
        cause = "never holds" if missed[0].type == "condition" else "does not come"
        yield f'Event "{missed[0].id}" {cause} in the {world.spec.duration:g} s that the oracle has.'
    else:
        for finding in Verifier(world.spec, world.graph).by_rules(world.log).findings:
            yield f"The oracle's own run fails. {finding.text}"
