"""The fields that choose some of a run's rollouts, for its page, lists, exports and search."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evalhub.engine.core.options import Options

ANY_NOTE = "*"


class Filters(Options):
    outcome: Literal["passed", "failed", "error", "unscored"] | None = None
    min_score: float | None = None
    max_score: float | None = None
    scenario: str = ""
    """The suite row's own id."""
    tag: str = ""
    mistake: str = ""
    missed: int | None = Field(default=None, ge=1, lt=2**63)
    """It lost points on the criterion with this id."""
    ended: str = ""
    """Why it ended: its stop reason, "error" or "unknown"."""
    tool: str = ""
    """It called this tool."""
    tool_error: str = ""
    """A call of this tool failed."""
    error: bool | None = None
    """Whether it, or any of its steps, failed."""
    note: str = ""
    """It has a note with this tag, or with "*" any note."""
    finding: str = ""
    """The scanner of this name found something in it, or with "*" any did."""
    mode: int | None = Field(default=None, ge=1, lt=2**63)
    """It was sorted into the failure mode with this id."""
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
