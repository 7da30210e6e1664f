"""What a strategy must do."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, get_args

from evalhub.engine.core.options import Options
from evalhub.engine.core.registry import Registry
from evalhub.engine.rollouts.steps import Step, Steps

SINGLE = "single"


@dataclass(slots=True)
class Choice:
    picks: dict[int, Step]
    """The answer that it would have given with this many attempts. The last is its answer."""
    facts: dict[str, Any] = field(default_factory=dict)
    """Stored with the rollout."""

    @property
    def answer(self) -> Step:
        return self.picks[max(self.picks)]


class Strategy(Protocol):
    """Its docstring's first line describes it to users.

    It must ask for its steps in the same order each time: after a crash it is run again, and is given those that were
    finished. One that was under way goes on from its last stored reply.
    """

    Settings: ClassVar[type[Options]] = Options
    usual_attempts: ClassVar[int] = 4
    uses_feedback: ClassVar[bool] = False
    """The grader tells it whether an attempt passed."""
    compares_text: bool = False
    """It works on answers alone, so it is of no use where the task is to act."""
    calls_models: bool = False
    """Besides having the task tried."""
    settings: Any
    attempts: int

    def __init__(self, attempts: int | None = None, settings: dict[str, Any] | None = None) -> None:
        self.attempts, self.settings = attempts or self.usual_attempts, self.Settings.parse(settings or {})

    @classmethod
    def ways(cls, name: str) -> list[str]:
        """Its name, or where it has a setting `by`, NAME:WAY for each."""
        by = cls.Settings.model_fields.get("by")
        return [f"{name}:{way}" for way in get_args(by.annotation)] if by else [name]

    @property
    def draws(self) -> int:
        """How many independent attempts it makes. Those can be taken from another run."""
        return self.attempts

    @property
    def variant(self) -> str:
        """What tells it from the same strategy with other settings."""
        return ""

    async def run(self, steps: Steps) -> Choice: ...


strategies: Registry[type[Strategy]] = Registry("strategy", "evalhub.strategies")
