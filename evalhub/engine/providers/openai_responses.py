"""OpenAI's Responses API, used statelessly: nothing is stored there, and reasoning goes back encrypted."""

from typing import Any

from evalhub.engine.core.messages import Message, Part, ToolCall
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.core.text import as_text, digest
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.failures import RejectedError
from evalhub.engine.providers.hosted import count
from evalhub.engine.providers.image_parts import content_parts, split_at
from evalhub.engine.providers.keys import Vendor
from evalhub.engine.providers.openai_common import OpenAIProvider, read_logprobs, read_top_logprobs, usage_from
from evalhub.engine.providers.provider import Reply, Request, refuse_settings
from evalhub.engine.providers.spec import Params
from evalhub.engine.providers.streams import Assembler
from evalhub.engine.providers.tool_names import ToolNames

_STOP_REASONS = {"max_output_tokens": "length", "content_filter": "refusal"}
_ENCRYPTED = "reasoning.encrypted_content"
_SUMMARY = "reasoning.summary"
_CACHE_KEY = "prompt_cache_key"
_BREAKPOINT, _CACHE_OPTIONS = "prompt_cache_breakpoint", "prompt_cache_options"


class ResponsesAssembler(Assembler):
    def __init__(self) -> None:
        self._items: list[dict[str, Any]] = []
        self._payload: dict[str, Any] | None = None

    def add(self, event: dict[str, Any]) -> bool:
        kind = event.get("type")
        if kind == "response.output_item.done":
            self._items.append(event["item"])
        elif kind in ("response.completed", "response.incomplete", "response.failed"):
            # Only the per-item events are sure to carry the encrypted reasoning, but an item cut short may have none.
            listed = event["response"].get("output") or []
            self._payload = event["response"] | {"output": self._items + listed[len(self._items) :]}
        return self._payload is not None

    def payload(self, has_ended: bool) -> dict[str, Any] | None:
        return self._payload


