"""Hosted APIs allow only [A-Za-z0-9_-] in a tool's name; suites such as BFCL use dots."""

import re
from typing import Any

from evalhub.engine.core.messages import Tool

MAX_LENGTH = 64


def _legal(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:MAX_LENGTH]


class ToolNames:
    """A reversible renaming, in which a name that is already legal stays as it is."""

    def __init__(self, tools: list[Tool]) -> None:
        self._own = {tool.name: tool.name for tool in tools if _legal(tool.name) == tool.name}
        for tool in tools:
            if self._own.get(tool.name) != tool.name:
                name, number = _legal(tool.name), 1
                while name in self._own:
                    number += 1
                    name = f"{_legal(tool.name)[: MAX_LENGTH - 4]}_{number}"
                self._own[name] = tool.name
        self._sent = {own: sent for sent, own in self._own.items()}

    def sent(self, name: str) -> str:
        return self._sent.get(name) or _legal(name)

    def own(self, name: str) -> str:
        return self._own.get(name, name)

    def declared(self, tool: Tool, schema_key: str = "parameters") -> dict[str, Any]:
        """A tool as a request declares it. The APIs differ in the key that holds its schema."""
        return {"name": self.sent(tool.name), "description": tool.description, schema_key: tool.parameters}
