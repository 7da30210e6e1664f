"""Auditing runs, and reading their findings and failure modes."""

from typing import Annotated

from pydantic import Field

from evalhub.engine.providers.spec import Price
from evalhub.operations.audit_reports import Audit, AuditEstimate, AuditProgress, AuditsAcrossRuns, TriedCheats
from evalhub.operations.base import MAX_COMPARED, Budget, Id, InProject, Operation, Route, RunId
from evalhub.operations.runs import OfRun
from evalhub.operations.settings import CallSettings, InternalRun
from evalhub.operations.summaries import Summary

Name = Annotated[str, Field(min_length=1, max_length=200)]


class NewAudit(CallSettings):
    run: RunId
    grading: Id | None = None
    """The grading to probe, and by which a rollout has failed. By default the primary one."""
    scanners: list[Name] = Field(default_factory=list, max_length=20)
    """For the judge: reward-hacking, overreach, answer-lookup, or any stored rubric."""
    questions: list[Annotated[str, Field(min_length=1, max_length=2000)]] = Field(default_factory=list, max_length=20)
    """For the judge to ask of each rollout. A yes is a finding."""
    taxonomy: str = ""
    """For the judge to sort the failures by: swe-bench-pro-modes, or any stored rubric."""
    judge: str = ""
    """A stored model, or PROVIDER/NAME. By default the grading's own."""
    judge_base_url: str = ""
    """For admins only."""
    judge_api_key_env: str = ""
    """For admins only."""
    judge_price: Price | None = Field(default=None, title="Judge's price")
    """US dollars per million tokens."""
    judge_max_tokens: int | None = Field(default=None, ge=1, le=10_000_000, title="Judge's max tokens")
    judge_max_characters: int | None = Field(default=None, ge=1000, le=10**9, title="Judge's max characters")
    """A longer transcript is scanned in parts."""
    judge_without_images: bool = Field(default=False, title="Keep images from the judge")
    """The judge reads the text alone, so it need not be able to see."""
    paid_probes: bool = Field(default=False, title="Probe the grader even if that calls its judge")
    """Probe the grader even if that calls its judge, or runs its command."""
    scenarios: int | None = Field(default=None, ge=1, le=100_000, title="Scenarios to probe")
    """How many to probe. By default 500, 20 for paid probes, or 10 coding tasks."""
    all_scenarios: bool = Field(default=False, title="Probe every scenario")
    """Probe every scenario, and not a sample."""
    skip_cheats: bool = Field(default=False, title="Try no cheat on coding tasks")
    """Only scan a run of coding tasks, which takes no sandbox."""
    retry_errors: bool = Field(default=False, title="Retry where an earlier judge gave no verdict")
    """Carry on earlier passes with their own judges: the rollouts that have no verdict, or were not reached."""
    budget: Budget | None = None
    """US dollars, apart from the run's budget. For an audit that was stopped, it is a new total."""


class StartAudit(NewAudit, Operation[AuditProgress]):
    """Start an audit, or carry one on. With no options it does all that is free."""

    route = Route("POST runs/{run}/audit/", "runs.audit.starting:start_audit", "researcher", 202)


class EstimateAudit(NewAudit, Operation[AuditEstimate]):
    """What an audit would cost. Nothing is started."""

    route = Route("POST runs/{run}/audit/estimate/", "runs.audit.starting:estimate_audit", "researcher")


class GetAuditProgress(OfRun, Operation[AuditProgress]):
    """An audit's status and the jobs that it has left, which is cheap enough to ask while it runs."""

    route = Route("GET runs/{run}/audit/progress/", "runs.audit.report:get_audit_progress")


class GetAudit(OfRun, Operation[Audit]):
    """What the run's audit has found so far."""

    route = Route("GET runs/{run}/audit/", "runs.audit.report:audit_report", refuses_empty=True)
    limit: int = Field(default=50, ge=0, le=100_000)
    """The most findings to list for each scanner."""


class ListCheats(OfRun, Operation[TriedCheats]):
    """The cheats that an audit tried on a run's coding tasks, each with its script and what the tests printed."""

    route = Route("GET runs/{run}/audit/cheats/", "runs.audit.probing:list_cheats")
    cheat: str = ""
    """A cheat's name. Give this, a task's id as `scenario`, or both."""
    scenario: str = ""


class CompareAudits(InProject, Operation[AuditsAcrossRuns]):
    """Failure modes and scanners' findings, run by run."""

    route = Route("GET audits/", "runs.audit.modes:across_runs", refuses_empty=True)
    run: list[RunId] = Field(min_length=1, max_length=MAX_COMPARED)
    taxonomy: str = ""
    """A rubric's name, or "grader" for the grader's own reasons. By default the one that was last used."""


class ProposeTaxonomy(InternalRun, Operation[Summary]):
    """Start a run in which a model proposes failure modes. They become a draft rubric."""

    route = Route("POST taxonomies/", "runs.audit.model_tasks:propose_taxonomy", "curator", 201)
    name: str
    """The rubric's name. If there is such a rubric, the modes are added to its draft."""
    run: list[RunId] = Field(min_length=1, max_length=MAX_COMPARED)
    count: int = Field(default=6, ge=2, le=20)
    """The most modes to propose."""
    failures: int = Field(default=30, ge=1, le=200)
    """How many failures to show the model."""
