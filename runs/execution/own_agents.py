"""Building the user's own agent for each of a run's rollouts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.proxy.variables import AgentVariables
from evalhub.engine.rollouts.outside import NoModel, OutsideAgent, solver_for
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.worlds.environment import Environment
from runs.execution.client_functions import RunFunctions
from runs.models import Endpoint, Run
from runs.models.settings import StoredRunSettings


class OwnAgent:
    def __init__(self, run: Run, settings: StoredRunSettings, client: ModelClient | None) -> None:
        """With a `client`, the agent calls its model through the recording proxy."""
        self._settings, self._client, self._params = settings, client, settings.params()
        self._variables = (
            AgentVariables(_models_of(run, settings), settings.pass_env, _stored_models()) if client else None
        )

    def new(
        self,
        environment: Environment,
        recorder: Recorder,
        sample: int,
        helper: ModelClient | None,
        supplied: Sequence[Environment],
        repeat: int,
        functions: RunFunctions | None,
    ) -> OutsideAgent:
        settings, is_on_task = self._settings, environment.uses_sandbox
        in_client = functions and functions.new_runner(keeps_time=not self._client and not is_on_task)
        return OutsideAgent(
            *(self._client or NoModel(), self._params, environment, recorder, sample, settings.max_steps, settings),
            helper=helper,
            supplied=supplied,
            repeat=repeat,
            solver=in_client or solver_for(settings.agent, settings, is_on_task, self._variables),
            seconds=settings.timeout,
            is_proxied=bool(self._client),
        )


def _models_of(run: Run, settings: StoredRunSettings) -> list[ModelSpec]:
    """The run's model, its helper and its judges."""
    judges = [each for grading in run.gradings.all() for each in (grading.judge_spec, *grading.panel) if each]
    return [*map(ModelSpec.parse, (run.model_spec, *judges)), *filter(None, [settings.helper])]


def _stored_models() -> Iterator[ModelSpec]:
    for endpoint in Endpoint.objects.all():
        with suppress(InputError):
            yield endpoint.spec()
