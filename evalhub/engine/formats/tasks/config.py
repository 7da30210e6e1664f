"""task.toml, in its present and its older spellings. Unknown keys are ignored, as Harbor ignores them."""

import json
import re
import tomllib
from ipaddress import ip_network
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from evalhub.engine.core.options import Options
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.formats.tables.table import Cleaner, TableError
from evalhub.engine.formats.tasks.entries import TaskError
from evalhub.engine.tasks.images import checked_image
from evalhub.engine.tasks.spec import Artifact, Command, HealthCheck, Network
from evalhub.engine.tasks.stored import MAX_STEPS

_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?) ?([KMGT]?)I?B?")
_HOST = re.compile(r"(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*")


def megabytes(size: str) -> int:
    """A size such as 2G or 512m. One with no unit is in bytes."""
    if not (found := _SIZE.fullmatch(size.strip().upper())):
        raise ValueError(f'"{shorten(size, 40)}" should be a size such as 2G or 512M')
    return int(float(found[1]) * 1024 ** (" KMGT".index(found[2] or " ") - 2))


def _host(text: str) -> str:
    host = text.strip().lower().rstrip(".")
    try:
        return host if _HOST.fullmatch(host) or ip_network(host) else ""
    except ValueError:
        raise ValueError(f'"{shorten(text, 80)}" should be a host, *.suffix, an address or a range') from None


def _variables(variables: dict[str, str]) -> dict[str, str]:
    if odd := [name for name in variables if not re.fullmatch(r"[^=\s]+", name)]:
        raise ValueError(f'"{shorten(odd[0], 40)}" cannot be the name of a variable')
    return variables


def _absolute(path: str) -> str:
    if path and not path.startswith("/"):
        raise ValueError(f'"{shorten(path, 80)}" should start with /')
    return path


def _step_name(name: str) -> str:
    if not name.strip(". ") or re.search(r"[/\\]", name) or not name.isprintable() or len(name) > 200:
        raise ValueError(f'"{shorten(name, 40)}" should be the name of a folder in steps/')
    return name


def refusing(what: str, *allowed: Any) -> BeforeValidator:
    """For a key that may be empty, or have one of the `allowed` values."""

    def check(value: Any) -> None:
        if value and (value.lower() if isinstance(value, str) else value) not in allowed:
            raise ValueError(f"{what} not supported")

    return BeforeValidator(check)


Text = Annotated[str, BeforeValidator(lambda value: as_text(value) if isinstance(value, int | float) else value)]
Variables = Annotated[dict[str, Text], AfterValidator(_variables)]
Folder = Annotated[str, AfterValidator(_absolute)]
Seconds = Annotated[float, Field(gt=0, le=10**8)]
Wait = Annotated[float, Field(ge=0, le=10**8)]
Megabytes = Annotated[int, Field(gt=0, le=2**31)]
Cpus = Annotated[float, Field(gt=0, le=4096)]
OnMain = Annotated[None, refusing("sidecar services are", "main")]


class Table(Options):
    model_config = ConfigDict(extra="ignore")

    @classmethod
    def read(cls, file: str, data: Any) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            problems = (cls._explain(problem).replace("an object", "a table") for problem in error.errors()[:10])
            raise TaskError(f"{file}, {shorten(' '.join(problems), 1000)}") from None


class Networked(Table):
    network_mode: Literal["public", "no-network", "allowlist"] | None = None
    allowed_hosts: list[Annotated[str, AfterValidator(_host)]] = []
    allow_internet: bool | None = None

    @model_validator(mode="after")
    def _hosts_need_their_mode(self) -> Self:
        if self.allowed_hosts and self.network_mode != "allowlist":
            raise ValueError('allowed_hosts needs network_mode = "allowlist"')
        return self

    @property
    def network(self) -> Network | None:
        if self.network_mode:
            return Network(self.network_mode, tuple(self.allowed_hosts))
        return None if self.allow_internet is None else Network("public" if self.allow_internet else "no-network")


class HealthTable(Table):
    command: str
    interval_sec: Wait = 5
    timeout_sec: Seconds = 30
    retries: int = Field(default=3, ge=0)
    start_period_sec: Wait = 0

    @property
    def check(self) -> HealthCheck:
        return HealthCheck(self.command, self.interval_sec, self.timeout_sec, self.retries, self.start_period_sec)


