"""What the hosted adapters share: when to stream, resending in a form that the server takes, and graded failures."""

import asyncio
import re
from abc import abstractmethod
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from evalhub.engine.core.errors import (
    ContextOverflowError,
    HaltError,
    InputError,
    ProviderError,
    RateLimitError,
    SilenceError,
)
from evalhub.engine.core.messages import Message, Tool, ToolCall
from evalhub.engine.core.text import as_text, loads
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.failures import BlockedError, MalformedCallError, NoRoomError, RejectedError
from evalhub.engine.providers.headers import read_headers
from evalhub.engine.providers.image_parts import ImageLimits, images_in, in_roles, size_of, within
from evalhub.engine.providers.keys import Vendor, key_variable, read_key, with_gateway
from evalhub.engine.providers.preferences import Preferences
from evalhub.engine.providers.provider import Provider, Reply, Request
from evalhub.engine.providers.sight import IF_IT_SEES, is_text_only, refuses_images
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.providers.streams import Assembler
from evalhub.engine.providers.tool_names import ToolNames
from evalhub.engine.providers.transport import Transport
from evalhub.engine.providers.truncation import CutPromptError, tokens_kept

# Above this, a reply may take longer than idle connections survive. Anthropic's SDK draws the line here too.
STREAM_ABOVE_TOKENS = 21_333
UNNAMED_CALL = "malformed_call"
"""The name of a rejected tool call in which none can be read. A call must have one to be sent back."""
NO_SCHEMA, NO_STREAM, NO_STREAM_USAGE, TIMED_OUT = "schema", "stream", "stream usage", "timed out"
GATEWAY, NO_STRICT_TOOLS = "gateway", "strict tools"
_STREAM = re.compile(r"\bstream(ing)?\b", re.IGNORECASE)
_CONTENT_FIELDS = ("messages", "input", "system", "tools")


