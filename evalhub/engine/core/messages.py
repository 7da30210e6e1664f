"""Messages, their parts, tools and tool calls: one shape of conversation for every provider."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, repeat
from typing import Any, NotRequired, Required, Self, TypedDict

from evalhub.engine.core.images import Fetch, Image
from evalhub.engine.core.text import as_text, loads

ROLES = ("system", "user", "assistant", "tool")
Part = str | Image


class ImageFields(TypedDict, total=False):
    """Images as they are stored beside the text of a message or of a tool's result."""

    images: list[str]  # data URLs
    image_offsets: list[int]  # where each stands in the text. Left out if they all follow it
    image_numbers: list[int]  # in a scenario, each one's `Image.number`. Left out if all are in their places


class CallDict(TypedDict):
    id: str
    type: str
    function: dict[str, str]  # its name and its arguments
    fault: NotRequired[str]


class MessageDict(ImageFields, total=False):
    """A `Message` as JSON: the Chat Completions shape, plus what that shape has no place for."""

    role: Required[str]
    content: Required[str]
    tool_calls: list[CallDict]
    tool_call_id: str
    is_error: bool
    reasoning: str
    native: dict[str, Any]


@dataclass(slots=True)
class Tool:
    name: str
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=lambda: {"type": "object", "properties": {}})
    result: str | None = None
    """The text that every call returns. A tool without one is only declared: calling it is the answer."""

    def to_dict(self) -> dict[str, Any]:
        data = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return data if self.result is None else {**data, "result": self.result}


