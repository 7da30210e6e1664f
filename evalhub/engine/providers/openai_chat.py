"""Chat Completions, as vLLM, Ollama, llama.cpp and many gateways serve it."""

from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.chat_stream import CALL_EXTRA, STOP_FIELDS, ChatAssembler
from evalhub.engine.providers.echo import EchoScorer
from evalhub.engine.providers.failures import MalformedCallError, RejectedError
from evalhub.engine.providers.hosted import NO_STREAM_USAGE, count, with_one_system
from evalhub.engine.providers.image_parts import content_parts
from evalhub.engine.providers.openai_common import OpenAIProvider, read_logprobs, read_top_logprobs, usage_from
from evalhub.engine.providers.provider import Reply, Request, arguments_or, refuse_settings
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.providers.tool_names import ToolNames

_STOP_REASONS = {"tool_calls": "tool_call", "function_call": "tool_call", "model_length": "length"}
_SERVER_FAULTS = ("error", "abort", "aborted", "insufficient_system_resource")
_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
_UNKNOWN_FIELD = ("unsupported", "unrecognized", "unknown", "not supported", "not permitted", "unexpected")
_NEW_LIMIT, _OLD_LIMIT = "max_completion_tokens", "max_tokens"
_STREAM_OPTIONS, _ONE_SYSTEM = "stream_options", "one system message"
_ABOUT_SYSTEM = ("system message", "roles must alternate", "role 'system'")


class ChatProvider(OpenAIProvider):
    path = "/chat/completions"
    assembler = ChatAssembler
    scores_options = True
    sends_images = True
    image_roles = ("user",)

    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        super().__init__(spec, timeout)
        self._refused_fields: set[str] = set()
        self._echo = EchoScorer(self)

    async def complete(self, request: Request) -> Reply:
        return await (self._echo.score(request) if request.options else super().complete(request))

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

    def adjust(self, rejection: RejectedError, request: Request, sent: dict[str, Any]) -> None:
        complaint = str(rejection)
        if _STREAM_OPTIONS in sent and (_STREAM_OPTIONS in complaint or "include_usage" in complaint):
            self._refused_fields.add(_STREAM_OPTIONS)
            self.note(NO_STREAM_USAGE, "refused stream_options, which asks for a stream's token counts")
            return
        super().adjust(rejection, request, sent)
        has_later_system = any(message.role == "system" for message in request.messages[1:])
        if has_later_system and any(words in complaint.lower() for words in _ABOUT_SYSTEM):
            self.note(_ONE_SYSTEM, "takes a system message only at the start, so later ones were sent as the user's")
        is_unknown = any(word in complaint.lower() for word in _UNKNOWN_FIELD)
        refused = next((name for name in (_NEW_LIMIT, _OLD_LIMIT) if name in sent and name in complaint), None)
        if not is_unknown or not refused:
            return
        self._refused_fields.add(refused)
        if refused == _NEW_LIMIT:
            self.note(_OLD_LIMIT, "refused max_completion_tokens, so max_tokens was sent")
        elif _NEW_LIMIT not in self._refused_fields:
            self.adjustments.pop(_OLD_LIMIT, None)

    def _check_limit_was_kept(self, written: int | None, limit: int | None) -> None:
        """Switch to max_tokens, which OpenAI refuses, once a server ignores max_completion_tokens, as Ollama does."""
        is_sent_by_old_name = _OLD_LIMIT in (*self.adjustments, self.spec.options.max_tokens_field)
        if limit and (written or 0) > limit and not is_sent_by_old_name and _OLD_LIMIT not in self._refused_fields:
            self.note(_OLD_LIMIT, "wrote past max_completion_tokens, so later calls sent max_tokens")

    def build(self, request: Request, names: ToolNames) -> dict[str, Any]:
        params = request.params
        limit_field = "max_tokens" if _OLD_LIMIT in self.adjustments else self.spec.options.max_tokens_field
        messages = with_one_system(request.messages) if _ONE_SYSTEM in self.adjustments else request.messages
        body: dict[str, Any] = {
            "model": self.spec.model,
            "messages": [_write_message(message, names, self.spec.options.image_detail) for message in messages],
            limit_field: params.max_tokens,
            "temperature": params.temperature,
            "top_p": params.top_p,
            "seed": None if params.seed is None else params.seed + request.sample - 1,
            "stop": params.stop,
            "reasoning_effort": params.reasoning_effort,
            "logprobs": params.logprobs or bool(request.top_logprobs) or None,
            "top_logprobs": request.top_logprobs or None,
        }
        if request.tools:
            functions = (names.declared(tool) | self.strictness(tool, request) for tool in request.tools)
            body["tools"] = [{"type": "function", "function": function} for function in functions]
            body |= self.tool_settings(request, {"function": {"name": names.sent(request.tool_use.name)}})
        if request.json_mode:
            body["response_format"] = {"type": "json_object"}
        elif schema := self.schema_format(request):
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.streams(params):
            body["stream"] = True
            if _STREAM_OPTIONS not in self._refused_fields:
                body[_STREAM_OPTIONS] = {"include_usage": True}
        return body

    def read_usage(self, payload: dict[str, Any]) -> Usage:
        usage = payload.get("usage") or (payload.get("x_groq") or {}).get("usage")
        return usage_from(usage, "prompt_tokens", "completion_tokens")

    def parse(self, payload: dict[str, Any], request: Request, names: ToolNames) -> Reply:
        choice = payload["choices"][0]
        finish = choice.get("finish_reason") or "stop"
        ending = f'the reply ended in "{self.transport.quote(finish)}"' if finish != "stop" else ""
        if choice.get("error") or finish in _SERVER_FAULTS:
            raise self.transport.failure(200, choice.get("error") or ending, {})
        if "MALFORMED_FUNCTION_CALL" in finish:  # Gemini
            raise MalformedCallError(ending, "")
        is_blocked = finish.startswith("content_filter")  # Gemini adds its reason, and may send no message
        said = choice.get("message") or {} if is_blocked else choice["message"]
        message = _read_message(said, len(request.messages), names)
        written, limit = count(payload, "usage", "completion_tokens"), request.params.max_tokens
        self._check_limit_was_kept(written, limit)
        stop_reason = _STOP_REASONS.get(finish, finish)
        if is_blocked or said.get("refusal"):
            stop_reason = "refusal"
        elif message.tool_calls and limit and written == limit:  # some servers never say "length" beside a call
            stop_reason = "length"
        tokens = (choice.get("logprobs") or {}).get("content")
        return Reply(
            message,
            stop_reason,
            self.read_usage(payload),
            logprobs=read_logprobs(tokens),
            top_logprobs=read_top_logprobs(tokens) if request.top_logprobs else [],
            refusal=f"{self.spec.label} blocked it: {ending}." if is_blocked else "",
            stop_text=next((text for text in request.params.stop or () if text in map(choice.get, STOP_FIELDS)), ""),
        )


