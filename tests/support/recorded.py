"""Outside agents whose calls go straight to a rollout's recording, with a fake model behind it."""

import asyncio
import json
from itertools import count

from evalhub.engine.core.events import Transcript, is_model_call
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.providers.provider import Reply
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.proxy.call import Call
from evalhub.engine.rollouts.outside import OutsideAgent
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.worlds.declared import DeclaredTools

_ids = count(1)


class FakeModel:
    """Replies with what `script` makes of a request: a text, a message or an exception."""

    spec = ModelSpec(provider="scripted", model="m")

    def __init__(self, script, seconds=0.0):
        self.script, self.seconds, self.requests = script, seconds, []

    async def complete(self, request):
        self.requests.append(request)
        await asyncio.sleep(self.seconds)
        said = self.script(request)
        if isinstance(said, Exception):
            raise said
        message = Message("assistant", said) if isinstance(said, str) else said
        return Reply(message, "stop", Usage(input=60, output=40), latency=self.seconds, cost=Cost(0.1))


def using(name, call_id="", **arguments):
    return Message("assistant", tool_calls=[ToolCall(call_id or f"id{next(_ids)}", name, json.dumps(arguments))])


def result_of(reply, text):
    return Message("tool", text, tool_call_id=reply.tool_calls[0].id)


async def ask(task, *messages, tools=(), **params):
    """Make a call as the proxy's server does, from the agent's own loop."""
    listed = [Message("user", each) if isinstance(each, str) else each for each in messages]
    call = task.recording.answer(Call(listed, list(tools), Params(**params)))
    return (await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, task._loop))).message


class Proxied:
    """A rollout of an agent function."""

    def __init__(self, solver, model, environment=None, params=None, **fields):
        self.model, self.recorder = model, Recorder()
        given = (params or Params(), environment or DeclaredTools(Scenario([])), self.recorder)
        self.agent = OutsideAgent(model, *given, solver=solver, is_proxied=True, **fields)
        self.transcript = Transcript(self.recorder.events)

    async def run(self):
        self.stop_reason = await self.agent.run([Message("user", "What is 2 + 3?")])
        return self

    @property
    def calls(self):
        return list(filter(is_model_call, self.recorder.events))

    @property
    def threads(self):
        return [call.body.get("thread", "main") for call in self.calls]
