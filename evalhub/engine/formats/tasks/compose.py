"""A task's compose file. It may describe the service `main`, and ask for nothing of the host."""

import posixpath
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.tables.yaml_files import read_document
from evalhub.engine.formats.tasks.config import Cpus, Folder, Table, Text, Variables, megabytes
from evalhub.engine.formats.tasks.entries import TaskError
from evalhub.engine.formats.tasks.files import TaskFiles
from evalhub.engine.tasks.images import checked_image

NAMES = ("docker-compose.yaml", "docker-compose.yml", "compose.yaml", "compose.yml")
_VARIABLE = re.compile(r"\$(?:\$|(\w+)|\{(\w+)(?::?([-?])([^{}]*))?\})")
_LOGS = {"VERIFIER_LOGS": "/logs/verifier", "AGENT_LOGS": "/logs/agent", "ARTIFACTS": "/logs/artifacts"}
_FROM_HARBOR = {
    **dict.fromkeys(("MAIN_IMAGE_NAME", "PREBUILT_IMAGE_NAME", "CPUS", "MEMORY", "NETWORK_MODE"), ""),
    **{f"ENV_{name}_PATH": path for name, path in _LOGS.items()},
    **{f"HOST_{name}_PATH": f"<{name}>" for name in _LOGS},
    "CONTEXT_DIR": ".",
    "TEST_DIR": "/tests",
}
"""What Harbor gives to a compose file. An empty one leaves the setting to task.toml."""
_LOG_MOUNTS = [f"<{name}>:{path}" for name, path in _LOGS.items()]
_WITHOUT_EFFECT = {
    *("version", "name", "container_name", "hostname", "labels", "logging", "restart", "pull_policy", "platform"),
    *("tty", "stdin_open", "init", "expose", "stop_grace_period", "stop_signal", "shm_size", "mem_reservation"),
}
_IDLING = re.compile(r"((/bin/)?(ba)?sh -l?c )?['\"]?(sleep inf(inity)?|tail -f /dev/null)['\"]?")
_ASKS_FOR = {
    key: what
    for what, keys in {
        "the host's files": ("volumes", "volumes_from", "env_file", "secrets", "configs", "include", "extends"),
        "privileges": ("privileged", "cap_add", "security_opt", "sysctls", "runtime", "use_api_socket"),
        "devices, such as GPUs": ("devices", "device_cgroup_rules", "gpus"),
        "the host's namespaces": ("pid", "ipc", "uts", "userns_mode", "cgroup", "cgroup_parent"),
        "a place on the host's network": ("ports", "networks", "extra_hosts", "dns", "links", "network"),
    }.items()
    for key in keys
}


class Strict(Table):
    """A part of a compose file, in which a key that EvalHub does not know is refused."""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {} if data is None else data
        given = {str(key): value for key, value in data.items() if value not in (None, "", [], {}, False)}
        if isinstance(mounts := given.get("volumes"), list) and all(each in _LOG_MOUNTS for each in mounts):
            del given["volumes"]  # every sandbox has these folders
        unknown = sorted(key for key in given.keys() - cls.model_fields.keys() - _WITHOUT_EFFECT if key[:2] != "x-")
        if unknown:
            raise ValueError(". ".join(map(_refusal, unknown[:10])))
        return given


def _refusal(key: str) -> str:
    what = _ASKS_FOR.get(key)
    return f'"{key}" is refused, since a task cannot ask for {what}' if what else f'"{key}" is not supported'


def _inside(path: str) -> str:
    if re.match(r"[/~]|\.\.(/|$)", normal := posixpath.normpath(path)) or re.search(r"[:$\\]", path):
        raise ValueError(f'"{shorten(path, 80)}" lies outside the compose file\'s folder. Move what it needs there')
    return normal


def _idles(command: Any) -> None:
    if not _IDLING.fullmatch(" ".join(map(str, command)) if isinstance(command, list) else str(command)):
        raise ValueError("only sleep infinity is supported. Start a service from the image's ENTRYPOINT")


