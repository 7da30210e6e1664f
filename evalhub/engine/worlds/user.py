"""A conversation with a user whom a model plays. The row's input is their first message, and its tools stay."""

from typing import Any

from pydantic import Field

from evalhub.engine.core.errors import ProviderError
from evalhub.engine.core.events import SIMULATED_USER
from evalhub.engine.core.messages import Message
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.worlds.declared import DeclaredTools
from evalhub.engine.worlds.environment import News, Setting
from evalhub.engine.worlds.options import WorldOptions

END = "[END]"
ROLE = """You play a person who is talking to an assistant. This is who you are and what you want:
{persona}

You began by saying:
{opening}

What follows are the assistant's replies. Answer each as that person would, briefly. Tell only what you are asked, and \
make up no facts. When you have what you wanted, or it is clear that you will not get it, reply with {end} alone."""


class UserSpec(Options):
    kind: str = "user"
    persona: str = Field(min_length=1)
    """The agent never sees it."""
    turns: int = Field(8, ge=1, le=1000)
    """The most replies that the agent gets to make."""


class SimulatedUser(DeclaredTools):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        spec = UserSpec.parse(scenario.world)
        self._left, self.max_steps = spec.turns, spec.turns * 10
        self._first = [Message("system", ROLE.format(persona=spec.persona, opening=scenario.prompt, end=END))]
        self._said: list[News] = []

    @classmethod
    def read_world(cls, world: dict[str, Any], task: str) -> dict[str, Any]:
        return UserSpec.parse(world).model_dump()

    @classmethod
    def needs_helper(cls, scenario: Scenario, options: WorldOptions) -> bool:
        return True

    async def open(self, setting: Setting) -> None:
        self._ask = setting.helper(f"{SIMULATED_USER}simulated", DeclaredTools(Scenario([])), None)

    async def hear(self, reply: str) -> bool:
        self._left -= 1
        if not self._left:
            self.ended = "turn_limit"
            return True
        first, self._first = self._first, []
        said, stop_reason = await self._ask([*first, Message("user", reply or "(The assistant said nothing.)")])
        if stop_reason not in ("stop", "length") or not said.strip():  # no fault of the agent's
            raise ProviderError(f"The simulated user gave no reply ({stop_reason}).")
        self._said = [] if END in said.upper() else [News(said, is_from_user=True)]
        return bool(self._said)

    async def news(self) -> list[News]:
        said, self._said = self._said, []
        return said
