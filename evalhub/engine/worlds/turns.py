"""A multi-turn row: the user's messages are written in advance, and each is sent after the reply to the last."""

from collections import deque
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import TURNS, Scenario
from evalhub.engine.worlds.declared import DeclaredTools
from evalhub.engine.worlds.environment import News

MAX_TURNS = 100


class TurnsSpec(Options):
    kind: str = TURNS
    turns: list[Annotated[str, Field(pattern=r"\S")]] = Field(min_length=1, max_length=MAX_TURNS - 1)
    """What the user says after the row's input."""


def turns_world(later_turns: Sequence[str]) -> dict[str, Any] | None:
    """The world of a row in which the user says these after its input. None if there are none."""
    return {"kind": TURNS, TURNS: list(later_turns)} if later_turns else None


class ScriptedUser(DeclaredTools):
    quotes_user = False

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._later, self._said = deque(scenario.later_turns), list[News]()
        self.max_steps *= len(self._later) + 1

    @classmethod
    def read_world(cls, world: dict[str, Any], task: str) -> dict[str, Any]:
        return TurnsSpec.parse(world).model_dump()

    async def hear(self, reply: str) -> bool:
        self._said = [News(self._later.popleft(), is_from_user=True)] if self._later else []
        return bool(self._said)

    async def news(self) -> list[News]:
        said, self._said = self._said, []
        return said
