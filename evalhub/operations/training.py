"""What may be asked for, by any door."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from evalhub.engine.core.options import Options
from evalhub.engine.providers.spec import Price
from evalhub.engine.training.advantages import Scale
from evalhub.engine.training.settings import TrainingSettings
from evalhub.engine.training.shaping import Shaping, Weight
from evalhub.engine.training.turns import TurnRules
from evalhub.operations.base import Budget, Id
from evalhub.operations.settings import CallSettings, GradingChoice

Share = Annotated[float, Field(ge=0, le=1)]
Names = Annotated[list[Annotated[str, Field(min_length=1)]], Field(max_length=20)]
GROUP_KINDS = {
    "teaches": "Teaches",
    "all_pass": "All pass",
    "all_fail": "All fail",
    "all_equal": "Equal rewards",
    "too_few": "Fewer than two scored",
}


class RewardQuery(Shaping):
    grading: Id | None = None
    """The grading that says what passes, and by default gives the reward. By default the primary one."""
    weights: str = ""
    """Such as 31:1,32:0.5, which makes the reward of the gradings with those ids, by weight."""

    @field_validator("weights")
    @classmethod
    def _check_weights(cls, text: str) -> str:
        cls.read_weights(text)
        return text

    @staticmethod
    def read_weights(text: str) -> dict[int, float]:
        try:
            pairs = (part.split(":") for part in text.split(",") if part.strip())
            weights = {int(id_): float(weight) for id_, weight in pairs}
        except ValueError:
            weights = {0: 0}
        if not all(0 < id_ < 2**63 and abs(weight) <= 1e6 for id_, weight in weights.items()):
            raise ValueError("should be like 31:1,32:0.5, each a grading's id and its weight")
        return weights


class CreditQuery(RewardQuery, TurnRules):
    scale: Scale = "group"
    """What advantages are divided by: the deviation of the group's rewards, of the run's, or nothing."""


class SignalQuery(CreditQuery):
    kind: Literal["teaches", "all_pass", "all_fail", "all_equal", "too_few"] | None = None
    """List only these groups."""
    offset: int = Field(default=0, ge=0, le=10**9)
    limit: int = Field(default=50, ge=0, le=1000)


class DataQuery(RewardQuery):
    """For the formats sft, preference, grpo and failures."""

    min_difficulty: Share | None = None
    """A scenario's difficulty is the share of its scored rollouts that failed."""
    max_difficulty: Share | None = None
    min_tokens: int | None = Field(default=None, ge=0, le=10**9)
    """Of a rollout's output."""
    max_tokens: int | None = Field(default=None, ge=0, le=10**9)
    per_scenario: int | None = Field(default=None, ge=1, le=10**6)
    """The most samples of each scenario, or under `preference`, pairs."""
    mixed: bool = False
    """Only scenarios whose rewards differ."""
    dedupe: bool = False
    """Leave out a scenario that repeats an earlier one, and a reply that repeats another."""
    against: Names = Field(default_factory=list)
    """Suites to decontaminate against."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        for name in ("difficulty", "tokens"):
            least, most = getattr(self, f"min_{name}"), getattr(self, f"max_{name}")
            if least is not None and most is not None and least > most:
                raise ValueError(f"min_{name} is above max_{name}, so nothing could match")
        return self


class RewardRequest(GradingChoice, Shaping, CallSettings):
    items: list[dict[str, Any]] = Field(min_length=1, max_length=4096)
    """Each has a `prompt` and a `completion`, as text or messages, and a suite row's columns, such as `target`.
    For penalties, `tokens` and `thinking` are the completion's counts."""
    budget: Budget | None = None
    """US dollars, for this request. Items that it does not reach have no reward."""


class RewardPart(Options):
    name: str = Field(min_length=1)
    """A grader, or a stored rubric."""
    weight: Weight = 1.0
    grader_options: dict[str, Any] = Field(default_factory=dict)


class NewTraining(GradingChoice, TrainingSettings, CallSettings):
    suite: Id | str
    """A stored suite: its id, NAME or NAME@VERSION."""
    model: str = Field(min_length=1)
    """local/HUB_ID_OR_FOLDER, or a stored local model, such as a checkpoint."""
    model_options: dict[str, Any] = Field(default_factory=dict)
    """Admins only."""
    name: str = Field(default="", max_length=150)
    rewards: list[RewardPart] = Field(default_factory=list, max_length=8)
    """More gradings, whose scores are added to the reward by weight."""
    from_run: Id | None = None
    """For `reflect`, the run whose failures it works on. For `iterate`, one whose buffer it starts with."""
    hold_out: float = Field(default=0.1, ge=0, lt=1)
    """The share of the scenarios to keep for evaluation."""
    evaluate_on: Names = Field(default_factory=list)
    """More suites on which to compare the last checkpoint with its base. Their scenarios are not trained on."""
    helper_model: str = ""
    """The frozen anchor, which writes syntheses and hints, and plays sub-agents and users. By default the base."""
    helper_base_url: str = ""
    """Admins only."""
    helper_api_key_env: str = ""
    """Admins only."""
    helper_price: Price | None = None
    budget: Budget | None = None
    """US dollars, for judges and the anchor."""


class TrainingResumption(Options):
    budget: Budget | None = None
    """A new total, which counts what is already spent."""


class NewEvaluation(Options):
    suites: Names = Field(default_factory=list)
    """By default the held-out scenarios, and the suites that it was started with."""
    step: int | None = Field(default=None, ge=1, le=10**9)
    """A checkpoint's. By default the last."""
    budget: Budget | None = None
    """US dollars, for these runs together. By default what is left of the training's."""
