from evalhub.client.api import (
    Client,
    archive,
    arun,
    compare,
    gate,
    get,
    label,
    list_runs,
    rename,
    report,
    rerun,
    rerun_all,
    run,
    unarchive,
)
from evalhub.client.results import Comparison, GateVerdict, Run
from evalhub.engine.core.errors import EvalHubError, InputError
from evalhub.engine.rollouts.task import AgentTask

__version__: str
__all__ = [
    "AgentTask",
    "Client",
    "Comparison",
    "EvalHubError",
    "GateVerdict",
    "InputError",
    "Run",
    "archive",
    "arun",
    "compare",
    "gate",
    "get",
    "label",
    "list_runs",
    "rename",
    "report",
    "rerun",
    "rerun_all",
    "run",
    "unarchive",
]
