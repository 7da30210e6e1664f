"""A rollout in a world of apps: its graph under a verdict, and the apps' states at an event."""

from typing import Any

from evalhub.engine.core.errors import InputError, NotFoundError
from evalhub.engine.formats.traces.loose import as_dict, as_list, count, dicts, number
from evalhub.engine.worlds.simulation.actions import actions_in
from evalhub.engine.worlds.simulation.graph import Graph
from evalhub.engine.worlds.simulation.replay import changes, states_at
from evalhub.engine.worlds.simulation.spec import KIND, WorldSpec
from runs.models import Grading, Rollout, Scenario
from runs.results.rollouts import verdicts_of
from runs.results.transcripts import load_transcripts


def is_in_apps(rollout: Rollout) -> bool:
    """It does not load the world, which may be megabytes."""
    return Scenario.objects.filter(pk=rollout.row.scenario_id, body__contains=f'"world":{{"kind":"{KIND}"').exists()


def spec_of(rollout: Rollout) -> WorldSpec:
    world = rollout.row.as_value().scenario.world
    if as_dict(world).get("kind") != KIND:
        raise InputError(f"Rollout {rollout.pk} is not in a world of apps.")
    return WorldSpec.parse(world)


def graph_of(rollout: Rollout, grading: Grading | None) -> dict[str, Any]:
    """Only the oracle's verdict gives events a status. A bundle may hold any details, so none is trusted."""
    graph = Graph(spec_of(rollout))
    verdict = verdicts_of([rollout.pk], grading).exclude(details=None).first()
    details = as_dict(verdict and verdict.details)
    return {
        "turns": graph.turns,
        "events": [
            {
                **step.model_dump(include={"id", "type", "args"}),
                "name": step.name,
                "after": sorted(graph.needs[id_]),
                "turn": graph.turn[id_] + 1,
                "planned": graph.time[id_],
                **_outcome(as_dict(as_dict(details.get("nodes")).get(id_))),
            }
            for id_, step in sorted(graph.steps.items(), key=lambda pair: (graph.turn[pair[0]], graph.time[pair[0]]))
        ],
        "extra": [
            _outcome(each | {"status": "extra"}) | {"name": str(each.get("name"))}
            for each in dicts(details.get("extra"))
        ],
    }


def _outcome(node: dict[str, Any]) -> dict[str, Any]:
    window = as_list(node.get("window"))
    return {
        "status": str(node.get("status") or "") or None,
        "event": count(node.get("event")),
        "time": number(node.get("time")),
        "window": list(map(number, window)) if len(window) == 2 else None,
        "reason": str(node.get("reason") or ""),
    }


def state_of(rollout: Rollout, seq: int | None, app: str = "") -> dict[str, Any]:
    """Just after an event, or at the end. `changes` are that event's, or at the end the whole rollout's."""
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
    return {
        "event": seq,
        "changes": list(changes(before, after)),
        "apps": {name: state for name, state in after.items() if app in ("", name)},
        "warnings": warnings,
    }