class HostedProvider(Provider):
    sdk_name: ClassVar[str]
    client_class: ClassVar[str]
    path: str
    assembler: ClassVar[type[Assembler]]
    vendor: ClassVar[Vendor | None] = None
    image_roles: ClassVar[tuple[str, ...]] = ("user", "tool")
    """The roles whose messages the API lets have images."""
    image_limits: ClassVar[ImageLimits | None] = None
    transport: Transport

    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        self.spec = spec = with_gateway(spec) if self.vendor else spec
        self.timeout = timeout
        self.base_url = spec.base_url or (self.vendor.url if self.vendor else "")
        self.adjustments: dict[str, str] = {}
        """What the server turned out not to support, with the note that goes on each reply."""
        self._chosen_stream: bool | None = spec.options.extra_body.get("stream", spec.options.stream)
        self._preferences = Preferences(spec.label)
        self._may_cut_prompts = bool(spec.base_url)
        self._is_open = self._has_seen = False
        if spec.base_url_env:
            self.note(GATEWAY, f"was called through the gateway {spec.base_url}, from {spec.base_url_env}")

    @abstractmethod
    def build(self, request: Request, names: ToolNames) -> dict[str, Any]:
        """The request's body."""

    @abstractmethod
    def parse(self, payload: dict[str, Any], request: Request, names: ToolNames) -> Reply:
        """Read a reply's body."""

    @abstractmethod
    def read_usage(self, payload: dict[str, Any]) -> Usage:
        """The token counts in a body, which may be that of an error."""

    @abstractmethod
    def read_tier(self, payload: dict[str, Any]) -> str:
        """The service tier that a body names, or ""."""

    def adjust(self, rejection: RejectedError, request: Request, sent: dict[str, Any]) -> None:
        """Add to `adjustments` if a rejection names something that can be asked for in another way."""
        if sent.get("stream") and self._chosen_stream is None and _STREAM.search(str(rejection)):
            self.note(NO_STREAM, "refused to stream, so each reply was awaited whole")
        if request.tool_use.strict and "strict" in str(rejection).lower():
            self.note(NO_STRICT_TOOLS, "refused strict tools, so their arguments were not bound to their schemas")

    def strictness(self, tool: Tool, request: Request) -> dict[str, bool]:
        """The field that binds a tool's arguments to its schema, where that is asked for and can be had."""
        is_asked = tool.name in request.tool_use.strict and NO_STRICT_TOOLS not in self.adjustments
        return {"strict": True} if is_asked and is_closed(tool.parameters) else {}

    def note(self, adjustment: str, words: str) -> None:
        self.adjustments[adjustment] = f"{self.spec.label} {words}."

    def limit_that_fits(self, rejection: NoRoomError, sent: dict[str, Any]) -> int | None:
        """The token limit for a prompt that leaves no room for the one sent. With None the window is the limit."""
        return None

    def streams(self, params: Params) -> bool:
        """Whether to stream a reply. One that may be long is, so that the timeout measures silence and not the call."""
        if self._chosen_stream is not None:
            return self._chosen_stream
        if NO_STREAM in self.adjustments:
            return False
        if TIMED_OUT in self.adjustments or (params.max_tokens or 0) > STREAM_ABOVE_TOKENS:
            return True
        may_be_long = params.max_tokens is None or params.reasoning_effort or params.thinking_budget
        return bool(may_be_long) and NO_STREAM_USAGE not in self.adjustments

    def check_ready(self) -> None:
        read_key(self.spec, self.vendor)
        read_headers(self.spec.options.headers, self.spec.label)

    def why_blind(self) -> str:
        is_blind = not self.spec.options.sees_images and is_text_only(self.spec.model)
        return f"its name is that of a text-only family. {IF_IT_SEES}" if is_blind else ""

    async def open(self) -> None:
        try:
            self.transport = await asyncio.to_thread(self.connect)
        except InputError as error:
            raise HaltError(f"{error} Set it where the worker runs.") from None
        self._is_open = True

    def connect(self) -> Transport:
        """Read the keys, import the SDK and build its client. This blocks."""
        spec, vendor = self.spec, self.vendor
        key, headers = read_key(spec, vendor), read_headers(spec.options.headers, spec.label)
        transport = Transport(spec.label, self.base_url, key, key_variable(spec, vendor), self.timeout, headers)
        transport.connect(self.sdk_name, self.client_class, bool(vendor and vendor.is_default(self.base_url)))
        return transport

    async def aclose(self) -> None:
        if self._is_open:
            await self.transport.aclose()

    async def complete(self, request: Request) -> Reply:
        if not images_in(request.messages):
            return await self._complete(request)
        messages, notes = await asyncio.to_thread(self._with_sendable_images, request.messages)
        try:
            reply = await self._complete(replace(request, messages=messages))
        except (ContextOverflowError, RateLimitError):
            raise
        except (ProviderError, HaltError) as error:
            if self._has_seen or not refuses_images(str(error).replace(self.spec.model, "")):
                raise
            said = str(error).partition(" Check the model's name")[0]
            raise HaltError(f"{self.spec.label} cannot see images, so use a model that can. {said}") from None
        self._has_seen = True
        reply.notes += notes
        reply.sent |= self.image_settings()
        return reply

    def image_settings(self) -> dict[str, Any]:
        """The settings that go out with each image, to be recorded with the call's others."""
        return {}

    def _with_sendable_images(self, messages: list[Message]) -> tuple[list[Message], list[str]]:
        """The messages as the API takes their images, and a note on each change."""
        label, notes = self.spec.label, []
        for image in images_in(messages):
            size_of(image)
        if (placed := in_roles(messages, self.image_roles)) is not messages:
            notes.append(f"Some images were in a turn where {label} takes none, and followed it as the user's.")
        fitted = within(self.image_limits, placed, label) if self.image_limits else placed
        if fitted is not placed:
            notes.append(f"Some images were past the limits of {label}, and were sent smaller.")
        return fitted, notes

    async def _complete(self, request: Request) -> Reply:
        label, names, notes = self.spec.label, ToolNames(request.tools), []
        limit: dict[str, int | None] = {}
        asked, request = request, self._preferences.applied(request, limit)
        body = self._body(request, names)
        while True:
            try:
                reply = await self._exchange(body, request, names)
                break
            except RejectedError as error:
                if isinstance(error, NoRoomError):
                    limit = {"max_tokens": self.limit_that_fits(error, body)}
                    notes = [f"The context window of {label} had no room for the token limit, and took its place."]
                else:
                    self.adjust(error, request, body)
                    if asked.preferred and self._body(self._preferences.applied(asked, limit), names) == body:
                        self._preferences.learn(error, asked)
                request = self._preferences.applied(asked, limit)
                rejected, body = body, self._body(request, names)
                if body == rejected:
                    raise
        if self._may_cut_prompts and (kept := tokens_kept(request.messages, reply.usage)):
            raise CutPromptError(
                f"{label} read only {kept:,} tokens of a longer prompt, so its reply is not used. "
                "Give the server a larger context window (for Ollama, OLLAMA_CONTEXT_LENGTH).",
                reply,
            )
        if reply.refusal:
            reply.message.tool_calls, reply.message.native = [], None
            notes.append(f"A content filter of {label} stopped some calls, which count as refusals.")
        reply.sent = {key: value for key, value in body.items() if key not in _CONTENT_FIELDS}
        reply.notes += [*notes, *self.adjustments.values()]
        if asked.preferred:
            self._preferences.amend(reply, asked)
        return reply

    def _body(self, request: Request, names: ToolNames) -> dict[str, Any]:
        body = {key: value for key, value in self.build(request, names).items() if value is not None}
        return body | self.spec.options.extra_body

    async def _exchange(self, body: dict[str, Any], request: Request, names: ToolNames) -> Reply:
        """Send one request. A failure that is the model's own doing comes back as a reply, so that it is graded."""
        payload: Any = {}
        try:
            payload, headers, was_streamed = await self.transport.post(self.path, body, self.assembler())
            if isinstance(payload, list) or (isinstance(payload, dict) and payload.get("error")):
                raise self.transport.failure(200, payload, headers)
            try:
                reply = self.parse(payload, request, names)
            except (AttributeError, IndexError, KeyError, TypeError):
                raise self.transport.unreadable(str(payload)) from None
        except SilenceError:
            if not body.get("stream") and self._chosen_stream is None and NO_STREAM not in self.adjustments:
                self.note(TIMED_OUT, "timed out on an unstreamed call, so later calls were streamed")
            raise
        except (BlockedError, MalformedCallError) as error:
            payload = payload if isinstance(payload, dict) else {}
            reply = self._failed_reply(error, payload, request, names)
        else:
            if reply.usage.total is None and reply.refusal:
                reply.is_unmetered = True
            elif reply.usage.total is None and was_streamed and body.get("stream") and self._chosen_stream is None:
                self.note(NO_STREAM_USAGE, "gives no token counts in a stream, so later replies were awaited whole")
                reply.is_unmetered = not self.streams(request.params)
        reply.served_by, reply.tier = str(payload.get("model") or ""), self.read_tier(payload)
        return reply

    def _failed_reply(
        self, error: BlockedError | MalformedCallError, payload: dict[str, Any], request: Request, names: ToolNames
    ) -> Reply:
        usage = self.read_usage(payload)
        if isinstance(error, BlockedError):
            counted = Usage(input=0, output=0) if error.is_free else usage
            reply = Reply(Message("assistant"), "refusal", counted, refusal=str(error))
        else:
            call = _rejected_call(error, f"call_{len(request.messages)}_0", names)
            reply = Reply(Message("assistant", tool_calls=[call]), "tool_call", usage)
        reply.is_unmetered = not usage.total
        return reply