@dataclass(slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """The arguments exactly as the model wrote them, which may not be JSON."""
    fault: str = ""
    """Why the call cannot be used even if its arguments parse: it was cut off, or the server rejected it."""

    def parse_arguments(self) -> dict[str, Any]:
        if self.fault:
            raise ValueError(self.fault)
        try:
            value = loads(self.arguments.strip() or "{}")
        except (ValueError, RecursionError) as error:
            raise ValueError(f"the arguments are not valid JSON ({error})") from None
        if not isinstance(value, dict):
            raise ValueError("the arguments must be a JSON object")
        return value

    def to_dict(self) -> CallDict:
        function = {"name": self.name, "arguments": self.arguments}
        data: CallDict = {"id": self.id, "type": "function", "function": function}
        return {**data, "fault": self.fault} if self.fault else data


@dataclass(slots=True, init=False)
class Message:
    """One turn: `Message("user", "Hello")`, or `Message("user", parts=["What is this?", Image(url)])`."""

    role: str
    parts: list[Part]
    """Text and images, in order."""
    tool_calls: list[ToolCall]
    tool_call_id: str
    is_error: bool
    reasoning: str
    native: dict[str, Any] | None
    """The provider's own form of this turn, keyed by its API, where that must go back unchanged."""
    error: str = field(compare=False)
    """What an imported trace says of a tool's failure, beside the result. Its event stores that, and not `to_dict`."""

    def __init__(
        self,
        role: str,
        content: str | None = None,
        tool_calls: list[ToolCall] | None = None,
        tool_call_id: str = "",
        is_error: bool = False,
        reasoning: str = "",
        native: dict[str, Any] | None = None,
        error: str = "",
        parts: Iterable[Part] = (),
    ) -> None:
        self.role, self.reasoning, self.native = role, reasoning, native
        self.parts = list(parts) if content is None else [content] if content else []
        self.tool_calls, self.tool_call_id = tool_calls or [], tool_call_id
        self.is_error, self.error = is_error, error

    @property
    def content(self) -> str:
        """The text of all its parts. Setting it keeps the images: see `with_text`."""
        if len(parts := self.parts) == 1 and type(text := parts[0]) is str:
            return text
        return "".join([part for part in parts if not isinstance(part, Image)]) if parts else ""

    @content.setter
    def content(self, text: str) -> None:
        if self._is_text:
            self.parts = [text] if text else []
            return
        old = self.content
        start = text.find(old) if old else -1
        offsets = [start + at if start >= 0 else len(text) if at else 0 for at in self._image_offsets]
        self.parts = interleaved(text, zip(offsets, self.images, strict=True))

    @property
    def _is_text(self) -> bool:
        """A quick test for the usual message, which has one text or none."""
        return not (parts := self.parts) or (len(parts) == 1 and type(parts[0]) is str)

    @property
    def images(self) -> list[Image]:
        return [] if self._is_text else [part for part in self.parts if isinstance(part, Image)]

    @property
    def _image_offsets(self) -> list[int]:
        """How many characters come before each image."""
        lengths = accumulate(0 if isinstance(part, Image) else len(part) for part in self.parts)
        return [length for length, part in zip(lengths, self.parts, strict=True) if isinstance(part, Image)]

    @property
    def marked_text(self) -> str:
        """Its text, with a short mark in the place of each image, which tells it from other images."""
        return "".join(map(str, self.parts))

    def with_text(self, text: str, **changes: Any) -> Self:
        """A copy with another text. If that holds the old text, the images keep their places in it.

        Otherwise those that came first still do, and the rest follow the text.
        """
        changed = replace(self, **changes)
        changed.content = text
        return changed

    def image_fields(self, references: bool = False) -> ImageFields:
        if not (images := self.images):
            return {}
        stored: ImageFields = {"images": [image.reference if references else image.url for image in images]}
        if (offsets := self._image_offsets)[0] != len(self.content):
            stored["image_offsets"] = offsets
        if any(image.number for image in images):
            stored["image_numbers"] = [image.number for image in images]
        return stored

    def to_dict(self, native: bool = True, references: bool = False) -> MessageDict:
        """As JSON. With `references`, each image is named by its hash, and none is fetched."""
        data: MessageDict = {"role": self.role, "content": self.content}
        if self.tool_calls:
            data["tool_calls"] = [call.to_dict() for call in self.tool_calls]
        if self.tool_call_id:
            data["tool_call_id"] = self.tool_call_id
        if self.is_error:
            data["is_error"] = True
        if self.reasoning:
            data["reasoning"] = self.reasoning
        if not self._is_text:
            data.update(self.image_fields(references))
        if native and self.native:
            data["native"] = self.native
        return data

    @classmethod
    def from_dict(cls, data: MessageDict, fetch: Fetch | None = None) -> Self:
        if len(data) == 2 and "content" in data:  # only a role and a text, as most are
            return cls(data["role"], data["content"])
        calls = [
            ToolCall(
                call.get("id", ""),
                call["function"]["name"],
                as_text(call["function"].get("arguments")),
                call.get("fault", ""),
            )
            for call in data.get("tool_calls") or ()
        ]
        return cls(
            role=data["role"],
            parts=parts_of(data.get("content"), data, fetch),
            tool_calls=calls,
            tool_call_id=data.get("tool_call_id") or "",
            is_error=bool(data.get("is_error")),
            reasoning=data.get("reasoning") or "",
            native=data.get("native"),
        )


def parts_of(text: str | None, stored: ImageFields, fetch: Fetch | None = None) -> list[Part]:
    """A stored text with its images put back in their places."""
    if not isinstance(urls := stored.get("images"), list):  # a bundle's bodies are stored as they came
        return [text] if text else []
    text = text or ""
    offsets, numbers = _integers(stored.get("image_offsets"), len(text)), _integers(stored.get("image_numbers"), 0)
    return interleaved(text, ((next(offsets), Image(as_text(url), fetch, number=next(numbers))) for url in urls))


def _integers(stored: Any, default: int) -> Iterator[int]:
    yield from (each if isinstance(each, int) else default for each in (stored if isinstance(stored, list) else ()))
    yield from repeat(default)


def interleaved(text: str, images: Iterable[tuple[int, Image]]) -> list[Part]:
    """A text with images in it, each given with the number of characters before it."""
    parts: list[Part] = []
    start = 0
    for offset, image in images:
        end = max(start, offset)
        parts += [text[start:end], image]
        start = end
    return [part for part in (*parts, text[start:]) if part]
