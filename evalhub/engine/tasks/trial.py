"""One attempt at a task, in one sandbox: setting it up, and beginning each of its steps."""

import asyncio
import io
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from evalhub.engine.core.errors import SandboxError, TooLargeError
from evalhub.engine.core.text import shorten
from evalhub.engine.sandboxes.egress import Egress
from evalhub.engine.sandboxes.sandbox import Backend, Finished, Sandbox, SandboxSpec
from evalhub.engine.tasks import access, harness
from evalhub.engine.tasks.guards.baked import baked_copies, sizes_of
from evalhub.engine.tasks.guards.history import Scrubbed, is_about_git, scrub
from evalhub.engine.tasks.guards.survey import Survey, surveyed
from evalhub.engine.tasks.guards.withholding import listing
from evalhub.engine.tasks.snapshots import Snapshot, is_within
from evalhub.engine.tasks.spec import Step, TaskSpec
from evalhub.engine.tasks.work import DELETED, Prepared, prepared_in
from evalhub.engine.worlds.options import WorldOptions

SOLUTION_SECONDS = 3600
"""For the solution of a task that sets no limit."""
SOLVE = f"{harness.SOLUTION}/solve.sh"
SETUP = "setup.sh"
PLAIN_WORKDIR = "/app"
"""For a task that names no image, so that it is the same in each back end."""


