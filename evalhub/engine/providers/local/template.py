"""A local model's chat template: what it supports, found by rendering probes, and conversations fitted to that."""

from functools import cached_property
from typing import Any

from evalhub.engine.core.messages import Message, Tool, ToolCall
from evalhub.engine.core.reasoning import ends_in_thinking
from evalhub.engine.providers.local.tool_calls import read_calls
from evalhub.engine.providers.local.tool_prompt import native_chat, prompted_chat, tool_schemas

Turns = list[dict[str, Any]]
_HELLO = {"role": "user", "content": "Hello"}
_SYSTEM = {"role": "system", "content": "probe_text"}
_TOOL = Tool("probe_tool", "A probe.", {"type": "object", "properties": {"key": {"type": "string"}}})
_CALL = ToolCall("probecall", _TOOL.name, '{"key": "probe_value"}')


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
            return native_chat(messages, self._shows_calls)
        return prompted_chat(messages, tools)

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
        text = self._probe([_HELLO, *native_chat(called, True)], tools=tool_schemas([_TOOL]))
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
