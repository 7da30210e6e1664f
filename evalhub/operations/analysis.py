"""Comparing, ranking, gating and breaking down runs."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from evalhub.engine.core.options import Options
from evalhub.operations.base import MAX_COMPARED, Id


class NewBuffer(Options):
    name: str = Field(min_length=1, max_length=200)
    size: int = Field(default=100, ge=1, le=100_000)
    """The most histories to keep."""
    new_version: bool = False
    """If another suite has this name, become its latest version. Without this, that is refused."""


class LeaderboardRequest(Options):
    run: list[Id] = Field(min_length=1, max_length=MAX_COMPARED)
    within: float = Field(default=0.02, ge=0, le=1e9)
    """How far below the best score the cheapest run may be."""
    spend: float | None = Field(default=None, gt=0)
    """Dollars a rollout, or tokens where a cost is not known, at which strategies are compared."""
    grading: list[Id] = Field(default_factory=list, max_length=MAX_COMPARED)
    """Gradings of these runs to read in place of their primary ones."""


class ComparisonRequest(Options):
    base: Id
    candidate: Id
    grading: list[Id] = Field(default_factory=list, max_length=2)
    """Gradings of either run to read in place of its primary one."""


class GateRequest(Options):
    min_score: float | None = None
    baseline: Id | None = None
    max_drop: float | None = Field(default=None, ge=0, le=1e9)
    """The largest fall from the baseline that may pass, on the score's own scale: 0.02 is two points."""
    max_unscored: float = Field(default=0.02, ge=0, le=1)
    """The largest share of rollouts without a score at which the gate still answers."""
    fail_on: list[Annotated[str, Field(min_length=1)]] = Field(default_factory=list, max_length=50)
    """Fail on the audit's findings: "any", "probes", or a scanner's name."""
    max_findings: int = Field(default=0, ge=0, le=10**9)
    """How many of those may pass."""
    grading: list[Id] = Field(default_factory=list, max_length=2)
    """Gradings of either run to read in place of its primary one."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.max_findings and not self.fail_on:
            raise ValueError("a number of findings (--max-findings) needs the kinds to count (--fail-on)")
        rules = (self.min_score is not None) + (self.baseline is not None)
        if rules > 1 or not (rules or self.fail_on):
            raise ValueError("give a least score (--min-score) or a run to compare with (--baseline), but not both")
        if self.max_drop is not None and self.baseline is None:
            raise ValueError("a largest drop (--max-drop) needs a run to drop from (--baseline)")
        return self
