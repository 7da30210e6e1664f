"""What a span's attributes and events mean, under the GenAI conventions, OpenInference and other SDKs' dialects."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from evalhub.engine.core.bodies import Details
from evalhub.engine.core.messages import ToolCall
from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Usage
from evalhub.engine.formats.otel import langfuse, vercel
from evalhub.engine.formats.otel.requests import Span
from evalhub.engine.formats.traces.loose import amount, as_dict, as_list, dig, first_of, parsed
from evalhub.engine.formats.traces.usage import split_usage

MODEL, TOOL, AGENT = "model", "tool", "agent"
_ROLES = {
    **dict.fromkeys(("chat", "generate_content", "text_completion", "completion", "llm"), MODEL),
    **dict.fromkeys(("execute_tool", "tool"), TOOL),
    **dict.fromkeys(("invoke_agent", "agent"), AGENT),
}
_ROLE_KEYS = ("gen_ai.operation.name", "openinference.span.kind", "llm.request.type", "traceloop.span.kind")
_COUNTS = (
    ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    (
        *(f"gen_ai.usage.cache_{name}" for name in ("read.input_tokens", "read_input_tokens", "read_tokens")),
        *("gen_ai.usage.cached_tokens", "llm.token_count.prompt_details.cache_read"),
    ),
    (
        *(f"gen_ai.usage.cache_{name}" for name in ("creation.input_tokens", "creation_input_tokens", "write_tokens")),
        *("gen_ai.usage.cache_write.input_tokens", "llm.token_count.prompt_details.cache_write"),
    ),
    (
        *("gen_ai.usage.reasoning.output_tokens", "gen_ai.usage.reasoning_tokens", "llm.usage.reasoning_tokens"),
        "llm.token_count.completion_details.reasoning",
    ),
    ("gen_ai.usage.total_tokens", "llm.usage.total_tokens", "llm.token_count.total"),
)
_VERCEL_COUNTS = (
    ("inputTokens", "promptTokens"),
    ("outputTokens", "completionTokens"),
    ("cachedInputTokens", "inputTokenDetails.cacheReadTokens"),
    ("inputTokenDetails.cacheWriteTokens",),
    ("reasoningTokens", "outputTokenDetails.reasoningTokens"),
    ("totalTokens",),
)
_COLUMN_OF = {key: column for column, keys in enumerate(_COUNTS) for key in keys} | {
    f"ai.usage.{key}": column for column, keys in enumerate(_VERCEL_COUNTS) for key in keys
}
_COSTS = ("gen_ai.usage.cost", "llm.cost.total")
COSTS = (*_COSTS, langfuse.COST)
INPUTS = ("input.value", "langfuse.trace.input", langfuse.INPUT)
OUTPUTS = ("output.value", "langfuse.trace.output", langfuse.OUTPUT)
"""With `INPUTS`, where a span that is not a model call has what went into it and what came out."""
_MODELS = ("gen_ai.request.model", "llm.model_name", langfuse.MODEL, "ai.model.id", "gen_ai.response.model")
_STOP_REASONS = ("gen_ai.response.finish_reasons", "gen_ai.completion.0.finish_reason", "ai.response.finishReason")
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "input.value", "traceloop.entity.input")
_RESULTS = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value", "traceloop.entity.output")
_EXCEPTION = ("exception.type", "exception.message")
_CONTENT = (
    *("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.system_instructions", "gen_ai.prompt"),
    *("gen_ai.completion", "llm.input_messages.", "llm.output_messages.", *_ARGUMENTS, *_RESULTS),
    *(vercel.INPUT, vercel.ARGUMENTS, vercel.RESULT, *vercel.OUTPUTS, langfuse.INPUT, langfuse.OUTPUT),
)


@lru_cache(maxsize=4096)
def is_content(key: str) -> bool:
    """Whether an attribute becomes a message, and so is not kept a second time."""
    return key.startswith(_CONTENT)


def role_of(span: Span) -> str:
    """A span's role: MODEL, TOOL, AGENT, another word, or "" if the span does not say."""
    attributes = span.attributes
    named = as_text(first_of(attributes, *_ROLE_KEYS)).casefold()
    named = named or vercel.operation_of(attributes) or langfuse.operation_of(attributes)
    return "" if named == "unknown" else _ROLES.get(named, named)


def usage_of(span: Span) -> Usage:
    if langfuse.USAGE in span.attributes and (usage := langfuse.usage_of(span.attributes)).total:
        return usage
    counts: list[Any] = [None] * len(_COUNTS)
    for key in sorted(_COLUMN_OF.keys() & span.attributes.keys(), reverse=True):
        counts[_COLUMN_OF[key]] = span.attributes[key]
    if vercel.OPERATION in span.attributes and vercel.leaves_cache_out(span.attributes):
        return split_usage(*counts[:-1], cache_inside=False)  # its total leaves them out too
    return split_usage(*counts)


def cost_of(attributes: dict[str, Any]) -> float | None:
    return langfuse.cost_of(attributes) if langfuse.COST in attributes else amount(first_of(attributes, *_COSTS))


def model_of(attributes: dict[str, Any]) -> str:
    return as_text(first_of(attributes, *_MODELS))


def stop_reason_of(attributes: dict[str, Any]) -> str:
    reasons = parsed(first_of(attributes, *_STOP_REASONS))
    return as_text(dig(reasons, 0) if isinstance(reasons, list) else reasons)


def call_of(span: Span) -> tuple[ToolCall, str | None]:
    """A tool span's call, and its result if it gives one."""
    attributes = span.attributes
    name = first_of(attributes, "gen_ai.tool.name", "tool.name", "traceloop.entity.name", "ai.toolCall.name")
    identifier = first_of(attributes, "gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
    arguments = first_of(attributes, *_ARGUMENTS, vercel.ARGUMENTS) or langfuse.arguments_of(attributes)
    result = first_of(attributes, *_RESULTS, langfuse.OUTPUT)
    result = vercel.result_of(attributes) if result is None else result
    call = ToolCall(as_text(identifier), as_text(name or span.name), as_text(arguments))
    return call, None if result is None else as_text(result)


class SpanEvent(NamedTuple):
    name: str
    fields: dict[str, Any]

    @property
    def is_exception(self) -> bool:
        return self.name == "exception" or any(key in self.fields for key in (*_EXCEPTION, "exception.stacktrace"))


def span_events_in(body: Details) -> list[SpanEvent]:
    """The span events in a body. A bundle's may be anything, so what is not a name with attributes is left out."""
    pairs = (each for each in as_list(body.get("span_events")) if len(as_list(each)) == 2)
    return [SpanEvent(as_text(name), as_dict(fields)) for name, fields in pairs]


def exception_in(events: Iterable[tuple[str, dict[str, Any]]]) -> str:
    """The type and message of the last exception, or "" if there is none."""
    raised = [event for event in map(SpanEvent._make, events) if event.is_exception]
    if not raised:
        return ""
    return ": ".join(filter(None, (as_text(raised[-1].fields.get(key)) for key in _EXCEPTION))) or "An exception."
