"""The settings of a training job."""

from typing import Literal

from pydantic import Field

from evalhub.engine.providers.spec import Params
from evalhub.engine.training.advantages import Scale
from evalhub.engine.training.shaping import Shaping
from evalhub.engine.training.turns import TurnRules
from evalhub.engine.worlds.options import WorldOptions


class TrainingSettings(Shaping, TurnRules, WorldOptions):
    recipe: str = "grader"
    """grader, synthesis, reflect, iterate, turns, guided or random."""
    steps: int = Field(100, ge=1, le=1_000_000)
    """Optimiser steps. Each samples afresh."""
    scenarios: int = Field(4, ge=1, le=4096)
    """Scenarios in each step."""
    samples: int = Field(8, ge=2, le=256)
    """Samples of each scenario, which are its group."""
    batch_size: int = Field(8, ge=1, le=4096)
    """The most samples in one backward pass. It changes speed and memory, and not the step."""
    learning_rate: float | None = Field(None, gt=0, le=1)
    """By default 1e-6, or 1e-5 with LoRA. It falls in a line to 0."""
    beta: float = Field(0.0, ge=0, le=1000, title="KL weight")
    """The weight of the KL divergence from the base model."""
    scale: Scale = "group"
    """What advantages are divided by: the deviation of the group's rewards, of the step's, or nothing."""
    lora_rank: int | None = Field(None, ge=1, le=1024, title="LoRA rank")
    """Train an adapter of this rank on every linear layer, in place of all the weights."""
    save_every: int | None = Field(None, ge=1, le=1_000_000)
    """Steps between checkpoints. There is always one at the end, and where it stops."""
    temperature: float = Field(1.0, gt=0, le=10)
    max_tokens: int = Field(256, ge=1, le=1_000_000)
    """The token limit of each reply."""
    max_steps: int | None = Field(None, ge=1, le=100_000, title="Max model calls")
    """Model calls in one rollout. By default 20, or 80 in a world of apps."""
    latency: Literal["measured", "fixed", "instant"] = Field("instant", title="A step costs")
    """What a step costs on a world's clock."""
    seed: int = Field(0, ge=0, le=2**31 - 1)
    system: str = Field("", title="System prompt")
    """A system prompt."""
    template: str = Field("", title="Prompt template")
    """Wraps the last user message. {input} and {COLUMN} are filled in."""
    prompts: dict[str, str] = Field(default_factory=dict)
    """Prompts to use in place of the recipe's own, by name."""

    @property
    def params(self) -> Params:
        return Params(max_tokens=self.max_tokens, temperature=self.temperature, seed=self.seed)

    @property
    def rate(self) -> float:
        return self.learning_rate or (1e-5 if self.lora_rank else 1e-6)
