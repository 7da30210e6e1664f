"""Reads one task folder in Harbor's format into a row."""

import posixpath
import re
from pathlib import Path
from typing import Any, NamedTuple

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import clean, clean_text, shorten
from evalhub.engine.formats.tasks.compose import Service, read_compose
from evalhub.engine.formats.tasks.config import AgentTable, EnvironmentTable, StepTable, TaskTable, read_config
from evalhub.engine.formats.tasks.dockerfiles import check_dockerfile
from evalhub.engine.formats.tasks.entries import Entry, OnDisk, TaskError
from evalhub.engine.formats.tasks.files import Packed, TaskFiles
from evalhub.engine.sandboxes.sandbox import Limits
from evalhub.engine.tasks.held import MAX_TOTAL_BYTES, MIB, HeldArchives
from evalhub.engine.tasks.spec import Network, Phase
from evalhub.engine.tasks.stored import StoredSandbox, StoredStep, StoredTask

TERMINAL_BENCH_1 = (
    "task.yaml is Terminal-Bench 1's format, which is not supported. "
    "Convert it with Harbor: harbor task migrate -i FOLDER -o NEW_FOLDER"
)
_CANARY = re.compile(r"\s*(?:#.*canary.*|<!--(?=.*canary).*-->\s*)", re.IGNORECASE)


def read_task(folder: Path) -> Row:
    try:
        return TaskReader(OnDisk(folder), HeldArchives()).row(folder.resolve().name)
    except TaskError as error:
        raise InputError(f"{clean_text(str(folder))}: {error}") from None


def without_canary(text: str) -> str:
    """An instruction without the comments at its start that keep it out of training data."""
    lines = text.split("\n")
    start = next((n for n, line in enumerate(lines) if line.strip() and not _CANARY.fullmatch(line)), len(lines))
    return "\n".join(lines[start:])


class _Place(NamedTuple):
    """A sandbox, and what its settings say of the commands in it."""

    sandbox: StoredSandbox
    network: Network
    user: str
    has_build_files: bool


