"""The tools that a suite row declares. They are data: one returns its fixed `result`, or is never run."""

from typing import Any

from evalhub.engine.core.scenario import Scenario
from evalhub.engine.worlds.environment import Environment, no_such_tool


class DeclaredTools(Environment):
    def __init__(self, scenario: Scenario) -> None:
        self.tools = scenario.tools
        self._results = {tool.name: tool.result for tool in self.tools if tool.result is not None}

    def is_final(self, name: str) -> bool:
        # Where nothing can run, the task is to choose the call, and a made-up name is a wrong answer like any other.
        if not self._results:
            return bool(self.tools)
        return name not in self._results and any(tool.name == name for tool in self.tools)

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        if name not in self._results:
            raise no_such_tool(name, self.tools)
        return self._results[name]
