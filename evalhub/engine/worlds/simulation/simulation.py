"""A world as an agent's environment: tools, notifications, turns, and the record of what happens."""

import math
import random
from typing import Any

from evalhub.engine.core.bodies import TextBody, ToolCallBody
from evalhub.engine.core.errors import ToolError
from evalhub.engine.core.events import SUB_AGENT, Kind
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.text import dumps
from evalhub.engine.grading.oracle.verifier import Verifier
from evalhub.engine.worlds.apps.core import TO_USER, WAIT, Interface
from evalhub.engine.worlds.apps.records import time_text
from evalhub.engine.worlds.environment import Environment, News, Outcome, Setting, no_such_tool
from evalhub.engine.worlds.functions import result_text
from evalhub.engine.worlds.options import WorldOptions
from evalhub.engine.worlds.simulation import checking, noise, reading
from evalhub.engine.worlds.simulation.actions import Action
from evalhub.engine.worlds.simulation.offering import ASKING, EXPERT, Offer, delegated_apps, expert_for, offers_of
from evalhub.engine.worlds.simulation.spec import Step, WorldSpec
from evalhub.engine.worlds.simulation.world import World, WorldError

INSTRUCTIONS = """You are an assistant that operates the user's apps through tools. It is now {now} UTC.

Time passes while you think, and things may happen meanwhile. You are told of some of them in notifications. To let \
time pass, call the tool that waits for a notification.

Look things up before you act, and change nothing that you were not asked to. If part of a request is unclear or \
impossible, do the other parts and ask about that one.

Your turn ends when you send the user a message, so send one only when all is done that can be done for now."""
EXPERT_INSTRUCTIONS = """You operate the app {app} for another agent. It is now {now} UTC.

Do what it asks and no more, with your tools. Then reply in words, with all the ids and facts that it will need."""
DONE, OUT_OF_TIME, FAILED_TURN = "stop", "time_limit", "failed_turn"


