"""EvalHub runs, grades and explains evaluations of language models and agents.

    run = evalhub.run("questions.csv", model="openai/gpt-5-mini", samples=4)
    print(run.score.mean)

The functions act on the server that EVALHUB_SERVER names, or else on this machine's installation. The names are
imported on first use, since every module of the package imports this one.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalhub.client.api import Client, arun, compare, gate, get, run
    from evalhub.client.results import Comparison, GateVerdict, Run
    from evalhub.engine.core.errors import EvalHubError, InputError
    from evalhub.engine.rollouts.task import AgentTask
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'evalhub' has no attribute {name!r}")
        return getattr(import_module(_MODULES.get(name, "evalhub.client.api")), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__version__ = "0.1.0"
__all__ = [
    "AgentTask",
    "Client",
    "Comparison",
    "EvalHubError",
    "GateVerdict",
    "InputError",
    "Run",
    "arun",
    "compare",
    "gate",
    "get",
    "run",
]
_MODULES = {"AgentTask": "evalhub.engine.rollouts.task"} | dict.fromkeys(
    ["EvalHubError", "InputError"], "evalhub.engine.core.errors"
)
