"""A model call's input and reply, from its span's attributes and events, or from its log records."""

import re
from typing import Any, NamedTuple

from evalhub.engine.core.messages import Message
from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Usage
from evalhub.engine.formats.otel import langfuse, vercel
from evalhub.engine.formats.otel.requests import Span
from evalhub.engine.formats.traces.loose import as_dict, as_list, dig, first_of, parsed
from evalhub.engine.formats.traces.messages import read_conversation, read_message

REDACTED = "__REDACTED__"
"""What OpenInference records in place of a text that it is told to hide."""
_CHOICE = "gen_ai.choice"
_DETAILS = ("gen_ai.client.inference", "gen_ai.content")
_NUMBERED = re.compile(r"(?:gen_ai\.prompt|llm\.input_messages)\.([0-9]{1,8})\.")
_REQUESTS = ("input.value", "llm.invocation_parameters", langfuse.INPUT)
_CONTINUES = re.compile(r'"previous_response_id": ?"')  # the provider then adds the earlier turns


class Call(NamedTuple):
    given: list[Message]
    reply: Message
    is_captured: bool
    """False if the span lacks the reply's text, as opposed to a reply that had none."""
    sent: list[Message]
    """The exact input, or nothing if the span lacks a part of it."""


def holds_messages(event_name: str) -> bool:
    is_message = event_name.startswith("gen_ai.") and event_name.endswith(".message")
    return is_message or event_name == _CHOICE or event_name.startswith(_DETAILS)


def call_in(span: Span, usage: Usage) -> Call:
    attributes = span.attributes
    for name, fields in span.events:
        if name.startswith(_DETAILS):
            attributes = fields | attributes
    given, said = _given(attributes), _said(attributes)
    logged = []
    for name, fields in span.events:
        if name == _CHOICE:
            said = said or _choice(fields)
        elif holds_messages(name) and name.endswith(".message") and not said:
            logged.append({"role": name.split(".")[1], "tool_call_id": fields.get("id")} | _unwrapped(fields))
    request: dict[str, Any] = {}
    if not (given := given or logged):
        request = as_dict(parsed(attributes.get("input.value")))
        given = first_of(request, "messages", "input", "prompt") or attributes.get("input.value")
    if not said and (value := attributes.get("output.value")) is not None:
        said = dig(parsed(value), "choices", 0, "message") or value or {"content": ""}
    inputs = read_conversation(given)
    # With capture off, instrumentations still send each message's role, and the names of the tools that it calls.
    has_input = any(message.content for message in inputs)
    if given is logged and not has_input:
        inputs = []
    if system := attributes.get("gen_ai.system_instructions"):
        inputs[:0] = read_message({"role": "system", "content": parsed(system)})
    is_whole = has_input and _is_whole(given, inputs, attributes)
    # The request's system prompt goes to the model, but stays out of the scenario, whose hash must not change.
    beside = first_of(request, "system", "instructions") if not system else None
    sent = [*read_message({"role": "system", "content": beside}), *inputs] if beside else inputs
    reply = next((each for each in read_conversation(said, "assistant") if each.role == "assistant"), None)
    wrote_nothing = usage.output is not None and usage.output <= (usage.reasoning or 0)
    if reply is None or reply.content == REDACTED:
        return Call(inputs, Message("assistant"), wrote_nothing, sent if is_whole else [])
    has_text = bool(reply.content) or any(call.arguments for call in reply.tool_calls)
    is_captured = has_text or has_input or wrote_nothing or _has_content_field(said)
    return Call(inputs, reply, is_captured, sent if is_whole else [])


def _is_whole(given: Any, inputs: list[Message], attributes: dict[str, Any]) -> bool:
    """Whether the span has all of its input. SDKs cut long values, drop attributes past a limit and hide texts."""
    if isinstance(given, str) and (given.lstrip().startswith(("{", "[")) or given is attributes.get("input.value")):
        return False
    if any(message.content == REDACTED for message in inputs):
        return False
    if any(_CONTINUES.search(as_text(attributes[key])) for key in attributes.keys() & _REQUESTS):
        return False
    if "gen_ai.input.messages" in attributes:
        return True
    numbers = {int(found[1]) for key in attributes if key.endswith(".role") and (found := _NUMBERED.match(key))}
    return not numbers or len(numbers) == max(numbers) + 1


def _given(attributes: dict[str, Any]) -> Any:
    return (
        parsed(first_of(attributes, "gen_ai.input.messages", "gen_ai.prompt", vercel.INPUT))
        or _flattened(attributes, "gen_ai.prompt.")
        or _flattened(attributes, "llm.input_messages.")
        or langfuse.input_of(attributes)
    )


def _said(attributes: dict[str, Any]) -> Any:
    return (
        parsed(first_of(attributes, "gen_ai.output.messages", "gen_ai.completion"))
        or _flattened(attributes, "gen_ai.completion.")
        or _flattened(attributes, "llm.output_messages.")
        or vercel.reply_of(attributes)
        or langfuse.reply_of(attributes)
        or ({"content": ""} if attributes.get("gen_ai.completion") == "" else None)
    )


def _choice(fields: dict[str, Any]) -> Any:
    message = parsed(fields.get("message"))
    if message and not isinstance(message, dict):
        return message
    beside = {name: value for name, value in _unwrapped(fields).items() if name in ("content", "tool_calls")}
    return {"role": "assistant"} | beside | as_dict(message)


def _unwrapped(fields: dict[str, Any]) -> dict[str, Any]:
    """Google's instrumentation puts a whole message, with its parts, under "content"."""
    parts = dig(fields, "content", "parts")
    return fields if parts is None else fields | {"content": parts}


def _has_content_field(said: Any) -> bool:
    message = as_dict(dig(said, 0) if isinstance(said, list) else said)
    return message.get("content") is not None or message.get("parts") is not None


def _flattened(attributes: dict[str, Any], prefix: str) -> list[dict[str, Any]]:
    """The messages in attributes with numbered keys, such as "llm.input_messages.0.message.role"."""
    tree: dict[str, Any] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            *path, last = (s for s in key[len(prefix) :].split(".", 12) if s not in ("message_content", "tool_call"))
            node = tree
            for step in path:
                node[step] = node = as_dict(node.get(step))
            node[last] = value
    items = (as_dict(item) for item in as_list(_listed(tree)))
    messages = (as_dict(item.get("message")) or item for item in items)
    return [m | {"content": m.get("contents") or _parts(m.get("content"))} for m in messages]


def _listed(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if node and all(key.isdecimal() and len(key) < 9 for key in node):
        return [_listed(node[key]) for key in sorted(node, key=int)]
    return {key: _listed(value) for key, value in node.items()}


def _parts(content: Any) -> Any:
    """Older instrumentations put a list of parts in one attribute as JSON."""
    inner = parsed(content)
    is_parts = isinstance(inner, list) and inner and all("type" in as_dict(part) for part in inner)
    return inner if is_parts else content
