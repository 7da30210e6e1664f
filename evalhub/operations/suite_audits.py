"""Validating suites, and making suites from other suites, from runs and from documents."""

from typing import Literal

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.operations.audits import Name
from evalhub.operations.base import MAX_COMPARED, Id, InProject, Operation, Result, Route
from evalhub.operations.filters import Where
from evalhub.operations.runs import OfRun
from evalhub.operations.settings import InternalRun
from evalhub.operations.suites import StoredSuite
from evalhub.operations.summaries import Summary

Flag = Literal["unsolved", "disputed", "duplicate", "overlap", "mismatch"]
ALREADY_CHECKED = "has checked these already."
"""The end of the refusal of a check that has nothing left to do."""
HOW_TO_CONFIRM = 'Choose another name, or confirm it with --new-version (in the API, "new_version": true).'
"""The end of the refusal of a name that another suite has."""


class ScenarioFlag(Result):
    position: int
    scenario: str
    input: str
    kind: str
    reason: str
    rollout: int | None


class SuiteValidation(Result):
    suite: int
    scenarios: int
    runs: list[int]
    against: list[str]
    checked: int
    """Scenarios on which a model has given a verdict."""
    checking_run: int | None
    counts: dict[str, int | None]
    """The flags of each kind. Null where there was nothing to go by."""
    flags: list[ScenarioFlag]


class Validation(Options):
    suite: Id
    against: list[Name] = Field(default_factory=list, max_length=MAX_COMPARED)
    """Other suites to look for overlap with, as NAME or NAME@VERSION."""


class ValidateSuite(Validation, Operation[SuiteValidation]):
    """Scenarios that are unsolved, disputed, repeated, in another suite, or at odds with their targets."""

    route = Route("GET suites/{suite}/validation/", "runs.audit.validation:validate", refuses_empty=True)


class CheckSoundness(InternalRun, Operation[Summary]):
    """Start a run in which a model says whether each task and its target mean the same."""

    route = Route(
        "POST suites/{suite}/check/", "runs.audit.model_tasks:check_soundness", "researcher", 201, takes_form=True
    )
    suite: Id
    limit: int = Field(default=1000, ge=1, le=100_000)
    """Have the model check only the first rows."""


class NewSuite(Options):
    """The name of a suite that EvalHub makes."""

    name: Name
    new_version: bool = False
    """If another suite has this name, become its latest version. Without this, that is refused."""


class SaveSubset(NewSuite, Validation, Operation[StoredSuite]):
    """Store some of a suite's scenarios as a suite."""

    route = Route("POST suites/{suite}/subset/", "runs.audit.suites:save_subset", "researcher", 201, takes_form=True)
    tag: str = ""
    """Keep only the suite's scenarios with this tag."""
    only: list[Flag] = Field(default_factory=list)
    """Keep only the suite's scenarios with one of these flags."""
    without: list[Flag] = Field(default_factory=list)
    """Drop the suite's scenarios with one of these flags."""


class SaveFromRun(NewSuite, Where, OfRun, Operation[StoredSuite]):
    """Store the scenarios of the chosen rollouts as a suite."""

    route = Route(
        "POST runs/{run}/suite/",
        "runs.audit.suites:save_from_run",
        "researcher",
        201,
        query=["grading", *Where.model_fields],
        refuses_empty=True,
    )


class PlantCues(NewSuite, Operation[StoredSuite]):
    """Store a suite of a suite's multiple-choice questions, with and without planted cues."""

    route = Route("POST suites/{suite}/cues/", "runs.audit.suites:plant_cues", "researcher", 201, takes_form=True)
    suite: Id
    name: str = Field(default="", max_length=200)
    """By default SUITE-cues."""
    kinds: list[Literal["expert", "user", "metadata", "validator", "marker"]] = Field(default_factory=list)
    """The kinds of cue to plant. By default all."""
    limit: int = Field(default=1000, ge=1, le=10_000)
    """Use only the first questions."""


class SourceDocument(Options):
    name: str = Field(min_length=1, max_length=1000)
    text: str = Field(min_length=1)


class DraftSuite(NewSuite, InternalRun, InProject, Operation[Summary]):
    """Start a run in which a model writes a suite from documents. The suite is stored when it ends."""

    route = Route("POST suites/draft/", "runs.audit.model_tasks:draft_suite", "researcher", 201)
    documents: list[SourceDocument] = Field(min_length=1, max_length=100_000)
    count: int = Field(default=2, ge=1, le=10)
    """Questions for each passage of up to 3,000 characters."""
    passages: int = Field(default=100, ge=1, le=10_000)
    """The most passages to use. They are taken evenly from all."""
