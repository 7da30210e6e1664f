"""The spans of the Vercel AI SDK, up to its version 6."""

from typing import Any

from evalhub.engine.core.text import as_text, maybe_json
from evalhub.engine.formats.traces.loose import as_list, first_of, parsed

OPERATION = "ai.operationId"
INPUT, ARGUMENTS, RESULT = "ai.prompt.messages", "ai.toolCall.args", "ai.toolCall.result"
_TEXTS = ("ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object")
_CALLS = ("ai.response.toolCalls", "ai.result.toolCalls")
_REASONING = "ai.response.reasoning"
OUTPUTS = (*_TEXTS, *_CALLS, _REASONING)


def operation_of(attributes: dict[str, Any]) -> str:
    """The span's operation under its GenAI name, if it has one. `ai.generateText` itself only wraps the calls."""
    operation = as_text(attributes.get(OPERATION))
    if operation.endswith((".doGenerate", ".doStream")):
        return "chat"
    return "execute_tool" if operation == "ai.toolCall" else operation


def reply_of(attributes: dict[str, Any]) -> dict[str, Any] | None:
    """A call's reply as a message, or None if outputs were not recorded."""
    if attributes.keys().isdisjoint(OUTPUTS):
        return None
    return {
        "role": "assistant",
        "content": as_text(first_of(attributes, *_TEXTS)),
        "reasoning": attributes.get(_REASONING),
        "tool_calls": as_list(parsed(first_of(attributes, *_CALLS))),
    }


def result_of(attributes: dict[str, Any]) -> Any:
    """A tool's result. It is recorded as JSON even when it is text."""
    value = maybe_json(recorded := attributes.get(RESULT))
    return value if isinstance(value, str) else recorded


def leaves_cache_out(attributes: dict[str, Any]) -> bool:
    """Before version 6, the input count is the provider's own, and Anthropic's has no cached tokens in it."""
    is_anthropic = as_text(attributes.get("ai.model.provider")).startswith(("anthropic", "amazon-bedrock"))
    return is_anthropic and "ai.usage.inputTokenDetails.noCacheTokens" not in attributes