def _rejected_call(error: MalformedCallError, call_id: str, names: ToolNames) -> ToolCall:
    name, arguments = UNNAMED_CALL, error.written
    with suppress(ValueError):
        written = loads(error.written)
        if isinstance(written, dict) and isinstance(written.get("name"), str) and written["name"]:
            name, arguments = names.own(written["name"]), as_text(written.get("arguments", written.get("parameters")))
    return ToolCall(call_id, name, arguments, fault=f"the server rejected this call ({error})")


def with_one_system(messages: list[Message]) -> list[Message]:
    """The messages with one system message at most, which is the first. A later one's text is the user's."""
    fitted: list[Message] = []
    for message in messages:
        role = "user" if message.role == "system" and fitted and fitted[-1].role != "system" else message.role
        if fitted and fitted[-1].role == role and role in ("system", "user"):
            fitted[-1] = Message(role, parts=[*fitted[-1].parts, "\n\n", *message.parts])
        else:
            fitted.append(replace(message, role=role))
    return fitted


def is_closed(schema: Any) -> bool:
    """Whether strict mode takes a schema, which it does if every object is closed and has no optional property."""
    if isinstance(schema, list):
        return all(is_closed(item) for item in schema)
    if not isinstance(schema, dict):
        return True
    if schema.get("type") == "object":
        required, properties = schema.get("required", []), schema.get("properties", {})
        is_sound = isinstance(required, list) and isinstance(properties, dict)
        all_required = is_sound and set(map(str, required)) == properties.keys()
        if schema.get("additionalProperties") is not False or not all_required:
            return False
    return all(is_closed(item) for item in schema.values())


def count(source: Any, *path: str) -> int | None:
    """A token count from a reply, or None where the server left it out."""
    for key in path:
        source = source.get(key) if isinstance(source, dict) else None
    return int(source) if isinstance(source, int | float) and 0 <= source < 2**31 else None
