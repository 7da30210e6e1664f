"""The shapes of what is said about rubrics, judges and labels. They describe documents, and check nothing."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class Shape(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Interval(Shape):
    mean: float | None
    stderr: float | None
    low: float | None
    high: float | None


class CorrectedScore(Interval):
    labelled: int
    """Rollouts that were drawn at random and labelled in full."""
    needed: int
    """How many more it takes. Until this is 0, the figures are null."""


class RubricDifference(Shape):
    change: str
    """added, removed, changed or moved."""
    number: int | None
    """The criterion's, or null for the rubric's rules."""
    text: str
    fields: dict[str, list[Any]]
    """Each as [old, new]."""
    summary: str


class RubricDiff(Shape):
    before: str | None
    after: str
    changes: list[RubricDifference]


class RubricEvent(Shape):
    version: int
    action: str
    details: list[str]
    author: str | None
    created_at: str


class RubricHistory(Shape):
    changes: list[RubricEvent]


class CriterionHealth(Shape):
    number: int
    text: str
    rollouts: int
    met: float | None
    separation: float | None
    """Its correlation with the score on the other criteria. Near 0 or below, it does not tell good from bad."""
    duplicate_of: int | None
    duplicate_in: str | None
    """words or verdicts."""
    labels: int
    agreement: float | None
    kappa: float | None


class RubricHealth(Shape):
    criteria: list[CriterionHealth]


class PreviewRun(Shape):
    id: int
    name: str
    url: str
    baseline: str
    rollouts: int
    before: float | None
    after: float | None
    rank_before: int | None
    rank_after: int | None


class PreviewFlip(Shape):
    run: int
    rollout: int
    url: str
    scenario: str
    number: int
    criterion: str
    before: str
    after: str
    reason: str


class RubricPreview(Shape):
    rubric: str
    status: str
    waiting: int
    """Rollouts that are still to be tried."""
    runs: list[PreviewRun]
    ranking_changed: bool | None
    flipped: int
    flips: list[PreviewFlip]
    """The first 200."""
    unsteady: int
    """Verdicts that differed, but on which the judge also disagrees with itself. No score or flip counts them."""
    noise: list[PreviewFlip]
    """The first 200 of those."""
    judged: int
    reused: int
    cost_usd: float | None
    warnings: list[str]


class AxisScore(Shape):
    axis: str
    scenarios: int
    score: Interval


class CriterionResult(Shape):
    id: int
    number: int
    text: str
    weight: float
    must_pass: bool
    rollouts: int
    met: float
    lost: float
    """How much of the run's mean score it costs."""


class CriteriaReport(Shape):
    grading: int
    scoring: str
    verdicts: str
    axes: list[AxisScore]
    criteria: list[CriterionResult]
    """The 200 that lose most."""
    worst_of_k: dict[str, float]
    fewest_samples: int
    judged: int
    reused: int
    split: int
    """Verdicts on which a panel disagreed."""


class Agreement(Shape):
    agreement: float | None
    macro_f1: float | None
    binary_macro_f1: float | None
    """With partial counted as not met."""
    kappa: float | None


class PeopleAgreement(Agreement):
    verdicts: int
    """Those that two or more reviewers labelled."""


class JudgeAgreement(Agreement):
    labels: int
    people: PeopleAgreement | None


class CorrectedRate(Interval):
    judged: float
    needed: int


class CriterionCalibration(JudgeAgreement):
    id: int
    number: int
    text: str
    met: CorrectedRate | None


class Disagreement(Shape):
    rollout: int
    url: str
    scenario: str
    sample: int
    criterion: str
    judge: str
    reason: str
    labels: dict[str, str]


class Calibration(JudgeAgreement):
    grading: int
    judge: str
    rubric: str
    runs: list[int]
    reviewers: dict[str, int]
    confusion: dict[str, dict[str, int]]
    """By what the judge said, and then by the label."""
    criteria: list[CriterionCalibration]
    disagreements: list[Disagreement]
    corrected: CorrectedScore
    stale: int
    """Labels that are left out, because their live traces have changed."""
    warnings: list[str]


class ReviewItem(Shape):
    grading: int
    rollout: int
    criterion: int
    turn: int
    sampling: str
    text: str
    context: str
    about: str
    choices: list[str]
    seen: str
    """For a live trace, a fingerprint of what is to be judged. Send it back with the label."""


class NextToReview(Shape):
    item: ReviewItem | None


class LabelsImported(Shape):
    labels: int
    random: int
    blank: int