class EnvironmentTable(Networked):
    build_timeout_sec: Seconds = 600
    docker_image: Annotated[str, AfterValidator(checked_image)] = ""
    workdir: Folder = ""
    env: Variables = {}
    healthcheck: HealthTable | None = None
    cpus: Cpus | None = None
    memory_mb: Megabytes | None = None
    storage_mb: Megabytes | None = None
    os: Annotated[None, refusing("Windows, and any other system than Linux, is", "linux")] = None
    gpus: Annotated[None, refusing("GPUs are")] = None
    tpu: Annotated[None, refusing("TPUs are")] = None
    mcp_servers: Annotated[None, refusing("MCP servers are")] = None
    skills_dir: Annotated[None, refusing("skills are")] = None
    mounts: Annotated[None, refusing("mounts are")] = None
    volumes: Annotated[None, refusing("mounts are")] = None
    devices: Annotated[None, refusing("devices are")] = None
    privileged: Annotated[None, refusing("privileges are")] = None

    @model_validator(mode="before")
    @classmethod
    def _older_sizes(cls, data: Any) -> Any:
        for old in ("memory", "storage") if isinstance(data, dict) else ():
            if old in data:
                if not (size := megabytes(str(data[old]))):
                    raise ValueError(f'{old} = {shorten(str(data[old]), 40)} needs a unit, as in "2G" or "512M"')
                if data.get(f"{old}_mb", size) != size:
                    raise ValueError(f"{old} and {old}_mb differ. Keep one")
                data = data | {f"{old}_mb": size}
        return data


class AgentTable(Networked):
    timeout_sec: Seconds | None = None
    user: Text = ""


class CollectTable(Table):
    command: str
    timeout_sec: Seconds = 60
    user: Text = ""
    service: OnMain = None

    @property
    def run(self) -> Command:
        return Command(self.command, self.timeout_sec, self.user)


class VerifierTable(AgentTable):
    env: Variables = {}
    environment_mode: Literal["shared", "separate"] | None = None
    environment: EnvironmentTable | None = None
    collect: list[CollectTable] = []

    @model_validator(mode="after")
    def _shared_has_no_environment(self) -> Self:
        if self.environment and self.environment_mode == "shared":
            raise ValueError('an environment of its own needs environment_mode = "separate"')
        return self

    @property
    def mode(self) -> str | None:
        return "separate" if self.environment else self.environment_mode


class ArtifactTable(Table):
    source: str = Field(min_length=1)
    exclude: list[str] = []
    service: OnMain = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_path(cls, data: Any) -> Any:
        return {"source": data} if isinstance(data, str) else data

    @property
    def artifact(self) -> Artifact:
        if ".." in self.source.split("/"):
            raise TaskError(f'task.toml, artifacts: "{shorten(self.source, 80)}" should have no "..".')
        return Artifact(self.source, tuple(self.exclude))


class Turn(Table):
    """What a task and each of its steps may both set."""

    agent: AgentTable = Field(default_factory=AgentTable)
    verifier: VerifierTable = Field(default_factory=VerifierTable)
    artifacts: list[ArtifactTable] = []


class StepTable(Turn):
    name: Annotated[str, AfterValidator(_step_name)]
    min_reward: float | dict[str, float] = {}
    healthcheck: HealthTable | None = None


class SolutionTable(Table):
    env: Variables = {}


class TaskTable(Turn):
    task: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    environment: EnvironmentTable = Field(default_factory=EnvironmentTable)
    solution: SolutionTable = Field(default_factory=SolutionTable)
    steps: list[StepTable] = Field(default=[], max_length=MAX_STEPS)
    multi_step_reward_strategy: Literal["mean", "final"] = "mean"

    @model_validator(mode="after")
    def _steps_differ(self) -> Self:
        if len({step.name.casefold() for step in self.steps}) < len(self.steps):
            raise ValueError("two steps have one name. Rename one")
        return self


def read_config(text: str) -> TaskTable:
    if re.search(r"(?<!\\)\\u0000", text):
        raise TaskError("task.toml has a NUL character, which no command can be given. Remove it.")
    try:
        data = json.loads(json.dumps(tomllib.loads(text), default=str))  # TOML has dates
        return TaskTable.read("task.toml", data | {"metadata": Cleaner("metadata").clean(data.get("metadata", {}))})
    except TableError as error:
        raise TaskError(str(error.naming("task.toml"))) from None
    except (ValueError, RecursionError) as error:
        raise TaskError(f"task.toml is not valid TOML: {shorten(str(error))}.") from None
