"""An outside agent that is a command: on this machine, in a task's sandbox, or in one of its own."""

import asyncio
import io
import os
import re
import shutil
import tarfile
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast
from urllib.parse import urlsplit

from evalhub.engine.core.credentials import without_keys
from evalhub.engine.core.errors import EvalHubError, SandboxError
from evalhub.engine.core.programs import Ending, run_program
from evalhub.engine.core.text import clean_text, dumps, shorten
from evalhub.engine.proxy.variables import AgentVariables, direct_to_loopback, proxy_variables
from evalhub.engine.rollouts.runners import AgentFailedError, Runner, SandboxLostError
from evalhub.engine.rollouts.task import Task
from evalhub.engine.sandboxes.choosing import choose_backend
from evalhub.engine.sandboxes.host import absolute_path, is_within
from evalhub.engine.sandboxes.programs import readable_for, variables_for
from evalhub.engine.sandboxes.sandbox import Sandbox, SandboxSpec
from evalhub.engine.worlds.environment import Environment
from evalhub.engine.worlds.options import WorldOptions

if TYPE_CHECKING:
    from evalhub.engine.tasks.environment import TaskEnvironment

PROMPT = "{prompt}"
"""A word of a command that stands for what the agent was just told."""
MAX_ARGUMENT_BYTES = 128 * 1024 - 1
UNLIMITED_SECONDS = 10**6
"""The rollout's own limit stops a command."""
_TOO_LONG = f"The prompt is too long to be an argument. Leave {PROMPT} out, and read it from standard input."
_NOT_STARTED = re.compile(
    r"ModuleNotFoundError|ImportError|No module named|can't open file|Cannot find module|error while loading shared"
    r"|GLIBC_[\d.]+' not found|^usage: ",
    re.IGNORECASE | re.MULTILINE,
)


def _task_files(task: Task, folder: str) -> dict[str, bytes]:
    """A task's JSON file and each image of its prompt, by their names in a folder."""
    images = {f"image-{n}.{each.media_type.partition('/')[2]}": each.data for n, each in enumerate(task.images, 1)}
    listed = {"images": [str(Path(folder, name)) for name in images]} if images else {}
    return {"task.json": dumps({"messages": task.messages, "tools": task.tools} | listed).encode()} | images


def _with_prompt(words: list[str], task: Task) -> list[str]:
    if PROMPT in words and len(task.prompt.encode()) > MAX_ARGUMENT_BYTES:
        raise EvalHubError(_TOO_LONG)
    return [task.prompt if word == PROMPT else word for word in words]


def _answer_in(ending: Ending) -> str:
    if ending.status:
        has_started = ending.status not in (126, 127) and not _NOT_STARTED.search(ending.errors)
        said = f"The agent ended with exit status {ending.status}. {shorten(ending.errors[-1000:], 1000)}"
        raise AgentFailedError(said, ending.output, has_started)
    return ending.output


@asynccontextmanager
async def _serving_tools(task: Task) -> AsyncIterator[str]:
    """The address of the task's MCP server, or "" if it has no tools."""
    if not task.tools:
        yield ""
        return
    from evalhub.engine.rollouts.serving import over_http

    async with over_http(task) as address:
        yield address


class HostCommand(Runner):
    """A command on this machine. Without the proxy it has all of this process's variables."""

    def __init__(self, words: list[str], variables: AgentVariables | None = None) -> None:
        self._words, self._variables = words, variables or AgentVariables()

    async def __call__(self, task: Task) -> str:
        with tempfile.TemporaryDirectory(prefix="evalhub-") as folder:
            await asyncio.to_thread(self._write_files, task, folder)
            inherited: Mapping[str, str] = os.environ
            variables = {"EVALHUB_TASK": str(Path(folder, "task.json"))}
            if task.recording:
                # Claude Code's own settings may name another address, or sign in to one.
                inherited = {"CLAUDE_CONFIG_DIR": str(Path(folder, "claude")), **self._variables.inherited}
                variables |= proxy_variables(task.base_url.removesuffix("/v1"), task.api_key)
                variables |= direct_to_loopback(inherited)
            async with _serving_tools(task) as address:
                variables |= {"EVALHUB_MCP_URL": address} if address else {}
                words = _with_prompt(self._words, task)
                return _answer_in(await run_program(words, task.prompt, UNLIMITED_SECONDS, variables, inherited))

    @staticmethod
    def _write_files(task: Task, folder: str) -> None:
        for name, data in _task_files(task, folder).items():
            Path(folder, name).write_bytes(data)


