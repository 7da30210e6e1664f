"""Anthropic's Messages, as an agent speaks it to the proxy."""

from collections.abc import Iterator

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message, Part, ToolCall
from evalhub.engine.core.text import dumps
from evalhub.engine.providers.provider import Reply, arguments_or
from evalhub.engine.proxy.client_tools import CLIENT_TOOLS
from evalhub.engine.proxy.failures import FULL_CONTEXT, Failure
from evalhub.engine.proxy.fields import Json, optional, quoted, read_each, required, unsupported
from evalhub.engine.proxy.wire import Wire, add_part, event

SIGNATURE = "ZXZhbGh1Yg=="
"""Stands for a thinking block's signature. The real one stays with the recorded reply, and goes back from there."""
_BILLING_BLOCK = "x-anthropic-billing-header:"
_SCREEN_TOOLS = ("computer", "browser")
_PROVIDER_BLOCKS = ("_tool_use", "_tool_result", "mcp_tool_listing", "container_upload")
_CHOICES = {"auto": "auto", "none": "none", "any": "required", "tool": "required"}
_STOP_REASONS = {
    "length": "max_tokens",
    "refusal": "refusal",
    "context_overflow": "model_context_window_exceeded",
    "bad_schema": "schema_enforcement_failed",
}
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 404: "not_found_error", 413: "request_too_large"}


