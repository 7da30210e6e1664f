"""Validating suites, and making suites from other suites, from runs and from documents."""

from typing import Literal

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.engine.core.text import plural
from evalhub.operations.audits import Name
from evalhub.operations.base import MAX_COMPARED, Id, InProject, Operation, Result, Route
from evalhub.operations.filters import Where
from evalhub.operations.runs import OfRun
from evalhub.operations.settings import InternalRun
from evalhub.operations.suites import StoredSuite
from evalhub.operations.summaries import Summary

TaskFlag = Literal["oracle-fails", "nop-scores", "flaky", "harness-error", "no-solution", "needs-network"]
Flag = Literal["unsolved", "disputed", "duplicate", "overlap", "mismatch", TaskFlag]
SET_ASIDE = "set-aside"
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
    url: str | None = None
    """That rollout's page."""
    set_aside: bool = False
    """Runs leave the task out for this."""


class TaskValidation(Result):
    """What the oracle and no-op agents have shown of a suite's coding tasks."""

    tasks: int
    sandbox: str | None
    """The back end that this holds for. Null if it is not known yet."""
    validated: int
    """The tasks that each agent has tried twice or more."""
    sound: int
    """Those that gave 1 and 0 each time."""
    set_aside: list[str]
    """The ids of those that runs leave out."""
    rollouts_left: int
    """What validating again would run, errors included."""
    runs: list[int]
    active_runs: list[int]

    @property
    def statement(self) -> str:
        where = f" with the {self.sandbox} sandbox" * bool(self.sandbox)
        if not self.validated:
            return f"No task has been validated{where}."
        counts = {
            "Set aside, and left out of later runs": len(self.set_aside),
            "Kept, with no solution to try": self.validated - self.sound - len(self.set_aside),
            "Not validated yet": self.tasks - self.validated,
        }
        said = f"Sound{where}: {self.sound:,} of {plural(self.tasks, 'task')}."
        return " ".join([said, *(f"{words}: {count:,}." for words, count in counts.items() if count)])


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
    tasks: TaskValidation | None = None
    """Null for a suite with no coding task."""


class TaskSetting(Options):
    sandbox: Literal["bubblewrap", "container"] | None = None
    """For coding tasks, the back end to validate with. By default, the one that a run would get."""
    network: Literal["public", "none"] | None = None
    """For coding tasks, none keeps their solutions and tests from the network, as in a run."""


class Validation(TaskSetting):
    suite: Id
    against: list[Name] = Field(default_factory=list, max_length=MAX_COMPARED)
    """Other suites to look for overlap with, as NAME or NAME@VERSION."""


class ValidateSuite(Validation, Operation[SuiteValidation]):
    """Scenarios that are unsolved, disputed, repeated, in another suite, or at odds with their targets.

    For coding tasks, also what stored runs of the oracle and no-op agents show. It starts nothing.
    """

    route = Route("GET suites/{suite}/validation/", "runs.audit.validation:validate", refuses_empty=True)


class TaskRunSettings(TaskSetting):
    samples: int = Field(default=2, ge=2, le=100)
    """How often each agent tries each coding task. Stored runs count."""
    afresh: bool = False
    """Run every coding task again, and count no earlier run of it."""
    limit: int | None = Field(default=None, ge=1, le=100_000)
    """Check only the first rows. By default every coding task, or with a model 1,000 rows."""
    concurrency: int | None = Field(default=None, ge=1, le=2048)
    """The most coding tasks in progress in each of the runs."""
    pass_env: list[str] = Field(default_factory=list, max_length=100)
    """Environment variables that the coding tasks ask for. Local only."""


class TaskRuns(Result):
    runs: list[Summary]
    """Those to wait for. There are none if stored runs show all that was asked."""


class ValidateTasks(TaskRunSettings, Operation[TaskRuns]):
    """Start runs of the oracle and no-op agents on a suite's coding tasks. Those that fail are then set aside."""

    route = Route("POST suites/{suite}/validation/", "runs.audit.task_validation:validate_tasks", "researcher", 202)
    suite: Id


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
    only: list[Literal[Flag, "set-aside"]] = Field(default_factory=list)
    """Keep only the suite's scenarios with one of these flags."""
    without: list[Literal[Flag, "set-aside"]] = Field(default_factory=list)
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
