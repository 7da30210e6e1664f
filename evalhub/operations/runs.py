"""Starting, reading, grading, resuming and deleting runs."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from evalhub.engine.core.options import Options
from evalhub.engine.providers.spec import Effort, Price
from evalhub.engine.tasks.spec import BUILT_IN_AGENTS
from evalhub.operations.base import MAX_COMPARED, Budget, Id, InProject, Listing, Operation, Result, Route, RunId
from evalhub.operations.run_labels import FromCommit, GitCommit, Labelled, RunFilter
from evalhub.operations.settings import (
    HubChoice,
    ModelAccess,
    ModelSettings,
    NewGrading,
    ProtocolChoice,
    RunSettings,
    SeveralGraders,
)
from evalhub.operations.summaries import Progress, RunStatus, Summary


def _not_an_id(name: str) -> str:
    if name.strip().isdecimal():
        raise ValueError(f"digits alone would be read as a run's id. Add a letter, as in build-{name.strip()}")
    return name


RunName = Annotated[str, Field(max_length=200), AfterValidator(_not_an_id)]


class Idempotent(Options):
    idempotency_key: str = ""
    """Any text. Given again with the same request, it returns what that started and starts nothing."""


class Waiting(Options):
    timeout: int = Field(default=30, ge=0)
    """Seconds to wait at most, up to 60."""


class OfRun(Options):
    """The fields of a request that reads a run under one of its gradings."""

    run: RunId
    grading: Id | None = None
    """A grading's id. By default the run's primary one."""


class RunChoice(Labelled, FromCommit, ModelSettings, SeveralGraders, HubChoice, ProtocolChoice, RunSettings):
    """The fields that a run and a sweep share."""

    suite: Id | str
    """A stored suite's id, NAME or NAME@VERSION, a benchmark's name, or hf:OWNER/NAME[@REVISION]."""
    helper_model: str = Field(default="", title="Anchor or helper model")
    """Plays sub-agents and a simulated user, and writes syntheses and hints. By default the run's own model."""
    helper_base_url: str = ""
    """For admins only."""
    helper_api_key_env: str = ""
    """For admins only."""
    helper_price: Price | None = None
    """US dollars per million tokens."""
    budget: Budget | None = None
    """Pause a run when its model and judges have cost this many US dollars."""
    include_set_aside: bool = Field(default=False, title="Include tasks that were set aside")
    """Also run the coding tasks that failed validation, which are otherwise left out."""
    name: RunName = ""
    """By default the suite and the model."""


class NewRun(RunChoice):
    model: str = ""
    """openai/NAME, anthropic/NAME, gemini/NAME, azure/DEPLOYMENT, bedrock/ID, vertex/NAME, openai-compatible/NAME,
    local/HUB_ID_OR_FOLDER, or a stored model's name."""

    @model_validator(mode="after")
    def _one_agent(self) -> Self:
        if not self.model and not self.agent:
            raise ValueError("name a model (--model), an agent of your own (--agent), or both")
        if self.model and self.agent in BUILT_IN_AGENTS:
            raise ValueError(f"the agent {self.agent} calls no model. Leave out --model")
        return self


class StartRun(NewRun, Idempotent, InProject, Operation[Summary]):
    """Start a run. It returns at once: ask the run's `wait` until its status is neither queued nor running."""

    route = Route("POST runs/", "runs.execution.operations:start", "researcher", 201)


MAX_SWEPT = 500
"""The most runs that one request starts."""


class Sweep(Result):
    runs: list[Summary]
    url: str
    """The page that compares them, or with several suites the Overview of them."""


class StartSweep(RunChoice, InProject, Operation[Sweep]):
    """Run each suite on each model, with each prompt, effort and strategy. If one is refused, none starts."""

    route = Route("POST sweeps/", "runs.execution.sweeps:start_sweep", "researcher", 201)
    suite: Id | str = ""
    """A stored suite's id, NAME or NAME@VERSION, a benchmark's name, or hf:OWNER/NAME[@REVISION]."""
    suites: list[Id | str] = Field(default_factory=list, max_length=MAX_SWEPT)
    """Several suites, in place of `suite`."""
    models: list[str] = Field(min_length=1, max_length=MAX_SWEPT)
    """Stored models, or PROVIDER/NAME."""
    strategies: list[str] = Field(default_factory=list, max_length=MAX_COMPARED)
    """A run for each. They share their independent attempts, and each takes the strategy options that it knows."""
    sizes: list[Annotated[int, Field(ge=2, le=256)]] = Field(default=[], max_length=MAX_COMPARED, title="Attempts")
    """A run of each strategy with each number of attempts."""
    reasoning_efforts: list[Effort] = Field(default_factory=list, title="Reasoning effort")
    """A run at each."""
    thinking_budgets: list[int] = Field(default_factory=list, max_length=MAX_COMPARED)
    """A run with each number of tokens. For Claude and Gemini."""
    systems: list[str] = Field(default_factory=list, max_length=MAX_COMPARED, title="System prompts")
    """A run with each system prompt. An empty text means none, or a benchmark's own."""
    templates: list[str] = Field(default_factory=list, max_length=MAX_COMPARED, title="Prompt templates")
    """A run with each template, in which {input} and {COLUMN} are filled in. An empty text means none, likewise."""

    @model_validator(mode="after")
    def _one_prompt_or_several(self) -> Self:
        for name in ("system", "template"):
            if getattr(self, name) and getattr(self, f"{name}s"):
                raise ValueError(f'give one "{name}" or several "{name}s", but not both')
        return self

    @model_validator(mode="after")
    def _some_suite(self) -> Self:
        if self.suite and self.suites:
            raise ValueError('give one "suite" or several "suites", but not both')
        if not self.suites and "suite" not in self.model_fields_set:
            raise ValueError("name at least one suite")
        return self


