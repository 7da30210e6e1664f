"""What an environment must do. One is built for each conversation. Only `tools` and `call` have no default."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

from evalhub.engine.core.bodies import Details
from evalhub.engine.core.errors import InputError, ToolError
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.registry import Registry
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.text import shorten
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.worlds.options import WorldOptions

NO_HELPER = "This scenario needs a model for its sub-agents or its user. Name one (--helper-model)."
Helper = Callable[[list[Message]], Awaitable[tuple[str, str]]]
"""A conversation with the helper model. Given more messages, it returns its reply and why it stopped."""


def _no_helper(actor: str, environment: "Environment", parent: int | None) -> Helper:
    raise InputError(NO_HELPER)


@dataclass
class Setting:
    """What the rollout gives its environment."""

    recorder: Recorder = field(default_factory=Recorder)
    options: WorldOptions = field(default_factory=WorldOptions)
    seed: str = ""
    """A seed that is the same for the same run seed and sample."""
    helper: Callable[[str, "Environment", int | None], Helper] = _no_helper
    """Starts a helper, from an actor's name, its environment and the event to nest it under."""


class Outcome(NamedTuple):
    text: str
    details: Details
    """Stored with the call for graders, and never shown to the model."""
    seconds: float | None = None
    """The call's duration, for a tool that ran in another process and timed itself."""


class News(NamedTuple):
    text: str
    is_from_user: bool = False
    time: float | None = None
    details: Details | None = None


class Environment(Protocol):
    tools: list[Tool]
    instructions: str = ""
    """Added to the system prompt."""
    max_steps: int = 20
    ended: str = ""
    """Once it is over, why. That becomes the rollout's stop reason."""
    answer: str | None = None
    """What the agent last told the user, where that goes through a tool."""
    grader: ClassVar[str] = ""
    """The grader that its scenarios get by default."""
    quotes_user: ClassVar[bool] = True
    """An outside agent is told that a later message is the user's, to set it apart from results and notifications."""
    uses_sandbox: ClassVar[bool] = False
    """Its rollouts go to the `sandbox` queue."""
    has_effects: bool = False
    """Its calls act outside the rollout, so resuming or forking must not make them again."""

    def __init__(self, scenario: Scenario) -> None: ...

    @classmethod
    def read_world(cls, world: dict[str, Any], task: str) -> dict[str, Any]:
        """A row's `world` as it is to be stored. Raise `InputError` if it is of the wrong shape."""
        return world

    @classmethod
    def problems(cls, scenario: Scenario) -> list[str]:
        """What would keep a rollout from being run or graded."""
        return []

    @classmethod
    def cautions(cls, scenario: Scenario, options: WorldOptions) -> list[str]:
        """What is probably not meant, in a scenario that has no problems."""
        return []

    @classmethod
    def needs_helper(cls, scenario: Scenario, options: WorldOptions) -> bool:
        return False

    async def open(self, setting: Setting) -> None:
        """Called before `tools` and `instructions` are read."""
        return

    async def aclose(self) -> None:
        """Called once it is open, however the rollout ends."""
        return

    def is_final(self, name: str) -> bool:
        """Whether a call of this tool is the model's answer, which ends the rollout and is not run."""
        return False

    async def call(self, name: str, arguments: dict[str, Any]) -> str | Outcome:
        """Run a tool. Raise `ToolError` to send the model an error."""

    def has_state(self) -> bool:
        """For one that `has_effects`: whether a new instance would lack something that the calls so far have done."""
        return True

    async def hear(self, reply: str) -> bool:
        """Take a reply that calls no tool. Returns whether the conversation goes on."""
        return False

    async def conclude(self, stop_reason: str) -> bool:
        """The agent has stopped, and not for a failure. Returns whether `news` begins a new conversation with it."""
        return False

    async def news(self) -> list[News]:
        """What the model is to be told before its next step."""
        return []

    def now(self) -> float | None:
        """Seconds on its simulated clock, if it has one."""
        return None

    def elapse(self, latency: float | None) -> None:
        """The agent took this many real seconds to decide."""
        return


environments: Registry[type[Environment]] = Registry("environment", "evalhub.environments")


def environment_for(scenario: Scenario, chosen: str = "") -> type[Environment]:
    return environments.get(chosen or (scenario.world or {}).get("kind") or "declared")


def no_such_tool(name: str, tools: Iterable[Tool]) -> ToolError:
    known = ", ".join(tool.name for tool in tools) or "none"
    return ToolError(f'There is no tool named "{shorten(name, 100)}". The tools are: {known}.')