class MessagesWire(Wire):
    keep_alive = event({"type": "ping"})

    def read(self) -> None:
        body, call = self.body, self.call
        for name in ("thread", "compaction"):
            if body.get(name):
                raise unsupported(f'"{name}"', "Send the whole conversation in each request.")
        read_each(body, "mcp_servers", lambda server: self.remove_tool(f"{optional(server, 'name', str)} (MCP)"))
        read_each(body, "tools", self._read_tool)
        if parts := self.parts(body, "system", "system"):
            call.messages.append(Message("system", parts=parts))
        call.caches_system, call.caches_messages = call.caches_messages, bool(body.get("cache_control"))
        read_each(body, "messages", self._read_message)
        if call.messages and call.messages[-1].role == "assistant":
            self.note("The call ends with the start of a reply, which only some models go on from.")
        choice = optional(body, "tool_choice", dict)
        kind, is_parallel = optional(choice, "type", str) or "auto", not choice.get("disable_parallel_tool_use")
        self.choose_tools(
            _CHOICES.get(kind, kind), required(choice, "name", str) if kind == "tool" else "", is_parallel
        )
        output, thinking = optional(body, "output_config", dict), optional(body, "thinking", dict)
        form = optional(output, "format", dict) or optional(body, "output_format", dict)
        mode = thinking.get("type")
        self._shows_thinking = mode not in (None, "disabled")
        effort = output.get("effort") or ("high" if mode == "adaptive" else None)
        self.set_params(
            max_tokens=body.get("max_tokens"),
            temperature=body.get("temperature"),
            top_p=body.get("top_p"),
            stop=body.get("stop_sequences") or None,
            reasoning_effort="none" if mode in ("disabled", "between_tools") else effort,
            thinking_budget=thinking.get("budget_tokens"),
            json_schema=required(form, "schema", dict) if form else None,
        )

    def _read_tool(self, tool: Json) -> None:
        self.call.caches_messages |= bool(tool.get("cache_control"))
        kind = optional(tool, "type", str) or "custom"
        if kind == "custom":
            description, schema = optional(tool, "description", str), required(tool, "input_schema", dict)
            self.add_tool(required(tool, "name", str), description, schema, optional(tool, "strict", bool))
        elif known := CLIENT_TOOLS.get(kind.rpartition("_")[0]):
            self.add_tool(required(tool, "name", str), *known)
        elif kind.startswith(_SCREEN_TOOLS):
            raise unsupported(f"the tool {quoted(kind)}", "Declare it with an input_schema of your own.")
        else:
            self.remove_tool(kind)

    def _read_message(self, item: Json) -> None:
        if (role := item.get("role")) not in ("user", "assistant", "system"):
            raise InputError(f'"role" should be one of user, assistant, system, and is {quoted(role)}.')
        messages, message = self.call.messages, Message(role)
        count = len(messages)
        if isinstance(item.get("content"), str):
            message.content = item["content"]
        else:
            read_each(item, "content", lambda block: self._read_block(block, message))
        if message.parts or message.tool_calls or (len(messages) == count and role != "system"):
            messages.append(message)

    def _read_block(self, block: Json, message: Message) -> None:
        """Add a block to its message. A tool's result is a message of its own, which comes before that one."""
        kind = required(block, "type", str)
        if kind == "tool_use":
            arguments = dumps(optional(block, "input", dict))
            message.tool_calls.append(ToolCall(required(block, "id", str), required(block, "name", str), arguments))
        elif kind == "tool_result":
            self.call.caches_messages |= bool(block.get("cache_control"))
            result = Message("tool", parts=self.parts(block, "content", "tool"), is_error=bool(block.get("is_error")))
            result.tool_call_id = required(block, "tool_use_id", str)
            self.call.messages.append(result)
        elif kind == "thinking":
            message.reasoning = "\n\n".join(filter(None, (message.reasoning, optional(block, kind, str))))
        elif kind.endswith(_PROVIDER_BLOCKS):
            self.note("Earlier calls to tools that run at the provider were removed.")
        elif kind in ("tool_addition", "tool_removal"):
            self._change_tools(kind, required(block, "tool", dict))
        elif kind != "redacted_thinking":
            add_part(message.parts, self.part(block, message.role))

    def _change_tools(self, kind: str, tool: Json) -> None:
        """Every declared tool is on offer from the start, so only a new definition changes anything."""
        if kind == "tool_addition" and (definition := optional(tool, "definition", dict)):
            self._read_tool(definition)
        elif kind == "tool_removal":
            self.note("A tool that the agent withdrew during the conversation stayed on offer.")

    def part(self, part: Json, role: str) -> Part:
        self.call.caches_messages |= bool(part.get("cache_control"))
        read = super().part(part, role)
        # Claude Code's block for Anthropic's accounts is no part of the prompt, and may differ in every call.
        return "" if role == "system" and isinstance(read, str) and read.startswith(_BILLING_BLOCK) else read

    def read_part(self, part: Json, role: str) -> Part:
        kind = part.get("type")
        if kind == "tool_reference":
            return f"The tool {required(part, 'tool_name', str)} is available."
        if kind == "search_result":
            return self._titled(part, optional(part, "source", str), *self.parts(part, "content", role))
        if kind not in ("image", "document"):
            return self.unsendable(kind, role)
        source = required(part, "source", dict)
        if (origin := source.get("type")) in ("url", "file"):
            address = optional(source, "url", str) or optional(source, "file_id", str)
            return self.remote("image" if kind == "image" else "file", address)
        if kind == "image":
            return self.image(
                f"data:{optional(source, 'media_type', str)};base64,{required(source, 'data', str)}", role
            )
        if origin in ("text", "content"):
            text = self.parts(source, "data" if origin == "text" else "content", role)
            return self._titled(part, optional(part, "context", str), *text)
        return self.unsendable(source.get("media_type") or kind, role)

    def _titled(self, part: Json, *lines: Part) -> str:
        """A document or a search result, as text."""
        if optional(part, "citations", dict).get("enabled"):
            self.note("The agent asked for citations, and the reply has none.")
        if not all(isinstance(line, str) for line in lines):
            self.note("The images inside a document were removed.")
        return "\n".join(line for line in (optional(part, "title", str), *lines) if line and isinstance(line, str))

    def whole(self, reply: Reply) -> Json:
        said, blocks = reply.message, []
        if said.reasoning and self._shows_thinking:  # a program that asked for none reads its text from the first block
            blocks.append({"type": "thinking", "thinking": said.reasoning, "signature": SIGNATURE})
        if said.content or not said.tool_calls:
            blocks.append({"type": "text", "text": said.content})
        for call in said.tool_calls:
            blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_or(call, {})})
        usual = "tool_use" if said.tool_calls else "stop_sequence" if reply.stop_text else "end_turn"
        stop_reason = _STOP_REASONS.get(reply.stop_reason, usual)
        fresh, read, written, output, reasoning = (count or 0 for count in reply.usage)
        return {
            "id": f"msg_{self.id}",
            "type": "message",
            "role": "assistant",
            "model": self.call.model,
            "content": blocks,
            "stop_reason": stop_reason,
            "stop_sequence": reply.stop_text if stop_reason == "stop_sequence" else None,
            "usage": {
                "input_tokens": fresh,
                "cache_read_input_tokens": read,
                "cache_creation_input_tokens": written,
                "output_tokens": output,
                "output_tokens_details": {"thinking_tokens": reasoning},
            },
        }

    def events(self, reply: Reply) -> Iterator[str]:
        whole = self.whole(reply)
        usage, ending = whole["usage"], {key: whole[key] for key in ("stop_reason", "stop_sequence")}
        so_far = usage | {"output_tokens": 0, "output_tokens_details": {"thinking_tokens": 0}}
        start: Json = whole | dict.fromkeys(ending) | {"content": [], "usage": so_far}
        yield event({"type": "message_start", "message": start})
        for index, block in enumerate(whole["content"]):
            if block["type"] == "tool_use":
                empty: Json = {"input": {}}
                deltas = [{"type": "input_json_delta", "partial_json": dumps(block["input"])}]
            else:
                empty = {key: "" for key in block if key != "type"}
                deltas = [{"type": f"{key}_delta", key: block[key]} for key in empty]
            yield event({"type": "content_block_start", "index": index, "content_block": block | empty})
            yield from (event({"type": "content_block_delta", "index": index, "delta": delta}) for delta in deltas)
            yield event({"type": "content_block_stop", "index": index})
        yield event({"type": "message_delta", "delta": ending, "usage": usage})
        yield event({"type": "message_stop"})

    @classmethod
    def error(cls, failure: Failure) -> Json:
        # Agents know a full context by these words alone.
        message = f"prompt is too long: {failure.message}" if failure.code == FULL_CONTEXT else failure.message
        kind = _ERROR_TYPES.get(failure.status, "api_error" if failure.status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}

    def error_events(self, failure: Failure) -> list[str]:
        return [event(self.error(failure))]
