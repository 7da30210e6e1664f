"""A rollout in a world of apps: its graph under a verdict, and the apps' states at an event."""

from typing import Any

from evalhub.engine.core.errors import InputError, NotFoundError
from evalhub.engine.formats.traces.loose import as_dict, as_list, count, dicts, number
from evalhub.engine.worlds.simulation.actions import actions_in
from evalhub.engine.worlds.simulation.device import changes, states_at
from evalhub.engine.worlds.simulation.graph import Graph
from evalhub.engine.worlds.simulation.spec import KIND, WorldSpec
from evalhub.operations.inspection import (
    EventGraph,
    GetEventGraph,
    GetWorldState,
    GraphNode,
    StateChange,
    WorldAction,
    WorldState,
)
from runs.jobs.caller import Caller
from runs.models import Grading, Rollout, Scenario
from runs.results.rollouts import find_rollout, rollout_and_grading, verdicts_of
from runs.results.transcripts import load_transcripts


def is_in_apps(rollout: Rollout) -> bool:
    """Whether a rollout is in a world of apps, without loading the world, which may be megabytes."""
    return Scenario.objects.filter(pk=rollout.row.scenario_id, body__contains=f'"world":{{"kind":"{KIND}"').exists()


def spec_of(rollout: Rollout) -> WorldSpec:
    world = rollout.row.as_value().scenario.world
    if as_dict(world).get("kind") != KIND:
        raise InputError(f"Rollout {rollout.pk} is not in a world of apps.")
    return WorldSpec.parse(world)


def get_graph(request: GetEventGraph, caller: Caller) -> EventGraph:
    return graph_of(*rollout_and_grading(request.rollout, request.grading))


def graph_of(rollout: Rollout, grading: Grading | None) -> EventGraph:
    """A rollout's event graph. Only the oracle's verdict gives its events a status."""
    graph = Graph(spec_of(rollout))
    verdict = verdicts_of([rollout.pk], grading).exclude(details=None).first()
    details = as_dict(verdict and verdict.details)
    nodes = [
        GraphNode.of(
            _action(step.name, as_dict(as_dict(details.get("nodes")).get(id_))),
            **step.model_dump(include={"id", "type", "args"}),
            after=sorted(graph.needs[id_]),
            turn=graph.turn[id_] + 1,
            planned=graph.time[id_],
        )
        for id_, step in sorted(graph.steps.items(), key=lambda pair: (graph.turn[pair[0]], graph.time[pair[0]]))
    ]
    extra = [_action(str(each.get("name")), each | {"status": "extra"}) for each in dicts(details.get("extra"))]
    return EventGraph(turns=graph.turns, events=nodes, extra=extra)


def _action(name: str, node: dict[str, Any]) -> WorldAction:
    """An action with its outcome from a verdict's details. A bundle may hold any details, so no value is trusted."""
    window = as_list(node.get("window"))
    return WorldAction(
        name=name,
        status=str(node.get("status") or "") or None,
        event=count(node.get("event")),
        time=number(node.get("time")),
        window=list(map(number, window)) if len(window) == 2 else None,
        reason=str(node.get("reason") or ""),
    )


def get_state(request: GetWorldState, caller: Caller) -> WorldState:
    rollout, seq, app = find_rollout(request.rollout), request.event, request.app
    spec, events = spec_of(rollout), load_transcripts([rollout.pk])[rollout.pk].events
    if seq is not None and all(event.seq != seq for event in events):
        raise NotFoundError(f"Rollout {rollout.pk} has no event {seq}.")
    try:
        log = actions_in(events)
    except TypeError:
        raise InputError(f"The log of rollout {rollout.pk} is damaged.") from None
    before, after, warnings = states_at(spec, log, len(events) + 1 if seq is None else seq)
    if seq is None:
        before = states_at(spec, [], 0)[1]
    if app and app not in after:
        raise NotFoundError(f'This world has no app "{app}". Its apps are: {", ".join(after)}.')
    return WorldState(
        event=seq,
        changes=[StateChange(**change) for change in changes(before, after)],
        apps={name: state for name, state in after.items() if app in ("", name)},
        warnings=warnings,
    )
