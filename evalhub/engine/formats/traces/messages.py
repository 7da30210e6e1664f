"""Messages in the dialects of OpenAI, Anthropic, Inspect, OpenTelemetry, Vercel, LangChain and ShareGPT."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, groupby, repeat
from typing import Any

from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import ROLES, Message, Part, Tool, ToolCall, parts_of
from evalhub.engine.core.text import as_text, dumps
from evalhub.engine.formats.traces.images import is_image, read_image
from evalhub.engine.formats.traces.loose import as_dict, as_list, dicts, dig, first_of, parsed
from evalhub.engine.formats.values import read_tools

_ROLES = {
    **{role: role for role in ROLES},
    **dict.fromkeys(("ai", "gpt", "model", "agent", "bot"), "assistant"),
    **dict.fromkeys(("function", "tool-response", "observation", "ipython"), "tool"),
    "developer": "system",
    "tool-call": "assistant",
}
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "tool-call", "function_call", "custom_tool_call")
_RESULTS = ("tool_result", "tool-result", "tool_call_response", "_call_output")
_THOUGHTS = ("reasoning", "thinking", "redacted_thinking")
_TEXTS = ("text", "input_text", "output_text", "refusal")
_MEDIA = ("audio", "input_audio", "video", "document", "file", "input_file")


def read_conversation(value: Any, role: str = "user") -> list[Message]:
    """A list of messages, one message, or text that `role` said."""
    if value is None or value == "":
        return []
    if not isinstance(value, list):
        if not as_dict(value).keys() & {"role", "content", "parts"}:
            return [Message(role, as_text(value))]
        value = [value]
    messages: list[Message] = []
    is_open = False
    for item in value:
        if not is_open and (plain := _plain_text(item)):
            messages.append(plain)
            continue
        is_part = isinstance(item, dict) and "role" not in item and item.get("type") in (*_CALLS, *_THOUGHTS)
        read = read_message(item, role)
        # The Responses API gives one turn as several items.
        if (is_part or is_open) and read and messages and read[0].role == messages[-1].role == "assistant":
            _join(messages[-1], read.pop(0))
        is_open = is_part
        messages += read
    return messages


def _plain_text(item: Any) -> Message | None:
    """A short way for the usual message, which is a role and one text."""
    if type(item) is not dict or len(item) != 2 + ("finish_reason" in item) or item.get("role") not in ROLES:
        return None
    content = item.get("content") or item.get("parts")
    if type(content) is list and len(content) == 1 and type(part := content[0]) is dict and part.get("type") == "text":
        content = part.get("content") or part.get("text")
    return Message(item["role"], content) if type(content) is str else None


def read_message(item: Any, role: str = "user") -> list[Message]:
    """An item's messages, usually one. Anthropic's tool results, which are parts there, become messages too."""
    if not isinstance(item, dict):
        return [Message(role, as_text(item))]
    if "role" not in item and item.get("type") in ("human", "ai", "system", "tool"):  # LangChain's
        item = (as_dict(item.get("data")) or item) | {"role": item["type"]}
    content, kind = first_of(item, "content", "parts", "value", "refusal"), as_text(item.get("type"))
    if "role" not in item and (kind in (*_CALLS, *_THOUGHTS) or kind.endswith(_RESULTS)):
        item, content = {"role": "tool" if kind.endswith(_RESULTS) else "assistant"}, [item]
    named = as_text(first_of(item, "role", "from") or role).casefold()
    message = Message(_ROLES.get(named, "user"))
    results = read_parts(as_text(content) if message.role == "tool" and _is_data(content) else content, message)
    if listed := as_list(item.get("images")):  # as in our own exports, and in Ollama's messages
        message.parts = _with_listed(message, list(map(read_image, listed)), item)
    message.reasoning = message.reasoning or as_text(first_of(item, "reasoning_content", "reasoning", "thinking"))
    if calls := parsed(item.get("tool_calls")) or item.get("function_call"):
        message.tool_calls += map(read_call, as_list(calls) or [calls])
    if message.role == "tool":
        message.tool_call_id = as_text(item.get("tool_call_id") or dig(item, "tool_call_ids", 0))
        message.is_error = bool(item.get("is_error") or item.get("error"))
        if not message.content:
            message.content = as_text(dig(item, "error", "message"))
        message.error = _error_text(item.get("error"))
    if message.role == "assistant":
        return [message, *results]
    return [*results, message] if message.parts or not results else results


def _with_listed(message: Message, listed: list[Part], item: Any) -> list[Part]:
    if message.images or not (urls := [each.url for each in listed if isinstance(each, Image)]):
        return _merged([*message.parts, *listed])
    return _merged([*parts_of(message.content, item | {"images": urls}), *(x for x in listed if isinstance(x, str))])


def _error_text(error: Any) -> str:
    if isinstance(error, dict) and "message" in error:
        return ": ".join(filter(None, (as_text(error.get("type")), as_text(error["message"]))))
    return as_text(error) if error and error is not True else ""


def _is_data(content: Any) -> bool:
    """Whether a tool's result is a list of its own values, as opposed to the parts of a message."""
    return isinstance(content, list) and any("type" not in each and each.keys() != {"text"} for each in dicts(content))


