"""Thumbnails, and finding the images that a page shows."""

import io
import json
from collections.abc import Iterable
from contextlib import suppress

from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message, parts_of
from evalhub.engine.formats.images.checking import opened, upright
from runs.models import Event, Scenario
from runs.models.blobs import scenarios_with_images

THUMBNAIL_PIXELS = 400


def shrunk(data: bytes, pixels: int = THUMBNAIL_PIXELS) -> bytes | None:
    """An image as a WebP file whose longer side is at most `pixels`. None if it is damaged or over the limit."""
    with suppress(Exception):  # Pillow's decoders raise many kinds
        (picture := opened(data)).draft(None, (pixels, pixels))
        (picture := upright(picture)).thumbnail((pixels, pixels))
        picture.save(file := io.BytesIO(), "WEBP", quality=85, method=0)
        return file.getvalue()
    return None


def task_images(messages: Iterable[Message]) -> list[Image]:
    """The images of the last message that has any. Earlier ones may be those of few-shot examples."""
    return next((each.images for each in reversed(list(messages)) if each.images), [])


def images_by_scenario(ids: Iterable[int]) -> dict[int, list[Image]]:
    bodies = Scenario.objects.filter(pk__in=scenarios_with_images(ids)).values_list("id", "body")
    return {id_: task_images(map(Message.from_dict, json.loads(body)["input"])) for id_, body in bodies}


def images_by_event(rollout_id: int) -> dict[int, list[Image]]:
    """The images in a rollout's messages and tool results, by the number of their event."""
    events = Event.objects.filter(rollout=rollout_id, set_aside=0, body__contains='"images":').values_list(
        "seq", "body"
    )
    bodies = {seq: json.loads(text) for seq, text in events}
    holders = {seq: body.get("message", body) for seq, body in bodies.items()}
    return {seq: [part for part in parts_of("", each) if isinstance(part, Image)] for seq, each in holders.items()}
