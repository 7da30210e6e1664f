"""What the wire formats share. A `Wire` is one request in one of them: it reads the call, and writes the reply."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, get_args

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Part, Tool
from evalhub.engine.core.text import dumps, shorten
from evalhub.engine.formats.traces.images import read_image
from evalhub.engine.providers.provider import Reply, ToolUse
from evalhub.engine.providers.spec import Effort, Params
from evalhub.engine.proxy.call import Call
from evalhub.engine.proxy.failures import Failure
from evalhub.engine.proxy.fields import Json, optional, quoted, read_each, required, unsupported
from evalhub.engine.proxy.stored_responses import StoredResponses

LEAST_TOP_P = 1e-6
"""Stands for a top_p of 0, which only some servers take. Both leave the likeliest token alone."""
_UNSENT_SETTINGS = ("frequency_penalty", "presence_penalty", "logit_bias", "top_k", "verbosity", "context_management")


@dataclass(slots=True)
class Memory:
    """What a rollout's later requests may refer to."""

    responses: StoredResponses = field(default_factory=StoredResponses)
    call_ids: dict[tuple[str, str], str] = field(default_factory=dict)
    """By name and arguments, the id of each call that went out as a `function_call`, which has no place for one."""
    images: dict[str, Image] = field(default_factory=dict)
    """By data URL, so that an image which every request repeats is checked and held once."""


class Wire(ABC):
    keep_alive: ClassVar[str] = ": keep-alive\n\n"

    def __init__(self, body: Json, memory: Memory) -> None:
        self.body, self.memory = body, memory
        self.call = Call(model=optional(body, "model", str))
        self.streams = optional(body, "stream", bool)
        self.id, self.created = "", 0
        """The reply's. The server sets them, so that a retry gets the same."""
        self._strict_tools: list[str] = []
        self.read()
        if not self.call.messages:
            raise InputError("The request has no messages.")
        for name in _UNSENT_SETTINGS:
            if body.get(name):
                self.note(f"The agent's setting {name} was not sent.")

    @abstractmethod
    def read(self) -> None:
        """Fill in `call` from `body`. Raises `InputError` for what is malformed, or cannot be passed on."""

    @abstractmethod
    def read_part(self, part: Json, role: str) -> Part:
        """A part of a message's content, other than plain text."""

    @abstractmethod
    def whole(self, reply: Reply) -> Json:
        """The body of an unstreamed reply."""

    @abstractmethod
    def events(self, reply: Reply) -> Iterable[str]:
        """The server-sent events of a streamed one."""

    @classmethod
    @abstractmethod
    def error(cls, failure: Failure) -> Json:
        """The body of an error."""

    @classmethod
    def status(cls, failure: Failure) -> int:
        return failure.status

    @abstractmethod
    def error_events(self, failure: Failure) -> Iterable[str]:
        """The events that end a stream which has already begun."""

    def waiting(self) -> str:
        """What a stream is sent while there is no reply."""
        return self.keep_alive

    def note(self, sentence: str) -> None:
        if sentence not in self.call.notes:
            self.call.notes.append(sentence)

    def parts(self, source: Json, key: str, role: str) -> list[Part]:
        """A message's content, which is a text or a list of parts. Neighbouring texts become lines of one."""
        if (content := source.get(key)) is None or type(content) is str:
            return [content] if content else []
        parts: list[Part] = []
        read_each(source, key, lambda part: add_part(parts, self.part(part, role)))
        return parts

    def part(self, part: Json, role: str) -> Part:
        if part.get("type") in ("text", "input_text", "output_text"):
            return required(part, "text", str)
        return self.read_part(part, role)

    def image(self, url: str, role: str) -> Part:
        """The image in a data URL. Any other address is a way out of a sandbox, so it is removed."""
        if not url.startswith("data:"):
            return self.remote("image", url)
        with suppress(ValueError):
            if url not in self.memory.images and isinstance(image := read_image(url), Image) and image.size:
                self.memory.images[url] = image
        if url not in self.memory.images and role != "tool":
            raise InputError("The image should be a whole PNG, JPEG, GIF or WebP file, in base64.")
        return self.memory.images.get(url) or self.unsendable("unreadable image", role)

    def remote(self, what: str, address: str) -> str:
        """The mark that stands for an image or a file that is not in the request."""
        place = address.partition("?")[0].rpartition("@")[2]  # without a signature or a password
        self.note(f"The remote {what} {shorten(place)} was removed, and was not opened.")
        return f"[{what} removed]"

    def unsendable(self, kind: Any, role: str) -> str:
        """Refuse a part such as audio or a PDF. One in a tool's result is removed, so the agent can go on."""
        if role != "tool":
            raise unsupported(f"content of the type {quoted(kind)}", "Send text, or an image in base64.")
        self.note(f"Content of the type {quoted(kind)} was removed from a tool's result.")
        return "[content removed]"

    def add_tool(self, name: str, description: str, schema: Json, is_strict: bool = False) -> None:
        self.call.tools.append(Tool(name, description, schema) if schema else Tool(name, description))
        if is_strict:
            self._strict_tools.append(name)

    def remove_tool(self, kind: str) -> None:
        self.note(f"The tool {shorten(kind, 60)} runs at the provider, and was removed.")

    def choose_tools(self, choice: Any, name: str, is_parallel: bool) -> None:
        """Say how the tools, which have all been added, may be used."""
        if choice not in ("auto", "none", "required"):
            raise InputError(f'"tool_choice" should be auto, none, required or a tool, and is {quoted(choice)}.')
        self.call.tools = list({tool.name: tool for tool in self.call.tools}.values())
        if choice == "required" and not any(tool.name == name or not name for tool in self.call.tools):
            wanted = f"the tool {quoted(name)}" if name else "a tool"
            raise InputError(
                f'"tool_choice" requires {wanted}, but none such is on offer. A provider\'s own are removed.'
            )
        if self.call.tools:
            self.call.tool_use = ToolUse(choice, name, is_parallel, tuple(self._strict_tools))

    def set_params(self, **settings: Any) -> None:
        if (effort := settings["reasoning_effort"]) not in (None, *get_args(Effort)):
            self.note(f"The agent's reasoning effort {quoted(effort)} is not known, and was not sent.")
            del settings["reasoning_effort"]
        if settings["top_p"] == 0:
            settings["top_p"] = LEAST_TOP_P
        self.call.params = Params.parse({name: value for name, value in settings.items() if value is not None})


def add_part(parts: list[Part], part: Part) -> None:
    if isinstance(part, str) and part and parts and isinstance(parts[-1], str):
        parts[-1] += f"\n{part}"
    elif part:
        parts.append(part)


def event(data: Json) -> str:
    """A server-sent event, named by its type if it has one."""
    name = f"event: {data['type']}\n" if "type" in data else ""
    # Some readers also end a line at these three, which JSON leaves as they are.
    text = dumps(data).replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    return f"{name}data: {text}\n\n"
