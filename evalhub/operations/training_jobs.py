"""Starting, reading, stopping and evaluating training jobs."""

from typing import Any

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.engine.providers.spec import Price
from evalhub.engine.training.settings import TrainingSettings
from evalhub.engine.training.shaping import Weight
from evalhub.operations.base import Budget, Id, InProject, Listing, Operation, Result, Route, RunId, Share, Time
from evalhub.operations.settings import CallSettings, GradingChoice
from evalhub.operations.summaries import Score
from evalhub.operations.training import Names, RewardShare


class SavedCheckpoint(Result):
    step: int
    model: str
    """The name of its stored model."""


class TrainingSummary(Result):
    id: int
    name: str
    url: str
    status: str
    reason: str | None
    in_flight: bool
    """A process holds the job. After a cancel, it does until the checkpoint is saved."""
    suite: str
    model: str
    recipe: str
    step: int
    steps: int
    held_out: int
    reward: list[RewardShare]
    checkpoints: list[SavedCheckpoint]
    budget_usd: float | None
    spent_usd: float | None
    created_at: Time
    warnings: list[str]


class TrainingPoint(Result):
    step: int
    run: int
    url: str
    rollouts: int
    unscored: int
    reward: float | None
    score: float | None
    """The grader's score, whatever was rewarded."""
    tokens: float | None
    silent: float
    """The share of groups that taught nothing."""
    loss: float | None = None
    grad_norm: float | None = None
    entropy: float | None = None
    kl: float | None = None
    findings: int
    """Rollouts in which a scanner found something."""
    hinted_run: int | None
    hinted_reward: float | None


class EvaluatedRun(Result):
    run: int
    score: Score


class CheckpointEvaluation(Result):
    """A checkpoint beside its base. The paired figures are null until both runs are complete."""

    suite: str
    is_held_out: bool
    is_trained_on: bool
    """The suite has scenarios that were trained on, so it may flatter the checkpoint."""
    step: int
    status: str
    base: EvaluatedRun
    checkpoint: EvaluatedRun
    pairs: int | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    better: int | None = None
    worse: int | None = None
    covers: str | None = None

    @property
    def scores_are_shares(self) -> bool:
        return all(0 <= (side.score.high or side.score.mean or 0) <= 1 for side in (self.base, self.checkpoint))


class TrainingReport(TrainingSummary):
    settings: dict[str, Any]
    points: list[TrainingPoint]
    evaluations: list[CheckpointEvaluation]


class RewardPart(Options):
    name: str = Field(min_length=1)
    """A grader, or a stored rubric."""
    weight: Weight = 1.0
    grader_options: dict[str, Any] = Field(default_factory=dict)


class StartTraining(TrainingSettings, GradingChoice, CallSettings, InProject, Operation[TrainingReport]):
    """Queue a training job for a worker on the gpu queue."""

    route = Route("POST trainings/", "runs.training.operations:start", "researcher", 201)
    suite: Id | str
    """A stored suite: its id, NAME or NAME@VERSION."""
    model: str = Field(min_length=1)
    """local/HUB_ID_OR_FOLDER, or a stored local model, such as a checkpoint."""
    model_options: dict[str, Any] = Field(default_factory=dict)
    """Such as dtype=bfloat16. For admins only."""
    name: str = Field(default="", max_length=150)
    """By default the suite, the model and the recipe."""
    rewards: list[RewardPart] = Field(default_factory=list, max_length=8)
    """More gradings, whose scores are added to the reward by weight."""
    from_run: RunId | None = None
    """For `reflect`, the run whose failures it works on. For `iterate`, one whose buffer it starts with."""
    hold_out: Share = Field(default=0.1, ge=0, lt=1)
    """The share of the scenarios to keep for evaluation."""
    evaluate_on: Names = Field(default_factory=list)
    """More stored suites on which to compare the last checkpoint with its base. Their scenarios are not trained on."""
    helper_model: str = Field(default="", title="Anchor")
    """The frozen anchor, which writes syntheses and hints, and plays sub-agents and users. By default the base."""
    helper_base_url: str = ""
    """For admins only."""
    helper_api_key_env: str = ""
    """For admins only."""
    helper_price: Price | None = Field(default=None, title="Anchor's price")
    """US dollars per million tokens."""
    budget: Budget | None = None
    """Pause when judges and the anchor have cost this many US dollars."""


class ListTrainings(InProject, Listing[TrainingSummary]):
    """List training jobs, newest first."""

    route = Route("GET trainings/", "runs.training.operations:list_trainings")


class GetTraining(Operation[TrainingReport]):
    """A training job with its curves, its checkpoints and their evaluations."""

    route = Route("GET trainings/{training}/", "runs.training.operations:get_training")
    training: Id


class CancelTraining(Operation[TrainingReport]):
    """Stop a training job. It saves a checkpoint first."""

    route = Route("POST trainings/{training}/cancel/", "runs.training.operations:cancel", "researcher")
    training: Id


class ResumeTraining(Operation[TrainingReport]):
    """Carry on from the job's last checkpoint."""

    route = Route("POST trainings/{training}/resume/", "runs.training.operations:resume", "researcher")
    training: Id
    budget: Budget | None = None
    """A new total, which counts what is already spent."""


class NewEvaluation(Options):
    suites: Names = Field(default_factory=list)
    """Stored suites. By default the held-out scenarios, and the suites that the job was started with."""
    step: int | None = Field(default=None, ge=1, le=10**9)
    """A checkpoint's step. By default the last."""
    budget: Budget | None = None
    """US dollars, for these runs together. By default what is left of the training's."""


class EvaluateTraining(NewEvaluation, Operation[TrainingReport]):
    """Start the runs that compare a checkpoint with its base."""

    route = Route("POST trainings/{training}/evaluate/", "runs.training.operations:evaluate", "researcher", 202)
    training: Id


class DeleteTraining(Operation[None]):
    """Delete a training job with its steps and checkpoints. Researchers may delete their own, and admins any."""

    route = Route("DELETE trainings/{training}/", "runs.training.operations:delete", "researcher", 204)
    training: Id
