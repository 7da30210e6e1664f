"""OpenAI's Responses API, as an agent speaks it to the proxy."""

from collections.abc import Iterator
from itertools import count

from evalhub.engine.core.messages import Message, Part, ToolCall
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.traces.loose import dig
from evalhub.engine.providers.provider import Reply
from evalhub.engine.proxy.failures import Failure
from evalhub.engine.proxy.fields import Json, optional, quoted, read_each, required, unsupported
from evalhub.engine.proxy.openai_wire import (
    OpenAIWire,
    custom_arguments,
    custom_input,
    is_cut_off,
    is_declined,
    read_role,
    write_usage,
)
from evalhub.engine.proxy.wire import Memory, add_part, event

ENCRYPTED = "evalhub"
"""Stands for encrypted reasoning. The real one stays with the recorded reply, and goes back from there."""
_CLIENT_TOOLS = ("computer", "computer_use_preview", "local_shell", "shell", "apply_patch")
_PROVIDER_ITEMS = (
    "web_search",
    "file_search",
    "code_interpreter",
    "image_generation",
    "mcp_",
    "tool_search",
    "program",
)
_KEPT_AT_PROVIDER = {
    "background": "Wait for the reply, or stream it.",
    "conversation": "Use previous_response_id, or send the whole input.",
    "prompt": "Send its text as instructions.",
}
_ECHOED = ("instructions", "max_output_tokens", "metadata", "previous_response_id", "temperature", "top_p", "text")
_STREAMED = {
    "function_call": ("arguments", "response.function_call_arguments"),
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
}


