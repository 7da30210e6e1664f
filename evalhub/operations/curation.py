"""Improving a rubric against stored runs: drafting criteria, previewing a draft, and how each criterion does."""

from typing import Literal

from pydantic import Field

from evalhub.engine.core.criteria import Scoring, Verdicts
from evalhub.engine.core.options import Options
from evalhub.operations.base import Budget, InProject, Operation, Result, Route
from evalhub.operations.rubrics import OfRubric
from evalhub.operations.runs import OfRun
from evalhub.operations.settings import InternalRun
from evalhub.operations.summaries import RunStatus, Score, Summary


class DraftRubric(InternalRun, InProject, Operation[Summary]):
    """Have a model write criteria. They are in the rubric's draft when the run that this returns is completed."""

    route = Route("POST rubrics/draft/", "runs.curation.drafting:start_draft", "curator", 201)
    name: str = Field(title="Rubric")
    """A new name, or that of a rubric whose draft to add to."""
    reference: str = Field(min_length=1, max_length=200_000, title="Reference answer")
    """A good answer."""
    task: str = Field(default="", max_length=200_000)
    """What the model under test is asked."""
    count: int = Field(default=8, ge=1, le=30, title="How many criteria")
    """The number of criteria to ask for."""


class PreviewRun(Result):
    id: int
    name: str
    url: str
    baseline: str
    rollouts: int
    before: float | None
    after: float | None
    rank_before: int | None = None
    rank_after: int | None = None


class PreviewFlip(Result):
    run: int
    rollout: int
    url: str
    scenario: str
    number: int
    criterion: str
    before: str
    after: str
    reason: str


class RubricPreview(Result):
    rubric: str
    status: RunStatus
    waiting: int
    """Rollouts that are still to be tried."""
    runs: list[PreviewRun]
    ranking_changed: bool | None
    flipped: int
    flips: list[PreviewFlip]
    """The first 200 verdicts that flip."""
    unsteady: int
    """Verdicts that differed, but on which the judge also disagrees with itself. No score or flip counts them."""
    noise: list[PreviewFlip]
    """The first 200 unsteady verdicts."""
    judged: int
    reused: int
    cost_usd: float | None
    warnings: list[str]


class NewPreview(Options):
    scenarios: int = Field(default=20, ge=1, le=1000, title="Scenarios a run")
    """How many scenarios to try in each run. A draft that needs no call is tried on every rollout."""
    budget: Budget | None = None
    """The most US dollars for the whole preview. Without one, it spends from each run's budget."""


class StartPreview(NewPreview, OfRubric, Operation[RubricPreview]):
    """Try a draft on the runs that earlier versions graded. Then get its preview until that is over."""

    route = Route("POST rubrics/{rubric}/preview/", "runs.curation.preview_report:preview_draft", "curator", 201)


class GetPreview(OfRubric, Operation[RubricPreview]):
    """What the rubric's latest preview has found so far."""

    route = Route("GET rubrics/{rubric}/preview/", "runs.curation.preview_report:get_preview")


class CriterionHealth(Result):
    number: int
    text: str
    rollouts: int
    met: float | None
    separation: float | None
    """Its correlation with the score on the other criteria. Near 0 or below, it does not tell good from bad."""
    duplicate_of: int | None
    duplicate_in: Literal["words", "verdicts"] | None
    labels: int
    agreement: float | None
    kappa: float | None


class RubricHealth(Result):
    criteria: list[CriterionHealth]


class GetRubricHealth(OfRubric, Operation[RubricHealth]):
    """For each criterion: how often it is met, whether it separates or repeats, and its agreement with people."""

    route = Route("GET rubrics/{rubric}/health/", "runs.curation.criterion_health:get_health")


class AxisScore(Result):
    axis: str
    scenarios: int
    score: Score


class CriterionResult(Result):
    id: int
    number: int
    text: str
    weight: float
    must_pass: bool
    rollouts: int
    met: float
    lost: float
    """How much of the run's mean score it costs."""


class CriteriaReport(Result):
    grading: int
    scoring: Scoring
    verdicts: Verdicts
    axes: list[AxisScore]
    criteria: list[CriterionResult]
    """The 200 criteria that lose most."""
    worst_of_k: dict[str, float]
    fewest_samples: int
    judged: int
    reused: int
    split: int
    """Verdicts on which a panel disagreed."""


class GetCriteria(OfRun, Operation[CriteriaReport]):
    """For a run that a rubric graded: its scores by axis, the criteria that lose most points, and worst-of-k."""

    route = Route("GET runs/{run}/criteria/", "runs.analysis.criteria:criteria_report")