def read_parts(content: Any, message: Message) -> list[Message]:
    """Fill `message` in from its content, and return the tool results among that."""
    if isinstance(content, dict) and "type" in content:
        content = [content]
    if not isinstance(content, list):
        message.content = as_text(content)
        return []
    pieces: list[Part] = []
    thoughts, results = [], []
    for part in content:
        if not isinstance(part, dict):
            pieces.append(as_text(part))
        elif (kind := as_text(part.get("type"))) in _TEXTS:
            pieces.append(as_text(first_of(part, "text", "content", "refusal")))
        elif kind in _THOUGHTS:
            thoughts.append(_thought(part))
        elif kind in _CALLS:
            message.tool_calls.append(call := read_call(part))
            if "result" in part:  # a tool that ran at the provider, as Inspect stores it
                results.append(Message("tool", as_text(part["result"]), tool_call_id=call.id))
        elif kind.endswith(_RESULTS):
            results.append(_result(part))
        elif is_image(part):
            pieces.append(read_image(part))
        elif kind in _MEDIA or kind == "blob":
            pieces.append(f"[{as_text(part.get('modality')) or kind}]")
        else:
            pieces.append(as_text(part["text"]) if "text" in part else dumps(part))
    breaks = chain([""], repeat("\n"))  # each text but the first starts a new line
    message.parts = _merged(next(breaks) + each if isinstance(each, str) else each for each in pieces)
    message.reasoning = "\n".join(filter(None, thoughts))
    return results


def _merged(parts: Iterable[Part]) -> list[Part]:
    """The parts without empty texts, and with neighbouring texts as one."""
    merged: list[Part] = []
    for kind, group in groupby(filter(None, parts), type):
        same = list(group)
        merged += ["".join(map(str, same))] if kind is str else same
    return merged


def read_call(value: Any) -> ToolCall:
    call = as_dict(parsed(value))
    function = as_dict(first_of(call, "function", "custom")) or call
    name = first_of(function, "name", "function", "function_name", "toolName")
    arguments = first_of(function, "arguments", "input", "args") if call else value
    identifier = as_text(first_of(call, "call_id", "tool_call_id", "toolCallId", "id"))
    return ToolCall(identifier, as_text(name), as_text(arguments))


def declared_tools(value: Any) -> list[Tool]:
    """The tools that were on offer. One that is not a plain function, such as a provider's own, is left out."""
    tools: dict[str, Tool] = {}
    for item in as_list(parsed(value)):
        with suppress(ValueError):
            tools |= {tool.name: tool for tool in read_tools([parsed(item)])}
    return list(tools.values())


def _thought(part: dict[str, Any]) -> str:
    if isinstance(summary := part.get("summary"), list):
        summary = "\n".join(as_text(each.get("text")) for each in dicts(summary) or dicts(part.get("content")))
    is_encrypted = part.get("redacted") or part.get("type") == "redacted_thinking"
    text = None if is_encrypted else first_of(part, "reasoning", "thinking", "text", "content")
    return text if isinstance(text, str) else as_text(summary)


def _result(part: dict[str, Any]) -> Message:
    result = Message("tool", tool_call_id=as_text(first_of(part, "tool_use_id", "call_id", "toolCallId", "id")))
    result.is_error = bool(part.get("is_error") or part.get("isError"))
    content = first_of(part, "content", "output", "response", "result")
    if "toolCallId" in part and as_dict(content).keys() >= {"type", "value"}:  # Vercel's
        result.is_error, content = as_text(content["type"]).startswith("error"), content["value"]
    if isinstance(content, dict) and "type" in content and is_image(content):  # a computer tool's screenshot
        content = [content]
    if isinstance(content, list) and content and all("type" in as_dict(item) for item in content):
        read_parts(content, result)
    else:
        result.content = as_text(content)
    return result


def _join(turn: Message, more: Message) -> None:
    turn.parts = _merged([*turn.parts, "\n" if turn.content and more.content else "", *more.parts])
    turn.reasoning = "\n".join(filter(None, (turn.reasoning, more.reasoning)))
    turn.tool_calls += more.tool_calls