class Simulation(Environment):
    max_steps = 80
    grader = "oracle"
    read_world = staticmethod(reading.read_world)

    def __init__(self, scenario: Scenario) -> None:
        self.spec = WorldSpec.model_validate(scenario.world)
        self.tools = []
        self._turn = 0
        self._is_between_turns = False

    @classmethod
    def problems(cls, scenario: Scenario) -> list[str]:
        return checking.problems(scenario.world)

    @classmethod
    def cautions(cls, scenario: Scenario, options: WorldOptions) -> list[str]:
        return checking.cautions(scenario.world, options.notifications)

    @classmethod
    def needs_helper(cls, scenario: Scenario, options: WorldOptions) -> bool:
        return bool((scenario.world or {}).get("delegate") if options.delegate is None else options.delegate)

    async def open(self, setting: Setting) -> None:
        self._setting, spec, options = setting, self.spec, setting.options
        self.world = world = World(spec, options.notifications)
        world.on_event = self._record
        seed, level = f"{spec.seed} {setting.seed}", options.noise or spec.noise
        self._noise, self._chance = noise.LEVELS[level], random.Random(f"{seed} failures")
        self.offers = offers_of(world, self._noise.renamed, seed)
        self.delegated = delegated_apps(world, spec.delegate if options.delegate is None else options.delegate)
        experts = {name: [expert_for(name, world.apps[name])] for name in self.delegated}
        self._offered = {offer.tool.name: offer for listed in (self.offers | experts).values() for offer in listed}
        self.tools = [offer.tool for offer in self._offered.values()]
        self._verifier = Verifier(spec, world.graph)
        self._set_up = {"noise": level, "behind sub-agents": self.delegated, "tools": list(self._offered)}
        opening = world.graph.opening
        world.advance(math.inf, lambda: not opening or opening.id in world.times)
        # The first message is the scenario's input, which the agent is given as that.
        world.notices = [n for n in world.notices if not (n.from_user and opening and n.from_user.step == opening.id)]
        for time, step in noise.distractions(world, self._noise, seed):
            world.schedule(step, world.now + time)
        self.instructions = INSTRUCTIONS.format(now=time_text(world.time))

    def now(self) -> float:
        return round(self.world.now, 6)

    def elapse(self, latency: float | None) -> None:
        self.world.advance(self.world.now + self._setting.options.charge(latency))
        if self.world.is_out_of_time:
            self.ended = self.ended or OUT_OF_TIME

    async def call(self, name: str, arguments: dict[str, Any]) -> str | Outcome:
        return await self.use(self._offered, name, arguments)

    async def use(self, offered: dict[str, Offer], name: str, arguments: dict[str, Any]) -> str | Outcome:
        if not (offer := offered.get(name)):
            raise no_such_tool(name, (each.tool for each in offered.values()))
        world = self.world
        if offer.name == EXPERT:
            return await self._delegate(offer.app, ASKING.bind(arguments)["task"])
        bound = world.tool(offer.app, offer.name).function.bind(arguments, offer.spelled)
        if self._noise.failures and not world.apps[offer.app].is_core and self._chance.random() < self._noise.failures:
            raise ToolError(f"{offer.app} did not respond, and nothing was done. Try again.")
        action, result = world.act(offer.app, offer.name, bound)
        if offer.name == WAIT:
            result = self._wait(bound["timeout"])
        elif offer.name == TO_USER:
            self._close_turn(bound["content"])
        return Outcome(result_text(result), action.details())

    async def hear(self, reply: str) -> bool:
        """Take a plain reply as a message to the user."""
        app = next(name for name, app in self.world.apps.items() if isinstance(app, Interface))
        action, _ = self.world.act(app, TO_USER, {"content": reply})
        body: ToolCallBody = {"id": "", "arguments": dumps(action.args), "result": None, **action.details()}
        self._setting.recorder.add(Kind.TOOL_CALL, "tools", body, name=f"{app}__{TO_USER}", sim_time=action.time)
        self._close_turn(reply)
        return True

    async def news(self) -> list[News]:
        world = self.world
        if self._is_between_turns and not self.ended:
            self._is_between_turns = False
            if not world.advance(math.inf, lambda: any(notice.starts_turn for notice in world.notices)):
                self.ended = DONE
        world.advance(world.now)
        notices, world.notices = world.notices, []
        return [
            News(text, True, action.time, action.details())
            if action
            else News(f"Notification at {time_text(self.spec.start + time)}: {text}", time=round(time, 6))
            for time, text, action, _ in notices
            if action or not self.ended
        ]

    def _wait(self, timeout: float) -> str:
        world, began = self.world, self.world.now
        is_woken = world.advance(began + timeout, lambda: bool(world.notices))
        if world.is_out_of_time:
            self.ended = OUT_OF_TIME
        what = "A notification came after" if is_woken else "No notification came in"
        return f"{what} {round(world.now - began, 1):g} seconds. It is now {time_text(world.time)}."

    def _close_turn(self, message: str) -> None:
        """End the turn, and match the agent's actions as far as rules can: the next turn's events may name them."""
        self._turn, self._is_between_turns, self.answer = self._turn + 1, True, message
        if self._turn >= self.world.graph.turns:
            self.ended = DONE
        elif (matched := self._verifier.provisional(self.world.log, self._turn)) is None:
            self.ended = FAILED_TURN
        else:
            for step_id, action in matched.items():
                self.world.credit(step_id, action)

    async def _delegate(self, app: str, task: str) -> str:
        actor = SUB_AGENT + app
        span = self._setting.recorder.add(Kind.SPAN, actor, {"text": task}, name=app, sim_time=self.now())
        converse = self._setting.helper(actor, SubAgentApp(self, app), span.seq)
        report, stop_reason = await converse([Message("user", task)])
        if stop_reason != "stop":
            raise ToolError(f"The agent of {app} stopped early ({stop_reason}). It may have done a part. {report}")
        return report

    def _record(self, step: Step, outcome: Action | WorldError) -> None:
        add, now = self._setting.recorder.add, self.now()
        if isinstance(outcome, WorldError):  # the agent has changed what the event was to act on
            add(Kind.WORLD, "world", {"text": str(outcome)}, name=step.name, sim_time=now, is_error=True)
        elif step is self.world.graph.opening:
            body: TextBody = {"text": f"The task is given at {time_text(self.world.time)}.", "attributes": self._set_up}
            add(Kind.WORLD, "world", {**body, **outcome.details()}, name="start", sim_time=now)
        elif step.type != "user":  # a user's message is recorded when it is delivered
            name = f"{step.name} holds" if step.type == "condition" else step.name
            add(Kind.WORLD, "world", {"text": dumps(outcome.args), **outcome.details()}, name=name, sim_time=now)


class SubAgentApp(Environment):
    """A sub-agent's environment: one app, on the world's clock."""

    max_steps = 40

    def __init__(self, simulation: Simulation, app: str) -> None:
        self._simulation = simulation
        self._offered = {offer.tool.name: offer for offer in simulation.offers[app]}
        self.tools = [offer.tool for offer in self._offered.values()]
        self.instructions = EXPERT_INSTRUCTIONS.format(app=app, now=time_text(simulation.world.time))

    def now(self) -> float:
        return self._simulation.now()

    def elapse(self, latency: float | None) -> None:
        self._simulation.elapse(latency)
        self.ended = self._simulation.ended

    async def call(self, name: str, arguments: dict[str, Any]) -> str | Outcome:
        return await self._simulation.use(self._offered, name, arguments)
