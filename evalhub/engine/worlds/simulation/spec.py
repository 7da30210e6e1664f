"""A world as it is stored. `reading` makes one from the short form that people write."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.engine.worlds.apps.core import TO_USER
from evalhub.engine.worlds.apps.records import LAST_SECOND
from evalhub.engine.worlds.options import NoiseLevel

KIND = "apps"
MAX_EVENTS = 400
USUAL_START = 1_728_975_600.0
"""Tuesday 15 October 2024, 07:00 UTC, as in Gaia2."""
CAPABILITIES = ("execution", "search", "adaptability", "time", "ambiguity", "noise", "agent2agent")
CAPABILITY_TAG = "capability:"
Seconds = Annotated[float, Field(ge=0, le=1e8)]
_PLACEHOLDER = re.compile(r"\{\{ *([^{}]+?) *\}\}")


class AppSpec(Options):
    name: str
    type: str
    state: dict[str, Any] = Field(default_factory=dict)


class Step(Options):
    """One node of the graph."""

    id: str = Field(min_length=1, max_length=200)
    type: Literal["user", "world", "condition", "oracle"]
    app: str
    tool: str
    args: dict[str, Any] = Field(default_factory=dict)
    after: list[str] = Field(default_factory=list)
    delay: Seconds = 0
    """After the last of `after`, or after the start."""
    at: Seconds | None = None
    """Seconds after the start, in place of a delay."""
    timing: Literal["near", "by", "from"] | None = None
    """For the oracle: which ends of the window count. By default both do, if the delay is over a second."""
    background: bool = False
    """For the world: the agent may end its turn before this comes."""
    contains: str = ""
    """For a condition: text that its tool's result must have."""
    lacks: str = ""
    mentions: dict[str, list[list[str]]] | None = None
    """For the oracle, in place of a judge: by argument, or "" for all, phrases that must be there, each with its
    other spellings."""
    avoids: list[str] = Field(default_factory=list)
    max_words: int | None = Field(None, ge=1)
    sources: list[str] | None = None
    """For an answer from an inbox: the ids of the emails that it should cite."""
    steps: int = Field(4, ge=1)
    """For such an answer: the tool calls that it may take without losing credit."""

    @property
    def name(self) -> str:
        return f"{self.app}.{self.tool}"

    @property
    def closes_turn(self) -> bool:
        return self.type == "oracle" and self.tool == TO_USER


class Augmentation(Options):
    """A scenario's own material for noise."""

    apps: list[AppSpec] = Field(default_factory=list)
    names: dict[str, str] = Field(default_factory=dict)
    descriptions: dict[str, str] = Field(default_factory=dict)


class WorldSpec(Options):
    kind: str = KIND
    start: float = Field(USUAL_START, ge=0, lt=LAST_SECOND)
    duration: Seconds = 1800
    seed: int = 0
    noise: NoiseLevel = "none"
    delegate: float = Field(0, ge=0, le=1)
    apps: list[AppSpec] = Field(max_length=64)
    events: list[Step] = Field(max_length=MAX_EVENTS)
    augmentation: Augmentation = Field(default_factory=Augmentation)
    recorded: bool = False
    """It came with a trace, and may lack what running it would take."""


def placeholder_in(value: Any) -> str:
    """What a value of the form {{id}} or {{id.key}} names."""
    return found[1] if isinstance(value, str) and (found := _PLACEHOLDER.fullmatch(value.strip())) else ""


def placeholders_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from placeholders_in(item)
    elif name := placeholder_in(value):
        yield name
