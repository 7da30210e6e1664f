"""A client's functions as the engine's graders, tools and agents. `evalhub/client/functions.py` is their other end."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from uuid import uuid4

from evalhub.engine.core.errors import EvalHubError, GradingError, HaltError, ToolError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.messages import Tool
from evalhub.engine.core.programs import client_functions
from evalhub.engine.core.scenario import Row
from evalhub.engine.formats.cells import flat_metadata
from evalhub.engine.formats.exporters.rollouts import input_of
from evalhub.engine.grading.grader import ClientGrader, Result
from evalhub.engine.providers.provider import Reply
from evalhub.engine.proxy.call import Call
from evalhub.engine.proxy.recording import Recording
from evalhub.engine.proxy.relay import call_from_json, outcome_to_json
from evalhub.engine.rollouts.runners import AgentFailedError, Runner
from evalhub.engine.rollouts.task import Task
from evalhub.engine.worlds.environment import Environment, Outcome, Setting
from evalhub.operations.functions import CallResult
from evalhub.operations.settings import CallSettings, RunSettings
from runs.execution.function_calls import CallQueue
from runs.jobs.database import Database
from runs.models import Stage

UNTIMED = -1e7
"""The seconds already spent by a call that the client is not to time, since the worker does."""


class FunctionGrader(ClientGrader):
    def __init__(self, reference: str, stage: Stage, calls: CallSettings, database: Database) -> None:
        super().__init__()
        self._name, self._queue = client_functions(reference)[0], CallQueue(stage, calls, database)

    def expect(self, row: Row) -> Row:
        return row

    async def grade(self, expected: Row, transcript: Transcript) -> Result:
        rollout = {
            "input": input_of(expected.scenario),
            "output": transcript.output,
            "target": expected.scenario.target,
            "choices": expected.scenario.choices,
            "metadata": flat_metadata(expected.metadata),
            "messages": [message.to_dict(native=False) for message in transcript.messages],
        }
        result = await self._queue.call(self._name, "grade", rollout)
        if result.error:
            raise GradingError(f"The grader {self._name} failed. {result.error}")
        return Result(result.value["score"], str(result.value["reason"]), metrics=result.value.get("metrics", {}))


class RunFunctions:
    """The tools and the agent that a run's settings name in a client."""

    def __init__(self, stage: Stage, settings: RunSettings, database: Database) -> None:
        self._agents, self._queue = client_functions(settings.agent), CallQueue(stage, settings, database)
        self.tools = [FunctionTools(names, self._queue)] if (names := client_functions(settings.tools)) else []

    def new_runner(self, keeps_time: bool) -> Runner | None:
        return FunctionAgent(self._agents[0], self._queue, keeps_time) if self._agents else None


class FunctionTools(Environment):
    """A run's tools. One instance serves all of its rollouts, since whatever state they have is in the client."""

    has_effects = True

    def __init__(self, names: list[str], queue: CallQueue) -> None:
        self._names, self._queue, self._opening = names, queue, asyncio.Lock()
        self.tools = []

    async def open(self, setting: Setting) -> None:
        async with self._opening:
            if not self.tools:
                results = await asyncio.gather(*(self._queue.call(name, "describe_tool", {}) for name in self._names))
                self.tools = [Tool(**result.value) for result in results]

    def has_state(self) -> bool:
        return False

    async def call(self, name: str, arguments: dict[str, Any]) -> Outcome:
        result = await self._queue.call(name, "use_tool", arguments)
        if result.error:
            raise ToolError(result.error)
        return Outcome(str(result.value), {}, result.seconds)


class FunctionAgent(Runner):
    """Runs a client's agent for one conversation. Each call runs its function until that uses a tool or answers."""

    def __init__(self, name: str, queue: CallQueue, keeps_time: bool) -> None:
        self._name, self._queue, self.keeps_time = name, queue, keeps_time
        self._conversation, self._spent, self._session = uuid4().hex, 0.0 if keeps_time else UNTIMED, ""

    async def __call__(self, task: Task) -> Any:
        told: dict[str, Any] = {"messages": task.messages, "tools": task.tools}
        while True:
            arguments = told | {"conversation": self._conversation, "stop_reason": task.stop_reason}
            result = await self._queue.call(self._name, "run_agent", arguments, self._spent, self._session)
            self._spent += result.seconds
            task.start_clock(0 if result.error and task.recording else result.seconds - _at_proxy(result))
            if result.timed_out:
                task.stop_reason = task.stop_reason or "timeout"
                return None
            if result.error:
                raise AgentFailedError(f"The agent raised {result.error}")
            self._session = result.value["session"]  # the one that has the task
            if "tool" not in result.value:
                return result.value["answer"]
            told = {"result": await task.use(result.value["tool"], result.value["arguments"])}

    @asynccontextmanager
    async def serving(self, task: Task) -> AsyncIterator[None]:
        """The proxy listens in the client, which may reach nothing of this machine."""
        if not (recording := task.recording):
            yield
            return
        self._session = await self._relay("open", model=recording.model_name)
        relaying = asyncio.create_task(self._relay_calls(recording))
        try:
            yield
        finally:
            relaying.cancel()
            await asyncio.wait([relaying])
        if not isinstance(recording.failure, HaltError):  # the client closes it as it leaves, if it has not left yet
            recording.refusals += await self._relay("close")

    async def _relay(self, action: str, **arguments: Any) -> Any:
        arguments |= {"conversation": self._conversation, "action": action}
        result = await self._queue.call(self._name, "relay", arguments, UNTIMED, self._session)
        if result.error:
            raise EvalHubError(f"The proxy failed in the program that has the agent. {result.error}")
        return result.value

    async def _relay_calls(self, recording: Recording) -> None:
        try:
            async with asyncio.TaskGroup() as answers:
                while True:
                    for taken in await self._relay("take"):
                        answers.create_task(self._answer(recording, taken["number"], call_from_json(taken["call"])))
        except ExceptionGroup as errors:
            recording.fail(errors.exceptions[0])

    async def _answer(self, recording: Recording, number: int, call: Call) -> None:
        outcome: Reply | Exception
        try:
            outcome = await recording.answer(call)
        except EvalHubError as error:
            outcome = error
        await self._relay("give", number=number, outcome=outcome_to_json(outcome))


def _at_proxy(result: CallResult) -> float:
    """The seconds of an agent's step in which it waited for its model."""
    return 0.0 if result.error else float(result.value.get("at_proxy", 0))
