"""The spans of Langfuse's SDKs, which it calls observations. Their structures are JSON in a string."""

from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Usage
from evalhub.engine.formats.traces.loose import amount, as_dict, count, dig, first_of, parsed
from evalhub.engine.formats.traces.usage import api_usage, split_usage

TYPE, INPUT, OUTPUT = (f"langfuse.observation.{name}" for name in ("type", "input", "output"))
USAGE, COST, MODEL = (f"langfuse.observation.{name}" for name in ("usage_details", "cost_details", "model.name"))
_ITEMS = ("message", "ai", "reasoning", "function_call")
_BLOCKS = ("text", "thinking", "redacted_thinking", "tool_use")


def operation_of(attributes: dict[str, Any]) -> str:
    """The observation's type under its GenAI name. "span" is the default, and says nothing."""
    kind = as_text(attributes.get(TYPE)).casefold()
    return {"generation": "chat", "span": ""}.get(kind, kind)


def error_of(attributes: dict[str, Any]) -> str | None:
    is_error = attributes.get("langfuse.observation.level") == "ERROR"
    return as_text(attributes.get("langfuse.observation.status_message")) if is_error else None


def usage_of(attributes: dict[str, Any]) -> Usage:
    """A generation's usage, from a provider's own usage object or from Langfuse's buckets, which do not overlap."""
    details = as_dict(parsed(attributes.get(USAGE)))
    if not details.keys() & {"input", "output"}:
        return api_usage(details)
    read = first_of(details, "input_cached_tokens", "input_cache_read", "cache_read_input_tokens")
    written = first_of(details, "input_cache_creation", "cache_creation_input_tokens")
    thought, output = count(first_of(details, "output_reasoning_tokens", "output_reasoning")), details.get("output")
    if thought and "total" not in details:  # a total would show whether the output includes it
        output = (count(output) or 0) + thought
    return split_usage(details.get("input"), output, read, written, thought, details.get("total"), cache_inside=False)


def cost_of(attributes: dict[str, Any]) -> float | None:
    details = as_dict(parsed(attributes.get(COST)))
    return amount(first_of(details, "total", "total_cost")) or sum(filter(None, map(amount, details.values()))) or None


def input_of(attributes: dict[str, Any]) -> Any:
    """A generation's input: messages, a request that holds them, or text."""
    value = parsed(recorded := attributes.get(INPUT))
    request = as_dict(value)
    given = first_of(request, "messages", "input", "prompt") or value
    if isinstance(given, str) and given is not value:
        given = [{"role": "user", "content": given}]
    if not isinstance(given, list) or not as_dict(dig(given, 0)).keys() & {"role", "type"}:
        return value if "role" in request else recorded
    system = first_of(request, "system", "instructions")
    return [{"role": "system", "content": system}, *given] if system else given


def reply_of(attributes: dict[str, Any]) -> Any:
    """A generation's reply, or None if it was not recorded. JSON that is no message is what the model wrote."""
    value = parsed(recorded := attributes.get(OUTPUT))
    value = dig(value, "choices", 0, "message") or value
    items = value if isinstance(value, list) else [value]
    first = as_dict(dig(items, 0))
    if first.get("role") in ("assistant", "model") or first.get("type") in _ITEMS:
        return items
    if first.get("type") in _BLOCKS:
        return {"role": "assistant", "content": items}
    if "tool_calls" in first:
        return {"role": "assistant"} | first
    return None if recorded is None else {"role": "assistant", "content": as_text(recorded)}


def arguments_of(attributes: dict[str, Any]) -> Any:
    """A tool's arguments. `@observe` wraps a function's in `args` and `kwargs`."""
    value = as_dict(parsed(recorded := attributes.get(INPUT)))
    return value["kwargs"] if value.keys() == {"args", "kwargs"} and not value["args"] else recorded
