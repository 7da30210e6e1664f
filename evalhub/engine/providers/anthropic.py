"""Anthropic's Messages API. Thinking blocks go back unchanged and in order, as it requires."""

from collections import defaultdict
from typing import Any

from evalhub.engine.core.errors import ContextOverflowError, HaltError, InputError
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.failures import LimitTooHighError, NoRoomError, RejectedError
from evalhub.engine.providers.hosted import NO_SCHEMA, HostedProvider, count, with_one_system
from evalhub.engine.providers.image_parts import ImageLimits, content_parts, split_at
from evalhub.engine.providers.keys import Vendor
from evalhub.engine.providers.preferences import LOWEST_CEILING
from evalhub.engine.providers.provider import Reply, Request, ToolUse, arguments_or
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.providers.streams import Assembler
from evalhub.engine.providers.tool_names import ToolNames

# The API has no default of its own. The limit includes thinking, which recent models do unasked.
DEFAULT_MAX_TOKENS, HIGH_EFFORT_MAX_TOKENS = 32_000, 64_000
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
_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
_THINKING_BLOCKS = ("thinking", "redacted_thinking")
_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
_ADAPTIVE, _BETWEEN_TOOLS, _DISPLAY, _CACHE = "adaptive", "between_tools", "display", "cache_control"
_FORCED = "forced tool"
_JSON_MODE = "Write your answer as one JSON object, with no code fence and no other text."


class MessagesAssembler(Assembler):
    def __init__(self) -> None:
        self._payload: dict[str, Any] = {}
        self._blocks: dict[int, dict[str, Any]] = {}
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        self._is_complete = False

    def add(self, event: dict[str, Any]) -> bool:
        kind = event.get("type")
        if kind == "content_block_delta":
            if field := _DELTA_FIELDS.get(event["delta"]["type"]):
                self._pieces[event["index"], field].append(event["delta"][field])
        elif kind == "content_block_start":
            self._blocks[event["index"]] = event["content_block"]
        elif kind == "message_start":
            self._payload = event["message"]
        elif kind == "message_delta":
            latest = {key: value for key, value in (event.get("usage") or {}).items() if value is not None}
            self._payload |= event["delta"] | {"usage": (self._payload.get("usage") or {}) | latest}
        elif kind == "message_stop":
            self._is_complete = True
        return self._is_complete

    def payload(self, has_ended: bool) -> dict[str, Any] | None:
        if not self._is_complete:
            return None
        for (index, field), pieces in self._pieces.items():
            self._blocks[index][field] = (self._blocks[index].get(field) or "") + "".join(pieces)
        return self._payload | {"content": list(self._blocks.values())}


