"""The limit on the tokens of a whole rollout."""

from itertools import chain, repeat

from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.spec import Params
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.worlds.environment import environment_for
from evalhub.engine.worlds.options import WorldOptions
from tests.support.worlds import InProcess

HUNDRED = Usage(input=90, output=10)


class Counting(InProcess):
    """Gives the same reply each time, with the next of these token counts."""

    def __init__(self, step, usages):
        super().__init__(lambda request: step)
        self.usages = usages

    async def complete(self, request):
        reply = await super().complete(request)
        reply.usage = next(self.usages)
        return reply


async def run(model, limit, **fields):
    scenario, recorder = Scenario([Message("user", "Hello.")], **fields), Recorder()
    environment, options = environment_for(scenario)(scenario), WorldOptions(rollout_tokens=limit)
    stop_reason = await Agent(model, Params(), environment, recorder, options=options).run(scenario.input)
    return stop_reason, recorder.totals().model_calls


async def test_a_dialogue_that_reaches_the_limit_ends_there_and_is_no_error():
    model = Counting("Go on.", repeat(HUNDRED))
    assert await run(model, 250, world={"kind": "user", "persona": "Talkative."}) == ("token_limit", 3)


async def test_a_call_without_counts_does_not_turn_the_limit_off():
    model = Counting(("look", {}), chain([Usage()], repeat(HUNDRED)))
    assert await run(model, 200, tools=[Tool("look", result="Nothing.")]) == ("token_limit", 3)
