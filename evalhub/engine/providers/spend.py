"""The amounts that a worker's meter and the shared record of a budget tell each other. All are US dollars."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

ROUNDING = 1e-9
BUDGET_STOP = "The budget of $"
"""How the reason begins when a budget has stopped work."""


@dataclass(frozen=True, slots=True)
class Unpriced:
    """What is counted for calls whose cost never arrived."""

    estimated: float = 0.0
    """Their likely cost, which is a part of the spend."""
    withheld: float = 0.0
    """How much more they may have cost. It is not shown as spent, but the budget no longer has it."""

    @property
    def total(self) -> float:
        return self.estimated + self.withheld

    def __add__(self, other: Self) -> Self:
        return type(self)(self.estimated + other.estimated, self.withheld + other.withheld)

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.estimated - other.estimated, self.withheld - other.withheld)


class CallCosts(NamedTuple):
    """What a stage's calls have cost so far. Both are 0 until one is answered."""

    mean: float = 0.0
    dearest: float = 0.0


class Judging(NamedTuple):
    """What a run's judges are still to be paid."""

    waiting: int = 0
    """Finished rollouts that they have not scored yet."""
    each: float | None = 0.0
    """Dollars a rollout, or None until they have scored one."""


@dataclass(frozen=True, slots=True)
class Reading:
    """A meter's state, and the share of the budget that it asks for."""

    unpriced: Unpriced = field(default_factory=Unpriced)
    """What was counted for unpriced calls since the meter's last reading."""
    costs: CallCosts = field(default_factory=CallCosts)
    in_flight: float = 0.0
    """The likely cost of its calls in flight."""
    kept: float = 0.0
    """The part of its present share that it may still spend, which cannot be taken back."""
    wanted: float = 0.0
    wanted_per_job: float = 0.0
    """How much more it wants for each job that it is about to start."""
    least: float = 0.0
    """A smaller share than this would let no call out."""
    is_bounded: bool = False
    """Its calls have a token limit, so it cannot spend more than its share."""


@dataclass(frozen=True, slots=True)
class Funds:
    """A budget as all its workers have left it, and one meter's share of the rest."""

    limit: float | None = None
    spent: float = 0.0
    withheld: float = 0.0
    share: float = 0.0
    costs: CallCosts = field(default_factory=CallCosts)
    judging: Judging = field(default_factory=Judging)
