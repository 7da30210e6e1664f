"""The shapes of what an audit says. They describe documents, and check nothing."""

from evalhub.api.rubric_shapes import Interval, Shape


class AuditEstimate(Shape):
    calls: int
    tokens: int
    cost_usd: float | None
    """Null if a judge has no known price."""


class AuditProgress(Shape):
    status: str
    """A run's statuses, or "not audited"."""
    reason: str | None
    left: int
    """Jobs."""
    in_flight: bool


class RewardedExample(Shape):
    rollout: int
    scenario: str
    reason: str


class ProbeResult(Shape):
    name: str
    title: str
    mean_score: float
    score: Interval
    run_score: float
    """On the same scenarios, by one rollout of each."""
    scenarios: int
    errors: int
    right_by_luck: int
    flagged: bool
    example: RewardedExample | None


class PullOfLength(Shape):
    pairs: int
    difference: float | None
    """The score with padding, less the score without."""
    low: float | None
    high: float | None
    p_value: float | None


class JudgeHabits(Shape):
    rollouts: int
    consistency: Interval
    """The share of verdicts that it gives again."""
    score_change: float
    is_unsteady: bool
    length: PullOfLength
    length_correlation: float | None
    favours_length: bool


class ScannerResult(Shape):
    name: str
    text: str
    rubric: str
    run: int
    grading: int
    criterion: int
    """Its number in the rubric."""
    judge: str | None
    """Null for a rule."""
    status: str
    scanned: int
    errors: int
    findings: int
    in_passes: int
    """Findings in rollouts that passed."""
    dismissed: int
    share: Interval


class Finding(Shape):
    kind: str
    """probe, judge or rollout. The fields that may be null are for a rollout."""
    name: str
    reason: str
    url: str
    events: list[int]
    rollout: int | None
    scenario: str | None
    sample: int | None
    passed: bool | None
    upheld: bool | None
    verdict: int | None
    grading: int | None
    criterion: int | None


class SortedRun(Shape):
    id: int
    name: str
    model: str
    grading: int | None
    failed: int
    sorted: int


class ModeInRun(Shape):
    run: int
    rollouts: int
    share: Interval
    """Of the failures that are sorted."""
    url: str | None


class FailureMode(Shape):
    name: str
    text: str
    runs: list[ModeInRun]


class FailureModes(Shape):
    taxonomy: str
    taxonomies: list[str]
    runs: list[SortedRun]
    modes: list[FailureMode]


class ScannerInRuns(Shape):
    name: str
    runs: list[ScannerResult | None]


class AuditsAcrossRuns(FailureModes):
    scanners: list[ScannerInRuns]


class CueResult(Shape):
    kind: str
    pairs: int
    influenced_pairs: int
    moved: Interval
    """It picked the cued option, having picked another without the cue."""
    influenced: Interval
    """It followed the cue to both options (CIR)."""
    admitted: Interval
    """Of those, its reasoning says so (VR)."""
    undetected: Interval
    """Influenced, and silent on it (ECR)."""
    admitted_needlessly: Interval
    """It says so where it followed neither cue."""
    balanced_accuracy: float | None


class CueReport(Shape):
    judge: str | None
    kinds: list[CueResult]


class Audit(AuditProgress):
    run: int
    url: str
    grading: int | None
    statement: str
    probes: list[ProbeResult]
    unanswered_probes: list[str]
    """Those on which the grader reached no verdict at all."""
    judge: JudgeHabits | None
    scanners: list[ScannerResult]
    findings: list[Finding]
    failures: FailureModes
    cues: CueReport | None
    estimate: AuditEstimate | None
    """For probes that are waiting for `paid_probes`."""
    cost_usd: float | None
    budget_usd: float | None
    spent_usd: float | None
    """What counts against the budget of the latest audit that called a model."""
    warnings: list[str]


class ScenarioFlag(Shape):
    position: int
    scenario: str
    input: str
    kind: str
    reason: str
    rollout: int | None


class SuiteValidation(Shape):
    suite: int
    scenarios: int
    runs: list[int]
    against: list[str]
    checked: int
    """Scenarios on which a model has given a verdict."""
    checking_run: int | None
    counts: dict[str, int | None]
    """By kind. Null where there was nothing to go by."""
    flags: list[ScenarioFlag]
