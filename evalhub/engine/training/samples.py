"""The values that a recipe works with: the problems that it is given, and the samples that it returns."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evalhub.engine.core.criteria import Criterion
from evalhub.engine.core.events import Event, Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.decision import Marked
from evalhub.engine.grading.grader import Grader
from evalhub.engine.rollouts.strategy_prompts import quoted

NOT_WRITTEN = -1


class Part(NamedTuple):
    """One of the gradings that make up the reward."""

    mark: Callable[[Row, Transcript], Awaitable[Marked]]
    weight: float = 1.0
    criteria: Sequence[Criterion] = ()
    grader: Grader | None = None
    pass_mark: float = 1.0


class History(NamedTuple):
    """An earlier answer, as a prompt shows it."""

    story: str = quoted("attempt", "")
    score: float = 0.0


class Pick(NamedTuple):
    """What a group is to work on."""

    row: int
    history: History | None = None


@dataclass(slots=True)
class Problem:
    pick: Pick
    row: Row
    parts: list[Part]
    """The parts of the reward. The first says whether an answer passes."""


@dataclass(slots=True)
class Tokens:
    """One conversation, exactly as it was sampled."""

    prompt: list[int] = field(default_factory=list)
    completion: list[int] = field(default_factory=list)
    turns: list[int] = field(default_factory=list)
    """For each token of the completion: the turn that wrote it, from 0, or `NOT_WRITTEN`."""


@dataclass(slots=True)
class Sample:
    events: list[Event]
    stop_reason: str = ""
    tokens: Tokens = field(default_factory=Tokens)
    """The tokens that are trained on."""
    marks: list[Marked] = field(default_factory=list)
    """A mark for each part of the reward."""
    reward: float | None = None
    advantage: float = 0.0
    turns: list[int] = field(default_factory=list)
    """The model calls that wrote the tokens."""
    turn_rewards: list[float | None] = field(default_factory=list)
    turn_advantages: list[float] = field(default_factory=list)
    """Each turn's advantage. Empty if every turn has the sample's."""
    sampled_prompt: list[int] | None = None
    """The prompt that it was sampled from, if it is trained under another."""
    error: str = ""

    def facts(self) -> dict[str, Any]:
        rewards = self.turn_rewards or [None] * len(self.turns)
        each = zip(self.turns, rewards, self.turn_advantages or [self.advantage] * len(self.turns), strict=True)
        turns = [{"event": seq, "reward": reward, "advantage": advantage} for seq, reward, advantage in each]
        return {"reward": self.reward, "advantage": self.advantage, "turns": turns}


@dataclass(slots=True)
class Group:
    problem: Problem
    samples: list[Sample]
    """The samples that are trained on."""
    unhinted: list[Sample] = field(default_factory=list)
    """Where the samples had a hint, the failures that called for it."""
