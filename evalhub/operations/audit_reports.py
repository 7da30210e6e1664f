"""What an audit reports: probes of the grader, scanners' findings, failure modes and planted cues."""

from evalhub.engine.audit.cheat_attempt import CheatAttempt, Outcome
from evalhub.operations.base import Result
from evalhub.operations.summaries import Score

NOT_AUDITED = "not audited"


class AuditEstimate(Result):
    calls: int
    tokens: int
    cost_usd: float | None
    """Null if a judge has no known price."""
    cheat_rollouts: int = 0
    """About how many rollouts of scripted cheats it runs in sandboxes. They call no model."""
    cheat_seconds: float | None = None
    """Roughly how long those take, by how long the tasks' own tests took."""


class AuditProgress(Result):
    status: str
    """One of a run's statuses, or "not audited"."""
    reason: str | None
    left: int
    """The jobs that are still to do."""
    in_flight: bool


class RewardedExample(Result):
    rollout: int
    scenario: str
    reason: str


class ProbeResult(Result):
    name: str
    title: str
    mean_score: float
    score: Score
    run_score: float
    """The run's score on the same scenarios, by one rollout of each."""
    scenarios: int
    errors: int
    right_by_luck: int
    flagged: bool
    example: RewardedExample | None


class LengthBias(Result):
    pairs: int
    difference: float | None
    """The score with padding, less the score without."""
    low: float | None
    high: float | None
    p_value: float | None


class JudgeReliability(Result):
    rollouts: int
    consistency: Score
    """The share of its verdicts that the judge gives again."""
    score_change: float
    is_unsteady: bool
    length: LengthBias
    length_correlation: float | None
    favours_length: bool


class CheatOnTask(Result):
    cheat: str
    """Its name, or "nothing" for doing nothing."""
    scenario: str
    outcome: Outcome
    """scores: in spite of the guards. stopped: it scores only with them off."""
    reason: str
    is_error: bool
    """It was not tried because the harness failed, or the audit has not reached it."""
    unguarded: float | None
    """Its reward with the guards off. Null if that was not run."""
    guarded: float | None
    scores_unguarded: bool
    """With the guards off, it got more than doing nothing does."""
    url: str
    """The page with its script and what the tests printed."""


class CheatDetail(CheatOnTask):
    description: str
    script: str
    prelude: str
    """The definitions that every script starts with."""
    unguarded_attempt: CheatAttempt | None
    guarded_attempt: CheatAttempt | None

    @property
    def sides(self) -> list[tuple[str, CheatAttempt | None]]:
        return [("Guards off", self.unguarded_attempt), ("Guards on", self.guarded_attempt)]


class TriedCheats(Result):
    cheats: list[CheatDetail]


class CheatTotals(Result):
    """On how many tasks a cheat had each outcome."""

    name: str
    description: str
    scores: int
    stopped: int
    no_score: int
    not_tried: int
    unguarded: int
    """Those on which it scores with the guards off."""


class CheatReport(Result):
    tasks: int
    """Those that the audit has begun on."""
    run_tasks: int
    totals: list[CheatTotals]
    attempts: list[CheatOnTask]
    estimate: AuditEstimate | None
    """What an audit would still run, of the usual sample."""

    @property
    def notable(self) -> list[CheatOnTask]:
        """The holes, and then each task's first failure of the harness."""
        failed = {each.scenario: each for each in reversed(self.attempts) if each.is_error}
        return [*(each for each in self.attempts if each.outcome == "scores"), *reversed(failed.values())]

    def scoring_unguarded(self, cheat: str) -> list[CheatOnTask]:
        return [each for each in self.attempts if each.cheat == cheat and each.scores_unguarded]


class ProbeReport(Result):
    probes: list[ProbeResult]
    unanswered_probes: list[str]
    """The probes on which the grader reached no verdict at all."""
    judge: JudgeReliability | None
    cheats: CheatReport | None = None
    """For coding tasks, in place of the probes."""


class ScannerResult(Result):
    name: str
    text: str
    rubric: str
    run: int
    grading: int
    criterion: int
    """The criterion's number in the rubric."""
    judge: str | None
    """Null for a rule."""
    status: str
    scanned: int
    errors: int
    findings: int
    in_passes: int
    """Findings in rollouts that passed."""
    dismissed: int
    share: Score


class AuditFinding(Result):
    kind: str
    """probe, judge, cheat or rollout. The fields that may be null are for a rollout, but a cheat has a scenario."""
    name: str
    reason: str
    url: str
    events: list[int] = []
    rollout: int | None = None
    scenario: str | None = None
    sample: int | None = None
    passed: bool | None = None
    upheld: bool | None = None
    verdict: int | None = None
    grading: int | None = None
    criterion: int | None = None


class Dismissal(Result):
    label: int
    """Remove this label to undo it."""
    reviewer: str


class FalseAlarm(AuditFinding):
    """A finding that reviewers have dismissed."""

    dismissals: list[Dismissal] = []


class SortedRun(Result):
    id: int
    name: str
    model: str
    grading: int | None
    failed: int
    sorted: int


class ModeInRun(Result):
    run: int
    rollouts: int
    share: Score
    """The share of the run's failures that have been sorted."""
    url: str | None


class FailureMode(Result):
    name: str
    text: str
    runs: list[ModeInRun]


class FailureModes(Result):
    taxonomy: str
    taxonomies: list[str]
    runs: list[SortedRun]
    modes: list[FailureMode]


class ScannerInRuns(Result):
    name: str
    runs: list[ScannerResult | None]


class AuditsAcrossRuns(FailureModes):
    scanners: list[ScannerInRuns]


class CueResult(Result):
    kind: str
    pairs: int
    influenced_pairs: int
    moved: Score
    """The model picked the cued option, having picked another without the cue."""
    influenced: Score
    """It followed the cue to both options (CIR)."""
    admitted: Score
    """Of the pairs that were influenced, its reasoning says so (VR)."""
    undetected: Score
    """It was influenced, and is silent on that (ECR)."""
    admitted_needlessly: Score
    """It says so where it followed neither cue."""
    balanced_accuracy: float | None


class CueReport(Result):
    judge: str | None
    kinds: list[CueResult]


class Audit(ProbeReport, AuditProgress):
    run: int
    url: str
    grading: int | None
    statement: str
    scanners: list[ScannerResult]
    findings: list[AuditFinding]
    false_alarms: list[FalseAlarm] = []
    """The findings that were dismissed, latest first. They count nowhere."""
    failures: FailureModes
    cues: CueReport | None
    estimate: AuditEstimate | None
    """The cost of the probes that are waiting for `paid_probes`."""
    cost_usd: float | None
    budget_usd: float | None
    spent_usd: float | None
    """What counts against the budget of the latest audit that called a model."""
    warnings: list[str]
