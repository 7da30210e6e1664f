"""The training signal: rewards and advantages of stored runs, training data, and rewards for a remote trainer."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from evalhub.engine.training.advantages import Scale
from evalhub.engine.training.shaping import Shaping
from evalhub.engine.training.turns import TurnRules
from evalhub.operations.base import Budget, Id, InProject, Operation, Result, Route, RunId, Share
from evalhub.operations.settings import CallSettings, GradingChoice

Fraction = Annotated[Share, Field(ge=0, le=1)]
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


class RewardShare(Result):
    name: str
    weight: float


class RewardGrading(RewardShare):
    grading: int


class GroupMember(Result):
    id: int
    sample: int
    score: float | None
    reward: float | None
    advantage: float


class SampleGroup(Result):
    scenario: str
    kind: str
    """teaches, all_pass, all_fail, all_equal or too_few."""
    mean: float | None
    deviation: float | None
    rollouts: list[GroupMember]

    @property
    def title(self) -> str:
        return GROUP_KINDS[self.kind]


class Signal(Result):
    run: int
    grading: int
    reward: list[RewardGrading]
    scenarios: int
    kinds: dict[str, int]
    """Groups of each kind."""
    unscored: int
    """Rollouts without a reward."""
    count: int
    """Groups of the kind that was asked for."""
    groups: list[SampleGroup]


class GetSignal(CreditQuery, Operation[Signal]):
    """Each scenario's rewards and GRPO advantages, and the groups that teach nothing."""

    route = Route("GET runs/{run}/signal/", "runs.training.signal:signal_report", refuses_empty=True)
    run: RunId
    kind: Literal["teaches", "all_pass", "all_fail", "all_equal", "too_few"] | None = None
    """List only these groups."""
    offset: int = Field(default=0, ge=0, le=10**9)
    """Groups to skip."""
    limit: int = Field(default=50, ge=0, le=1000)
    """Groups to list."""


class TurnCredit(Result):
    event: int
    reward: float | None
    advantage: float


class Credit(Result):
    reward: float | None
    advantage: float
    turns: list[TurnCredit]
    """Empty where no turn in the group has a reward of its own, so that all have the rollout's advantage."""
    trained: bool = False
    """These figures are what a training step used. Turns that are not listed were not trained on."""


class GetCredit(CreditQuery, Operation[Credit]):
    """A rollout's advantage in its scenario's group, and that of each of its turns."""

    route = Route("GET rollouts/{rollout}/credit/", "runs.training.credit:get_credit", refuses_empty=True)
    rollout: Id


class DataQuery(RewardQuery):
    """The filters of an export in the format sft, preference, grpo or failures."""

    min_difficulty: Fraction | None = None
    """A scenario's difficulty is the share of its scored rollouts that failed."""
    max_difficulty: Fraction | None = None
    min_tokens: int | None = Field(default=None, ge=0, le=10**9)
    """The fewest tokens in a rollout's output."""
    max_tokens: int | None = Field(default=None, ge=0, le=10**9)
    per_scenario: int | None = Field(default=None, ge=1, le=10**6)
    """The most samples of each scenario, or under `preference`, pairs."""
    mixed: bool = Field(default=False, title="Only scenarios whose rewards differ")
    """Only scenarios whose rewards differ."""
    dedupe: bool = Field(default=False, title="Leave out repeats")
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


class Rewards(Result):
    rewards: list[float | None]
    """Null where no verdict was reached."""
    reasons: list[str]
    judge_cost_usd: float | None
    spent_usd: float
    """What counts against the budget, with calls whose cost never arrived."""
    stopped: str | None
    """Why the budget left some items without a reward."""


class ComputeRewards(GradingChoice, Shaping, CallSettings, InProject, Operation[Rewards]):
    """Grade a batch of completions, and answer with their rewards. Nothing is stored."""

    route = Route("POST rewards/", "runs.training.rewarding:rewards_for", "researcher")
    items: list[dict[str, Any]] = Field(min_length=1, max_length=4096)
    """Each has a `prompt` and a `completion`, as text or messages, and a suite row's columns, such as `target`.
    For penalties, `tokens` and `thinking` are the completion's counts."""
    budget: Budget | None = None
    """US dollars, for this request. Items that it does not reach have no reward."""