def _own_network(mode: str) -> str:
    if mode not in ("none", "bridge", "default"):
        raise ValueError(f'"{shorten(mode, 40)}" is refused, since a task cannot ask for the host\'s network')
    return mode


def _as_mapping(given: Any) -> Any:
    """Compose's two forms of `environment`. A name with no value asks for the user's variable of that name."""
    if isinstance(given, list):
        given = {name: value if sign else None for name, sign, value in (str(each).partition("=") for each in given)}
    if not isinstance(given, dict):
        return given
    return {name: f"${{{name}:-}}" if value is None else getattr(value, "text", value) for name, value in given.items()}


Size = Annotated[int, BeforeValidator(lambda size: megabytes(as_text(size))), Field(gt=0, le=2**31)]


class Build(Strict):
    context: Annotated[str, AfterValidator(_inside)] = "."
    dockerfile: Annotated[str, AfterValidator(_inside)] = "Dockerfile"


class Amounts(Strict):
    cpus: Cpus | None = None
    memory: Size | None = None
    pids: int | None = Field(default=None, gt=0)


class Resources(Strict):
    limits: Amounts = Field(default_factory=Amounts)
    reservations: Amounts | None = None


class Deploy(Strict):
    resources: Resources = Field(default_factory=Resources)


class Service(Strict):
    image: Annotated[str, AfterValidator(checked_image)] = ""
    build: Annotated[Build | None, BeforeValidator(lambda v: {"context": v} if isinstance(v, str) else v)] = None
    working_dir: Folder = ""
    user: Text = ""
    environment: Annotated[Variables, BeforeValidator(_as_mapping)] = {}
    cpus: Cpus | None = None
    mem_limit: Size | None = None
    pids_limit: int | None = Field(default=None, gt=0)
    deploy: Deploy = Field(default_factory=Deploy)
    command: Annotated[None, BeforeValidator(_idles)] = None
    network_mode: Annotated[str, AfterValidator(_own_network)] = ""


class Services(Table):
    main: Service = Field(default_factory=Service)

    @model_validator(mode="before")
    @classmethod
    def _main_alone(cls, data: Any) -> Any:
        if isinstance(data, dict) and (others := [str(name) for name in data if name != "main"]):
            raise ValueError(f'sidecar services are not supported ({shorten(", ".join(others), 80)}), only "main"')
        return data


class Compose(Strict):
    services: Services = Field(default_factory=Services)


def read_compose(files: TaskFiles, folder: str, variables: Mapping[str, str]) -> Service | None:
    """The service `main` of a folder's compose file, if it has one. `variables` are those of task.toml."""
    for name in NAMES:
        if not files.has(path := f"{folder}/{name}"):
            continue
        text = files.text(path)
        # Harbor reads only the first name, so a file of another name may be the task's own material.
        if name == NAMES[0] or re.search(r"(?m)^\s+main:", text):
            try:
                return Compose.read(path, _filled(read_document(text), {**variables, **_FROM_HARBOR})).services.main
            except TableError as error:
                raise TaskError(str(error.naming(path))) from None
            except RecursionError:
                raise TaskError(f"{path} is nested too deeply.") from None
    return None


def _filled(value: Any, known: Mapping[str, str], for_sandbox: bool = False) -> Any:
    """A value with its variables filled in, from `known` or their own defaults.

    In `environment`, one that is not known stays as ${NAME:-default}, which the run may fill from --pass-env.
    """

    def fill(found: re.Match[str]) -> str:
        name, default = found[1] or found[2], found[4] if found[3] == "-" else ""
        if not name or name in known:
            return known.get(name, "$") or default
        if for_sandbox:
            return f"${{{name}}}" if found[3] == "?" else f"${{{name}:-{default}}}"
        return default if found[3] == "-" else found[0]

    if isinstance(value, dict):
        return {key: _filled(item, known, for_sandbox or key == "environment") for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, known, for_sandbox) for item in value]
    return _VARIABLE.sub(fill, value) if isinstance(value, str) else value
