"""Images in a conversation that a prompt quotes. Each is a mark while the prompt is put together, hashed and cut."""

import re
from collections import Counter
from collections.abc import Iterable

from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Part

MARK = re.compile(r"(\[image [0-9a-f]{16}\])")
DAMAGED = "[a damaged image]"


def mark_of(image: Image) -> str:
    return f"[image {image.digest[:16]}]"


def with_marks(parts: Iterable[Part]) -> str:
    """Parts as one text, with a mark in the place of each image."""
    return "".join(mark_of(part) if isinstance(part, Image) else part for part in parts)


def with_images(text: str, images: Iterable[Image]) -> list[Part]:
    """A text with these images at their marks. One that recurs is shown once, and named by its mark everywhere."""
    if not (unshown := {mark_of(image): image for image in images}):
        return [text]
    parts: list[Part] = []
    counts = Counter(pieces := MARK.split(text))
    for piece in pieces:
        image = unshown.pop(piece, None)
        for part in [piece] * (image is None or counts[piece] > 1) + ([_readable(image)] if image else []):
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            elif part:
                parts.append(part)
    return parts


def _readable(image: Image) -> Part:
    try:
        return image if image.size else DAMAGED
    except ValueError:
        return DAMAGED
