"""Breaking down one run, and ranking several."""

from typing import Any

from pydantic import Field, field_validator

from evalhub.engine.stats.spread import HistogramBin
from evalhub.operations.base import MAX_COMPARED, Id, Operation, Result, Route, RunId, Share
from evalhub.operations.runs import OfRun
from evalhub.operations.strategies import Scaling
from evalhub.operations.summaries import PerRollout, RunStatus, Score


class GroupScore(Result):
    """The score over some of a run's scenarios."""

    scenarios: int
    score: Score


class TagScore(GroupScore):
    tag: str


class Distribution(Result):
    rollouts: int
    """How many rollouts the measure is known for."""
    median: float
    p95: float
    highest: float
    bins: list[HistogramBin]


class Distributions(Result):
    tokens: Distribution | None
    cost: Distribution | None
    latency: Distribution | None


class ToolUsage(Result):
    name: str
    calls: int
    rollouts: int
    errors: int
    latency_s: float | None


class Ending(Result):
    """The rollouts that ended for one reason."""

    reason: str
    rollouts: int
    scored: int
    mean_score: float | None
    """The mean over the scored rollouts, and not over scenarios."""


class Breakdown(Result):
    tags: list[TagScore]
    distributions: Distributions
    tools: list[ToolUsage]
    endings: list[Ending]


class GetBreakdown(OfRun, Operation[Breakdown]):
    """A run's scores by tag, the spread of its tokens, cost and latency, its tools, and why its rollouts ended."""

    route = Route("GET runs/{run}/breakdown/", "runs.analysis.breakdown:get_breakdown")


class DifficultyBand(Result):
    difficulty: float
    """The middle of the band, from 0 to 1."""
    scenarios: int
    output_tokens: float


class RankedRun(Result):
    id: int
    name: str
    grading: int | None
    model: str
    endpoint: str | None = None
    """Its stored model's name or its address, where another of the runs calls the same model elsewhere."""
    setting: str
    """What tells it from the other runs of its model."""
    status: RunStatus
    url: str
    score: Score
    reference_free: bool
    scored_scenarios: int
    rank: int | None
    """One more than the number of runs that beat it."""
    tied_with: list[int]
    """The runs that it cannot be told apart from."""
    tied_by_correction: list[int] = []
    """Those of them that a test of the pair alone does tell apart from it, without Holm's correction."""
    comparable: bool
    """It was scored on the scenarios of the run that has the most, on the suite that most of the runs have."""
    covers: dict[str, str]
    """As in the run's summary."""
    each: PerRollout
    budget_curves: dict[str, list[tuple[int | float, float]] | None]
    """For tokens, cost and latency: [budget, the share of rollouts that passed within it] pairs, or null."""
    tags: dict[str, GroupScore]
    effort: list[DifficultyBand]


class CheapestRun(Result):
    within: float
    run: int | None
    unpriced: list[int]
    """Runs with no known cost that are near enough to the best, and might be cheaper."""
    reason: str | None = None
    """Why no run is named, or which runs were not considered."""


class Ranking(Result):
    """The part of a leaderboard that does not depend on `within`."""

    runs: list[RankedRun]
    tests: int = 0
    """How many pairs of runs were tested for the ranks."""
    frontiers: dict[str, list[int]]
    """For tokens, cost and latency: the runs on the Pareto frontier."""
    scaling: Scaling | None
    """Given where some run has a strategy."""
    tags: list[str]
    url: str
    warnings: list[str]


class Leaderboard(Ranking):
    cheapest: CheapestRun


class RankRuns(Operation[Leaderboard]):
    """Rank runs by score: which can be told apart, and what they cost."""

    route = Route("GET leaderboard/", "runs.analysis.leaderboard:rank_runs", refuses_empty=True)
    run: list[RunId] = Field(min_length=1, max_length=MAX_COMPARED)
    within: Share = Field(default=0.02, ge=0, le=1e9)
    """How far below the best score the cheapest run may be."""
    spend: float | None = Field(default=None, gt=0)
    """Compare strategies at this cost a rollout: dollars, or tokens where a cost is not known."""
    grading: list[Id] = Field(default=[], max_length=MAX_COMPARED)
    """A grading of one of the runs, to read in place of its primary one."""

    @field_validator("run", mode="before")
    @classmethod
    def _not_too_many(cls, given: Any) -> Any:
        if isinstance(given, list | tuple) and len(given) > MAX_COMPARED:
            raise ValueError(
                f"a comparison takes at most {MAX_COMPARED} runs, and these are {len(given):,}. "
                "Choose fewer, or see them all in Overview's table"
            )
        return given
