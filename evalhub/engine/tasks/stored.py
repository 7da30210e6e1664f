"""A task as a scenario's `world` holds it. Its archives are named by their digests, and kept apart.

A field at its default is left out, so that a new field changes no task's hash. The first instruction is the
scenario's input. The task's name is its row's id, which is no part of the scenario.
"""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from evalhub.engine.core.archives import Archive, FetchArchive
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.sandboxes.sandbox import Limits, SandboxSpec
from evalhub.engine.tasks.images import checked_image
from evalhub.engine.tasks.spec import TASK, Artifact, Command, HealthCheck, Phase, Step, TaskSpec

MAX_STEPS = 100
NOT_STORED = (
    "This task's files are not stored here, so it cannot be run. "
    "An admin can store them from its folder: evalhub suite add FOLDER"
)
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class StoredSandbox(Options):
    image: Annotated[str, AfterValidator(checked_image)] = ""
    context: Digest | None = None
    build_seconds: float = 600
    workdir: str = ""
    variables: dict[str, str] = {}
    limits: Limits = Limits()

    def spec(self, fetch: FetchArchive) -> SandboxSpec:
        return SandboxSpec(**_with_archives(self, fetch, "context"))


class StoredStep(Options):
    name: str = ""
    instruction: str = ""
    tests: Digest
    solution: Digest | None = None
    files: Digest | None = None
    agent: Phase = Phase()
    verifier: Phase
    verifier_sandbox: StoredSandbox | None = None
    has_tests_in_image: bool = False
    collect: tuple[Command, ...] = ()
    artifacts: tuple[Artifact, ...] = ()
    health_check: HealthCheck | None = None
    min_reward: dict[str, float] = {}

    def spec(self, fetch: FetchArchive, prompt: str) -> Step:
        fields = _with_archives(self, fetch, "tests", "solution", "files")
        fields["verifier_sandbox"] = self.verifier_sandbox and self.verifier_sandbox.spec(fetch)
        fields["instruction"] = self.instruction or prompt
        return Step(**fields)


class StoredTask(Options):
    kind: Literal["task"]
    sandbox: StoredSandbox
    steps: tuple[StoredStep, ...] = Field(min_length=1, max_length=MAX_STEPS)
    files: Digest | None = None
    health_check: HealthCheck | None = None
    solution_variables: dict[str, str] = {}
    reward: Literal["mean", "final"] = "mean"

    @property
    def world(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    @property
    def digests(self) -> set[str]:
        """Of its archives. There is at least one."""
        sandboxes = (self.sandbox, *(step.verifier_sandbox for step in self.steps))
        named = [self.files, *(each and each.context for each in sandboxes)]
        named += [digest for step in self.steps for digest in (step.tests, step.solution, step.files)]
        return {digest for digest in named if digest}


def _with_archives(stored: Options, fetch: FetchArchive, *names: str) -> dict[str, Any]:
    fields = dict(stored)
    return fields | {name: Archive.named(fields[name], fetch) for name in names if fields[name]}


def read_task_world(world: dict[str, Any]) -> dict[str, Any]:
    """A row's `world` as it is to be stored."""
    return stored_task(world).world


def stored_task(world: dict[str, Any] | None) -> StoredTask:
    if not world or world.get("kind") != TASK:
        raise InputError("It is not a coding task. Give a folder with a task.toml.")
    try:
        return StoredTask.parse(world)
    except InputError as error:
        raise InputError(f"It is not a task as EvalHub stores one. Give the task's folder. {error}") from None


def task_of(scenario: Scenario) -> TaskSpec:
    """A scenario's task. No archive is fetched until its `data` is asked for."""
    task = stored_task(scenario.world)
    if not (fetch := scenario.archives):
        raise InputError(NOT_STORED)
    fields = _with_archives(task, fetch, "files")
    del fields["kind"]
    fields["steps"] = tuple(step.spec(fetch, scenario.prompt) for step in task.steps)
    fields["sandbox"] = task.sandbox.spec(fetch)
    return TaskSpec(**fields)
