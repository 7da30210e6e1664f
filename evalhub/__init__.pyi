from evalhub.client.api import Client, arun, audit, compare, gate, get, run, validate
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
    "arun",
    "audit",
    "compare",
    "gate",
    "get",
    "run",
    "validate",
]
