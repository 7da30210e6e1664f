"""Markers such as <image 1>, which say where in a text an image goes.

A scenario keeps them as text, so that its options can be shuffled and a template filled in. They give way to the
images just before the messages are sent.
"""

import re
from dataclasses import replace

from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message, Part

MARKER = re.compile(r"<image[\s_]?(\d{0,4})>", re.IGNORECASE)
"""One without a number stands for the next image that no other marks."""
_FIRST_FREE = 5000


def marker(number: int) -> str:
    return f"<image {number}>"


def with_markers(message: Message) -> Message:
    """The message with a marker for each image that stands in its text, so that the text can be changed at will."""
    texts: list[str] = []
    images: list[Image] = []
    for number, part in enumerate(message.parts, _FIRST_FREE):
        if isinstance(part, str):
            texts.append(part)
        elif texts and not part.number:
            texts.append(marker(number))
            images.append(replace(part, number=number))
        else:
            images.append(part)
    return replace(message, parts=[*images, *filter(None, ["".join(texts)])])


def with_images_placed(message: Message) -> Message:
    """The message with each numbered image wherever its marker is. One that has no marker comes first."""
    if not any(image.number for image in message.images):
        return message
    message = with_markers(message)
    waiting = {image.number: replace(image, number=0) for image in message.images if image.number}
    text = message.content
    marked = {int(number) for number in MARKER.findall(text) if number}
    unmarked = [image for number, image in waiting.items() if number not in marked]
    parts: list[Part] = []
    start = 0
    for found in MARKER.finditer(text):
        if image := waiting.get(int(found[1])) if found[1] else unmarked.pop(0) if unmarked else None:
            parts += [text[start : found.start()], image]
            start = found.end()
    first = [image for image in message.images if not image.number]
    return replace(message, parts=[part for part in (*first, *unmarked, *parts, text[start:]) if part])