def _read_message(said: dict[str, Any], turn: int, names: ToolNames) -> Message:
    content = text = said.get("content") or said.get("refusal") or ""
    thinking = ""
    if isinstance(content, list):
        text, thinking = _text_of(content), "".join(_text_of(part.get("thinking") or "") for part in content)
    inline, answer = split_thinking(text)
    native = {key: said[key] for key in _REASONING_FIELDS if said.get(key)}
    if thinking or inline:
        native["content"] = content
    calls: list[ToolCall] = []
    for index, call in enumerate(said.get("tool_calls") or ()):
        is_usable = call.get("id") and all(call["id"] != earlier.id for earlier in calls)
        name, arguments = names.own(call["function"]["name"]), as_text(call["function"].get("arguments"))
        calls.append(ToolCall(call["id"] if is_usable else f"call_{turn}_{index}", name, arguments))
    if any(extras := [call.get(CALL_EXTRA) for call in said.get("tool_calls") or ()]):
        native[CALL_EXTRA] = extras
    thoughts = (as_text(said.get("reasoning_content") or said.get("reasoning")), thinking, inline)
    reasoning = "\n\n".join(dict.fromkeys(filter(None, thoughts)))
    return Message("assistant", answer, calls, reasoning=reasoning, native={"chat": native} if native else None)


def _text_of(parts: str | list[dict[str, Any]]) -> str:
    return parts if isinstance(parts, str) else "".join(part.get("text") or "" for part in parts)


def _write_message(message: Message, names: ToolNames, detail: str) -> dict[str, Any]:
    data: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.images:
        chosen = {} if detail == "auto" else {"detail": detail}  # not every compatible server knows the field
        data["content"] = content_parts(
            message.parts, "text", lambda image: {"type": "image_url", "image_url": {"url": image.data_url} | chosen}
        )
    if message.role == "tool":
        data["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        data["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": names.sent(call.name), "arguments": _valid(call)}}
            for call in message.tool_calls
        ]
    native = dict((message.native or {}).get("chat", {}))
    for call, extra in zip(data.get("tool_calls", ()), native.pop(CALL_EXTRA, ()), strict=False):
        call |= {CALL_EXTRA: extra} if extra else {}
    return data | native


def _valid(call: ToolCall) -> str:
    # Servers that apply a chat template parse earlier calls, and fail the whole request on a malformed one.
    # The model still sees what it wrote: the tool's error quotes it.
    return "{}" if arguments_or(call, None) is None else call.arguments or "{}"
