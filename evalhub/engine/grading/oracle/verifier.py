"""Verifies a log turn by turn, and says what went wrong in a turn that fails, from the assignment that comes closest.

It never calls a judge: it says which pairs one would have to decide.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.text import dumps, shorten
from evalhub.engine.grading.oracle.pairs import Pairs, tool_key
from evalhub.engine.grading.oracle.search import SLACK, Assignment, Search
from evalhub.engine.grading.oracle.turns import Turns
from evalhub.engine.worlds.simulation.actions import Action
from evalhub.engine.worlds.simulation.graph import Graph
from evalhub.engine.worlds.simulation.spec import Step, WorldSpec

MISTAKES = ("missing", "extra", "wrong_argument", "out_of_order", "too_late", "too_early", "ended_early")
"""The kinds of mistake, in the order in which a verdict lists them."""


class Finding(NamedTuple):
    mistake: str
    text: str
    step: Step | None = None
    action: Action | None = None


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
        """Verify a whole log. A pair on which a judge reached no verdict stays open only if no assignment avoids it."""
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


def closest(turns: Turns, pairs: Pairs, turn: int, earlier: Assignment) -> Assignment:
    from scipy.optimize import linear_sum_assignment

    bound = earlier
    for _ in range(2):  # the second time, placeholders have values
        results, bound = {id_: action.result for id_, action in bound.items()}, dict(earlier)
        for key in dict.fromkeys(map(tool_key, turns.steps[turn])):
            steps = sorted((s for s in turns.steps[turn] if tool_key(s) == key), key=lambda s: turns.graph.time[s.id])
            if not (actions := [action for action in turns.writes[turn] if tool_key(action) == key]):
                continue
            costs = [
                [
                    len(pairs.hard_faults(step, action, results)) * 4
                    + bool(pairs.soft_fault(step, action)) * 2
                    - pairs.likeness(step, action)
                    + (row - column) ** 2 * 1e-7
                    for column, action in enumerate(actions)
                ]
                for row, step in enumerate(steps)
            ]
            bound |= {steps[row].id: actions[column] for row, column in zip(*linear_sum_assignment(costs), strict=True)}
    return bound


def findings_of(turns: Turns, pairs: Pairs, turn: int, bound: Assignment) -> list[Finding]:
    found = [finding for step in turns.steps[turn] for finding in _of_step(turns, pairs, step, bound)]
    for action in (action for action in turns.writes[turn] if action not in bound.values()):
        found.append(Finding("extra", f"{_called(action)} was not asked for: {_shown(action)}.", None, action))
    for action in turns.afterwards if turn == turns.graph.turns - 1 else ():
        found.append(Finding("extra", f"{_called(action)} came after the last message to the user.", None, action))
    closing = turns.closings[turn] if turn < len(turns.closings) else None
    for step in turns.overdue(turn)[:1]:
        what = f"the condition on {step.name} held" if step.type == "condition" else f"{step.name} happened"
        found.append(Finding("ended_early", f"The turn ended before {what}.", step, closing))
    return sorted(found, key=lambda finding: MISTAKES.index(finding.mistake))


def _of_step(turns: Turns, pairs: Pairs, step: Step, bound: Assignment) -> Iterator[Finding]:
    graph = turns.graph
    if not (action := bound.get(step.id)):
        yield Finding("missing", f"{step.name} is missing: {_shown(step)}.", step)
        return
    faults = pairs.hard_faults(step, action, {id_: each.result for id_, each in bound.items()})
    if faults := [*faults, *filter(None, [pairs.soft_fault(step, action)])]:
        yield Finding("wrong_argument", f"{_called(action)}: {'; '.join(faults).rstrip('.')}.", step, action)
    needs = sorted(graph.needs[step.id])
    if later := [bound[need] for need in needs if need in bound and bound[need].number > action.number]:
        yield Finding("out_of_order", f"{_called(action)} should come after {_called(later[0])}.", step, action)
    elif all(anchor in bound for anchor in graph.anchors(step)):
        first, last = graph.window(step, {id_: each.time for id_, each in bound.items()})
        if not first - SLACK <= action.time <= last + SLACK:
            is_late = action.time > last
            word, end, edge = ("late", "closed", last) if is_late else ("early", "opened", first)
            text = f"{_called(action)} came {_seconds(abs(action.time - edge))} {word}: at {_seconds(action.time)}, "
            yield Finding(f"too_{word}", f"{text}and its window {end} at {_seconds(edge)}.", step, action)


def _called(action: Action) -> str:
    return f"{action.name} (event {action.seq})" if action.seq else action.name


def _shown(done: Step | Action) -> str:
    return shorten(dumps({name: value for name, value in done.args.items() if value not in (None, "", [])}), 160)


def _seconds(value: float) -> str:
    return f"{round(value, 1 if value >= 0.1 else 3):,} s".replace(".0 s", " s")
