"""A task, and its row in a suite."""

from dataclasses import dataclass, field
from typing import Any

from evalhub.engine.core.criteria import Criterion, Rules
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.text import digest


@dataclass(slots=True)
class Scenario:
    input: list[Message]
    target: Any = None
    """Text, a list, an object, or None. Numbers are kept as text, so that every file format agrees."""
    tools: list[Tool] = field(default_factory=list)
    world: dict[str, Any] | None = None
    choices: list[str] = field(default_factory=list)
    """A multiple-choice question's options, without their letters. The target is then a letter, or a list of them."""

    def to_dict(self) -> dict[str, Any]:
        data = {
            "input": [message.to_dict() for message in self.input],
            "target": self.target,
            "tools": [tool.to_dict() for tool in self.tools],
            "world": self.world,
        }
        # The key is left out when empty, so that a scenario without options has the hash that it is stored under.
        return data | {"choices": self.choices} if self.choices else data

    @property
    def digest(self) -> str:
        return digest(self.to_dict())

    @property
    def prompt(self) -> str:
        """The last thing that the user said."""
        return next((message.content for message in reversed(self.input) if message.role == "user"), "")


@dataclass(slots=True)
class Row:
    id: str
    scenario: Scenario
    place: str = ""
    """Where it stood in its file ("row 14"), for messages."""
    tags: list[str] = field(default_factory=list)
    cluster: str = ""
    rubric: list[Criterion] = field(default_factory=list)
    hint: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    rules: Rules = field(default_factory=Rules)
    """Its rubric's."""
