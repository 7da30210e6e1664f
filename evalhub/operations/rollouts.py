"""Listing, reading and searching rollouts, and their verdicts."""

from typing import Any, Literal

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.engine.core.task_reports import ChangeReport, VerifierReport
from evalhub.operations.base import Id, InProject, Listing, Operation, Result, Route, RunId
from evalhub.operations.filters import Filters, Where
from evalhub.operations.rubrics import StoredCriterion
from evalhub.operations.summaries import Tokens

RolloutStatusName = Literal["queued", "running", "completed", "error", "cancelled"]
MAX_HITS = 200


class OfRollout(Options):
    """The fields of a request that reads a rollout under one of its run's gradings."""

    rollout: Id
    grading: Id | None = None
    """A grading's id. By default the run's primary one."""


class RolloutSummary(Result):
    """A rollout with its score, and without its text."""

    id: int
    url: str
    run: int
    scenario: str
    """The suite row's own id."""
    sample: int
    parent: int | None
    """For a strategy's step, the rollout that it belongs to."""
    status: RolloutStatusName
    score: float | None
    reference_free: bool
    mistake: str | None
    stop_reason: str | None
    error: str | None
    grading_error: str | None
    tokens: Tokens
    cost_usd: float | None
    latency_s: float | None
    waited_s: float | None
    model_calls: int
    cached_calls: int
    tool_calls: int


class ListRollouts(Where, InProject, Listing[RolloutSummary]):
    """List rollouts in suite order, without their text."""

    route = Route("GET rollouts/", "runs.results.browsing:list_rollouts")
    run: RunId | None = None
    grading: Id | None = None
    """A grading's id. By default each run's primary one."""
    status: RolloutStatusName | None = None


class OptionLikelihood(Result):
    letter: str
    text: str
    """What was scored: the option's letter, or its text."""
    logprob: float
    tokens: int
    characters: int


class RolloutDetail(RolloutSummary):
    target: Any
    output: str | None
    messages: list[dict[str, Any]]
    likelihoods: list[OptionLikelihood] = []
    """Each option's score, in a run with likelihood scoring. The output is then null."""
    verifications: list[VerifierReport] = []
    """What the tests gave, for each step of a coding task, or under the `code` grader."""
    changes: list[ChangeReport] = []
    """The files that the agent changed, for each step of a coding task, or in the patch that an import has."""


class GetRollout(OfRollout, Operation[RolloutDetail]):
    """A rollout with its target, output and messages."""

    route = Route("GET rollouts/{rollout}/", "runs.results.browsing:get_rollout")


class StoredVerdict(Result):
    """A grader's decision on a rollout, or a judge's on one criterion. People's decisions are labels."""

    id: int
    grading: int
    rollout: int
    criterion: StoredCriterion | None
    source: Literal["program", "model", "person"]
    status: Literal["ok", "error"]
    value: float | None
    label: str
    """met, partial or not_met, or a program's kind of mistake."""
    reason: str
    events: list[int]
    """The sequence numbers of the events that it cites."""
    turn: int
    """The event that opens its turn, or 0 for the whole rollout."""
    confidence: float | None
    """Its probability, from a local judge."""
    votes: list[dict[str, Any]]
    """Each judge's own answer, for a panel."""
    disagreement: float | None
    """The panel's highest value less its lowest."""
    reused: bool
    """An earlier grading paid for it."""
    details: Any
    """A program's account, such as the oracle's graph."""
    tokens: Tokens
    cost_usd: float | None


class ListVerdicts(Listing[StoredVerdict]):
    """List verdicts: one for each rollout under a grader, and one for each criterion under a rubric."""

    route = Route("GET verdicts/", "runs.results.browsing:list_verdicts")
    run: RunId | None = None
    grading: Id | None = None
    rollout: Id | None = None
    criterion: Id | None = None
    status: Literal["ok", "error"] | None = None


class GetVerdict(Operation[StoredVerdict]):
    route = Route("GET verdicts/{verdict}/", "runs.results.browsing:get_verdict")
    verdict: Id


class SearchHit(RolloutSummary):
    """A rollout that a search found, with its first match."""

    run_name: str
    model: str
    matches: int
    """How many of its steps and notes match."""
    threshold: float
    """The score from which it passes."""
    event: int | None
    """The sequence number of the first match, which `url` opens."""
    kind: str | None
    """The kind of that event, or "note"."""
    actor: str | None
    snippet: str
    """Plain text."""
    marks: list[list[int]]
    """The start and end of each match in the snippet, in code points."""


class SearchResults(Result):
    rollouts: list[SearchHit]
    next_before: int | None
    """Send it as `before` for the next page."""
    warnings: list[str]


class SearchRollouts(Filters, InProject, Operation[SearchResults]):
    """Find the rollouts that have some words in one of their steps or notes, newest first."""

    route = Route("GET search/", "runs.search.finding:search")
    q: str = Field(default="", max_length=1000)
    """Words that one step or note has all of. Quotes make a phrase, and a star at the end of a word a prefix."""
    run: str = ""
    """A run's id or name."""
    model: str = ""
    """A part of the model's name."""
    actor: str = ""
    """Whose steps to look in: agent (with its sub-agents), user, tools, system, or not-system for all but prompts."""
    limit: int = Field(default=20, ge=1, le=MAX_HITS)
    before: int | None = Field(default=None, ge=1, lt=2**63)
    """The `next_before` of the previous page."""

    @property
    def is_empty(self) -> bool:
        return not self.model_dump(exclude_defaults=True, exclude={"actor", "limit", "before", "project"})