class ResponsesWire(OpenAIWire):
    def __init__(self, body: Json, memory: Memory) -> None:
        self._namespaced: dict[str, Json] = {}
        """By the name that the model is given, the namespace and own name of each tool in a namespace."""
        self._turn: Message | None = None
        """The assistant's turn that the last item belonged to. One turn comes as several items."""
        self._numbers, self._has_begun = count(), False
        super().__init__(body, memory)

    def read(self) -> None:
        body, messages = self.body, self.call.messages
        for name, way_out in _KEPT_AT_PROVIDER.items():
            if body.get(name):
                raise unsupported(f'"{name}"', way_out)
        if instructions := optional(body, "instructions", str):
            messages.append(Message("system", instructions))
        read_each(body, "tools", self._read_tool)
        if previous := optional(body, "previous_response_id", str):
            sent, output = self.memory.responses.conversation(previous)
            messages += sent
            read_each({"output": output}, "output", self._read_item)
            self._turn = None
        if isinstance(body.get("input"), str):
            messages.append(Message("user", body["input"]))
        else:
            read_each(body, "input", self._read_item)
        self._sent = messages[bool(instructions) :]
        self.read_tool_choice()
        self.read_top_logprobs()
        reasoning, included = optional(body, "reasoning", dict), optional(body, "include", list)
        self._shows_reasoning = bool(reasoning) or "reasoning.encrypted_content" in included
        self.set_params(
            max_tokens=body.get("max_output_tokens"),
            temperature=body.get("temperature"),
            top_p=body.get("top_p"),
            reasoning_effort=reasoning.get("effort"),
            logprobs=bool(self.call.top_logprobs) or "message.output_text.logprobs" in included,
            json_schema=self.read_schema(optional(optional(body, "text", dict), "format", dict)),
        )

    def _read_tool(self, tool: Json, namespace: str = "") -> None:
        kind = required(tool, "type", str)
        if kind in ("function", "custom"):
            add = self.add_function if kind == "function" else self.add_custom_tool
            add(tool, name := _full_name(tool, namespace))
            if namespace:
                self._namespaced[name] = {"namespace": namespace, "name": tool["name"]}
        elif kind == "namespace":
            first = len(self.call.tools)
            read_each(tool, "tools", lambda member: self._read_tool(member, required(tool, "name", str)))
            if (about := optional(tool, "description", str)) and self.call.tools[first:]:
                self.call.tools[first].description += f"\n\nAbout all the tools of {tool['name']}: {about}"
        elif kind in _CLIENT_TOOLS and not as_text(dig(tool, "environment", "type")).startswith("container"):
            raise unsupported(f"the tool {quoted(kind)}", "Declare it as a function or a custom tool.")
        else:
            self.remove_tool(kind)

    def chosen_name(self, choice: Json) -> str:
        return _full_name(choice) if choice.get("namespace") else super().chosen_name(choice)

    def _read_item(self, item: Json) -> None:
        kind = optional(item, "type", str) or ("message" if "role" in item or "id" not in item else "item_reference")
        if kind == "message":
            self._read_message(item)
        elif kind in ("function_call", "custom_tool_call"):
            arguments = optional(item, "arguments", str) if kind == "function_call" else custom_arguments(item)
            self._assistant().tool_calls.append(ToolCall(required(item, "call_id", str), _full_name(item), arguments))
        elif kind in ("function_call_output", "custom_tool_call_output"):
            parts = self.parts(item, "output", "tool")
            self._add(Message("tool", parts=parts, tool_call_id=required(item, "call_id", str)))
        elif kind == "reasoning":
            thoughts: list[Json] = []
            turn = self._assistant()
            read_each(item, "content" if item.get("content") else "summary", thoughts.append)
            turn.reasoning = "\n\n".join(filter(None, [turn.reasoning, *(optional(x, "text", str) for x in thoughts)]))
        elif kind == "item_reference":
            self._read_item(self.memory.responses.item(required(item, "id", str)))
        elif kind == "additional_tools":
            read_each(item, "tools", self._read_tool)
        elif kind.startswith(_PROVIDER_ITEMS):
            self.note("Earlier calls to tools that run at the provider were removed.")
        else:
            raise unsupported(f"an item of the type {quoted(kind)}")

    def _read_message(self, item: Json) -> None:
        parts = self.parts(item, "content", role := read_role(item))
        if role != "assistant":
            self._add(Message(role, parts=parts))
            return
        turn = self._assistant()
        for part in parts:
            add_part(turn.parts, part)

    def _add(self, message: Message) -> None:
        self._turn = None
        self.call.messages.append(message)

    def _assistant(self) -> Message:
        if not self._turn:
            self._turn = Message("assistant")
            self.call.messages.append(self._turn)
        return self._turn

    def read_part(self, part: Json, role: str) -> Part:
        kind = part.get("type")
        if kind == "refusal":
            return required(part, "refusal", str)
        if kind == "input_image":
            return self.image(optional(part, "file_id", str) or required(part, "image_url", str), role)
        if kind == "input_file" and (address := optional(part, "file_url", str) or optional(part, "file_id", str)):
            return self.remote("file", address)
        return self.unsendable(kind, role)

    def _response(self, status: str) -> Json:
        body = self.body
        return {
            "id": f"resp_{self.id}",
            "object": "response",
            "created_at": self.created,
            "model": self.call.model,
            "status": status,
            "output": [],
            "error": None,
            "incomplete_details": None,
            "usage": None,
            "tools": body.get("tools") or [],
            "tool_choice": body.get("tool_choice") or "auto",
            "parallel_tool_calls": body.get("parallel_tool_calls") is not False,
            **{name: body.get(name) for name in _ECHOED},
        }

    def whole(self, reply: Reply) -> Json:
        is_filtered = reply.stop_reason == "refusal" and not is_declined(reply)
        reason = "max_output_tokens" if is_cut_off(reply) else "content_filter" if is_filtered else ""
        response = self._response("incomplete" if reason else "completed")
        response["incomplete_details"] = {"reason": reason} if reason else None
        response["output"] = list(self._output(reply, response["status"]))
        response["usage"] = write_usage(reply.usage, "input_tokens", "output_tokens")
        if self.body.get("store") is not False:
            self.memory.responses.add(response["id"], self._sent, response["output"])
        return response

    def _output(self, reply: Reply, status: str) -> Iterator[Json]:
        said = reply.message
        if said.reasoning and self._shows_reasoning:  # a program that asked for none reads its text from the first item
            summary = [{"type": "summary_text", "text": said.reasoning}]
            yield {"type": "reasoning", "id": f"rs_{self.id}", "summary": summary, "encrypted_content": ENCRYPTED}
        if said.content or not said.tool_calls:
            part: Json = {"type": "output_text", "text": said.content, "annotations": []}
            part["logprobs"] = self.logprobs(reply)
            content = [{"type": "refusal", "refusal": said.content} if is_declined(reply) else part]
            yield {"type": "message", "id": f"msg_{self.id}", "role": "assistant", "status": status, "content": content}
        for index, call in enumerate(said.tool_calls):
            item = {"call_id": call.id, "name": call.name, "status": status} | self._namespaced.get(call.name, {})
            if call.name in self.custom_tools:
                yield {"type": "custom_tool_call", "id": f"ctc_{self.id}{index}", "input": custom_input(call), **item}
            else:
                yield {
                    "type": "function_call",
                    "id": f"fc_{self.id}{index}",
                    "arguments": call.arguments or "{}",
                    **item,
                }

    def _event(self, kind: str, **fields: object) -> str:
        return event({"type": kind, "sequence_number": next(self._numbers), **fields})

    def waiting(self) -> str:
        # Codex times a stream by its events, and a comment is none.
        return self._opening() or self._event("response.in_progress", response=self._response("in_progress"))

    def _opening(self) -> str:
        kinds, self._has_begun = () if self._has_begun else ("response.created", "response.in_progress"), True
        return "".join(self._event(kind, response=self._response("in_progress")) for kind in kinds)

    def events(self, reply: Reply) -> Iterator[str]:
        response = self.whole(reply)
        yield self._opening()
        for index, item in enumerate(response["output"]):
            yield from self._item_events(item, {"item_id": item["id"], "output_index": index})
            yield self._event("response.output_item.done", output_index=index, item=item)
        yield self._event(f"response.{response['status']}", response=response)

    def _item_events(self, item: Json, place: Json) -> Iterator[str]:
        def added(**empty: object) -> str:
            begun = item | empty | ({"status": "in_progress"} if "status" in item else {})
            return self._event("response.output_item.added", output_index=place["output_index"], item=begun)

        if item["type"] in _STREAMED:
            key, name = _STREAMED[item["type"]]
            yield added(**{key: ""})
            yield self._event(f"{name}.delta", **place, delta=item[key])
            yield self._event(f"{name}.done", **place, name=item["name"], **{key: item[key]})
            return
        if item["type"] == "reasoning":
            holder, part_name, text_name = "summary", "reasoning_summary_part", "reasoning_summary_text"
        else:
            holder, part_name, text_name = "content", "content_part", item["content"][0]["type"]
        [part], place = item[holder], place | {f"{holder}_index": 0}
        key, logprobs = "refusal" if "refusal" in part else "text", {"logprobs": part.get("logprobs", [])}
        yield added(**{holder: []})
        yield self._event(f"response.{part_name}.added", **place, part=part | {key: ""})
        yield self._event(f"response.{text_name}.delta", **place, **logprobs, delta=part[key])
        yield self._event(f"response.{text_name}.done", **place, **logprobs, **{key: part[key]})
        yield self._event(f"response.{part_name}.done", **place, part=part)

    @classmethod
    def status(cls, failure: Failure) -> int:
        return 400 if failure.status == 403 else failure.status  # Codex retries any other

    def error_events(self, failure: Failure) -> Iterator[str]:
        error = self.error(failure)["error"]
        yield self._opening()
        # The SDKs raise at the first of these, and Codex reads the second.
        yield self._event("error", error=error, code=error["code"], message=error["message"], param=None)
        yield self._event("response.failed", response=self._response("failed") | {"error": error})


def _full_name(tool: Json, namespace: str = "") -> str:
    """The name that the model knows a tool by. "functions" is the namespace of those that have no other."""
    name, namespace = required(tool, "name", str), namespace or optional(tool, "namespace", str)
    return f"{namespace.removesuffix('__')}__{name}" if namespace not in ("", "functions") else name