class ResponsesProvider(OpenAIProvider):
    path = "/responses"
    assembler = ResponsesAssembler
    sends_images = True
    vendor = Vendor("https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL")

    def check(self, params: Params, samples: int) -> list[str]:
        refuse_settings(
            self.spec, params, thinking_budget="Set a reasoning effort instead.", stop="The Responses API has none."
        )
        return [] if params.seed is None else ["The seed was not sent: the Responses API takes none."]

    def adjust(self, rejection: RejectedError, request: Request, sent: dict[str, Any]) -> None:
        super().adjust(rejection, request, sent)
        complaint = str(rejection)
        if "encrypted content is not supported" in complaint.lower():
            self.note(_ENCRYPTED, "has no encrypted reasoning, so none was asked for")
        if _CACHE_KEY in complaint:
            self.note(_CACHE_KEY, "refused a prompt cache key, so none was sent")
        if _CACHE_OPTIONS in sent and (_CACHE_OPTIONS in complaint or "breakpoint" in complaint):
            self.note(_BREAKPOINT, "refused a prompt cache breakpoint, so none was sent")
        if _SUMMARY in complaint:
            self.note(_SUMMARY, "refused reasoning summaries, so none were asked for")

    def build(self, request: Request, names: ToolNames) -> dict[str, Any]:
        params, detail = request.params, self.spec.options.image_detail
        include = [_ENCRYPTED] if request.tools and _ENCRYPTED not in self.adjustments else []
        if params.logprobs or request.top_logprobs:
            include.append("message.output_text.logprobs")
        body: dict[str, Any] = {
            "model": self.spec.model,
            "input": [item for message in request.messages for item in _write_items(message, names, detail)],
            "store": False,
            "include": include or None,
            "max_output_tokens": params.max_tokens,
            "temperature": params.temperature,
            "top_p": params.top_p,
            "top_logprobs": request.top_logprobs or None,
            "stream": self.streams(params) or None,
        }
        if request.shared and _CACHE_KEY not in self.adjustments:  # it sends such calls to the machine with the cache
            shared = Message("user", parts=split_at(request.messages[-1], request.shared)[0])
            body[_CACHE_KEY] = digest(shared.marked_text)[:32]
        if request.shared and _BREAKPOINT not in self.adjustments:
            # The cache matches only at breakpoints. The implicit one follows the question, which no other call has.
            start, rest = (_write_parts(parts, detail) for parts in split_at(request.messages[-1], request.shared))
            body["input"][-1]["content"] = [*start[:-1], start[-1] | {_BREAKPOINT: {"mode": "explicit"}}, *rest]
            body[_CACHE_OPTIONS] = {"mode": "explicit"}
        if params.reasoning_effort:
            body["reasoning"] = {"effort": params.reasoning_effort}
            if params.reasoning_effort != "none" and _SUMMARY not in self.adjustments:
                body["reasoning"]["summary"] = "auto"
        if request.tools:
            # Strict mode would make every optional argument required.
            body["tools"] = [
                {"type": "function", **names.declared(tool), "strict": False} | self.strictness(tool, request)
                for tool in request.tools
            ]
            body |= self.tool_settings(request, {"name": names.sent(request.tool_use.name)})
        if request.json_mode:
            body["text"] = {"format": {"type": "json_object"}}
        elif schema := self.schema_format(request):
            body["text"] = {"format": {"type": "json_schema", **schema}}
        return body

    def read_usage(self, payload: dict[str, Any]) -> Usage:
        return usage_from(payload.get("usage"), "input_tokens", "output_tokens")

    def parse(self, payload: dict[str, Any], request: Request, names: ToolNames) -> Reply:
        items = payload["output"]
        messages = [item for item in items if item["type"] == "message"]
        answers = [item for item in messages if item.get("phase") != "commentary"] or messages
        parts = [part for item in answers for part in item["content"]]
        thoughts = [
            part["text"]
            for item in items
            if item["type"] == "reasoning"
            for part in item.get("content") or item.get("summary") or ()
        ]
        inline, answer = split_thinking("".join(part.get("text") or part.get("refusal") or "" for part in parts))
        called = [item for item in items if item["type"] == "function_call"]
        calls = [ToolCall(item["call_id"], names.own(item["name"]), as_text(item.get("arguments"))) for item in called]
        message = Message("assistant", answer, calls, reasoning="\n\n".join(filter(None, [*thoughts, inline])))
        if inline or any(item["type"] == "reasoning" or item.get("phase") for item in items):
            message.native = {"responses": items}
        written, limit = count(payload, "usage", "output_tokens"), request.params.max_tokens
        if reason := (payload.get("incomplete_details") or {}).get("reason"):
            stop_reason = _STOP_REASONS.get(reason, reason)
        elif limit and (written or 0) >= limit:  # some servers call a cut-off reply "completed"
            stop_reason = "length"
        elif any(part["type"] == "refusal" for part in parts):
            stop_reason = "refusal"
        else:
            stop_reason = "tool_call" if message.tool_calls else "stop"
        tokens = [entry for part in parts for entry in part.get("logprobs") or ()]
        refusal = f'{self.spec.label} blocked it: the reply ended in "{reason}".' if reason == "content_filter" else ""
        reply = Reply(message, stop_reason, self.read_usage(payload), logprobs=read_logprobs(tokens), refusal=refusal)
        reply.top_logprobs = read_top_logprobs(tokens) if request.top_logprobs else []
        return reply


def _write_parts(parts: list[Part], detail: str) -> list[dict[str, Any]]:
    return content_parts(
        parts, "input_text", lambda image: {"type": "input_image", "image_url": image.data_url, "detail": detail}
    )


def _write_items(message: Message, names: ToolNames, detail: str) -> list[dict[str, Any]]:
    if message.native and "responses" in message.native:
        return list(message.native["responses"])
    content = _write_parts(message.parts, detail) if message.images else message.content
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.tool_call_id, "output": content}]
    calls = [
        {"type": "function_call", "call_id": call.id, "name": names.sent(call.name), "arguments": call.arguments}
        for call in message.tool_calls
    ]
    if calls and not message.content:
        return calls
    return [{"type": "message", "role": message.role, "content": content}, *calls]
