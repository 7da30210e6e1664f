"""A run's summary and its parts, which many operations return."""

from typing import Literal

from evalhub.engine.benchmarks.protocol import RunProtocol
from evalhub.operations.base import DEFAULT_PROJECT, Result, Time
from evalhub.operations.run_labels import GitCommit

RunStatus = Literal["queued", "running", "paused", "completed", "cancelled", "failed"]
ACTIVE = ("queued", "running")


class Score(Result):
    """A mean with its 95% interval. Each is null while it is not known."""

    mean: float | None = None
    stderr: float | None = None
    low: float | None = None
    high: float | None = None


class CorrectedScore(Score):
    labelled: int
    """Rollouts that were drawn at random and labelled in full."""
    needed: int
    """How many more it takes. Until this is 0, the figures are null."""


class Tokens(Result):
    input: int | None
    """Without cached tokens."""
    cache_read: int | None
    cache_write: int | None
    output: int | None
    reasoning: int | None
    """A part of `output`."""
    total: int | None


class PerRollout(Result):
    """What one rollout takes, as the mean over those that completed with no cached reply."""

    tokens: float | None
    cost: float | None
    latency: float | None


class Capability(Result):
    name: str
    tag: str
    scenarios: int
    score: Score


class Capabilities(Result):
    each: list[Capability]
    mean: Score
    """The unweighted mean of the capabilities' means."""
    missing: list[str]
    """The suite's capabilities that have no score."""


class OptionOrder(Result):
    """How much the order of the options matters, in a run that shuffled them."""

    by_position: dict[str, Score]
    """The score of the questions whose right option had each letter."""
    spread: float
    """The highest of those less the lowest, among the letters that most questions have."""
    changed: Score | None
    """With several orders of each question, the share of questions whose score was not the same in all."""


class Figures(Result):
    """The part of a summary that takes a pass over the run's rollouts and scores."""

    finished: int
    """Rollouts that have ended, those in error included."""
    scored: int
    scored_scenarios: int
    """The count behind the interval."""
    errors: int
    grading_errors: int
    unread: int | None
    """Rollouts with no answer found. They score 0. Null if the grading reads no answers."""
    score: Score
    scores: dict[str, Score]
    """The run's graders, rubrics and metrics, by name. Of two graders with one name, the fuller or later counts."""
    corrected: CorrectedScore | None
    """The score, corrected for the judge's errors."""
    clustered_stderr: float | None
    """Given where scenarios have clusters."""
    capabilities: Capabilities | None
    """Given where rows have tags such as capability:time."""
    option_order: OptionOrder | None = None
    pass_at_k: dict[str, float] | None
    pass_all_k: dict[str, float] | None
    fewest_samples: int | None
    """The fewest of any scored scenario. For a larger k, pass@k and pass^k are bounds."""
    mistakes: dict[str, int]
    tokens: Tokens
    cost_usd: float | None
    latency_s: float | None
    """The mean for a rollout, without waits."""
    each: PerRollout
    model_calls: int | None
    cached_calls: int
    tool_calls: int | None
    warnings: list[str]


class RunHead(Result):
    """The part of a summary that says what the run is."""

    id: int
    name: str
    project: str = DEFAULT_PROJECT
    status: RunStatus
    reason: str | None
    """Why it is paused, waiting or failed."""
    model: str
    agent: str | None = None
    """The user's own agent, where that called the model through the recording proxy."""
    suite: str
    protocol: RunProtocol | None = None
    """For a benchmark, or a run that chose, shuffled or scored its rows as benchmarks do."""
    imported_from: str | None
    """The other tool that made it, if one did."""
    url: str
    grading: int | None
    grader: str | None
    reference_free: bool
    """Its scores show agreement with a model's synthesis."""
    strategy: str | None
    attempts: int | None
    """The strategy's size."""
    uses_feedback: bool
    """The grader told the strategy which attempts failed."""
    extractor: str | None
    """The model that read what the grader's rules did not."""
    scenarios: int
    suite_scenarios: int
    """More than `scenarios` where the run has a part of its suite."""
    rollouts: int
    created_at: Time
    owner: str | None = None
    """The user who started it. For a local command, its login name on that machine."""
    labels: dict[str, str] = {}
    git: GitCommit | None = None
    """Null if it was imported, or started from the dashboard or outside a repository."""
    archived: bool = False
    rerun_of: int | None = None
    """The run that it repeats."""
    trial: bool = False
    """It has a few chosen rows of that run, so its score is not the suite's."""


class Summary(Figures, RunHead):
    """A run under one of its gradings."""

    covers: dict[str, str]
    """For each figure that covers only a part of the run or its suite, what part: {"score": "3 of the ..."}."""
    judge_cost_usd: float | None
    budget_usd: float | None
    spent_usd: float | None
    """What counts against the budget."""
    estimated_usd: float
    """The part of `spent_usd` that is for calls whose cost never arrived."""

    def protocol_differences(self, other: "Summary") -> list[str]:
        """The ways in which two runs' protocols differ, so that their scores do not compare."""
        return (self.protocol or RunProtocol()).differences(other.protocol or RunProtocol())


class Progress(Result):
    status: RunStatus
    reason: str | None
    rollouts: int
    finished: int
    errors: int
    graded: int
    in_flight: bool
    """A paused run may still be waiting for calls that it has paid for."""
