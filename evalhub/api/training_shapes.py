"""The shapes of what is said about rewards and training. They describe documents, and check nothing."""

from typing import Any

from evalhub.api.rubric_shapes import Interval, Shape


class RewardShare(Shape):
    name: str
    weight: float


class RewardGrading(RewardShare):
    grading: int


class GroupMember(Shape):
    id: int
    sample: int
    score: float | None
    reward: float | None
    advantage: float


class SampleGroup(Shape):
    scenario: str
    kind: str
    """teaches, all_pass, all_fail, all_equal or too_few."""
    mean: float | None
    deviation: float | None
    rollouts: list[GroupMember]


class Signal(Shape):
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


class Rewards(Shape):
    rewards: list[float | None]
    """Null where no verdict was reached."""
    reasons: list[str]
    judge_cost_usd: float | None
    spent_usd: float
    """What counts against the budget, with calls whose cost never arrived."""
    stopped: str | None
    """Why the budget left some items without a reward."""


class Checkpoint(Shape):
    step: int
    model: str
    """The name of its stored model."""


class TrainingSummary(Shape):
    id: int
    name: str
    url: str
    status: str
    reason: str | None
    in_flight: bool
    """A process has it. After a cancel, it does until the checkpoint is saved."""
    suite: str
    model: str
    recipe: str
    step: int
    steps: int
    held_out: int
    reward: list[RewardShare]
    checkpoints: list[Checkpoint]
    budget_usd: float | None
    spent_usd: float | None
    created_at: str
    warnings: list[str]


class TrainingPoint(Shape):
    step: int
    run: int
    url: str
    rollouts: int
    unscored: int
    reward: float | None
    score: float | None
    """The grader's, whatever was rewarded."""
    tokens: float | None
    silent: float
    """The share of groups that taught nothing."""
    findings: int
    """Rollouts in which a scanner found something."""
    loss: float | None
    grad_norm: float | None
    entropy: float | None
    kl: float | None
    hinted_run: int | None
    hinted_reward: float | None


class EvaluatedRun(Shape):
    run: int
    score: Interval


class CheckpointEvaluation(Shape):
    suite: str
    is_held_out: bool
    is_trained_on: bool
    """It has scenarios that were trained on, so it may flatter the checkpoint."""
    step: int
    status: str
    base: EvaluatedRun
    checkpoint: EvaluatedRun
    pairs: int | None
    difference: float | None
    low: float | None
    high: float | None
    p_value: float | None
    better: int | None
    worse: int | None
    covers: str | None


class TrainingReport(TrainingSummary):
    settings: dict[str, Any]
    points: list[TrainingPoint]
    evaluations: list[CheckpointEvaluation]
