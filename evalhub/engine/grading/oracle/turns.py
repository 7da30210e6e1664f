"""A world's log, cut into turns at the agent's messages to the user."""

from collections import Counter
from collections.abc import Sequence

from evalhub.engine.grading.oracle.pairs import tool_key
from evalhub.engine.worlds.apps.core import TO_USER
from evalhub.engine.worlds.simulation.actions import BY_AGENT, Action
from evalhub.engine.worlds.simulation.graph import Graph
from evalhub.engine.worlds.simulation.spec import Step


class Turns:
    def __init__(self, graph: Graph, log: Sequence[Action]) -> None:
        self.graph = graph
        self.happened = {a.step: a for a in reversed(log) if a.by != BY_AGENT and a.step in graph.steps}
        self.steps: list[list[Step]] = [[] for _ in range(graph.turns)]
        """The oracle's actions."""
        for id_, step in graph.steps.items():
            if step.type == "oracle":
                self.steps[graph.turn[id_]].append(step)
        self.writes: list[list[Action]] = [[] for _ in range(graph.turns)]
        self.closings: list[Action] = []
        self.afterwards: list[Action] = []
        """What was written after the last turn was closed."""
        for action in (action for action in log if action.by == BY_AGENT and action.is_write):
            turn, is_message = len(self.closings), action.tool == TO_USER
            # One message more than the oracle sends is allowed, and not judged.
            is_spare = is_message and turn == sum(step.closes_turn for steps in self.steps for step in steps)
            if not is_spare:
                (self.writes[turn] if turn < graph.turns else self.afterwards).append(action)
            self.closings += [action] * is_message

    def overdue(self, turn: int) -> list[Step]:
        """The world's events that the turn was closed without."""
        graph, end = self.graph, self.closings[turn].number if turn < len(self.closings) else None
        return [
            step
            for id_, step in graph.steps.items()
            if step.type != "oracle" and id_ in graph.expected and graph.turn[id_] == turn
            if id_ not in self.happened or (end is not None and self.happened[id_].number > end)
        ]

    def add_up(self, turn: int) -> bool:
        """Whether a turn has as many writes with each tool as the oracle's, and lacks none of the world's events."""
        is_even = Counter(map(tool_key, self.steps[turn])) == Counter(map(tool_key, self.writes[turn]))
        return is_even and not self.overdue(turn) and not (self.afterwards and turn == self.graph.turns - 1)
