"""What Chat Completions and Responses share: tools, reply formats, token counts and errors."""

from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import ToolCall
from evalhub.engine.core.text import dumps
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.provider import Reply, arguments_or
from evalhub.engine.proxy.failures import FULL_CONTEXT, Failure
from evalhub.engine.proxy.fields import Json, optional, quoted, read_each, required, unsupported
from evalhub.engine.proxy.wire import Memory, Wire

ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}
MAX_TOP_LOGPROBS = 20
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error"}
_FREE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
# Agents know a full context by its code, or by one of these two sentences.
_FULL_CONTEXT = "This model's maximum context length is exceeded. Your input exceeds the context window of this model."


class OpenAIWire(Wire):
    def __init__(self, body: Json, memory: Memory) -> None:
        self.custom_tools: set[str] = set()
        """The tools that take free text. The model is offered each as a function with the one argument `input`."""
        super().__init__(body, memory)

    def add_function(self, function: Json, name: str) -> None:
        description, schema = optional(function, "description", str), optional(function, "parameters", dict)
        self.add_tool(name, description, schema, optional(function, "strict", bool))

    def add_custom_tool(self, tool: Json, name: str) -> None:
        description, form = optional(tool, "description", str), optional(tool, "format", dict)
        description += '\n\nPut the whole of its free-form input, as it is, in the argument "input".'
        if grammar := optional(optional(form, "grammar", dict) or form, "definition", str):
            description += f" It must match this grammar:\n{grammar}"
        self.custom_tools.add(name)
        self.add_tool(name, description.lstrip(), _FREE_TEXT)

    def read_tool_choice(self, key: str = "tool_choice") -> None:
        choice: Any = self.body.get(key) or "auto"
        name = ""
        if isinstance(choice, dict) and choice.get("type") == "allowed_tools":
            allowed = optional(choice, "allowed_tools", dict) or choice
            names: set[str] = set()
            read_each(allowed, "tools", lambda tool: names.add(self.chosen_name(tool)))
            self.call.tools = [tool for tool in self.call.tools if tool.name in names]
            choice = allowed.get("mode")
        elif isinstance(choice, dict):
            choice, name = "required", self.chosen_name(choice)
        self.choose_tools(choice, name, self.body.get("parallel_tool_calls") is not False)

    def chosen_name(self, choice: Json) -> str:
        named = optional(choice, "function", dict) or optional(choice, "custom", dict) or choice
        return optional(named, "name", str) or required(choice, "type", str)

    def read_schema(self, form: Json) -> Json | None:
        """The schema that a `response_format` or a `text.format` asks for."""
        kind = form.get("type", "text")
        if kind == "json_schema":
            return required(optional(form, "json_schema", dict) or form, "schema", dict)
        if kind not in ("text", "json_object"):
            raise unsupported(f"a reply format of the type {quoted(kind)}", "Use json_schema, json_object or text.")
        self.call.json_mode = kind == "json_object"
        return {"type": "object"} if self.call.json_mode else None

    def read_top_logprobs(self) -> None:
        self.call.top_logprobs = count = optional(self.body, "top_logprobs", int)
        if not 0 <= count <= MAX_TOP_LOGPROBS:
            raise InputError(f'"top_logprobs" should be from 0 to {MAX_TOP_LOGPROBS}, and is {count}.')

    def logprobs(self, reply: Reply) -> list[Json]:
        """Each token with its logprob, if the agent asked for that and the model gives it."""
        tokens = (reply.logprobs or []) if self.call.params.logprobs else []
        entries: list[Json] = [_logprob(*token) | {"top_logprobs": []} for token in tokens]
        for entry, (_, likeliest) in zip(entries, reply.top_logprobs, strict=False):
            ranked = sorted(likeliest.items(), key=lambda pair: -pair[1])
            entry["top_logprobs"] = [_logprob(*pair) for pair in ranked[: self.call.top_logprobs]]
        return entries

    @classmethod
    def error(cls, failure: Failure) -> Json:
        message = _FULL_CONTEXT if failure.code == FULL_CONTEXT else failure.message
        kind = _ERROR_TYPES.get(failure.status, "server_error" if failure.status >= 500 else "invalid_request_error")
        return {"error": {"message": message, "type": kind, "param": None, "code": failure.code}}


def _logprob(token: str, logprob: float) -> Json:
    return {"token": token, "logprob": logprob, "bytes": list(token.encode())}


def read_role(message: Json) -> str:
    if (role := required(message, "role", str)) not in ROLES:
        raise InputError(f'"role" should be one of {", ".join(ROLES)}, and is {quoted(role)}.')
    return ROLES[role]


def custom_arguments(call: Json) -> str:
    return dumps({"input": required(call, "input", str)})


def custom_input(call: ToolCall) -> str:
    """The free text of a call to a custom tool. If the model did not wrap it as asked, it is all that it wrote."""
    text: Any = arguments_or(call, {}).get("input")
    return text if isinstance(text, str) else call.arguments


def is_declined(reply: Reply) -> bool:
    """Whether a reply's text is the model's own refusal, as opposed to what a content filter let through."""
    return reply.stop_reason == "refusal" and not reply.refusal and bool(reply.message.content)


def is_cut_off(reply: Reply) -> bool:
    return reply.stop_reason in ("length", "context_overflow")


def write_usage(usage: Usage, input_name: str, output_name: str) -> Json:
    """Token counts, with the cached ones inside the input. Clients add them up, so an unknown one is 0 here."""
    fresh, read, written, output, reasoning = (count or 0 for count in usage)
    return {
        input_name: fresh + read + written,
        output_name: output,
        "total_tokens": fresh + read + written + output,
        f"{input_name}_details": {"cached_tokens": read, "cache_write_tokens": written},
        f"{output_name}_details": {"reasoning_tokens": reasoning},
    }
