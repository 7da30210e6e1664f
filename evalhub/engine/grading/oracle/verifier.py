"""Verifies a log turn by turn. It never calls a judge: it says which pairs one would have to decide."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from evalhub.engine.core.errors import GradingError
from evalhub.engine.grading.oracle.findings import Finding, closest, findings_of
from evalhub.engine.grading.oracle.pairs import Pairs, tool_key
from evalhub.engine.grading.oracle.search import Assignment, Search
from evalhub.engine.grading.oracle.turns import Turns
from evalhub.engine.worlds.simulation.actions import Action
from evalhub.engine.worlds.simulation.graph import Graph
from evalhub.engine.worlds.simulation.spec import Step, WorldSpec


@dataclass
class Ruling:
    """The outcome of verifying a log. With no findings and nothing open, it is a pass."""

    bound: Assignment
    turn: int
    """The turn that failed, or else the last."""
    findings: list[Finding] = field(default_factory=list)
    open: list[tuple[Step, Action]] = field(default_factory=list)
    """Pairs whose wording a judge has to accept for it to pass."""


class Verifier:
    """Verifies one log, which may grow."""

    def __init__(self, spec: WorldSpec, graph: Graph) -> None:
        self.graph, self.pairs = graph, Pairs(spec)

    def provisional(self, log: Sequence[Action], count: int) -> Assignment | None:
        """An assignment for the first turns of a rollout that is still going. None if no judge could let them pass."""
        turns = Turns(self.graph, log)
        try:
            return self._assign(turns, count)
        except GradingError:
            return closest(turns, self.pairs, count - 1, turns.happened)

    def by_rules(self, log: Sequence[Action]) -> Ruling:
        """A pair on which a judge reached no verdict stays open only if there is no way without it."""
        turns, count = Turns(self.graph, log), self.graph.turns
        bound = self._assign(turns, count, takes_open=False)
        if bound is None and self.pairs.unjudged:
            bound = self._assign(turns, count, without=self.pairs.unjudged)
        if bound is not None or (bound := self._assign(turns, count)) is not None:
            steps = [step for listed in turns.steps for step in listed]
            undecided = [(s, bound[s.id]) for s in steps if self.pairs.soft_fault(s, bound[s.id]) is None]
            return Ruling(bound, count - 1, open=undecided)
        earlier, turn = turns.happened, 0
        while turn < count - 1 and (bound := self._assign(turns, turn + 1)) is not None:
            earlier, turn = bound, turn + 1
        bound = self._assign(turns, turn + 1, keeps_time=False) or closest(turns, self.pairs, turn, earlier)
        return Ruling(bound, turn, findings_of(turns, self.pairs, turn, bound))

    def _assign(
        self,
        turns: Turns,
        count: int,
        takes_open: bool = True,
        keeps_time: bool = True,
        without: Collection[tuple[str, int]] = (),
    ) -> Assignment | None:
        if not all(map(turns.add_up, range(count))):
            return None
        pairs, candidates = self.pairs, {}
        accepted = ("", None) if takes_open else ("",)
        for turn in range(count):
            for action in turns.writes[turn]:
                steps = [step for step in turns.steps[turn] if tool_key(step) == tool_key(action)]
                steps = [step for step in steps if (step.id, action.number) not in without]
                steps = [step for step in steps if not pairs.hard_faults(step, action, {})]
                steps = [step for step in steps if pairs.soft_fault(step, action) in accepted]
                if len(steps) > 1:
                    steps.sort(key=lambda step: -pairs.likeness(step, action))
                candidates[action] = steps
        return Search(turns, pairs, candidates, keeps_time).run()
