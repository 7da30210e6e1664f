"""People's labels on a judge's verdicts: the review queue, label sheets, and the judge's calibration."""

from typing import Literal

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.operations.base import Download, Id, Listing, Operation, Result, Route, RunId, Time
from evalhub.operations.runs import OfRun
from evalhub.operations.summaries import CorrectedScore, Score
from evalhub.operations.uploads import File

LabelSampling = Literal["random", "disagreement", "chosen"]


class StoredLabel(Result):
    id: int
    grading: int
    rollout: int
    criterion: int
    """The criterion's number in the rubric."""
    turn: int
    verdict: str
    comment: str
    reviewer: str
    sampling: str
    stale: bool
    """Its live trace has changed since, so it counts for nothing."""
    labelled_at: Time


class AddLabel(Operation[StoredLabel]):
    """Label one verdict. It replaces the same reviewer's earlier label on that verdict."""

    route = Route("POST labels/", "runs.review.labelling:add_label", "researcher", 201)
    grading: Id
    rollout: Id
    criterion: int = Field(ge=1, lt=2**31)
    """The criterion's number in the rubric."""
    turn: int = Field(default=0, ge=0, lt=2**31)
    """For a criterion about each turn, the event that opens the turn."""
    verdict: Literal["met", "partial", "not_met", "skipped"]
    sampling: LabelSampling = "chosen"
    """How it came to be labelled. Say "random" only of a random sample: it then corrects the score."""
    reviewer: str = Field(default="", max_length=150)
    """By default your own name."""
    comment: str = Field(default="", max_length=5000)
    seen: str = Field(default="", max_length=40)
    """For a live trace, the queue item's `seen`. If the trace has changed since, the label is stored as stale."""


class ListLabels(Listing[StoredLabel]):
    """List labels, oldest first."""

    route = Route("GET labels/", "runs.review.labelling:list_labels")
    run: RunId | None = None
    grading: Id | None = None
    rollout: Id | None = None
    reviewer: str = ""
    stale: bool | None = None


class GetLabel(Operation[StoredLabel]):
    route = Route("GET labels/{label}/", "runs.review.labelling:get_label")
    label: Id


class RemoveLabel(Operation[None]):
    """Remove a label: your own, or as an admin anyone's."""

    route = Route("DELETE labels/{label}/", "runs.review.labelling:remove_label", "researcher", 204)
    label: Id


class ReviewQueue(Options):
    """The fields that choose a reviewer's queue."""

    grading: Id
    by: Literal["random", "disagreement"] = "random"
    """How verdicts are picked."""
    reviewer: str = Field(default="", max_length=150)
    """By default your own name."""
    overlap: bool = False
    """Also give what other reviewers have labelled or have open, to measure how far people agree."""


class ReviewItem(Result):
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


class NextToReview(Result):
    item: ReviewItem | None


class GetNextToReview(ReviewQueue, Operation[NextToReview]):
    """What to label next, without the judge's verdict. Its rollout is held for this reviewer."""

    route = Route("GET labels/next/", "runs.review.queue:next_to_review", refuses_empty=True)


class GetLabelSheet(ReviewQueue, Operation[Download]):
    """A blank sheet to label offline."""

    route = Route("GET labels/sheet/", "runs.review.sheets:blank_sheet", media_types=["text/csv"], refuses_empty=True)
    rollouts: int = Field(default=30, ge=1, le=1000)
    """How many rollouts the sheet covers."""


class ExportLabels(Operation[Download]):
    """A grading's labels as CSV."""

    route = Route("GET labels/export/", "runs.review.sheets:export_labels", media_types=["text/csv"])
    grading: Id


class LabelsImported(Result):
    labels: int
    random: int
    blank: int
    """Rows with no verdict, which were left out."""


class ImportLabels(Operation[LabelsImported]):
    """Store all of a file's labels, or none."""

    route = Route("POST labels/import/", "runs.review.sheets:import_labels", "researcher", 201, query=["grading"])
    grading: Id
    file: File
    reviewer: str = ""
    """The reviewer of the rows that name none. By default your own name."""
    sampling: LabelSampling = "chosen"
    """The sampling of the rows that name none. Only "random" corrects the score."""


class Agreement(Result):
    agreement: float | None = None
    macro_f1: float | None = None
    binary_macro_f1: float | None = None
    """Macro F1 with partial counted as not met."""
    kappa: float | None = None


class PeopleAgreement(Agreement):
    verdicts: int
    """Verdicts that two or more reviewers labelled."""


class JudgeAgreement(Agreement):
    labels: int
    people: PeopleAgreement | None


class CorrectedRate(Score):
    """How often a criterion is met, corrected for the judge's errors."""

    judged: float
    """The rate by the judge's own verdicts."""
    needed: int
    """The fewest further labels that a correction takes."""


class CriterionCalibration(JudgeAgreement):
    id: int
    number: int
    text: str
    met: CorrectedRate | None


class Disagreement(Result):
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
    """Counts by what the judge said, and then by the label."""
    criteria: list[CriterionCalibration]
    disagreements: list[Disagreement]
    corrected: CorrectedScore
    stale: int
    """Labels that are left out, because their live traces have changed."""
    warnings: list[str]


class GetCalibration(OfRun, Operation[Calibration]):
    """How far a run's judge agrees with people, over every run that it graded by this rubric version."""

    route = Route("GET runs/{run}/calibration/", "runs.review.calibration:calibration")
    sampling: Literal["random"] | None = None
    """Leave out the labels that were not drawn at random."""
    criterion: Id | None = None
    """A criterion's id, to which the overall figures, the confusion matrix and the disagreements are narrowed."""
