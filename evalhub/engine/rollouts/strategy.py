"""The protocol of a test-time strategy, and its registry."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, get_args

from evalhub.engine.core.options import Options
from evalhub.engine.core.registry import Registry
from evalhub.engine.rollouts.steps import Step, Steps

SINGLE = "single"


@dataclass(slots=True)
class Choice:
    picks: dict[int, Step]
    """The strategy's answer at each number of attempts. The last is its final answer."""
    facts: dict[str, Any] = field(default_factory=dict)
    """Facts about the choice, which are stored with the rollout."""

    @property
    def answer(self) -> Step:
        return self.picks[max(self.picks)]


class Strategy(Protocol):
    """A way to spend several attempts on one task. The first line of its docstring describes it to users.

    It must ask for its steps in the same order each time: after a crash it is run again, and is given those that were
    finished. One that was under way goes on from its last stored reply.
    """

    Settings: ClassVar[type[Options]] = Options
    usual_attempts: ClassVar[int] = 4
    uses_feedback: ClassVar[bool] = False
    """Whether the grader tells it if an attempt passed."""
    compares_text: bool = False
    """Whether it works on answers alone, and so is of no use where the task is to act."""
    calls_models: bool = False
    """Whether it makes model calls other than attempts at the task."""
    variant: str = ""
    """A label that tells it from the same strategy with other settings."""
    settings: Any
    attempts: int

    def __init__(self, attempts: int | None = None, settings: dict[str, Any] | None = None) -> None:
        self.attempts, self.settings = attempts or self.usual_attempts, self.Settings.parse(settings or {})

    @classmethod
    def ways(cls, name: str) -> list[str]:
        """The names by which to choose this strategy: NAME, or NAME:WAY for each value of its setting `by`."""
        by = cls.Settings.model_fields.get("by")
        return [f"{name}:{way}" for way in get_args(by.annotation)] if by else [name]

    @property
    def draws(self) -> int:
        """How many independent attempts it makes. Those can be taken from another run."""
        return self.attempts

    async def run(self, steps: Steps) -> Choice: ...


strategies: Registry[type[Strategy]] = Registry("strategy", "evalhub.strategies")
