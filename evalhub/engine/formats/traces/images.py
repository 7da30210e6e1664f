"""The images in traces, as each provider and library writes them. An address or a path is never opened."""

from contextlib import suppress
from typing import Any

from evalhub.engine.core.images import IMAGE_URL, Image
from evalhub.engine.core.messages import Part
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.traces.loose import as_dict, first_of

_TYPE_KEYS = ("media_type", "mime_type", "mimeType", "mediaType")
_HOLDERS = ("image_url", "image", "source", "inline_data", "inlineData", "file")
_VALUES = ("data", "base64", "bytes", "content", "file_data", "result", "url", "uri", "path", "file_id")


def is_image(part: dict[str, Any]) -> bool:
    kind = as_text(part.get("type"))
    if "image" in kind or kind == "computer_screenshot" or part.get("modality") == "image":
        return True
    holder = as_dict(first_of(part, "inline_data", "inlineData")) or part
    is_bedrocks = not kind and "source" in as_dict(part.get("image"))
    return is_bedrocks or as_text(first_of(holder, *_TYPE_KEYS)).startswith("image/")


def read_image(value: Any) -> Part:
    """An embedded image, or else a mark that names it."""
    media_type = None
    while isinstance(value, dict):
        media_type = first_of(value, *_TYPE_KEYS) or media_type
        value = first_of(value, *_HOLDERS, *_VALUES)
    if IMAGE_URL.fullmatch(text := as_text(value)):
        return Image(text)
    with suppress(ValueError):  # bare base64, or a data URL of a type such as image/jpg
        return Image.of(Image(text if text.startswith("data:") else f"data:,{text}").data)
    return Image(url) if IMAGE_URL.fullmatch(url := f"data:{media_type};base64,{text}") else _mark(text)


def _mark(text: str) -> str:
    return f"[image: {text[: 80 if text.startswith('data:') else 500]}]"
