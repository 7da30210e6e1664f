"""Chat Completions, as vLLM, Ollama, llama.cpp and many gateways serve it."""

from collections.abc import AsyncIterator
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.core.text import as_text
from evalhub.engine.providers.openai_common import OpenAIProvider, read_logprobs, read_usage
from evalhub.engine.providers.provider import Reply, Request, refuse_settings
from evalhub.engine.providers.spec import Params
from evalhub.engine.providers.tool_names import ToolNames

_STOP_REASONS = {"tool_calls": "tool_call", "function_call": "tool_call", "content_filter": "refusal"}
_CALL_EXTRA = "extra_content"  # on a tool call, where Gemini puts a signature that must come back
_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
_OLD_LIMIT = "max_tokens"


class ChatProvider(OpenAIProvider):
    path = "/chat/completions"

    def check(self, params: Params, samples: int) -> list[str]:
        if not self.spec.base_url:
            raise InputError(f"{self.spec.label} needs a base URL, such as http://localhost:8000/v1.")
        refuse_settings(
            self.spec,
            params,
            thinking_budget="Servers name it differently: set a reasoning effort, or put the server's own field "
            "in the model option extra_body.",
        )
        return []

    def adjust(self, complaint: str, request: Request) -> None:
        super().adjust(complaint, request)
        unknown = ("unsupported", "unrecognized", "unknown", "not supported", "not permitted", "unexpected")
        if "max_completion_tokens" in complaint and any(word in complaint.lower() for word in unknown):
            self.adjustments[_OLD_LIMIT] = f"{self.spec.label} refused max_completion_tokens, so max_tokens was sent."

    def build(self, request: Request, names: ToolNames) -> dict[str, Any]:
        params = request.params
        limit_field = "max_tokens" if _OLD_LIMIT in self.adjustments else self.spec.options.max_tokens_field
        body: dict[str, Any] = {
            "model": self.spec.model,
            "messages": [_write_message(message, names) for message in request.messages],
            limit_field: params.max_tokens,
            "temperature": params.temperature,
            "top_p": params.top_p,
            "seed": None if params.seed is None else params.seed + request.sample - 1,
            "stop": params.stop,
            "reasoning_effort": params.reasoning_effort,
            "logprobs": params.logprobs or None,
        }
        if request.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "function": {
                        "name": names.sent(tool.name),
                        "description": tool.description,
                        "parameters": tool.parameters,
                    },
                }
                for tool in request.tools
            ]
        if schema := self.schema_format(request):
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.streams(params.max_tokens):
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return body

    async def assemble(self, chunks: AsyncIterator[dict[str, Any]]) -> dict[str, Any] | None:
        message: dict[str, Any] = {}
        calls: dict[Any, dict[str, Any]] = {}
        choice: dict[str, Any] = {"message": message, "logprobs": {"content": []}}
        payload: dict[str, Any] = {"choices": [choice]}
        async for chunk in chunks:
            payload |= {key: chunk[key] for key in ("model", "usage") if chunk.get(key)}
            for part in chunk.get("choices") or ():
                delta = part.get("delta") or {}
                for key in ("content", "refusal", *_REASONING_FIELDS):
                    if delta.get(key):
                        message[key] = message[key] + delta[key] if key in message else delta[key]
                for piece in delta.get("tool_calls") or ():
                    call = calls.setdefault(piece.get("index", piece.get("id")), {"function": {}})
                    call["id"] = piece.get("id") or call.get("id")
                    call |= {_CALL_EXTRA: piece[_CALL_EXTRA]} if piece.get(_CALL_EXTRA) else {}
                    for key, text in (piece.get("function") or {}).items():
                        call["function"][key] = call["function"].get(key, "") + as_text(text)
                choice["logprobs"]["content"] += (part.get("logprobs") or {}).get("content") or ()
                choice["finish_reason"] = part.get("finish_reason") or choice.get("finish_reason")
        message["tool_calls"] = list(calls.values())
        return payload if choice.get("finish_reason") else None

    def parse(self, payload: dict[str, Any], request: Request, names: ToolNames) -> Reply:
        choice = payload["choices"][0]
        if choice.get("error") or choice.get("finish_reason") in ("error", "abort"):
            raise self.failure(200, choice.get("error") or f'the reply ended in "{choice["finish_reason"]}"', {})
        said = choice["message"]
        content = said.get("content") or said.get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        inline_reasoning, answer = split_thinking(content)
        native = {key: said[key] for key in _REASONING_FIELDS if said.get(key)}
        if inline_reasoning:
            native["content"] = content
        calls = [
            ToolCall(
                call.get("id") or f"call_{len(request.messages)}_{index}",
                names.own(call["function"]["name"]),
                as_text(call["function"].get("arguments")),
            )
            for index, call in enumerate(said.get("tool_calls") or ())
        ]
        if any(extras := [call.get(_CALL_EXTRA) for call in said.get("tool_calls") or ()]):
            native[_CALL_EXTRA] = extras
        reasoning = as_text(said.get("reasoning_content") or said.get("reasoning") or inline_reasoning)
        finish = "content_filter" if said.get("refusal") else choice.get("finish_reason") or "stop"
        return Reply(
            Message("assistant", answer, calls, reasoning=reasoning, native={"chat": native} if native else None),
            stop_reason=_STOP_REASONS.get(finish, finish),
            usage=read_usage(payload.get("usage"), "prompt_tokens", "completion_tokens"),
            logprobs=read_logprobs((choice.get("logprobs") or {}).get("content")),
        )


def _write_message(message: Message, names: ToolNames) -> dict[str, Any]:
    data: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.role == "tool":
        data["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        data["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": names.sent(call.name), "arguments": _valid(call)}}
            for call in message.tool_calls
        ]
    native = dict((message.native or {}).get("chat", {}))
    for call, extra in zip(data.get("tool_calls", ()), native.pop(_CALL_EXTRA, ()), strict=False):
        call |= {_CALL_EXTRA: extra} if extra else {}
    return data | native


def _valid(call: ToolCall) -> str:
    # Servers that apply a chat template parse earlier calls, and fail the whole request on a malformed one.
    # The model still sees what it wrote: the tool's error quotes it.
    try:
        call.parse_arguments()
    except ValueError:
        return "{}"
    return call.arguments or "{}"
