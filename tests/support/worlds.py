"""Scripted agents for worlds, and short ways to run and grade them."""

import json
from functools import cache

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.grading.decision import by_program
from evalhub.engine.grading.grader import graders
from evalhub.engine.providers.provider import Reply
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.worlds.environment import environment_for
from evalhub.engine.worlds.options import WorldOptions
from evalhub.engine.worlds.simulation.graph import resolved
from evalhub.examples import packaged_suite
from tests.support.scripted import calling
from tests.support.values import lines, read

WAIT, SAY = "SystemApp__wait_for_notification", "AgentUserInterface__send_message_to_user"
PEOPLE = [
    {"contact_id": "me", "first_name": "Ana", "last_name": "Silva", "is_user": True},
    *({"contact_id": f"c{n}", "first_name": name} for n, name in enumerate(("Ben", "Chen", "Dara"), 1)),
]
APPS = {"Contacts": {"contacts": PEOPLE}, "Emails": {"user_email": "ana@example.com"}, "Calendar": {}}


def deleting(contact, **fields):
    return {"oracle": "Contacts.delete_contact", "args": {"contact_id": contact}} | fields


def delete(contact):
    return "Contacts__delete_contact", {"contact_id": contact}


def scenario(*events, task="Tidy my contacts.", **world):
    return {"input": task, "world": {"apps": APPS, "events": list(events)} | world}


TIMED = scenario(deleting("c1", id="first"), deleting("c2", after="first", delay=120), {"say": "Done.", "mentions": []})
TIMED_STEPS = [delete("c1"), (WAIT, {"timeout": 120}), delete("c2"), "All done."]


def row_of(written):
    return read("suite.jsonl", lines(written)).rows[0]


@cache
def packaged(name):
    return read_suite(packaged_suite(name)).rows


def as_reply(step):
    """A step is a text, or a tool's name and its arguments."""
    if isinstance(step, str):
        return Message("assistant", step)
    return Message(
        "assistant", "", [ToolCall("c1", step[0], step[1] if isinstance(step[1], str) else json.dumps(step[1]))]
    )


class InProcess:
    """A model that needs no server. `script` takes a request and returns a step."""

    spec = ModelSpec(provider="openai-compatible", model="scripted")

    def __init__(self, script, latency=0.0):
        self.script, self.latency, self.requests, self.steps = script, latency, [], []

    async def complete(self, request):
        self.requests.append(request)
        self.steps.append(self.script(request))
        return Reply(as_reply(self.steps[-1]), "stop", latency=self.latency)


def in_turn(steps):
    queue = iter(steps)
    return lambda request: next(queue, "I have nothing more.")


def over_http(steps):
    """For the scripted server: the step that follows as many replies as the conversation has."""

    def script(call):
        done = sum(message["role"] == "assistant" for message in call.body["messages"])
        step = steps[done] if done < len(steps) else "I have nothing more."
        return step if isinstance(step, str) else calling(step[0], json.dumps(step[1]))

    return script


class Played:
    async def play(self, row, script, seconds=0.0, sample=1, max_steps=None, judges=None, **options):
        """`script` is a list of steps, or a function from the environment to a model's script."""
        self.environment, recorder = environment_for(row.scenario)(row.scenario), Recorder()
        self.model = InProcess(script(self.environment) if callable(script) else in_turn(script), seconds)
        agent = Agent(self.model, Params(), self.environment, recorder, sample, max_steps, WorldOptions(**options))
        self.stop_reason = await agent.run(row.scenario.input)
        self.events, self.totals = recorder.events, recorder.totals()
        if self.environment.grader:
            self.verdict = await by_program(
                graders.get(self.environment.grader)(), row, Transcript(self.events), judges
            )
        return self

    @property
    def results(self):
        return [event.body["result"] for event in self.events if event.kind == "tool_call"]

    @property
    def outcome(self):
        return self.verdict.value, self.verdict.label


async def play(row, script, **options):
    return await Played().play(row_of(row) if isinstance(row, dict) else row, script, **options)


class OraclePlayer:
    """Makes the oracle's calls through the agent's tools, at their times, whatever noise and sub-agents are between.

    `mutate` changes its plan, which is a list of the oracle's steps.
    """

    def __init__(self, simulation, mutate=list):
        self.simulation, self.mutate, self.plan = simulation, mutate, None
        self.times, self.results, self.seen = {}, {}, 0

    def __call__(self, request):
        world = self.simulation.world
        if self.plan is None:
            steps = sorted(world.graph.steps.values(), key=lambda s: (world.graph.turn[s.id], world.graph.time[s.id]))
            self.plan = self.mutate([step for step in steps if step.type == "oracle"])
        if request.messages[0].content.startswith("You operate the app"):
            last = request.messages[-1]
            return (
                last.content if last.role == "tool" and not last.is_error else json.loads(request.messages[1].content)
            )
        for action in world.log[self.seen :]:
            if action.by != "agent" or action.is_write:
                done = action.step or (self.plan.pop(0).id if self.plan else "")
                self.times[done], self.results[done] = action.time, action.result
        self.seen = len(world.log)
        return self._next(world, self.plan[0]) if self.plan else "That is all."

    def _next(self, world, step):
        if any(
            need not in self.times and world.graph.steps[need].type != "oracle" for need in world.graph.needs[step.id]
        ):
            return WAIT, {"timeout": 20}
        if world.graph.is_timed(step):
            anchor = max((self.times.get(id_, 0) for id_ in world.graph.anchors(step)), default=0)
            if (due := anchor + step.delay if step.at is None else step.at) > world.now + 0.01:
                return WAIT, {"timeout": due - world.now}
        offer = next(offer for offer in self.simulation.offers[step.app] if offer.name == step.tool)
        call = offer.tool.name, {offer.spelled.get(k, k): v for k, v in resolved(step.args, self.results).items()}
        return (
            (f"{step.app}__expert_agent", {"task": json.dumps(call)}) if step.app in self.simulation.delegated else call
        )
