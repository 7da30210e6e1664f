"""A request's images as an API takes them: in a role that may have them, within its limits, and as content parts."""

import io
import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from evalhub.engine.core.errors import ProviderError
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message, Part

if TYPE_CHECKING:
    import PIL.Image

JPEG_QUALITY = 92
_OWNERS = {"system": "the system prompt", "assistant": "your last turn", "tool": "the tool's result"}


class ImageLimits(NamedTuple):
    """What an API takes in one request. Sizes are of base64, and sides are in pixels."""

    images: int
    side: int
    size: int
    total_size: int
    many: int
    """With more images than this, `side_of_many` applies."""
    side_of_many: int


def images_in(messages: Iterable[Message]) -> list[Image]:
    return [image for message in messages for image in message.images]


def size_of(image: Image) -> tuple[int, int]:
    try:
        return image.size
    except ValueError:
        raise ProviderError(f"{image!r} is damaged, so it cannot be sent.") from None


def pixels_of(image: Image) -> "PIL.Image.Image":
    """An image decoded: upright, in RGB, and on white where it is transparent."""
    import PIL.Image
    import PIL.ImageOps

    size_of(image)  # so that only the four types are decoded
    try:
        pixels = PIL.ImageOps.exif_transpose(PIL.Image.open(io.BytesIO(image.data)))
        if pixels.mode.startswith("I"):  # Pillow clips 16-bit greys, which would turn them white
            pixels = pixels.convert("I").point(lambda value: value / 256)
        white = PIL.Image.new("RGBA", pixels.size, "white")
        return PIL.Image.alpha_composite(white, pixels.convert("RGBA")).convert("RGB")
    except (OSError, SyntaxError, ValueError):
        raise ProviderError(f"{image!r} is damaged, so it cannot be sent.") from None


def in_roles(messages: list[Message], roles: Collection[str]) -> list[Message]:
    """The messages, with the images of any other role in a user message after it, or after the tool results there."""
    if not any(message.images for message in messages if message.role not in roles):
        return messages
    placed: list[Message] = []
    moved: list[Part] = []
    for message in messages:
        if moved and message.role != "tool":
            placed.append(Message("user", parts=moved))
            moved = []
        if message.images and message.role not in roles:
            moved += [f"From {_OWNERS[message.role]}:", *message.images]
            message = replace(message, parts=[message.content or "(image)"])
        placed.append(message)
    return [*placed, Message("user", parts=moved)] if moved else placed


def within(limits: ImageLimits, messages: list[Message], label: str) -> list[Message]:
    """The messages, with each image that is past the limits made smaller."""
    images = images_in(messages)
    if len(images) > limits.images:
        raise ProviderError(f"The conversation has {len(images):,} images, and {label} takes {limits.images:,}.")
    side = limits.side if len(images) <= limits.many else limits.side_of_many
    size = limits.size
    if sum(min(len(image.source), size) for image in images) > limits.total_size:
        size = limits.total_size // len(images)
    smaller = {
        each: _shrunk(each, side, size) for each in images if max(size_of(each)) > side or len(each.source) > size
    }
    if not smaller:
        return messages
    return [
        replace(message, parts=[smaller.get(part, part) if isinstance(part, Image) else part for part in message.parts])
        for message in messages
    ]


def _shrunk(image: Image, side: int, size: int) -> Image:
    """An image within these limits. It stays lossless if it can, and gives up pixels last."""
    pixels = pixels_of(image)
    is_lossless = image.media_type != "image/jpeg" and max(pixels.size) > side
    while True:
        pixels.thumbnail((side, side))
        pixels.save(file := io.BytesIO(), "PNG" if is_lossless else "JPEG", quality=JPEG_QUALITY)
        if len((smaller := Image.of(file.getvalue())).source) <= size:
            return smaller
        if not is_lossless:
            side = math.floor(max(pixels.size) * min(math.sqrt(size / len(smaller.source)), 0.9))
        is_lossless = False


def content_parts(
    parts: Iterable[Part], text_type: str, write: Callable[[Image], dict[str, Any]]
) -> list[dict[str, Any]]:
    """Texts and images as a list of content parts. Blank texts are left out, as some APIs refuse them."""
    return [
        write(part) if isinstance(part, Image) else {"type": text_type, "text": part}
        for part in parts
        if isinstance(part, Image) or part.strip()
    ]


def split_at(message: Message, characters: int) -> tuple[list[Part], list[Part]]:
    """A message's parts up to a number of characters, and those after it."""
    head: list[Part] = []
    tail: list[Part] = []
    for part in message.parts:
        if isinstance(part, Image):
            (head if characters > 0 else tail).append(part)
        else:
            head.append(part[: max(characters, 0)])
            tail.append(part[max(characters, 0) :])
            characters -= len(part)
    return head, tail
