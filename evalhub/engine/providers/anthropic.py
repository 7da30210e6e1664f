"""Anthropic's Messages API. Thinking blocks go back unchanged and in order, as it requires."""

from collections.abc import AsyncIterator
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.hosted import HostedProvider, count
from evalhub.engine.providers.keys import Vendor
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import Params
from evalhub.engine.providers.tool_names import ToolNames

DEFAULT_ANSWER_TOKENS = 8192  # the API has no default of its own
MIN_THINKING_BUDGET = 1024
_STOP_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "tool_use": "tool_call",
    "pause_turn": "pause",
    "model_context_window_exceeded": "context_overflow",
    "schema_enforcement_failed": "bad_schema",
}
_DELTA_FIELDS = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}


class AnthropicProvider(HostedProvider):
    gives_logprobs = False
    sdk_name = "anthropic"
    client_class = "AsyncAnthropic"
    path = "/v1/messages"
    vendor = Vendor("https://api.anthropic.com", "ANTHROPIC_API_KEY")

    def _connect(self) -> None:
        # OpenAI's base URLs end in /v1 and Anthropic's do not. People type both.
        self.base_url = self.base_url.removesuffix("/v1")
        super()._connect()

    def check(self, params: Params, samples: int) -> list[str]:
        budget = params.thinking_budget
        if budget and budget < MIN_THINKING_BUDGET:
            raise InputError(f"Anthropic's thinking budget must be at least {MIN_THINKING_BUDGET} tokens.")
        if budget and params.max_tokens and budget >= params.max_tokens:
            raise InputError(f"Max tokens includes thinking, so it must be above the thinking budget of {budget}.")
        if params.reasoning_effort == "minimal":
            raise InputError('Anthropic has no reasoning effort "minimal". Use none, low, medium, high, xhigh or max.')
        warnings = ["No logprobs were recorded: Anthropic offers none."] if params.logprobs else []
        return warnings + ([] if params.seed is None else ["The seed was not sent: Anthropic takes none."])

    def adjust(self, complaint: str, request: Request) -> None:
        if "adaptive" in complaint:
            self.adjustments["adaptive"] = f"{self.spec.label} has no adaptive thinking, so only the effort was sent."
        if request.schema_optional and any(word in complaint for word in ("output_config", "output format")):
            self.adjustments["schema"] = f"{self.spec.label} refused a JSON schema, so the prompt alone asks for JSON."

    def build(self, request: Request, names: ToolNames) -> dict[str, Any]:
        params = request.params
        max_tokens = params.max_tokens or DEFAULT_ANSWER_TOKENS + (params.thinking_budget or 0)
        output: dict[str, Any] = {}
        if params.reasoning_effort not in (None, "none"):
            output["effort"] = params.reasoning_effort
        if params.json_schema is not None and "schema" not in self.adjustments:
            output["format"] = {"type": "json_schema", "schema": params.json_schema}
        tools = [
            {"name": names.sent(tool.name), "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        turns = _write_turns(request.messages, names)
        if request.shared:
            text = turns[-1]["content"].pop()["text"]
            start = {"type": "text", "text": text[: request.shared], "cache_control": {"type": "ephemeral"}}
            turns[-1]["content"] += [start, {"type": "text", "text": text[request.shared :]}]
        return {
            "model": self.spec.model,
            "system": "\n\n".join(message.content for message in request.messages if message.role == "system") or None,
            "messages": turns,
            "tools": tools or None,
            "max_tokens": max_tokens,
            "temperature": params.temperature,
            "top_p": params.top_p,
            "stop_sequences": params.stop,
            "thinking": self._thinking(params),
            "output_config": output or None,
            "stream": self.streams(max_tokens) or None,
        }

    def _thinking(self, params: Params) -> dict[str, Any] | None:
        if params.thinking_budget:
            return {"type": "enabled", "budget_tokens": params.thinking_budget}
        if params.reasoning_effort == "none":
            return {"type": "disabled"}
        return {"type": "adaptive"} if params.reasoning_effort and "adaptive" not in self.adjustments else None

    async def assemble(self, chunks: AsyncIterator[dict[str, Any]]) -> dict[str, Any] | None:
        payload: dict[str, Any] = {}
        blocks: dict[int, dict[str, Any]] = {}
        complete = False
        async for chunk in chunks:
            if chunk["type"] == "message_start":
                payload = chunk["message"]
            elif chunk["type"] == "content_block_start":
                blocks[chunk["index"]] = chunk["content_block"]
            elif chunk["type"] == "content_block_delta":
                block, delta = blocks[chunk["index"]], chunk["delta"]
                if field := _DELTA_FIELDS.get(delta["type"]):
                    block[field] = block.get(field, "") + delta[field]
                elif delta["type"] == "input_json_delta":
                    block["partial_json"] = block.get("partial_json", "") + delta["partial_json"]
            elif chunk["type"] == "message_delta":
                latest = {key: value for key, value in (chunk.get("usage") or {}).items() if value is not None}
                payload |= chunk["delta"] | {"usage": (payload.get("usage") or {}) | latest}
            elif chunk["type"] == "message_stop":
                complete = True
        return payload | {"content": list(blocks.values())} if complete else None

    def parse(self, payload: dict[str, Any], request: Request, names: ToolNames) -> Reply:
        stop_reason = _STOP_REASONS.get(payload["stop_reason"], payload["stop_reason"] or "stop")
        blocks = [] if stop_reason == "bad_schema" else payload["content"]
        message = Message(
            "assistant",
            "".join(block["text"] for block in blocks if block["type"] == "text"),
            reasoning="\n\n".join(block["thinking"] for block in blocks if block["type"] == "thinking"),
        )
        for block in blocks:
            if block["type"] == "tool_use":
                arguments = block.pop("partial_json", "") or as_text(block.get("input"))
                call = ToolCall(block["id"], names.own(block["name"]), arguments)
                block["input"] = _arguments(call)
                message.tool_calls.append(call)
        if any(block["type"] not in ("text", "tool_use") for block in blocks):
            message.native = {"anthropic": blocks}
        usage = payload.get("usage")
        fresh = count(usage, "input_tokens")
        absent = None if fresh is None else 0
        return Reply(
            message,
            stop_reason,
            Usage(
                input=fresh,
                cache_read=count(usage, "cache_read_input_tokens") or absent,
                cache_write=count(usage, "cache_creation_input_tokens") or absent,
                output=count(usage, "output_tokens"),
                reasoning=count(usage, "output_tokens_details", "thinking_tokens"),
            ),
        )


def _arguments(call: ToolCall) -> dict[str, Any]:
    try:
        return call.parse_arguments()
    except ValueError:
        return {}


def _write_turns(messages: list[Message], names: ToolNames) -> list[dict[str, Any]]:
    """Neighbours of one role are merged: the results of parallel calls must come in a single turn."""
    turns: list[dict[str, Any]] = []
    for message in messages:
        if message.role == "system" or not (blocks := _write_blocks(message, names)):
            continue
        role = "assistant" if message.role == "assistant" else "user"
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        else:
            turns.append({"role": role, "content": blocks})
    return turns


def _write_blocks(message: Message, names: ToolNames) -> list[dict[str, Any]]:
    if message.native and "anthropic" in message.native:
        return list(message.native["anthropic"])
    if message.role == "tool":
        result = {"tool_use_id": message.tool_call_id, "content": message.content, "is_error": message.is_error}
        return [{"type": "tool_result", **result}]
    blocks: list[dict[str, Any]] = [{"type": "text", "text": message.content}] if message.content.strip() else []
    return blocks + [
        {"type": "tool_use", "id": call.id, "name": names.sent(call.name), "input": _arguments(call)}
        for call in message.tool_calls
    ]
