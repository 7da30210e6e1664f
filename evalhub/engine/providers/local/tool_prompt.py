"""Conversations with tools, as the turns that a local model's chat template takes."""

from typing import Any

from evalhub.engine.core.messages import Message, Tool, ToolCall
from evalhub.engine.core.text import as_text

_INSTRUCTIONS = "To call a tool, reply with its name and arguments as JSON between <tool_call> tags, one pair a call."
_EXAMPLE_TOOL = Tool("find_book", "Looks up a book.", {"type": "object", "properties": {"title": {"type": "string"}}})
_EXAMPLE_CALL = ToolCall("example", "find_book", '{"title": "Middlemarch"}')


def tool_schemas(tools: list[Tool]) -> list[dict[str, Any]]:
    described = ({"name": tool.name, "description": tool.description, "parameters": tool.parameters} for tool in tools)
    return [{"type": "function", "function": function} for function in described]


def native_chat(messages: list[Message], shows_calls: bool) -> list[dict[str, Any]]:
    """For a chat template that lays out tools itself. Unless it `shows_calls`, earlier ones go in their turn's text."""
    chat: list[dict[str, Any]] = [dict(message.to_dict(native=False)) for message in messages]
    for turn, message in zip(chat, messages, strict=True):
        arguments = [_arguments(call) for call in message.tool_calls]
        # Templates that go through the arguments raise on those of a malformed call.
        if shows_calls and all(isinstance(each, dict) for each in arguments):
            for written, parsed in zip(turn.get("tool_calls", ()), arguments, strict=True):
                written["function"]["arguments"] = parsed
        elif turn.pop("tool_calls", None):
            turn["content"] += _as_text(message.tool_calls)
        if message.reasoning:
            turn["reasoning_content"] = message.reasoning
    return chat


def _with_tools(messages: list[Message], tools: list[Tool]) -> list[Message]:
    """Small models follow a worked exchange that is laid out like the real one, and ignore a described example."""

    def offer(offered: list[Tool], text: str) -> Message:
        listing = "\n".join(as_text(schema["function"]) for schema in tool_schemas(offered))
        return Message("user", f"Tools:\n{listing}\n\n{text}")

    opening = next(index for index, message in enumerate(messages) if message.role != "system")
    asked = next(index for index, message in enumerate(messages) if message.role == "user")
    return [
        *messages[:opening],
        Message("system", _INSTRUCTIONS),
        offer([_EXAMPLE_TOOL], "Who wrote Middlemarch?"),
        Message("assistant", tool_calls=[_EXAMPLE_CALL]),
        *messages[opening:asked],
        offer(tools, messages[asked].content),
        *messages[asked + 1 :],
    ]


def prompted_chat(messages: list[Message], tools: list[Tool]) -> list[dict[str, Any]]:
    """The conversation as plain turns, for a chat template that knows nothing of tools."""
    chat: list[dict[str, Any]] = []
    for message in _with_tools(messages, tools) if tools else messages:
        role, text = message.role, message.content
        if role == "tool":
            role, text = "user", f"<tool_response>{text}</tool_response>"
        text += _as_text(message.tool_calls)
        if chat and chat[-1]["role"] == role:  # many templates insist that roles alternate
            chat[-1]["content"] += f"\n\n{text}"
        else:
            chat.append({"role": role, "content": text})
    return chat


def _as_text(calls: list[ToolCall]) -> str:
    written = (as_text({"name": call.name, "arguments": _arguments(call)}) for call in calls)
    return "".join(f"<tool_call>{each}</tool_call>" for each in written)


def _arguments(call: ToolCall) -> Any:
    try:
        return call.parse_arguments()
    except ValueError:
        return call.arguments