class AnthropicProvider(HostedProvider):
    gives_logprobs = False
    sends_images = True
    # A request may have 32 MB, of which 4 are left to its text. Its own endpoint takes larger images than its partners.
    image_limits = ImageLimits(600, side=8000, size=5 * 2**20, total_size=28_000_000, many=20, side_of_many=2000)
    sdk_name = "anthropic"
    client_class = "AsyncAnthropic"
    path = "/v1/messages"
    assembler = MessagesAssembler
    vendor = Vendor("https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN")

    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        super().__init__(spec, timeout)
        # OpenAI's base URLs end in /v1 and Anthropic's do not. People type both.
        self.base_url = self.base_url.removesuffix("/v1")
        self._ceiling: int | None = None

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

    def adjust(self, rejection: RejectedError, request: Request, sent: dict[str, Any]) -> None:
        super().adjust(rejection, request, sent)
        complaint = str(rejection)
        if request.tool_use.choice == "required" and "tool_choice" in complaint and "thinking" in complaint.lower():
            self.note(_FORCED, "cannot think when it must call a tool, so such calls had no thinking")
        else:
            self._adjust_thinking(complaint, sent.get("thinking") or {}, "reasoning_effort" in request.preferred)
        if request.schema_optional and any(word in complaint for word in ("output_config", "output format")):
            self.note(NO_SCHEMA, "refused a JSON schema, so the prompt alone asks for JSON")
        if _CACHE in complaint:
            self.note(_CACHE, "refused a prompt cache breakpoint, so none was sent")
        if request.params.max_tokens is None and "max_tokens" not in self.spec.options.extra_body:
            if isinstance(rejection, LimitTooHighError):
                self._lower_default(rejection.ceiling)
            elif "max_tokens" in complaint and "budget" not in complaint:
                self._lower_default(max(sent["max_tokens"] // 2, LOWEST_CEILING))

    def _lower_default(self, ceiling: int) -> None:
        self._ceiling = min(ceiling, self._ceiling or ceiling)
        self.note("max_tokens", f"refused the default token limit, so {self._ceiling:,} was sent")

    def _adjust_thinking(self, complaint: str, thinking: dict[str, Any], may_give_way: bool) -> None:
        """Adjust to a refusal of the type of thinking that was sent. A complaint names other types too."""
        kind = thinking.get("type")
        if _DISPLAY in thinking and _DISPLAY in complaint:
            self.note(_DISPLAY, "refused to summarise its thinking, so no summary was asked for")
        elif kind == _ADAPTIVE and _ADAPTIVE in complaint:
            self.note(_ADAPTIVE, "has no adaptive thinking, so only the effort was sent")
        elif kind == "disabled" and _BETWEEN_TOOLS in complaint:
            self.note(_BETWEEN_TOOLS, 'turns thinking off with the type "between_tools", so that was sent')
        elif kind in ("disabled", _BETWEEN_TOOLS) and kind in complaint and "thinking" in complaint.lower():
            if may_give_way:
                return
            raise HaltError(
                f'Thinking cannot be turned off: {complaint} Start again with the effort "low" '
                "(--reasoning-effort low, or --judge-reasoning-effort low for a judge)."
            )

    def limit_that_fits(self, rejection: NoRoomError, sent: dict[str, Any]) -> int:
        """A lower token limit, since the API requires one: the room that the server names, or else half of the last."""
        room, limit = rejection.room, sent["max_tokens"]
        fitting: int = room if room and room < limit else limit // 2
        if fitting <= (sent.get("thinking") or {}).get("budget_tokens", 0):
            raise ContextOverflowError(
                f"The conversation leaves no room for a reply in the context of {self.spec.label}."
            )
        return fitting

    def _max_tokens(self, params: Params) -> int:
        if params.max_tokens:
            return params.max_tokens
        default = HIGH_EFFORT_MAX_TOKENS if params.reasoning_effort in ("xhigh", "max") else DEFAULT_MAX_TOKENS
        default += params.thinking_budget or 0
        return min(default, self._ceiling or default)

    def build(self, request: Request, names: ToolNames) -> dict[str, Any]:
        params = request.params
        output: dict[str, Any] = {}
        if params.reasoning_effort not in (None, "none"):
            output["effort"] = params.reasoning_effort
        if params.json_schema is not None and NO_SCHEMA not in self.adjustments and not request.json_mode:
            output["format"] = {"type": "json_schema", "schema": params.json_schema}
        tools = [names.declared(tool, "input_schema") | self.strictness(tool, request) for tool in request.tools]
        # A later system message that joined the first would void the whole cache.
        messages = with_one_system(request.messages) if request.shares_system else request.messages
        if all(message.role == "system" for message in messages):  # the API needs a turn
            messages = [Message("user", parts=message.parts) for message in messages]
        turns = _write_turns(messages, names)
        rules = [message.content for message in messages if message.role == "system"]
        system: Any = "\n\n".join([*rules, _JSON_MODE] if request.json_mode else rules)
        if turns and _CACHE not in self.adjustments:
            _mark_for_cache(turns[-1]["content"], request)
            if system and request.shares_system:
                system = [{"type": "text", "text": system} | _CACHE_MARK]
        may_think = request.tool_use.choice != "required" or _FORCED not in self.adjustments
        return {
            "model": self.spec.model,
            "system": system or None,
            "messages": turns,
            "tools": tools or None,
            "tool_choice": _tool_choice(request.tool_use, names),
            "max_tokens": self._max_tokens(params),
            "temperature": params.temperature,
            "top_p": params.top_p,
            "stop_sequences": params.stop,
            "thinking": self._thinking(params) if may_think else None,
            "output_config": output or None,
            "stream": self.streams(params) or None,
        }

    def _thinking(self, params: Params) -> dict[str, Any] | None:
        # Recent models leave the text of their thinking out unless they are asked for it.
        shown = {} if _DISPLAY in self.adjustments else {_DISPLAY: "summarized"}
        if params.thinking_budget:
            return {"type": "enabled", "budget_tokens": params.thinking_budget} | shown
        if params.reasoning_effort == "none":
            return {"type": _BETWEEN_TOOLS if _BETWEEN_TOOLS in self.adjustments else "disabled"}
        return {"type": _ADAPTIVE} | shown if params.reasoning_effort and _ADAPTIVE not in self.adjustments else None

    def parse(self, payload: dict[str, Any], request: Request, names: ToolNames) -> Reply:
        stop_reason = _STOP_REASONS.get(payload["stop_reason"], payload["stop_reason"] or "stop")
        blocks = [] if stop_reason == "bad_schema" else payload["content"]
        inline, answer = split_thinking("".join(block["text"] for block in blocks if block["type"] == "text"))
        thoughts = [*(block["thinking"] for block in blocks if block["type"] == "thinking"), inline]
        message = Message("assistant", answer, reasoning="\n\n".join(filter(None, thoughts)))
        for block in blocks:
            if block["type"] == "tool_use":
                arguments = block.pop("partial_json", "") or as_text(block.get("input"))
                call = ToolCall(block["id"], names.own(block["name"]), arguments)
                block["input"] = arguments_or(call, {})
                message.tool_calls.append(call)
        if inline or any(block["type"] not in ("text", "tool_use") for block in blocks):
            message.native = {"anthropic": blocks}
        reply = Reply(message, stop_reason, self.read_usage(payload), stop_text=payload.get("stop_sequence") or "")
        if request.json_mode:
            reply.notes.append(f"{self.spec.label} has no JSON mode, so its system prompt asked for JSON.")
        if stop_reason == "refusal":
            details = payload.get("stop_details") or {}
            said = details.get("explanation") or details.get("category") or 'the reply ended in "refusal"'
            reply.refusal = f"{self.spec.label} blocked it: {self.transport.quote(said).rstrip('.')}."
        return reply

    def read_usage(self, payload: dict[str, Any]) -> Usage:
        usage = payload.get("usage")
        fresh = count(usage, "input_tokens")
        absent = None if fresh is None else 0
        return Usage(
            input=fresh,
            cache_read=count(usage, "cache_read_input_tokens") or absent,
            cache_write=count(usage, "cache_creation_input_tokens") or absent,
            output=count(usage, "output_tokens"),
            reasoning=count(usage, "output_tokens_details", "thinking_tokens"),
        )

    def read_tier(self, payload: dict[str, Any]) -> str:
        usage = payload.get("usage")
        if not isinstance(usage, dict):
            return ""
        return "fast" if usage.get("speed") == "fast" else as_text(usage.get("service_tier"))


def _tool_choice(use: ToolUse, names: ToolNames) -> dict[str, Any] | None:
    if use.choice == "none":
        return {"type": "none"}
    single = {} if use.parallel else {"disable_parallel_tool_use": True}
    if use.name:
        return {"type": "tool", "name": names.sent(use.name), **single}
    if use.choice == "required":
        return {"type": "any", **single}
    return {"type": "auto", **single} if single else None


def _mark_for_cache(blocks: list[dict[str, Any]], request: Request) -> None:
    """Mark for the prompt cache only what another call will begin with: a cache write costs more than plain input.

    The mark goes on a block: Bedrock and Vertex refuse it at the top of the request.
    """
    if request.shared:
        last = request.messages[-1]
        start, rest = (content_parts(parts, "text", _image_block) for parts in split_at(last, request.shared))
        blocks[-len(_content_blocks(last)) :] = [*start[:-1], start[-1] | _CACHE_MARK, *rest]
    elif request.may_continue:
        blocks[-1] = blocks[-1] | _CACHE_MARK


def _write_turns(messages: list[Message], names: ToolNames) -> list[dict[str, Any]]:
    """The messages as turns, with neighbours of one role merged: the results of parallel calls must share a turn."""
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
        return _sendable(message.native["anthropic"])
    if message.role == "tool":
        content = _content_blocks(message) if message.images else message.content
        result = {"tool_use_id": message.tool_call_id, "content": content, "is_error": message.is_error}
        return [{"type": "tool_result", **result}]
    return _content_blocks(message) + [
        {"type": "tool_use", "id": call.id, "name": names.sent(call.name), "input": arguments_or(call, {})}
        for call in message.tool_calls
    ]


def _content_blocks(message: Message) -> list[dict[str, Any]]:
    return content_parts(message.parts if message.images else [message.content], "text", _image_block)


def _image_block(image: Image) -> dict[str, Any]:
    return {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64}}


def _sendable(blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A stored turn's blocks as the API takes them: with no blank text, and not ending in thinking that was cut off."""
    kept = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
    if all(block["type"] in _THINKING_BLOCKS for block in kept):
        return []
    if kept[-1]["type"] == "thinking" and not kept[-1].get("signature"):
        return _sendable(kept[:-1])
    return [*kept, {"type": "text", "text": "(cut off)"}] if kept[-1]["type"] in _THINKING_BLOCKS else kept
