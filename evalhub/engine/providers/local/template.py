"""A local model's chat template: what it supports, found by rendering probes, and conversations fitted to that."""

from functools import cached_property
from typing import Any

from evalhub.engine.core.messages import Message, Tool, ToolCall
from evalhub.engine.core.reasoning import ends_in_thinking
from evalhub.engine.core.text import as_text
from evalhub.engine.providers.local.tool_calls import read_calls
from evalhub.engine.providers.provider import arguments_or

Turns = list[dict[str, Any]]
_HELLO = {"role": "user", "content": "Hello"}
_SYSTEM = {"role": "system", "content": "probe_text"}
_TOOL = Tool("probe_tool", "A probe.", {"type": "object", "properties": {"key": {"type": "string"}}})
_CALL = ToolCall("probecall", _TOOL.name, '{"key": "probe_value"}')
_INSTRUCTIONS = "To call a tool, reply with its name and arguments as JSON between <tool_call> tags, one pair a call."
_EXAMPLE_TOOL = Tool("find_book", "Looks up a book.", {"type": "object", "properties": {"title": {"type": "string"}}})
_EXAMPLE_CALL = ToolCall("example", "find_book", '{"title": "Middlemarch"}')


class ChatTemplate:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer

    def render(self, messages: list[Message], tools: list[Tool], **variables: Any) -> str:
        """The prompt for the next reply. `variables` are the template's own, such as `enable_thinking`."""
        turns = self._turns(messages, tools)
        if not self._tokenizer.chat_template:
            return "\n\n".join(turn["content"] for turn in turns)
        if tools and self.takes_tools:
            variables["tools"] = tool_schemas(tools)
        return self._apply(self._fit_system(turns), **variables)

    def moves_system(self, messages: list[Message], tools: list[Tool]) -> bool:
        """Whether `render` has to put system text into a user turn."""
        roles = [turn["role"] for turn in self._turns(messages, tools)] if self._tokenizer.chat_template else []
        return roles != self._fitted_roles(roles)

    def _turns(self, messages: list[Message], tools: list[Tool]) -> Turns:
        if tools and self.takes_tools:
            return _native_chat(messages, self._shows_calls)
        return _prompted_chat(messages, tools)

    def _fit_system(self, turns: Turns) -> Turns:
        """System text that the template would refuse or drop goes at the head of the user turn that follows it."""
        fitted: Turns = []
        for turn, role in zip(turns, self._fitted_roles([turn["role"] for turn in turns]), strict=True):
            if fitted and fitted[-1]["role"] == role and role in ("system", "user"):
                fitted[-1]["content"] += f"\n\n{turn['content']}"
            else:
                fitted.append(turn | {"role": role})
        return fitted

    def _fitted_roles(self, roles: list[str]) -> list[str]:
        fitted, is_first = [], True
        for role in roles:
            is_first = is_first and role == "system"
            is_refused = role == "system" and not (self._takes_system if is_first else self._takes_later_system)
            fitted.append("user" if is_refused else role)
        return fitted

    def _apply(self, turns: Turns, **variables: Any) -> str:
        return str(self._tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True, **variables))

    def _probe(self, turns: Turns, **variables: Any) -> str:
        try:
            return self._apply(turns, **variables)
        except Exception:  # a template refuses what it does not support with any exception that it likes
            return ""

    @cached_property
    def _takes_system(self) -> bool:
        return _SYSTEM["content"] in self._probe([_SYSTEM, _HELLO])

    @cached_property
    def _takes_later_system(self) -> bool:
        return _SYSTEM["content"] in self._probe([_HELLO, {"role": "assistant", "content": "Hi"}, _SYSTEM, _HELLO])

    @cached_property
    def _shows_calls(self) -> bool:
        """Whether it writes an earlier call in a form that `read_calls` reads."""
        called = [Message("assistant", tool_calls=[_CALL]), Message("tool", "Done", tool_call_id=_CALL.id)]
        text = self._probe([_HELLO, *_native_chat(called, True)], tools=tool_schemas([_TOOL]))
        _, calls = read_calls(text.rpartition(_HELLO["content"])[2], "probe", [_TOOL])
        return any(call.name == _CALL.name and call.arguments.startswith("{") for call in calls)

    @cached_property
    def takes_tools(self) -> bool:
        """Whether it shows tools, and has the model call them in a form that `read_calls` reads."""
        text = self._probe([_HELLO], tools=tool_schemas([_TOOL]))
        return _TOOL.name in text and (self._shows_calls or ("<tool_call>" in text and '"arguments"' in text))

    @cached_property
    def switches_thinking(self) -> bool:
        """Whether it reads the variable `enable_thinking`."""
        return self._probe([_HELLO], enable_thinking=True) != self._probe([_HELLO], enable_thinking=False)

    @cached_property
    def opens_thinking(self) -> bool:
        """Whether its prompts end inside the reasoning, unless it is told otherwise."""
        return ends_in_thinking(self._probe([_HELLO]))

    @cached_property
    def takes_effort(self) -> bool:
        """Whether it reads the variable `reasoning_effort`."""
        return len({self._probe([_HELLO], reasoning_effort=each) for each in ("low", "high")}) > 1


def tool_schemas(tools: list[Tool]) -> list[dict[str, Any]]:
    described = ({"name": tool.name, "description": tool.description, "parameters": tool.parameters} for tool in tools)
    return [{"type": "function", "function": function} for function in described]


def _native_chat(messages: list[Message], shows_calls: bool) -> Turns:
    """The turns for a template that lays out tools itself. Unless it `shows_calls`, calls go in their turn's text."""
    chat: Turns = [dict(message.to_dict(native=False)) for message in messages]
    for turn, message in zip(chat, messages, strict=True):
        arguments = [arguments_or(call, call.arguments) for call in message.tool_calls]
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
    """The messages with the tools listed, after a worked exchange: small models ignore an example that is described."""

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


def _prompted_chat(messages: list[Message], tools: list[Tool]) -> Turns:
    """The conversation as plain turns, for a chat template that knows nothing of tools."""
    chat: Turns = []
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
    written = (as_text({"name": call.name, "arguments": arguments_or(call, call.arguments)}) for call in calls)
    return "".join(f"<tool_call>{each}</tool_call>" for each in written)