class TaskReader:
    """Reads a task from its folder's entry. Its archives go to `archives`. A refusal is a `TaskError`."""

    def __init__(self, folder: Entry, archives: HeldArchives) -> None:
        self._files, self._archives = TaskFiles(folder), archives
        self.has_canary = False
        """Whether the task asks to be kept out of training data."""

    def row(self, name: str) -> Row:
        try:
            return self._row(clean_text(name))
        except OSError as error:
            raise TaskError(f"{shorten(str(error.filename))} cannot be read: {error.strerror}.") from None

    def _row(self, name: str) -> Row:
        if not self._files.has("task.toml") and self._files.has("task.yaml"):
            raise TaskError(TERMINAL_BENCH_1)
        config = read_config(self._text("task.toml"))
        home = self._place(config.environment, "environment", config.environment.docker_image)
        steps = [self._step(config, home, step) for step in config.steps or [StepTable.model_construct(name="")]]
        loose = {} if home.has_build_files else self._files.plain_listing("environment")
        task = StoredTask(
            kind="task",
            sandbox=home.sandbox,
            steps=(steps[0].model_copy(update={"instruction": ""}), *steps[1:]),
            files=self._hold("environment", loose) if loose else None,
            health_check=config.environment.healthcheck.check if config.environment.healthcheck else None,
            solution_variables=config.solution.env,
            reward=config.multi_step_reward_strategy if config.steps else "mean",
        )
        scenario = Scenario([Message("user", steps[0].instruction)], world=clean(task.world), archives=self._archives)
        metadata = {key: value for key, value in config.metadata.items() if key != "tags"}
        return Row(name[-200:], scenario, name[-40:], _tags_of(config), metadata=metadata)

    def _text(self, path: str) -> str:
        text = self._files.text(path)
        self.has_canary |= "canary guid" in text.lower()
        return text

    def _hold(self, folder: str, listed: dict[str, Packed], runs_scripts: bool = False) -> str:
        digest = self._archives.add(self._files.tar(folder, listed, runs_scripts))
        if self._archives.size > MAX_TOTAL_BYTES:
            raise InputError(f"The tasks are over the limit of {MAX_TOTAL_BYTES // MIB:,} MiB. Add fewer at a time.")
        return digest

    def _place(self, settings: EnvironmentTable, folder: str, image: str) -> _Place:
        """The sandbox that these settings and this folder's Dockerfile and compose file describe."""
        composed = read_compose(self._files, folder, settings.env)
        main, context = composed or Service(), None
        root = posixpath.normpath(f"{folder}/{main.build.context}") if main.build else folder
        dockerfile = f"{root}/{main.build.dockerfile if main.build else 'Dockerfile'}"
        if main.build or self._files.has(dockerfile):
            check_dockerfile(dockerfile, self._files.text(dockerfile))
            context = self._hold(root, self._files.context(root, dockerfile), runs_scripts=folder != "environment")
        elif not image and (named := [n for n in ("dockerfile", "Containerfile") if self._files.has(f"{root}/{n}")]):
            raise TaskError(f"{root}/{named[0]} should be named Dockerfile.")
        # Beside a Dockerfile, a compose file's image is only the name to give to what is built.
        if main.image and (not context or (image and not main.build)):
            image = main.image
        wanted, usual = main.deploy.resources.limits, Limits()
        limits = Limits(
            memory_mb=settings.memory_mb or main.mem_limit or wanted.memory or usual.memory_mb,
            processes=main.pids_limit or wanted.pids or usual.processes,
            storage_mb=settings.storage_mb or usual.storage_mb,
            cpus=settings.cpus or main.cpus or wanted.cpus,
        )
        sandbox = StoredSandbox(
            image=image,
            context=context,
            build_seconds=settings.build_timeout_sec,
            workdir=settings.workdir or main.working_dir,
            variables=main.environment | settings.env,
            limits=limits,
        )
        network = Network("no-network") if main.network_mode == "none" else settings.network or Network()
        return _Place(sandbox, network, main.user, bool(composed or context))

    def _step(self, config: TaskTable, home: _Place, step: StepTable) -> StoredStep:
        own = f"steps/{step.name}/" if step.name else ""
        if self._files.has(f"{own}trajectory.json"):
            raise TaskError(f"{own}trajectory.json: starting an agent from an earlier trajectory is not supported.")
        if not (instruction := without_canary(self._text(f"{own}instruction.md"))):
            raise TaskError(f"{own}instruction.md is empty. Write the task there.")
        separate, has_tests_in_image = self._separate_verifier(config, home, step, own)
        tests = self._files.listing("tests") | (self._files.listing(f"{own}tests") if own else {})
        if "test.sh" not in tests and not has_tests_in_image:
            raise TaskError(f"{own}tests/test.sh is missing. It has to write /logs/verifier/reward.txt.")
        solution = self._files.listing(f"{own}solution") or self._files.listing("solution")
        files = self._files.plain_listing(f"{own}workdir") if own else {}
        variables = config.verifier.env | step.verifier.env
        return StoredStep(
            name=step.name,
            instruction=instruction,
            tests=self._hold(f"{own}tests", tests, runs_scripts=True),
            solution=self._hold(f"{own}solution", solution, runs_scripts=True) if "solve.sh" in solution else None,
            files=self._hold(f"{own}workdir", files) if files else None,
            agent=_phase(step.agent, config.agent, home, None, {}),
            verifier=_phase(step.verifier, config.verifier, separate or home, 600, variables),
            verifier_sandbox=separate.sandbox if separate else None,
            has_tests_in_image=has_tests_in_image,
            collect=tuple(each.run for each in (*config.verifier.collect, *step.verifier.collect)),
            artifacts=tuple(each.artifact for each in (*config.artifacts, *step.artifacts)),
            health_check=step.healthcheck.check if step.healthcheck else None,
            min_reward=step.min_reward if isinstance(step.min_reward, dict) else {"reward": step.min_reward},
        )

    def _separate_verifier(
        self, config: TaskTable, home: _Place, step: StepTable, own: str
    ) -> tuple[_Place | None, bool]:
        """Where a step is verified, if not with its agent, and whether the image there holds the tests already."""
        if (step.verifier.mode or config.verifier.mode) != "separate":
            return None, False
        settings = step.verifier.environment or config.verifier.environment or config.environment
        candidates = [(step.verifier.environment, f"{own}tests")] if own else []
        for declared, folder in (*candidates, (config.verifier.environment, "tests")):
            image = declared.docker_image if declared else ""
            if image or any(self._files.has(f"{folder}/{name}") for name in ("Dockerfile", "docker-compose.yaml")):
                return self._place(settings, folder, image), True
        if settings is config.environment:
            return home, False
        return self._place(settings, "environment", config.environment.docker_image), False


def _phase(own: AgentTable, task: AgentTable, place: _Place, seconds: float | None, variables: dict[str, str]) -> Phase:
    """A step's settings, or else its task's, or else those of the sandbox."""
    return Phase(
        seconds=own.timeout_sec or task.timeout_sec or seconds,
        user=own.user or task.user or place.user,
        network=own.network or task.network or place.network,
        variables=variables,
    )


def _tags_of(config: TaskTable) -> list[str]:
    def listed(value: Any) -> list[str]:
        items = value if isinstance(value, list) else value.split(",") if isinstance(value, str) else [value]
        return [str(item).strip() for item in items if isinstance(item, str | int | float) and str(item).strip()]

    tags = [*listed(config.metadata.get("tags")), *listed(config.task.get("keywords"))]
    tags += [f"{key}:{value}" for key in ("difficulty", "category") for value in listed(config.metadata.get(key))]
    return list(dict.fromkeys(map(shorten, tags)))
