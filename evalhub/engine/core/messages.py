"""One shape of conversation for every provider."""

from dataclasses import dataclass, field
from typing import Any, Self

from evalhub.engine.core.text import as_text, loads

ROLES = ("system", "user", "assistant", "tool")


@dataclass(slots=True)
class Tool:
    name: str
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=lambda: {"type": "object", "properties": {}})
    result: str | None = None
    """What every call returns. A tool without one is only declared: calling it is the answer."""

    def to_dict(self) -> dict[str, Any]:
        data = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return data if self.result is None else {**data, "result": self.result}


@dataclass(slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """Exactly as the model wrote them, which may not be JSON."""
    fault: str = ""
    """Why the call cannot be used even if its arguments parse: it was cut off, or the server rejected it."""

    def parse_arguments(self) -> dict[str, Any]:
        if self.fault:
            raise ValueError(self.fault)
        try:
            value = loads(self.arguments.strip() or "{}")
        except (ValueError, RecursionError) as error:
            raise ValueError(f"the arguments are not valid JSON ({error})") from None
        if not isinstance(value, dict):
            raise ValueError("the arguments must be a JSON object")
        return value


@dataclass(slots=True)
class Message:
    role: str
    content: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    tool_call_id: str = ""
    is_error: bool = False
    reasoning: str = ""
    native: dict[str, Any] | None = None
    """The provider's own form of this turn, keyed by its API, where that must go back unchanged."""
    images: list[str] = field(default_factory=list)
    """From an imported trace, as data URLs. They are shown, and never sent to a model."""
    error: str = field(default="", compare=False)
    """What an imported trace says of a tool's failure, beside the result. Its event stores that, and not `to_dict`."""

    def to_dict(self, native: bool = True) -> dict[str, Any]:
        """The Chat Completions shape, plus what that shape has no place for."""
        data: dict[str, Any] = {"role": self.role, "content": self.content}
        if self.tool_calls:
            data["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                | ({"fault": call.fault} if call.fault else {})
                for call in self.tool_calls
            ]
        if self.tool_call_id or self.is_error or self.reasoning or self.images:
            extras = ("tool_call_id", "is_error", "reasoning", "images")
            data |= {name: value for name in extras if (value := getattr(self, name))}
        if native and self.native:
            data["native"] = self.native
        return data

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        calls = [
            ToolCall(
                call.get("id", ""),
                call["function"]["name"],
                as_text(call["function"].get("arguments")),
                call.get("fault", ""),
            )
            for call in data.get("tool_calls") or ()
        ]
        return cls(
            role=data["role"],
            content=data.get("content") or "",
            tool_calls=calls,
            tool_call_id=data.get("tool_call_id") or "",
            is_error=bool(data.get("is_error")),
            reasoning=data.get("reasoning") or "",
            native=data.get("native"),
            images=data.get("images") or [],
        )
