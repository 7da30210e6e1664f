"""The fields that choose some of a run's rollouts, for its page, lists, exports and search."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evalhub.engine.core.options import Options
from evalhub.operations.base import Share

ANY_NOTE = "*"
Outcome = Literal["passed", "failed", "error", "unscored"]


class Filters(Options):
    outcome: Outcome | None = None
    min_score: Share | None = None
    max_score: Share | None = None
    scenario: str = ""
    """The suite row's own id."""
    tag: str = ""
    """A tag of the scenario."""
    mistake: str = ""
    """The kind of mistake that the grader named."""
    missed: int | None = Field(default=None, ge=1, lt=2**63)
    """Only rollouts that lost points on the criterion with this id."""
    ended: str = ""
    """Why a rollout ended: its stop reason, "error" or "unknown"."""
    tool: str = ""
    """Only rollouts that called this tool."""
    tool_error: str = ""
    """Only rollouts in which a call of this tool failed."""
    error: bool | None = None
    """Only rollouts that failed or in which a step did, or only the others."""
    note: str = ""
    """A tag of a note on the rollout, or "*" for any note."""
    finding: str = ""
    """A scanner that flagged the rollout, or "*" for any."""
    mode: int | None = Field(default=None, ge=1, lt=2**63)
    """Only rollouts that were sorted into the failure mode with this id."""
    measure: Literal["tokens", "cost", "latency"] | None = None
    """What `least` and `below` bound."""
    least: float | None = None
    below: float | None = None

    @model_validator(mode="after")
    def _bounds_something(self) -> Self:
        if not self.measure and (self.least, self.below) != (None, None):
            raise ValueError('"least" and "below" need a "measure": tokens, cost or latency')
        return self

    @classmethod
    def of(cls, query: Mapping[str, Any]) -> Self:
        return cls.parse({name: query[name].strip() for name in cls.model_fields if query.get(name)})


class Where(Filters):
    q: str = ""
    """A scenario's id, or text in the start of the input or the output."""