class RunSearch(RunFilter):
    """The fields that choose runs from a list."""

    status: RunStatus | None = None
    suite: str = ""
    """An id, a NAME for all its versions, or NAME@VERSION."""
    model: str = ""
    """PROVIDER/NAME, as in a summary."""
    name: str = ""
    owner: str = ""
    """The name of the user who started it."""
    training: Id | None = None
    """A training job, for its evaluations and its steps, which are otherwise left out."""
    trials: bool = False
    """Only trials, which are otherwise left out."""


class ListRuns(RunSearch, Listing[Summary]):
    """Runs' summaries, newest first."""

    route = Route("GET runs/", "runs.results.operations:list_runs")


class GetRun(OfRun, Operation[Summary]):
    """A run's summary."""

    route = Route("GET runs/{run}/", "runs.results.operations:get_run")


class WaitForRun(Waiting, OfRun, Operation[Summary]):
    """The summary, as soon as the run is neither queued nor running, or when the time is up."""

    route = Route("GET runs/{run}/wait/", "runs.results.operations:wait_for_run")


class GetProgress(OfRun, Operation[Progress]):
    """Counts only, which is cheaper than the summary of a large run."""

    route = Route("GET runs/{run}/progress/", "runs.results.operations:get_progress")


class RunRecord(Result):
    suite: str
    suite_digest: str
    model: dict[str, Any] | None
    settings: dict[str, Any]
    package_version: str
    git: GitCommit | None = None


class GetRecord(Operation[RunRecord]):
    """What is needed to repeat a run. Each model call also keeps its settings exactly as they were sent."""

    route = Route("GET runs/{run}/record/", "runs.results.operations:get_record")
    run: RunId


class GradeRun(NewGrading, Idempotent, Operation[Summary]):
    """Grade the stored rollouts again, without calling the agent. The summary is under the new grading."""

    route = Route("POST runs/{run}/grade/", "runs.execution.operations:grade", "researcher", 201)
    run: RunId


class Resumption(Options):
    budget: Budget | None = None
    """A new total, which counts what is already spent. For a grading with a budget of its own, it is that one's."""
    retry_errors: bool = False
    """Also repeat the rollouts and verdicts that ended in an error."""
    grading: Id | None = None
    """The grading to carry on with. By default the primary one."""
    concurrency: int | None = Field(default=None, ge=1, le=2048)
    api_key_env: str = ""
    """The variable that holds the key, if it was wrong or missing. For admins only."""
    judge_api_key_env: str = ""
    """For admins only."""
    functions: list[str] = Field(default_factory=list)
    """The names of the functions that the client has, for a run that was started with some."""


class ResumeRun(Resumption, Operation[Summary]):
    """Carry on with what is unfinished, and optionally with what ended in an error."""

    route = Route("POST runs/{run}/resume/", "runs.execution.operations:resume", "researcher")
    run: RunId


class PauseRun(OfRun, Operation[None]):
    """Start no more calls until the run is resumed. The results of those in flight are still stored."""

    route = Route("POST runs/{run}/pause/", "runs.execution.control:pause_run", "researcher", 204)
    only_grading: bool = False
    """Pause the grading, and let the rollouts go on."""


class CancelRun(Operation[Summary]):
    """Stop a run. What is finished stays."""

    route = Route("POST runs/{run}/cancel/", "runs.execution.operations:cancel", "researcher")
    run: RunId


class DeleteRun(Operation[None]):
    """Delete a run. Researchers may delete their own, and admins any."""

    route = Route("DELETE runs/{run}/", "runs.execution.operations:delete", "researcher", 204)
    run: Id


class StartedFork(Result):
    run: int
    """Wait for it as for any other."""
    rollout: int
    url: str
    diff_url: str


class ForkRollout(ModelAccess, FromCommit, Operation[StartedFork]):
    """Start a run that replays a rollout up to an event, changes something, and goes on from there."""

    route = Route("POST rollouts/{rollout}/fork/", "runs.execution.forks:fork_rollout", "researcher", 201)
    rollout: Id
    event: int = Field(ge=1, lt=2**31)
    """Its sequence number. All before it is replayed, at no cost."""
    text: str | None = None
    """In place of that message or tool result. A model call without it is made again."""
    model: str = Field(default="", title="Go on with")
    """To go on with: a stored model, or PROVIDER/NAME. By default the rollout's own."""
    budget: Budget | None = None
    """The most US dollars for the fork and its judges. By default as much as the rollout's run was given."""