@dataclass
class Trial:
    task: TaskSpec
    backend: Backend
    options: WorldOptions
    is_oracle: bool = False
    is_guarded: bool = True
    """Only the scripted cheats turn this off, to show what each guard is for."""
    readable: Sequence[Path] = ()
    sandbox: Sandbox = field(init=False)
    number: int = -1
    """That of the present step, from 0."""
    net: Egress = field(default_factory=Egress)
    """The agent's way to the network in this step."""
    survey: Survey = field(default_factory=Survey)
    prepared: Prepared = field(default_factory=Prepared)
    later_files: list[Snapshot] = field(default_factory=list)
    """The files that the steps after the first have brought."""
    hidden: Sequence[str] = ()
    scrubbed: Scrubbed = field(default_factory=Scrubbed)
    tests: list[dict[str, bytes]] = field(default_factory=list)
    """Each step's files."""
    _has_downloaded: bool = False
    _stack: AsyncExitStack = field(default_factory=AsyncExitStack)
    _step_stack: AsyncExitStack = field(default_factory=AsyncExitStack)

    @property
    def step(self) -> Step:
        return self.task.steps[self.number]

    @property
    def max_bytes(self) -> int:
        return self.task.sandbox.limits.storage_mb * 1024 * 1024

    @property
    def has_downloaded(self) -> bool:
        return self._has_downloaded or bool(self.net.reached)

    @property
    def agent_hosts(self) -> Sequence[str] | None:
        return access.allowed_hosts(self.step.agent.network, self.options, self.is_oracle)

    @property
    def agent_variables(self) -> dict[str, str]:
        own = {**self.step.agent.variables, **(self.task.solution_variables if self.is_oracle else {})}
        passed = self.options.pass_env
        return access.unclaimed(self.task, passed) | self.net.variables | access.filled(own, passed)

    @property
    def guards(self) -> list[str]:
        """What was kept from the agent, in sentences."""
        repositories = [each.removesuffix("/.git") or "/" for each in self.scrubbed.repositories]
        said = [f"Git history beyond the present commit was removed from the agent's copy of {listing(repositories)}."]
        said += [f"Copies of the tests or the solution were removed from the agent's sandbox: {listing(self.hidden)}."]
        return [sentence for sentence, paths in zip(said, (repositories, self.hidden), strict=True) if paths]

    def filled(self, spec: SandboxSpec) -> SandboxSpec:
        workdir = spec.workdir or ("" if spec.image or spec.context else PLAIN_WORKDIR)
        return replace(spec, workdir=workdir, variables=access.filled(spec.variables, self.options.pass_env))

    def ignores(self, path: str, kind: str) -> bool:
        """Whether a change in the sandbox is EvalHub's own."""
        if kind == DELETED and (is_within(path, self.hidden) or is_within(path, self.prepared.deleted)):
            return True
        return self.scrubbed.ignores(path, kind) or is_within(path, set(map(str, self.readable)))

    async def start(self) -> None:
        """Start the sandbox and begin the first step. `aclose` must follow, even if this fails."""
        task = self.task
        self.sandbox = await self.backend.start(replace(self.filled(task.sandbox), readable=self.readable))
        self._stack.push_async_callback(self.sandbox.aclose)
        if task.files:
            await harness.put_archive(self.sandbox, task.files, self.sandbox.workdir)
        await harness.wait_until_healthy(self.sandbox, task.health_check)
        await self.begin_step()

    async def begin_step(self) -> None:
        await self._step_stack.aclose()
        self._has_downloaded, self.number = self.has_downloaded, self.number + 1
        if self.step.files:
            await self._set_up(await harness.data_of(self.step.files))
        await harness.wait_until_healthy(self.sandbox, self.step.health_check)
        if not self.number:
            await self._look_over()
        network = access.network(self.sandbox, self.agent_hosts, is_required=not self.is_oracle)
        self.net = await self._step_stack.enter_async_context(network)

    async def put_solution(self) -> None:
        assert self.step.solution
        await harness.remove(self.sandbox, [harness.SOLUTION] * bool(self.number))
        await harness.put_archive(self.sandbox, self.step.solution, harness.SOLUTION)

    async def run(self, words: Sequence[str], seconds: float, max_bytes: int, given: bytes = b"") -> Finished:
        """Run a command as the agent."""
        user, variables = self.step.agent.user, self.agent_variables
        return await self.sandbox.run(
            words, seconds, given=given, user=user, variables=variables, merge_streams=True, max_bytes=max_bytes
        )

    async def aclose(self) -> None:
        self._stack.push_async_callback(self._step_stack.aclose)
        await self._stack.aclose()

    async def _set_up(self, data: bytes) -> None:
        sandbox, files = self.sandbox, await asyncio.to_thread(Snapshot, io.BytesIO(data), self.sandbox.workdir)
        self.later_files += [files] * bool(self.number)
        await sandbox.put(io.BytesIO(data), sandbox.workdir)
        if (script := f"{sandbox.workdir.rstrip('/')}/{SETUP}") not in files.entries:
            return
        hosts = access.allowed_hosts(self.step.agent.network, self.options, is_trusted=True)
        async with access.network(sandbox, hosts) as net:
            seconds = self.task.sandbox.build_seconds
            finished = await sandbox.run(
                ["bash", script], seconds, user=self.step.agent.user, variables=net.variables, merge_streams=True
            )
        if finished.status != 0:
            said = shorten(harness.text_of(finished.output[-500:]), 500)
            raise SandboxError(
                f'The {SETUP} of the step "{self.step.name}" failed ({harness.ending(finished)}). {said}'
            )

    async def _look_over(self) -> None:
        """Note what the sandbox holds before the agent begins, and hide what would give the answer away."""
        sandbox, steps = self.sandbox, self.task.steps
        self.tests = [await harness.files_in(step.tests) for step in steps]
        hides = self.is_guarded and not self.is_oracle
        solutions = [await harness.files_in(step.solution) for step in steps] if hides else []
        secrets = [*self.tests, *solutions] if hides else []
        self.survey = await surveyed(sandbox, sizes_of(secrets), set(map(str, self.readable)))
        if self.task.files or self.step.files:
            try:
                self.prepared = await prepared_in(sandbox, self.max_bytes, self._stack)
            except TooLargeError as error:
                raise SandboxError(f"The task's own files do not fit its storage. {error}") from None
        if hides:
            instruction = "\n".join(step.instruction for step in steps)
            solution = "\n".join(map(harness.scripts_in, solutions))
            if not is_about_git(instruction, solution):
                self.scrubbed = await scrub(sandbox, self.survey.repositories)
            copies = baked_copies(self.survey, secrets, sandbox.workdir, instruction, solution)
            self.hidden = [*copies, *self.scrubbed.remotes]
            await harness.remove(sandbox, self.hidden)
