"""The discrete-event clock. Time moves only when it is told to, and jumps from one event to the next."""

import heapq
import math
from collections.abc import Callable
from typing import Any, NamedTuple, get_args

from evalhub.engine.core.errors import EvalHubError, ToolError
from evalhub.engine.core.text import as_text
from evalhub.engine.worlds.apps.comparing import folded
from evalhub.engine.worlds.functions import plain
from evalhub.engine.worlds.options import Verbosity
from evalhub.engine.worlds.simulation.actions import BY_AGENT, BY_WORLD, Action
from evalhub.engine.worlds.simulation.device import Device
from evalhub.engine.worlds.simulation.graph import Graph, resolved
from evalhub.engine.worlds.simulation.spec import Step, WorldSpec

LEVELS = get_args(Verbosity)
MAX_ALARMS = 5000


class WorldError(EvalHubError):
    """One of the scenario's own events could not happen."""

    def __init__(self, step: Step, cause: ToolError) -> None:
        super().__init__(f'The {step.type} event "{step.id}" ({step.name}) fails: {cause}')


class Notice(NamedTuple):
    time: float
    text: str
    from_user: Action | None = None
    starts_turn: bool = True


class World(Device):
    def __init__(self, spec: WorldSpec, verbosity: Verbosity = "medium", plays_oracle: bool = False) -> None:
        super().__init__(spec)
        self.graph = Graph(spec)
        self.log: list[Action] = []
        self.notices: list[Notice] = []
        self.times: dict[str, float] = {}
        """When each of the graph's events happened."""
        self.on_event: Callable[[Step, Action | WorldError], object] = _raise_failure
        self._results: dict[str, Any] = {}
        self._levels, self._plays_oracle = LEVELS[: LEVELS.index(verbosity) + 1], plays_oracle
        self._queue: list[tuple[float, int, Step]] = []
        self._queued = self._alarms = 0
        self._watched: list[Step] = []
        for id_, step in self.graph.steps.items():
            if not self.graph.needs[id_]:
                self._release(step)

    @property
    def is_out_of_time(self) -> bool:
        return self.now >= self.spec.duration

    def schedule(self, step: Step, time: float) -> None:
        self._queued += 1
        heapq.heappush(self._queue, (max(time, self.now), self._queued, step))

    def act(self, app: str, tool: str, bound: dict[str, Any]) -> tuple[Action, Any]:
        """Do what the agent asks. Returns the log's entry and the tool's result."""
        self._test_conditions()
        return self._perform(BY_AGENT, app, tool, bound)

    def credit(self, step_id: str, action: Action) -> None:
        """Take an action as this event, and release what waited for it."""
        if step_id in self.graph.steps and step_id not in self.times:
            self.times[step_id], self._results[step_id] = action.time, action.result
            for id_ in self.graph.followers[step_id]:
                if self.graph.needs[id_] <= self.times.keys():
                    self._release(self.graph.steps[id_])

    def advance(self, until: float, stop: Callable[[], bool] = lambda: False) -> bool:
        """Let time pass, to the time limit at most. Returns whether `stop` came true first.

        With no end given, the clock stays at the last event.
        """
        end = min(until, self.spec.duration)
        self._test_conditions()
        while True:
            alarm, queued = self._next_alarm(), self._queue[0][0] if self._queue else math.inf
            # What is due at this very moment happens even so, or it would depend on the order of the queue.
            if min(alarm, queued) > self.now and stop():
                return True
            if min(alarm, queued) > end:
                break
            self.now = max(self.now, min(alarm, queued))
            if alarm < queued:
                self._alarms += 1
                self.notices += [Notice(self.now, text.strip()) for app in self.apps.values() for text in app.ring()]
            else:
                self._happen(heapq.heappop(self._queue)[2])
        if math.isfinite(until):
            self.now = max(self.now, end)
        return False

    def notice_of(self, step: Step) -> str:
        """What the agent is told of one of the world's events, at this verbosity."""
        notice = self.tool(step.app, step.tool).notice
        return notice[1] if step.type == "world" and notice and notice[0] in self._levels else ""

    def _next_alarm(self) -> float:
        alarms = [alarm for app in self.apps.values() if (alarm := app.next_alarm()) is not None]
        return min(alarms) - self.spec.start if alarms and self._alarms < MAX_ALARMS else math.inf

    def _release(self, step: Step) -> None:
        if step.type != "oracle" or self._plays_oracle:
            self.schedule(step, self.graph.due(step, self.times))

    def _perform(self, by: str, app: str, tool: str, bound: dict[str, Any], step: str = "") -> tuple[Action, Any]:
        result, is_write = self.run(app, tool, bound), self.tool(app, tool).is_write
        kept = plain(result) if is_write else None
        self.log.append(
            Action(len(self.log) + 1, round(self.now, 6), by, app, tool, plain(bound), is_write, kept, step)
        )
        return self.log[-1], result

    def _bound(self, step: Step) -> dict[str, Any]:
        return self.tool(step.app, step.tool).function.bind(resolved(step.args, self._results))

    def _happen(self, step: Step) -> None:
        if step.type == "condition":
            self._watched.append(step)
        else:
            self._fire(step)
        self._test_conditions()

    def _fire(self, step: Step) -> None:
        by = BY_AGENT if step.type == "oracle" else BY_WORLD
        try:
            action, _ = self._perform(by, step.app, step.tool, self._bound(step), step.id)
        except ToolError as error:
            self.on_event(step, WorldError(step, error))
            return
        if step.type == "user":
            self.notices.append(Notice(self.now, as_text(action.args.get("content")), from_user=action))
        elif notice := self.notice_of(step):
            values = {name: as_text(value) for name, value in (action.args | {"result": action.result}).items()}
            self.notices.append(Notice(self.now, notice.format_map(values).strip(), None, not step.background))
        self.on_event(step, action)
        self.credit(step.id, action)

    def _test_conditions(self) -> None:
        """Fire the conditions that now hold. A state changes only when something is done, so nothing is polled.

        After an action of the agent they are tested before whatever comes next, so that the cause is recorded first.
        """
        for step in [step for step in self._watched if self._holds(step)]:
            self._watched.remove(step)
            self._fire(step)

    def _holds(self, step: Step) -> bool:
        try:
            result = plain(self.run(step.app, step.tool, self._bound(step)))
        except ToolError:
            return False
        text = folded(as_text(result))
        if step.contains or step.lacks:
            return folded(step.contains) in text and not (step.lacks and folded(step.lacks) in text)
        return bool(result.get("total", result) if isinstance(result, dict) else result)


def _raise_failure(step: Step, outcome: Action | WorldError) -> None:
    if isinstance(outcome, WorldError):
        raise outcome
