"""The agents that call no model: the oracle, which runs a task's own solution, and nop, which does nothing."""

from dataclasses import dataclass

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import AGENT, Kind
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.text import dumps
from evalhub.engine.providers.spec import Params
from evalhub.engine.rollouts.agent import Agent, Model
from evalhub.engine.rollouts.episode import Episode
from evalhub.engine.rollouts.outside import NoModel
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.tasks.environment import TaskEnvironment
from evalhub.engine.tasks.spec import ORACLE
from evalhub.engine.tasks.trial import SOLVE
from evalhub.engine.worlds.environment import Environment
from evalhub.engine.worlds.options import WorldOptions

NOT_A_TASK = "The oracle agent runs a coding task's own solution, and this is not such a task."


@dataclass
class ScriptedAgent(Agent):
    """Runs one shell command in each step of a task, or with no command does nothing, on any suite."""

    may_use_react = False
    command: str = ""
    is_oracle: bool = False

    async def run(self, messages: list[Message]) -> str:
        if isinstance(environment := self.environment, TaskEnvironment):
            environment.instructions = ""
            environment.is_oracle, environment.is_idle = self.is_oracle, not self.is_oracle
        elif self.command:
            raise InputError(NOT_A_TASK)
        return await super().run(messages)

    async def _loop(self, episode: Episode) -> str:
        await episode.news()
        # A rollout's time is counted only if an event of the agent's has a duration.
        episode.add(Kind.SPAN, AGENT, {"text": ""}, name="the agent's own work", duration=0.0)
        if self.command:
            await episode.call(
                ToolCall(f"call_{len(self.recorder.events)}", "bash", dumps({"command": self.command})), None
            )
        else:
            episode.hand_in("")
        return self.environment.ended or "stop"


def built_in_agent(
    name: str, environment: Environment, recorder: Recorder, options: WorldOptions, helper: Model | None = None
) -> Agent:
    """The agent with one of the names in `BUILT_IN_AGENTS`."""
    given = (NoModel(), Params(), environment, recorder)
    return ScriptedAgent(
        *given, options=options, helper=helper, command=SOLVE * (name == ORACLE), is_oracle=name == ORACLE
    )