class SandboxedCommand(Runner):
    """A command in its task's sandbox, or on a plain suite in one that lasts for its rollout."""

    def __init__(self, words: list[str], options: WorldOptions, variables: AgentVariables) -> None:
        self._words, self._options, self._allowed = words, options, variables
        self.is_contained = not options.is_unconfined and options.network != "public"
        self._environment: TaskEnvironment | None = None

    async def prepare(self, environment: Environment) -> None:
        self._readable = await asyncio.to_thread(readable_for, self._words)
        self._words = [_as_mounted(word, not n, self._readable) for n, word in enumerate(self._words)]
        if environment.uses_sandbox:
            self._environment = cast("TaskEnvironment", environment)
            self._environment.readable = self._readable
            environment.tools, environment.instructions = [], ""

    @asynccontextmanager
    async def serving(self, task: Task) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            if self._environment:
                self._sandbox, self._variables = self._environment.sandbox, dict(self._environment.agent_variables)
                self._user, self._folder = self._environment.agent_user, "/logs/agent/evalhub"
                # The task's own programs come first, since the agent's commands are to use those.
                own = [each for each in os.get_exec_path() if is_within(Path(each), self._readable)]
                self._variables["PATH"] = ":".join([self._sandbox.variables.get("PATH", os.defpath), *own])
            else:
                self._sandbox, self._variables = await self._start_sandbox(stack)
                self._user, self._folder = "", "/tmp/evalhub"
            self._variables |= {"EVALHUB_TASK": f"{self._folder}/task.json"}
            await stack.enter_async_context(super().serving(task))
            if task.recording:
                present = {**self._sandbox.variables, **self._variables}
                keys = (name for name, value in present.items() if self._allowed.is_model_key(name, value))
                url = await self._forward(task.base_url.removesuffix("/v1"), stack)
                self._variables |= dict.fromkeys(keys, "") | proxy_variables(url, task.api_key)
                # Agents keep their own logs in these, where they are no part of the change that is tested.
                self._variables |= dict.fromkeys(
                    ("CLAUDE_CONFIG_DIR", "MSWEA_GLOBAL_CONFIG_DIR"), f"{self._folder}-own"
                )
                self._variables["IS_SANDBOX"] = "1"
            self._variables |= direct_to_loopback(self._variables)
            if address := await stack.enter_async_context(_serving_tools(task)):
                self._variables["EVALHUB_MCP_URL"] = await self._forward(address, stack)
            yield

    async def __call__(self, task: Task) -> str:
        await self._sandbox.put(await asyncio.to_thread(_as_tar, task, self._folder), self._folder)
        words, given = _with_prompt(self._words, task), task.prompt.encode()
        try:
            status, *streams = await self._sandbox.run(
                words, UNLIMITED_SECONDS, given=given, user=self._user, variables=self._variables
            )
        except SandboxError as error:
            raise SandboxLostError(str(error)) from None
        output, errors = (without_keys(clean_text(each.decode(errors="replace"))).strip() for each in streams)
        return _answer_in(Ending(status, output, errors))

    async def _start_sandbox(self, stack: AsyncExitStack) -> tuple[Sandbox, dict[str, str]]:
        from evalhub.engine.sandboxes.egress import egress

        backend = await asyncio.to_thread(choose_backend, self._options.sandbox)
        sandbox = await backend.start(SandboxSpec(readable=self._readable))
        stack.push_async_callback(sandbox.aclose)
        variables = await asyncio.to_thread(variables_for, self._options.pass_env)
        variables["PATH"] += f":{sandbox.variables.get('PATH', os.defpath)}"
        if self._options.network == "public":
            variables |= (await stack.enter_async_context(egress(sandbox, None))).variables
        return sandbox, variables

    async def _forward(self, address: str, stack: AsyncExitStack) -> str:
        """An address on this machine's loopback, as the sandbox reaches it."""
        from evalhub.engine.sandboxes.forwarding import forwarded_port

        parts = urlsplit(address)
        port = await stack.enter_async_context(forwarded_port(self._sandbox, parts.port or 0))
        return parts._replace(netloc=f"127.0.0.1:{port}").geturl()


def _as_mounted(word: str, is_program: bool, readable: list[Path]) -> str:
    """A word that names a mounted file, as its absolute path: a sandbox has another working folder and PATH."""
    path = shutil.which(word) if is_program else word if os.path.exists(word) else None  # noqa: PTH110 (it never raises)
    return str(absolute_path(path)) if path and is_within(absolute_path(path), readable) else word


def _as_tar(task: Task, folder: str) -> io.BytesIO:
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        for name, data in _task_files(task, folder).items():
            (member := tarfile.TarInfo(name)).size = len(data)
            tar.addfile(member, io.BytesIO(data))
    archive.seek(0)
    return archive
