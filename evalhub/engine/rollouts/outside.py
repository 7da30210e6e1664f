"""The user's own agent, a Python function or a command, in place of our loop."""

import asyncio
import re
import tempfile
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from evalhub.engine.core.errors import EvalHubError, InputError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.programs import call_function, run_program, words_of
from evalhub.engine.core.python_files import function_in_new_copy, load_python
from evalhub.engine.core.registry import Registry
from evalhub.engine.core.text import as_text, dumps, shorten
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.episode import Episode
from evalhub.engine.rollouts.task import Task
from evalhub.engine.worlds.environment import NO_HELPER

Solver = Callable[[Task], Any]
"""An agent, which returns its answer, or None to stop without one. It is called again for each further turn."""
agents: Registry[Solver] = Registry("agent", "evalhub.agents")
_PYTHON = re.compile(r"(.+\.py):(\w+)")


def solver_for(reference: str) -> Solver:
    """The agent that a registered name, FILE.py:FUNCTION or a command stands for."""
    if reference in agents.names():
        return agents.get(reference)
    if found := _PYTHON.fullmatch(reference):
        if not callable(load_python(found[1]).get(found[2])):
            raise InputError(f'{found[1]} has no function "{found[2]}".')
        return function_in_new_copy(found[1], found[2])
    try:
        return partial(_by_command, words_of(reference))
    except InputError as error:
        raise InputError(f"{error} An agent is FILE.py:FUNCTION, or a command such as 'python agent.py'.") from None


def _write_task(task: Task, path: Path) -> None:
    """Write a task's JSON file, and beside it a file for each image of its prompt."""
    files = []
    for number, image in enumerate(task.images, 1):
        (file := path.with_name(f"image-{number}.{image.media_type.partition('/')[2]}")).write_bytes(image.data)
        files.append(str(file))
    path.write_text(
        dumps({"messages": task.messages, "tools": task.tools} | ({"images": files} if files else {})), "utf-8"
    )


async def _by_command(words: list[str], task: Task) -> str:
    async with AsyncExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="evalhub-")), "task.json")
        await asyncio.to_thread(_write_task, task, path)
        variables = {"EVALHUB_TASK": str(path)}
        if task.tools:
            from evalhub.engine.rollouts.serving import over_http

            variables["EVALHUB_MCP_URL"] = await stack.enter_async_context(over_http(task))
        ending = await run_program(words, task.prompt, 10**9, variables)
    if ending.status:
        raise EvalHubError(f"The agent ended with exit status {ending.status}. {shorten(ending.errors[-1000:], 1000)}")
    return ending.output


class NoModel:
    spec = ModelSpec(provider="agent", model="none")

    async def complete(self, request: Request) -> Reply:
        raise InputError(NO_HELPER)


@dataclass
class OutsideAgent(Agent):
    may_use_react = False
    solver: Solver = str
    seconds: float | None = 600
    """The time limit of a rollout, or None if the solver keeps it."""

    async def run(self, messages: list[Message]) -> str:
        self.recorder.before_outside_agent()
        return await super().run(messages)

    async def _loop(self, episode: Episode) -> str:
        self._keep(await episode.news())
        await self.recorder.save()  # the proof, after a kill, that the agent had been started
        task = Task(episode, self._messages, self.max_steps or self.environment.max_steps)
        limit = asyncio.timeout(self.seconds)
        try:
            async with limit:
                while not task.is_over and (answer := await call_function(self.solver, task)) is not None:
                    await task.answer(as_text(answer))
        except Exception as error:
            if limit.expired():
                return task.stop_reason or "timeout"
            if isinstance(error, EvalHubError) or task.failure:
                raise task.failure or error from None
            raise EvalHubError(f"The agent raised {shorten(repr(error), 1000)}") from None
        finally:
            task.stop_reason = task.stop_reason or ("timeout" if limit.expired() else "stop")
        if task.failure:
            raise task.failure
        return task.stop_reason
