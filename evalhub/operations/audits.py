"""What may be asked of an audit, by any door."""

from typing import Annotated, Literal

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.engine.providers.spec import Price
from evalhub.operations.base import MAX_COMPARED, Budget, Id
from evalhub.operations.settings import CallSettings, InternalRun

Name = Annotated[str, Field(min_length=1, max_length=200)]
CHECKED = "has checked these already."
Flag = Literal["unsolved", "disputed", "duplicate", "overlap", "mismatch"]


class NewAudit(CallSettings):
    grading: Id | None = None
    """The one to probe, and by which a rollout has failed. By default the primary one."""
    paid_probes: bool = False
    """Probe the grader even if that calls its judge, or runs its command."""
    scenarios: int | None = Field(default=None, ge=1, le=100_000)
    """How many to probe. By default 500, or 20 for paid probes."""
    scanners: list[Name] = Field(default_factory=list, max_length=20)
    """For the judge: reward-hacking, overreach, or any stored rubric."""
    questions: list[Annotated[str, Field(min_length=1, max_length=2000)]] = Field(default_factory=list, max_length=20)
    """For the judge to ask of each rollout. A yes is a finding."""
    taxonomy: str = ""
    """For the judge to sort the failures by: swe-bench-pro-modes, or any stored rubric."""
    judge: str = ""
    """A stored model, or PROVIDER/NAME. By default the grading's own."""
    judge_base_url: str = ""
    """Admins only."""
    judge_api_key_env: str = ""
    """Admins only."""
    judge_price: Price | None = None
    judge_max_tokens: int | None = Field(default=None, ge=1, le=10_000_000)
    judge_max_characters: int | None = Field(default=None, ge=1000, le=10**9)
    """A longer transcript is scanned in parts."""
    retry_errors: bool = False
    """Carry on earlier passes with their own judges: the rollouts that have no verdict, or were not reached."""
    budget: Budget | None = None
    """US dollars, apart from the run's budget. For an audit that was stopped, it is a new total."""


class AuditQuery(Options):
    grading: Id | None = None
    limit: int = Field(default=50, ge=0, le=100_000)
    """The most findings to list for each scanner."""


class AcrossRuns(Options):
    run: list[Id] = Field(min_length=1, max_length=MAX_COMPARED)
    taxonomy: str = ""
    """A rubric's name, or "grader" for the grader's own reasons. By default the one that was last used."""


class NewTaxonomy(InternalRun):
    name: str
    """The rubric's. If there is one, the modes are added to its draft."""
    run: list[Id] = Field(min_length=1, max_length=MAX_COMPARED)
    count: int = Field(default=6, ge=2, le=20)
    """The most modes."""
    failures: int = Field(default=30, ge=1, le=200)
    """How many to show the model."""


class NewCues(Options):
    name: str = Field(default="", max_length=200)
    kinds: list[Literal["expert", "user", "metadata", "validator", "marker"]] = Field(default_factory=list)
    """By default all."""
    limit: int = Field(default=1000, ge=1, le=10_000)
    """Use only the first questions."""
    new_version: bool = False
    """If another suite has this name, become its latest version. Without this, that is refused."""


class Validation(Options):
    against: list[Name] = Field(default_factory=list, max_length=MAX_COMPARED)
    """Other suites to look for overlap with, as NAME or NAME@VERSION."""


class NewSoundnessCheck(InternalRun):
    limit: int = Field(default=1000, ge=1, le=100_000)
    """Check only the first rows."""


class NewSuite(Options):
    name: Name
    new_version: bool = False
    """If another suite has this name, become its latest version. Without this, that is refused."""


class NewSubset(NewSuite, Validation):
    tag: str = ""
    only: list[Flag] = Field(default_factory=list)
    """Keep only the scenarios with one of these flags."""
    without: list[Flag] = Field(default_factory=list)


class SourceDocument(Options):
    name: str = Field(min_length=1, max_length=1000)
    text: str = Field(min_length=1)


class NewQuestions(InternalRun):
    name: Name
    """The suite's."""
    documents: list[SourceDocument] = Field(min_length=1, max_length=100_000)
    count: int = Field(default=2, ge=1, le=10)
    """Questions for each passage of up to 3,000 characters."""
    passages: int = Field(default=100, ge=1, le=10_000)
    """The most passages to use. They are taken evenly from all."""
    new_version: bool = False
    """If another suite has this name, become its latest version. Without this, that is refused."""
