"""Finds a one-to-one assignment of the agent's actions to the oracle's that keeps order, windows and placeholders.

It goes through the log in order and backtracks. The problem is NP-hard, so three things keep real cases small: a
bipartite matching refuses hopeless ones at once, dead ends are remembered, and of several events that are
interchangeable only one is tried.
"""

from collections.abc import Hashable, Mapping

from evalhub.engine.core.errors import GradingError
from evalhub.engine.grading.matching import best_matching
from evalhub.engine.grading.oracle.pairs import Pairs
from evalhub.engine.grading.oracle.turns import Turns
from evalhub.engine.worlds.simulation.actions import Action
from evalhub.engine.worlds.simulation.spec import Step

MAX_WORK = 3_000_000
"""About a second. It is counted, and not timed, so that every machine gives the same answer."""
SLACK = 1e-6
Assignment = dict[str, Action]


class Search:
    def __init__(self, turns: Turns, pairs: Pairs, candidates: Mapping[Action, list[Step]], keeps_time: bool) -> None:
        """`candidates` has, for each of the agent's writes, the oracle's actions that it could be."""
        self._graph, self._bound, self._pairs, self._keeps_time = turns.graph, dict(turns.happened), pairs, keeps_time
        self._log = list(candidates.items())
        self._takers: dict[str, list[int]] = {}
        for action, steps in self._log:
            for step in steps:
                self._takers.setdefault(step.id, []).append(action.number)
        self._dead_ends: set[Hashable] = set()
        self._shapes: dict[str, int] = {}
        self._shape_numbers: dict[Hashable, int] = {}
        self._work = 0

    def run(self) -> Assignment | None:
        return self._bound if self._has_matching() and self._extend(0) else None

    def _has_matching(self) -> bool:
        numbers = {id_: number for number, id_ in enumerate(self._takers)}
        return None not in best_matching([[numbers[step.id] for step in steps] for _, steps in self._log])

    def _extend(self, index: int) -> bool:
        if index == len(self._log):
            return True
        (action, steps), tried = self._log[index], set()
        self._work += len(self._bound) + len(steps)
        if self._work > MAX_WORK:
            raise GradingError("So many of the oracle's actions look alike that no answer was found within the limit.")
        if (state := self._state()) in self._dead_ends:
            return False
        for step in steps:
            if step.id in self._bound or (window := self._window_if_ready(step, action)) is None:
                continue
            if (twin := (window, self._shape(step.id))) not in tried:
                tried.add(twin)
                self._bound[step.id] = action
                if self._extend(index + 1):
                    return True
                del self._bound[step.id]
        self._dead_ends.add(state)
        return False

    def _window_if_ready(self, step: Step, action: Action) -> tuple[float, ...] | None:
        bound, needs = self._bound, self._graph.needs[step.id]
        if not all(need in bound and bound[need].number < action.number for need in needs):
            return None
        used = self._graph.uses[step.id]  # the events whose results fill its placeholders
        if used and self._pairs.hard_faults(step, action, {id_: bound[id_].result for id_ in used}):
            return None
        if not self._keeps_time:
            return ()
        first, last = self._graph.window(step, {need: bound[need].time for need in needs})
        return (first, last) if first - SLACK <= action.time <= last + SLACK else None

    def _looks_back(self, follower: str, id_: str) -> bool:
        """Whether it matters to the follower which action this event got."""
        step = self._graph.steps[follower]
        return id_ in self._graph.uses[follower] or (self._keeps_time and self._graph.is_timed(step))

    def _state(self) -> Hashable:
        bound, followers = self._bound, self._graph.followers
        return frozenset(
            (id_, action.number if any(f not in bound and self._looks_back(f, id_) for f in followers[id_]) else 0)
            for id_, action in bound.items()
        )

    def _shape(self, id_: str) -> int:
        """A number that is equal for two events that can change places, each with all that depends on it alone."""
        if id_ not in self._shapes:
            graph, below = self._graph, []
            for follower in graph.followers[id_]:
                step = graph.steps[follower]
                if graph.needs[follower] == {id_} and step.type == "oracle":
                    below.append(repr((self._shape(follower), step.delay, step.at, step.timing)))
                else:
                    below.append(repr((follower, id_ in graph.anchors(step))))
            is_named = graph.uses[id_] or any(id_ in graph.uses[follower] for follower in graph.followers[id_])
            shape = id_ if is_named else (tuple(self._takers.get(id_, ())), tuple(sorted(below)))
            self._shapes[id_] = self._shape_numbers.setdefault(shape, len(self._shape_numbers))
        return self._shapes[id_]
