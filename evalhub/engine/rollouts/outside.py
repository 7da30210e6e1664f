"""The user's own agent, a Python function or a command, in place of our loop."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from evalhub.engine.core.errors import EvalHubError, HaltError, InputError
from evalhub.engine.core.events import AGENT, Event, Kind
from evalhub.engine.core.messages import Message
from evalhub.engine.core.programs import split_command, words_of
from evalhub.engine.core.python_files import function_in_new_copy, load_python
from evalhub.engine.core.registry import Registry
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.proxy.recording import DEFAULT_MAX_STEPS, Recording
from evalhub.engine.proxy.variables import AgentVariables
from evalhub.engine.rollouts.agent import DEFAULT_OPTIONS, Agent
from evalhub.engine.rollouts.command_runners import HostCommand, SandboxedCommand
from evalhub.engine.rollouts.episode import Episode
from evalhub.engine.rollouts.recorder import PAUSED
from evalhub.engine.rollouts.runners import AgentFailedError, FunctionRunner, Runner, SandboxLostError
from evalhub.engine.rollouts.task import Task
from evalhub.engine.worlds.environment import NO_HELPER
from evalhub.engine.worlds.options import WorldOptions

if TYPE_CHECKING:
    from evalhub.engine.tasks.environment import TaskEnvironment

Solver = Callable[[Task], Any]
"""An agent, which returns its answer, or None to stop without one. It is called again for each further turn."""
agents: Registry[Solver] = Registry("agent", "evalhub.agents")
MAX_TOOL_CALLS = 10_000
"""Where the steps are model calls, the most tool calls and answers in a rollout."""
_PYTHON = re.compile(r"(.+\.py):(\w+)")


def is_command(reference: str) -> bool:
    return reference not in agents.names() and not _PYTHON.fullmatch(reference)


def solver_for(
    reference: str,
    options: WorldOptions = DEFAULT_OPTIONS,
    is_on_task: bool = False,
    variables: AgentVariables | None = None,
) -> Solver:
    """The agent that a registered name, FILE.py:FUNCTION or a command stands for, for one rollout."""
    if reference in agents.names():
        return agents.get(reference)
    if found := _PYTHON.fullmatch(reference):
        if not callable(load_python(found[1]).get(found[2])):
            raise InputError(f'{found[1]} has no function "{found[2]}".')
        return function_in_new_copy(found[1], found[2])
    try:
        if is_on_task or options.sandbox not in (None, "none"):  # a task's image may have a program that is not here
            words = split_command(reference) if is_on_task else words_of(reference)
            return SandboxedCommand(words, options, variables or AgentVariables())
        return HostCommand(words_of(reference), variables)
    except InputError as error:
        raise InputError(f"{error} An agent is FILE.py:FUNCTION, or a command such as 'python agent.py'.") from None


class NoModel:
    spec = ModelSpec(provider="agent", model="none")

    async def complete(self, request: Request) -> Reply:
        raise InputError(NO_HELPER)


@dataclass
class OutsideAgent(Agent):
    may_use_react = False
    solver: Solver = str
    seconds: float = 600
    """The time limit of a rollout, where its task has none."""
    is_proxied: bool = False
    """It calls `client` through the recording proxy. Otherwise its model calls are its own affair."""
    _recording: Recording | None = None
    _past: Sequence[Event] = ()

    async def run(self, messages: list[Message]) -> str:
        self._runner = self.solver if isinstance(self.solver, Runner) else FunctionRunner(self.solver)
        self._past = self.recorder.before_outside_agent(self._runner.is_contained and not self.supplied)
        await self._runner.prepare(self.environment)
        try:
            return await super().run(messages)
        finally:
            if self._recording:
                self._recording.close()

    async def _loop(self, episode: Episode) -> str:
        if self.is_proxied:
            recording = self._recording = self._recording or Recording(episode, self, self._past)
            is_out_of_tokens = self._is_out_of_tokens if self.options.rollout_tokens else None
            recording.open(self.max_steps or DEFAULT_MAX_STEPS, is_out_of_tokens)
        self._keep(await episode.news())
        await self.recorder.save()  # the proof, after a kill, that the agent had been started
        most = MAX_TOOL_CALLS if self._recording else self.max_steps or self.environment.max_steps
        task = Task(episode, self._messages, most, self._recording)
        try:
            async with self._runner.serving(task):
                answer, outcome = await self._take_turns(task)
            return await self._conclude(episode, task, answer, outcome)
        except HaltError:
            if self._recording:
                episode.add(Kind.SPAN, "system", {"text": "The run paused, and the agent was stopped."}, name=PAUSED)
            raise
        finally:
            task.stop_reason = task.stop_reason or "stop"

    async def _take_turns(self, task: Task) -> tuple[Any, Exception | None]:
        """Run the agent until it stops or is stopped. Returns an answer not yet handed in, and what it raised."""
        recording, answer = task.recording, None
        of_task = cast("TaskEnvironment", self.environment).seconds_left if self.environment.uses_sandbox else None
        seconds = self.seconds if of_task is None else of_task
        limit = asyncio.timeout(None if self._runner.keeps_time else seconds)
        try:
            async with limit:
                if recording:
                    recording.deadline = limit
                while not task.is_over and (answer := await self._runner(task)) is not None:
                    if recording:
                        await recording.drain()
                        if recording.failure or recording.limit_reached:
                            break
                    text, answer = as_text(answer), None
                    await task.answer(text)
        except Exception as error:
            if limit.expired():
                return answer, TimeoutError()
            if isinstance(error, EvalHubError):
                return None, error
            return None, AgentFailedError(f"The agent raised {shorten(repr(error), 1000)}")
        return answer, None

    async def _conclude(self, episode: Episode, task: Task, answer: Any, outcome: Exception | None) -> str:
        """Why the agent stopped. Raises where that is no fault of its own or its model's, or it is not to be graded."""
        recording, is_on_task = task.recording, self.environment.uses_sandbox
        ended, task.stop_reason = task.stop_reason, task.stop_reason or "stop"
        if recording:
            await recording.finish()
        if failure := task.failure or (recording and recording.failure):
            task.settle()
            raise failure
        stop_reason = ended or (recording.limit_reached if recording else "")
        if isinstance(outcome, TimeoutError):
            stop_reason = stop_reason or "timeout"
        elif isinstance(outcome, SandboxLostError) and is_on_task:
            stop_reason = "sandbox_lost"
        elif isinstance(outcome, AgentFailedError):
            is_refused = recording and (recording.limit_reached or recording.has_overflowed or ended == "tool_call")
            if not is_refused and not (is_on_task and (outcome.has_started or task.has_acted)):
                task.settle()
                raise outcome
            answer = None if ended else outcome.output or None
            if not is_refused:
                episode.add(Kind.ERROR, AGENT, {"text": str(outcome)}, name="agent_error", is_error=True)
            stop_reason = stop_reason or ("context_overflow" if is_refused else "agent_error")
        elif outcome:
            task.settle()
            raise outcome
        task.settle(None if answer is None or ended else as_text(answer))
        return stop_reason or "stop"
