"""From scores to a reward: a weighted sum, less penalties."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from evalhub.engine.core.events import AGENT, Kind, Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.usage import add_usages

Penalty = Annotated[float, Field(ge=0, le=1e6)]
Weight = Annotated[float, Field(ge=-1e6, le=1e6)]


class Effort(NamedTuple):
    """What a rollout took, for the penalties. None is not known."""

    tokens: int | None
    thinking: int | None
    turns: int

    @classmethod
    def of(cls, transcript: Transcript) -> "Effort":
        calls = [event for event in transcript.events if event.kind == Kind.MODEL_CALL and event.actor == AGENT]
        usage = add_usages(call.usage for call in calls)
        return cls(usage.output, usage.reasoning, len(calls))


class Shaping(Options):
    length_penalty: Penalty = 0.0
    """For each output token beyond the free ones."""
    free_tokens: int = Field(0, ge=0, le=10**9)
    """The output tokens that the length penalty spares."""
    turn_penalty: Penalty = 0.0
    """For each turn after the first."""
    thinking_penalty: Penalty = 0.0
    """For missing the thinking target by all of it or more. A smaller miss costs its share."""
    thinking_target: int | None = Field(None, ge=1, le=10**9)
    """The number of reasoning tokens to aim for."""

    @model_validator(mode="after")
    def _has_target(self) -> Self:
        if self.thinking_penalty and not self.thinking_target:
            raise ValueError("a thinking penalty needs the number of tokens to aim for (--thinking-target)")
        return self

    def reward(self, scores: Iterable[tuple[float, float | None]], effort: Effort) -> float | None:
        """The reward of (weight, score) pairs. None if a score that counts, or a penalised count, is unknown."""
        total = -self.turn_penalty * max(effort.turns - 1, 0)
        for weight, score in scores:
            if weight and score is None:
                return None
            total += weight * (score or 0.0)
        if self.length_penalty:
            if effort.tokens is None:
                return None
            total -= self.length_penalty * max(effort.tokens - self.free_tokens, 0)
        if self.thinking_penalty and self.thinking_target:
            if effort.thinking is None:
                return None
            total -= self.thinking_penalty * min(abs(effort.thinking / self.thinking_target - 1), 1.0)
        return total + 0.0  # never -0.0
