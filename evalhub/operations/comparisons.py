"""Comparing two runs, and gating one."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from evalhub.engine.core.options import Options
from evalhub.operations.base import Id, Operation, Result, Route, RunId, Share
from evalhub.operations.inspection import TextPiece
from evalhub.operations.summaries import Summary


class Difference(Result):
    """The paired difference between two runs on some scenarios."""

    pairs: int
    difference: float | None
    """The candidate's mean less the base's."""
    stderr: float | None
    low: float | None
    """The 95% interval's lower end."""
    high: float | None
    p_value: float | None
    """From the two-sided sign-flip test."""
    clustered_p_value: float | None
    """Where scenarios have clusters, the interval and the gate go by this p-value."""
    better: int
    worse: int


class TagDifference(Difference):
    tag: str
    adjusted_p_value: float
    """With Holm's correction for testing every tag."""


class ComparedRun(Result):
    id: int
    name: str
    model: str
    url: str
    grading: int | None
    grader: str | None
    scored_scenarios: int
    run_mean: float | None
    """The mean over all of its `scored_scenarios`."""
    mean: float | None
    """The mean over the paired scenarios only."""


class UnpairedScenarios(Result):
    base_only: int
    candidate_only: int
    unscored: int
    """In both runs, but without a score in one of them."""

    @property
    def total(self) -> int:
        return self.base_only + self.candidate_only + self.unscored


class FlippedScenario(Result):
    """A scenario whose score changed, with the two rollouts that show the change best."""

    scenario: str
    input: str
    base: float
    candidate: float
    base_rollout: int
    candidate_rollout: int


class SetupDifference(Result):
    """A setting that is not the same in two runs. A secret in it is hidden."""

    name: str
    """Such as temperature, judge.endpoint or labels.step."""
    title: str
    base: str | None
    """Null where it is not set."""
    candidate: str | None
    base_words: list[TextPiece] | None
    """For a prompt or another long text: its pieces, each with whether the other run's lacks it."""
    candidate_words: list[TextPiece] | None


class Comparison(Difference):
    """Two runs, paired on the scenarios that both have scored."""

    setup: list[SetupDifference] = []
    """What differs in the runs' set-up."""
    setup_note: str | None = None
    """Says that nothing does, or that a part of the set-up is not known."""
    test: Literal["exact", "simulated", "normal"] | None
    detectable: float | None
    """The smallest true difference that this sample would show four times in five."""
    clusters: int | None
    clustered_stderr: float | None
    """Where scenarios have clusters, the interval uses this standard error."""
    base: ComparedRun
    candidate: ComparedRun
    covers: str | None
    """What part of the runs the pairs are. Null if they are everything."""
    scores_are_shares: bool
    """Every score of both runs is from 0 to 1."""
    protocol_differences: list[str] = []
    """The ways in which the runs' protocols differ. With any, the difference is not that of the models alone."""
    left_out: UnpairedScenarios
    slices: list[TagDifference]
    flipped: list[FlippedScenario]
    warnings: list[str]


class CompareRuns(Operation[Comparison]):
    """Pair two runs on the scenarios that both have scored. The difference is CANDIDATE less BASE."""

    route = Route("GET compare/", "runs.analysis.comparison:compare_runs", refuses_empty=True)
    base: RunId
    candidate: RunId
    grading: list[Id] = Field(default=[], max_length=2)
    """A grading of either run, to read in place of its primary one."""


class GateRule(Options):
    """What a run must do to pass a gate."""

    model_config = ConfigDict(extra="ignore")  # it is a part of the verdict, to which a later server may add fields
    min_score: Share | None = None
    """Pass if the mean score is at least this."""
    baseline: RunId | None = None
    """Fail on a regression from this run."""
    max_drop: Share | None = Field(default=None, ge=0, le=1e9)
    """Pass only if a larger drop than this is ruled out. It is on the score's own scale: 0.02 is two points."""
    max_unscored: Share = Field(default=0.02, ge=0, le=1)
    """With a larger share of rollouts unscored, the gate is inconclusive."""
    across_protocols: bool = False
    """Accept a baseline with another protocol, such as other shots. Without this, the gate is then inconclusive."""
    fail_on: list[Annotated[str, Field(min_length=1)]] = Field(default=[], max_length=50)
    """Fail on an audit's findings: any, probes, or a scanner's name."""
    max_findings: int = Field(default=0, ge=0, le=10**9)
    """How many of those findings may pass."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.max_findings and not self.fail_on:
            raise ValueError("a number of findings (--max-findings) needs the kinds to count (--fail-on)")
        rules = (self.min_score is not None) + (self.baseline is not None)
        if rules > 1 or not (rules or self.fail_on):
            raise ValueError("give a least score (--min-score) or a run to compare with (--baseline), but not both")
        if self.max_drop is not None and self.baseline is None:
            raise ValueError("a largest drop (--max-drop) needs a run to drop from (--baseline)")
        return self


class GateVerdict(Result):
    outcome: Literal["pass", "fail", "inconclusive"]
    reason: str
    more_scenarios: int | None
    """Roughly how many more scenarios would settle an inconclusive gate."""
    rule: GateRule
    run: Summary
    baseline: Summary | None
    comparison: Comparison | None
    warnings: list[str]


class GateRun(GateRule, Operation[GateVerdict]):
    """Decide whether a run is good enough. The status is 200 for all three outcomes. Webhooks are told of a failure."""

    model_config = ConfigDict(extra="forbid")
    # A mistyped or empty parameter must not turn a strict gate into a lax one.
    route = Route(
        "GET runs/{run}/gate/",
        "runs.analysis.gate:gate_run",
        media_types=("application/xml", "text/markdown"),
        refuses_empty=True,
    )
    run: RunId
    grading: list[Id] = Field(default=[], max_length=2)
    """A grading of either run, to read in place of its primary one."""
    format: Literal["json", "junit", "markdown"] = "json"
