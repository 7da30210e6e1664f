"""The events of a world in order: their turns, their times in the oracle's run, and their windows."""

import graphlib
import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.worlds.simulation.spec import Step, WorldSpec, placeholder_in, placeholders_in

EARLY_SECONDS, LATE_SECONDS = 10, 25
AT_ONCE = 1.0
"""A delay of no more than this only says that one thing follows another."""


class Graph:
    """A world's events in the order of their dependencies. Raises `InputError` for events that have no order."""

    def __init__(self, spec: WorldSpec) -> None:
        if twice := [id_ for id_, count in Counter(step.id for step in spec.events).items() if count > 1]:
            raise InputError(f'Two events have the id "{twice[0]}".')
        listed = {step.id: step for step in spec.events}
        self.uses = {id_: {_source(name, listed) for name in placeholders_in(s.args)} for id_, s in listed.items()}
        """The events whose results each one takes as arguments."""
        self.needs = {id_: {*step.after, *self.uses[id_]} for id_, step in listed.items()}
        self.steps = {id_: listed[id_] for id_ in self._in_order()}
        self.followers: dict[str, list[str]] = {id_: [] for id_ in self.steps}
        self.turn: dict[str, int] = {}
        self.time: dict[str, float] = {}
        for id_, step in self.steps.items():
            needs = self.needs[id_]
            for need in needs:
                self.followers[need].append(id_)
            self.turn[id_] = max((self.turn[need] + listed[need].closes_turn for need in needs), default=0)
            self.time[id_] = self.due(step, self.time)
        self.expected = self._expected()
        """The ids of the events that a right run has."""
        self.turns = max((self.turn[id_] for id_ in self.expected), default=0) + 1
        from_user = (step for step in self.steps.values() if step.type == "user")
        self.opening = min(from_user, key=lambda step: self.time[step.id], default=None)

    def _in_order(self) -> list[str]:
        for id_, needs in self.needs.items():
            if unknown := needs - self.needs.keys():
                raise InputError(f'The event "{id_}" depends on "{min(unknown)}", and there is no such event.')
        try:
            return list(graphlib.TopologicalSorter({k: sorted(v) for k, v in self.needs.items()}).static_order())
        except graphlib.CycleError as cycle:
            raise InputError(f"The events form a cycle: {' → '.join(cycle.args[1])}.") from None

    def _expected(self) -> set[str]:
        """The events of a right run. What hangs on a condition may never happen, unless the oracle acts on it."""
        uncertain, acted_on = set[str](), set[str]()
        for id_, step in self.steps.items():
            if step.type == "condition" or step.background or self.needs[id_] & uncertain:
                uncertain.add(id_)
        for id_, step in reversed(self.steps.items()):
            if step.type == "oracle" or id_ in acted_on:
                acted_on |= {id_, *self.needs[id_]}
        return self.steps.keys() - uncertain | acted_on

    def due(self, step: Step, times: Mapping[str, float]) -> float:
        planned = step.at if step.at is not None else max((times[id_] for id_ in step.after), default=0) + step.delay
        return max([planned, *(times[id_] for id_ in self.needs[step.id])])

    def anchors(self, step: Step) -> list[str]:
        """The parents from which a step's delay is counted: the latest in the oracle's run."""
        latest = max((self.time[id_] for id_ in step.after), default=0)
        return [id_ for id_ in step.after if self.time[id_] == latest and step.at is None]

    def is_timed(self, step: Step) -> bool:
        return step.type == "oracle" and (step.at is not None or step.timing is not None or step.delay > AT_ONCE)

    def window(self, step: Step, times: Mapping[str, float]) -> tuple[float, float]:
        """When the action may come, given when its anchors did."""
        if not self.is_timed(step):
            return -math.inf, math.inf
        due = step.at if step.at is not None else max((times[a] for a in self.anchors(step)), default=0) + step.delay
        return (
            -math.inf if step.timing == "by" else due - EARLY_SECONDS,
            math.inf if step.timing == "from" else due + LATE_SECONDS,
        )


def _source(name: str, ids: Mapping[str, Any]) -> str:
    """The event that a placeholder names. An id may itself have dots, so the longest that fits is taken."""
    source = name
    while source not in ids and "." in source:
        source = source.rpartition(".")[0]
    return source if source in ids else name


def resolved(value: Any, results: Mapping[str, Any]) -> Any:
    """The value with each placeholder replaced by its event's result. One that has none stays as it is."""
    if isinstance(value, dict):
        return {key: resolved(item, results) for key, item in value.items()}
    if isinstance(value, list):
        return [resolved(item, results) for item in value]
    if not (name := placeholder_in(value)) or (source := _source(name, results)) not in results:
        return value
    result = results[source]
    for key in name[len(source) :].split(".")[1:]:
        result = result.get(key, value) if isinstance(result, dict) else value
    return result
