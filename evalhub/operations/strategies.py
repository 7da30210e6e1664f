"""What test-time strategies did: a run's report and buffer, a rollout's steps, and strategies side by side."""

from pydantic import ConfigDict, Field

from evalhub.operations.base import Operation, Result, Route
from evalhub.operations.rollouts import OfRollout
from evalhub.operations.runs import OfRun
from evalhub.operations.suites import StoredSuite
from evalhub.operations.summaries import PerRollout, Score


class StrategyStep(Result):
    id: int
    """A step is a rollout, with events of its own."""
    url: str
    step: int
    role: str
    """Such as attempt, synthesis, reflection, retry, revision or hinted."""
    after: list[int]
    """The steps that it follows from."""
    chosen: bool
    reused_from: int | None
    """The rollout of another run that it copies."""
    remark: str
    preview: str
    score: float | None
    reference_free: bool
    mistake: str | None
    reason: str
    tokens: int | None
    cost: float | None
    latency: float | None


class StrategySteps(Result):
    steps: list[StrategyStep]


class GetSteps(OfRollout, Operation[StrategySteps]):
    """The tree of a rollout's attempts and other steps, under a strategy."""

    route = Route("GET rollouts/{rollout}/steps/", "runs.analysis.step_trees:get_steps")


class ScalingPoint(Result):
    """A strategy's score and spend at one number of attempts."""

    run: int
    attempts: int
    scenarios: int
    score: Score
    each: PerRollout


class ScalingCurve(Result):
    name: str
    model: str
    uses_feedback: bool
    points: list[ScalingPoint]


class RankedStrategy(Result):
    name: str
    uses_feedback: bool
    mean: float
    p_value: float | None
    """Against the first strategy, with Holm's correction."""
    run: int
    attempts: int | float
    """2.25 means three attempts for a quarter of the rollouts, and two for the rest."""
    spent: float


class SpendRange(Result):
    name: str
    least: float
    most: float


class EqualCost(Result):
    """Strategies ranked at one spend for a rollout."""

    measure: str
    """cost, or tokens where some cost is not known."""
    budget: float | None
    """The spend for one rollout. Null if no two strategies spent the same."""
    scenarios: int
    ranking: list[RankedStrategy]
    left_out: list[SpendRange]
    """The strategies that are not compared, and what they spent."""
    is_real: bool | None
    """The first strategy is ahead of the second, at p < 0.05."""
    statement: str


class Scaling(Result):
    lines: list[ScalingCurve]
    ceilings: list[ScalingCurve]
    """The best of the first k independent attempts."""
    at_equal_cost: EqualCost | None


class RolloutExample(Result):
    rollout: int
    scenario: str


class StrategyFigure(Result):
    model_config = ConfigDict(serialize_by_alias=True)
    title: str
    count: int
    total: int = Field(alias="of")  # `of` is the name of a method of `Result`
    examples: list[RolloutExample]
    """The first eight rollouts that count."""
    share: Score


class MistakeChange(Result):
    """How many rollouts made one kind of mistake on their first try, and on their last."""

    kind: str
    before: int
    after: int


class Reflection(RolloutExample):
    text: str


class PartialHistory(RolloutExample):
    """An iterating rollout up to one step, with the rewards of the steps that went on from there."""

    step: int
    preview: str
    rewards: list[float]
    variance: float


class DerivedRubrics(Result):
    count: int
    first: list[str]
    """The names of the first 20."""


class StrategyReport(Result):
    strategy: str
    attempts: int
    uses_feedback: bool
    reference_free: bool
    steps: int
    reused: int
    points: list[ScalingPoint]
    """What the run would have scored, had it stopped at each number of attempts."""
    ceiling: list[ScalingPoint]
    covers: str | None
    """What part of the run both curves are over. Null if it is all."""
    figures: dict[str, StrategyFigure]
    net_corrections: int | None
    mistakes: list[MistakeChange]
    reflections: list[Reflection]
    """The first 20 after which the next try passed."""
    buffer: list[PartialHistory]
    """The first 20, by falling variance."""
    drafts: DerivedRubrics

    def ceiling_at(self, attempts: int) -> float | None:
        """pass@k for this number of attempts, where it is known."""
        return next((point.score.mean for point in self.ceiling if point.attempts == attempts), None)


class GetStrategyReport(OfRun, Operation[StrategyReport]):
    """A run's score by the number of attempts, and what its strategy did."""

    route = Route("GET runs/{run}/strategy/", "runs.analysis.strategy:strategy_report")


class SaveBuffer(OfRun, Operation[StoredSuite]):
    """Store as a suite the partial histories of an iterating run whose rewards vary most."""

    route = Route("POST runs/{run}/buffer/", "runs.analysis.buffers:save_buffer", "researcher", 201, query=["grading"])
    name: str = Field(min_length=1, max_length=200)
    size: int = Field(default=100, ge=1, le=100_000)
    """The most histories to store."""
    new_version: bool = False
    """If another suite has this name, become its latest version. Without this, that is refused."""
