"""A coding task as the engine runs it, whatever spellings its folder used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from evalhub.engine.core.archives import Archive
from evalhub.engine.sandboxes.sandbox import SandboxSpec

TASK = "task"
"""The kind of a task's world."""
VERIFIER = "verifier"
"""The name of the grader that reads what a task's tests gave."""
ORACLE, NOP = BUILT_IN_AGENTS = ("oracle", "nop")
"""The agents that run a task's own solution, and do nothing. Neither is the user's code."""


@dataclass(frozen=True)
class Network:
    mode: Literal["public", "no-network", "allowlist"] = "public"
    allowed_hosts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Phase:
    """The settings of the agent's or the verifier's turn in a step."""

    seconds: float | None = None
    user: str = ""
    network: Network = Network()
    variables: Mapping[str, str] = field(default_factory=dict)
    """As the task wrote them. ${VAR} is filled in only from --pass-env, or else from its own default."""


@dataclass(frozen=True)
class HealthCheck:
    command: str
    interval: float = 5
    seconds: float = 30
    retries: int = 3
    start_period: float = 0


@dataclass(frozen=True)
class Command:
    command: str
    seconds: float = 60
    user: str = ""


@dataclass(frozen=True)
class Artifact:
    """A path that a separate verifier receives."""

    source: str
    exclude: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    name: str
    instruction: str
    tests: Archive
    """With a step's own laid over the task's."""
    solution: Archive | None = None
    files: Archive | None = None
    """Copied into the working folder before the step. Its setup.sh, if it has one, is then run."""
    agent: Phase = Phase()
    verifier: Phase = Phase(seconds=600)
    verifier_sandbox: SandboxSpec | None = None
    """For a separate verifier, which receives only the artifacts."""
    has_tests_in_image: bool = False
    collect: tuple[Command, ...] = ()
    """Commands to run in the agent's sandbox before the artifacts are taken."""
    artifacts: tuple[Artifact, ...] = ()
    health_check: HealthCheck | None = None
    min_reward: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class TaskSpec:
    """It has no name: that is its row's id, which may give the answer away, as a commit's hash does."""

    sandbox: SandboxSpec
    steps: tuple[Step, ...]
    """A task without steps has one, with no name."""
    files: Archive | None = None
    """For an image with no Dockerfile, the files to put in the working folder."""
    health_check: HealthCheck | None = None
    solution_variables: Mapping[str, str] = field(default_factory=dict)
    reward: Literal["mean", "final"] = "mean"
