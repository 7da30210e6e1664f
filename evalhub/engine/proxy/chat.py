"""Chat Completions, as an agent speaks it to the proxy."""

from collections.abc import Iterator

from evalhub.engine.core.messages import Message, Part, ToolCall
from evalhub.engine.providers.provider import Reply
from evalhub.engine.proxy.failures import Failure
from evalhub.engine.proxy.fields import Json, optional, read_each, required, unsupported
from evalhub.engine.proxy.openai_wire import (
    OpenAIWire,
    custom_arguments,
    custom_input,
    is_cut_off,
    is_declined,
    read_role,
    write_usage,
)
from evalhub.engine.proxy.wire import event

SEEDS = 2**31


class ChatWire(OpenAIWire):
    def read(self) -> None:
        body = self.body
        if optional(body, "n", int) > 1:
            raise unsupported(f"n = {body['n']}", "Make one call for each reply.")
        if body.get("audio") or "audio" in optional(body, "modalities", list):
            raise unsupported("a request for audio", "Ask for text.")
        if body.get("web_search_options") is not None:
            self.remove_tool("web_search")
        read_each(body, "messages", self._read_message)
        read_each(body, "tools", self._read_tool)
        read_each(body, "functions", lambda function: self.add_function(function, required(function, "name", str)))
        self.read_tool_choice("function_call" if body.get("functions") else "tool_choice")
        if body.get("functions"):
            self.call.tool_use = self.call.tool_use._replace(parallel=False)
        self.read_top_logprobs()
        self._streams_usage = bool(optional(body, "stream_options", dict).get("include_usage"))
        stop = body.get("stop") or None
        self.set_params(
            max_tokens=body.get("max_completion_tokens") or body.get("max_tokens"),
            temperature=body.get("temperature"),
            top_p=body.get("top_p"),
            seed=None if body.get("seed") is None else required(body, "seed", int) % SEEDS,
            stop=[stop] if isinstance(stop, str) else stop,
            reasoning_effort=body.get("reasoning_effort"),
            logprobs=body.get("logprobs"),
            json_schema=self.read_schema(optional(body, "response_format", dict)),
        )

    def _read_message(self, item: Json) -> None:
        messages = self.call.messages
        role = "tool" if item.get("role") in ("tool", "function") else read_role(item)
        message = Message(role, parts=self.parts(item, "content", role))
        if item["role"] == "tool":
            message.tool_call_id = required(item, "tool_call_id", str)
        elif role == "tool":
            message.tool_call_id = messages[-1].tool_calls[0].id if messages and messages[-1].tool_calls else ""
        elif role == "assistant":
            message.parts = message.parts or self.parts(item, "refusal", role)
            message.reasoning = optional(item, "reasoning_content", str)
            read_each(item, "tool_calls", lambda call: message.tool_calls.append(_read_call(call)))
            if function := optional(item, "function_call", dict):
                called = required(function, "name", str), optional(function, "arguments", str)
                message.tool_calls.append(ToolCall(self.memory.call_ids.get(called, f"call_{len(messages)}"), *called))
        messages.append(message)

    def read_part(self, part: Json, role: str) -> Part:
        kind = part.get("type")
        if kind == "refusal":
            return required(part, "refusal", str)
        if kind == "image_url":
            url = part.get("image_url")
            return self.image(url if isinstance(url, str) else required(required(part, kind, dict), "url", str), role)
        if kind == "file" and (address := optional(required(part, kind, dict), "file_id", str)):
            return self.remote("file", address)
        return self.unsendable(kind, role)

    def _read_tool(self, tool: Json) -> None:
        kind = optional(tool, "type", str) or "function"
        if kind in ("function", "custom"):
            add = self.add_function if kind == "function" else self.add_custom_tool
            add(declared := required(tool, kind, dict), required(declared, "name", str))
        else:
            self.remove_tool(kind)

    def whole(self, reply: Reply) -> Json:
        choice = {"index": 0, "message": self._message(reply), "finish_reason": self._finish_reason(reply)}
        logprobs = {"content": tokens, "refusal": None} if (tokens := self.logprobs(reply)) else None
        usage = write_usage(reply.usage, "prompt_tokens", "completion_tokens")
        return self._head("chat.completion") | {"choices": [choice | {"logprobs": logprobs}], "usage": usage}

    def _head(self, kind: str) -> Json:
        return {"id": f"chatcmpl-{self.id}", "object": kind, "created": self.created, "model": self.call.model}

    def _message(self, reply: Reply) -> Json:
        said, calls = reply.message, reply.message.tool_calls
        message: Json = {"role": "assistant", "content": said.content or (None if calls else ""), "refusal": None}
        if is_declined(reply):
            message |= {"content": None, "refusal": said.content}
        if said.reasoning:
            message["reasoning_content"] = said.reasoning
        if calls and self.body.get("functions"):
            message["function_call"] = function = self._write_call(calls[0])["function"]
            self.memory.call_ids[function["name"], function["arguments"]] = calls[0].id
        elif calls:
            message["tool_calls"] = list(map(self._write_call, calls))
        return message

    def _write_call(self, call: ToolCall) -> Json:
        if call.name in self.custom_tools:
            return {"id": call.id, "type": "custom", "custom": {"name": call.name, "input": custom_input(call)}}
        return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments or "{}"}}

    def _finish_reason(self, reply: Reply) -> str:
        if is_cut_off(reply):
            return "length"
        if reply.stop_reason == "refusal" and not is_declined(reply):
            return "content_filter"
        if reply.message.tool_calls:
            return "function_call" if self.body.get("functions") else "tool_calls"
        return "stop"

    def events(self, reply: Reply) -> Iterator[str]:
        whole, head = self.whole(reply), self._head("chat.completion.chunk")
        [choice] = whole["choices"]
        message = choice["message"]

        def chunk(delta: Json, **ending: object) -> str:
            return event(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None, **ending}]})

        yield chunk({"role": "assistant", "content": None if message["content"] is None else ""})
        for key in ("reasoning_content", "content", "refusal", "function_call"):
            if message.get(key):
                yield chunk({key: message[key]}, logprobs=choice["logprobs"] if key == "content" else None)
        for index, call in enumerate(message.get("tool_calls", ())):
            yield chunk({"tool_calls": [{"index": index, **call}]})
        yield chunk({}, finish_reason=choice["finish_reason"])
        if self._streams_usage:
            yield event(head | {"choices": [], "usage": whole["usage"]})
        yield "data: [DONE]\n\n"

    def error_events(self, failure: Failure) -> list[str]:
        return [event(self.error(failure))]


def _read_call(call: Json) -> ToolCall:
    if custom := optional(call, "custom", dict):
        return ToolCall(required(call, "id", str), required(custom, "name", str), custom_arguments(custom))
    function = required(call, "function", dict)
    return ToolCall(required(call, "id", str), required(function, "name", str), optional(function, "arguments", str))
