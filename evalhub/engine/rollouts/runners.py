"""What runs an outside agent for one rollout, and the runner of a function in this process."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from evalhub.engine.core.errors import EvalHubError
from evalhub.engine.core.loops import in_background
from evalhub.engine.core.programs import call_function
from evalhub.engine.rollouts.task import Task
from evalhub.engine.worlds.environment import Environment


class AgentFailedError(EvalHubError):
    """The agent raised an exception, or ended with an exit status other than 0."""

    def __init__(self, message: str, output: str = "", has_started: bool = False) -> None:
        super().__init__(message)
        self.output = output
        self.has_started = has_started
        """It is known to have got to work, even if it called neither a model nor a tool."""


class SandboxLostError(EvalHubError):
    """The sandbox failed while the agent was running in it."""


class Runner:
    is_contained = False
    """Nothing that the agent does outlasts its sandbox, so it can be started again without asking."""
    keeps_time = False
    """It keeps the time limit itself."""

    async def prepare(self, environment: Environment) -> None:
        """Called before the environment is opened."""

    @asynccontextmanager
    async def serving(self, task: Task) -> AsyncIterator[None]:
        """A block around all of the agent's turns. If the task has a recording, its proxy listens meanwhile."""
        if not (recording := task.recording):
            yield
            return
        from evalhub.engine.proxy.server import serving

        async with serving(recording.answer, recording.model_name) as access:
            task.base_url, task.api_key = f"{access.url}/v1", access.key
            try:
                yield
            finally:
                recording.refusals += access.refusals

    async def __call__(self, task: Task) -> Any:
        """Run one turn, and return its answer, or None to stop without one."""
        raise NotImplementedError


class FunctionRunner(Runner):
    def __init__(self, function: Callable[[Task], Any]) -> None:
        self._function = function

    async def __call__(self, task: Task) -> Any:
        call = call_function(self._function, task)
        # An async function that uses a blocking SDK would otherwise stop the loop that is to answer it.
        return await (in_background("agents", call) if task.recording else call)
