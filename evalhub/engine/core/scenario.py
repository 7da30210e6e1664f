"""A scenario, which is one task, and its row in a suite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any

from evalhub.engine.core.archives import FetchArchive
from evalhub.engine.core.criteria import Criterion, Rules
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.text import digest

TURNS = "turns"
"""The kind of a multi-turn row's world, and its key for the user's messages after the first."""


def lettered(choices: Sequence[str]) -> str:
    """Options as a model is sent them: "A. text", one a line."""
    return "\n".join(f"{letter}. {text}" for letter, text in zip(ascii_uppercase, choices, strict=False))


def lists_options(text: str, choices: Sequence[str]) -> bool:
    """Whether a text has each option after its letter, as in "(A) red" or "B: green"."""
    return all(choice in text for choice in choices) and all(
        re.search(rf"(?<!\w)(?i:{letter}) ?[).:\]-][\s*]*{re.escape(choice)}", text)
        for letter, choice in zip(ascii_uppercase, choices, strict=False)
    )


@dataclass(slots=True)
class Scenario:
    input: list[Message]
    target: Any = None
    """Text, a list, an object, or None. Numbers are kept as text, so that every file format agrees."""
    tools: list[Tool] = field(default_factory=list)
    world: dict[str, Any] | None = None
    choices: list[str] = field(default_factory=list)
    """A multiple-choice question's options, without their letters. The target is then a letter, or a list of them."""
    archives: FetchArchive | None = field(default=None, compare=False, repr=False)
    """Gives the folders that a coding task's world names by their digests. None where they are not at hand."""

    def to_dict(self, references: bool = False) -> dict[str, Any]:
        """As JSON. With `references`, as it is hashed and stored: each image is named by its own hash."""
        return {
            "input": [message.to_dict(references=references) for message in self.input],
            "target": self.target,
            # The key is left out when empty, so that a scenario without options has the hash that it is stored under.
            **({"choices": self.choices} if self.choices else {}),
            "tools": [tool.to_dict() for tool in self.tools],
            "world": self.world,
        }

    @property
    def digest(self) -> str:
        return digest(self.to_dict(references=True))

    @property
    def images(self) -> list[Image]:
        return [image for message in self.input for image in message.images]

    @property
    def prompt(self) -> str:
        """The last thing that the user said."""
        return next((message.content for message in reversed(self.input) if message.role == "user"), "")

    @property
    def later_turns(self) -> list[str]:
        """What the user says after each reply, in a multi-turn row."""
        return list(self.world[TURNS]) if self.world and self.world.get("kind") == TURNS else []

    @property
    def is_task(self) -> bool:
        """Whether it is a coding task."""
        return isinstance(self.world, dict) and self.world.get("kind") == "task"

    @property
    def has_unlisted_options(self) -> bool:
        """Whether it has options that its input does not list already. An answered example may list the same ones."""
        if not self.choices:
            return False
        answered = max((n for n, each in enumerate(self.input) if each.role == "assistant"), default=-1)
        asking = (each for n, each in enumerate(self.input) if n > answered or each.role == "system")
        return not any(lists_options(each.content, self.choices) for each in asking)

    @property
    def needs_several_options(self) -> bool:
        """Whether the reply must pick each of several options. The target is then like "A, C"."""
        return bool(self.choices) and isinstance(self.target, str) and "," in self.target

    @property
    def question(self) -> str:
        """The last thing that the user said, followed by the options if it does not list them."""
        return f"{self.prompt}\n\n{lettered(self.choices)}" if self.has_unlisted_options else self.prompt


@dataclass(slots=True)
class Row:
    id: str
    scenario: Scenario
    place: str = ""
    """The row's place in its file ("row 14"), for error messages."""
    tags: list[str] = field(default_factory=list)
    cluster: str = ""
    rubric: list[Criterion] = field(default_factory=list)
    hint: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    rules: Rules = field(default_factory=Rules)
    """The scoring rules of the row's rubric."""
