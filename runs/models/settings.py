"""The settings that a run and a grading store, which are a request's and what planning added to them."""

import json
from typing import Any

from evalhub.engine.benchmarks.protocol import RunProtocol
from evalhub.engine.core.options import Options
from evalhub.engine.grading.grader import graders
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.rollouts.fork import Fork
from evalhub.engine.tasks.spec import BUILT_IN_AGENTS
from evalhub.operations.settings import CallSettings, GradingSettings, RunSettings

CONTROL_MODELS = [f"agent/{name}" for name in BUILT_IN_AGENTS]
"""What a run of the oracle or the no-op agent has as its `model`."""


class StoredRunSettings(RunSettings):
    helper: ModelSpec | None = None
    fork: Fork | None = None
    selection: int | None = None
    """The id of the rubric version by which best-of chooses, unless that is each row's own."""
    uses_feedback: bool = False
    run_protocol: RunProtocol | None = None
    is_afresh: bool = False
    """It validates tasks anew, so earlier runs of its agent on them do not count."""

    @property
    def has_steps(self) -> bool:
        """Whether the run's rollouts have child rollouts."""
        return self.strategy != "single" or self.attempts_from is not None


class StoredGradingSettings(GradingSettings, CallSettings):
    """What `Grading.settings` holds of its request."""


def pick(request: Options, part: type[Options]) -> dict[str, Any]:
    """The fields of `request` that belong to one of its parts."""
    return request.model_dump(include=set(part.model_fields))


def run_settings(run: Any) -> StoredRunSettings:
    """The settings of a run that EvalHub made. Those of another tool's run cannot be parsed."""
    return StoredRunSettings.parse(json.loads(run.settings))


def protocol_of(run: Any) -> RunProtocol | None:
    """The protocol of a run of a benchmark, or of one that chose, shuffled or scored its rows as benchmarks do."""
    if run.source or '"run_protocol":{' not in run.settings:
        return None
    stored = json.loads(run.settings).get("run_protocol")
    return RunProtocol.model_validate(stored) if isinstance(stored, dict) else None


def grades_with_code(grader: str, settings: dict[str, Any]) -> bool:
    """Whether a stored grading runs a program of the user's, or has no sandbox, so that no worker may do it."""
    return settings.get("sandbox") == "none" or (grader in graders.names() and graders.get(grader).runs_code)
