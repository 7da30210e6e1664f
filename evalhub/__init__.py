"""EvalHub runs, grades and explains evaluations of language models and agents.

    run = evalhub.run("questions.csv", model="openai/gpt-5-mini", samples=4)
    print(run.score.mean)

The functions act on the server that EVALHUB_SERVER names, or else on this machine's installation. Each name is
imported on first use, since every module of the package imports this one. `__init__.pyi` gives their types.
"""

from importlib import import_module

__version__ = "0.1.0"
_API = [
    *("Client", "arun", "get", "run", "sweep"),
    *("archive", "label", "list_runs", "rename", "rerun", "rerun_all", "unarchive"),
    *("compare", "estimate_fill", "fill", "gate", "outputs", "report", "table", "trend"),
    *("audit", "validate"),
]
_MODULES = {
    **dict.fromkeys(_API, "evalhub.client.api"),
    **dict.fromkeys(["Comparison", "GateVerdict", "Outputs", "Run"], "evalhub.client.results"),
    **dict.fromkeys(["Table", "Trend"], "evalhub.client.overview"),
    **dict.fromkeys(["EvalHubError", "InputError"], "evalhub.engine.core.errors"),
    "AgentTask": "evalhub.engine.rollouts.task",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'evalhub' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*_MODULES, "__version__"]
