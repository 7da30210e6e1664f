"""Template tags for images."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from evalhub.engine.core.image_markers import marker
from evalhub.engine.core.images import IMAGE_URL, Image
from evalhub.engine.core.messages import Message
from frontend import pictures
from runs.models.blobs import Blob, fetch_image

register = template.Library()
INLINE_CHARACTERS, INLINE_PIXELS = 1_000_000, 1600
"""An image that is not stored, as in a preview, is written into the page, and shrunk if it is long."""


def _is_stored(image: Image) -> bool:
    if image.is_reference and image.fetch in (None, fetch_image):
        return bool(re.fullmatch("[0-9a-f]+", image.digest))
    return Blob.objects.filter(pk=image.digest).exists()


def _inline(image: Image) -> str:
    """A data URL that is safe to show, or "". A bundle's events are stored as they came, so it is checked."""
    if not IMAGE_URL.fullmatch(url := image.url):
        return ""
    is_large = len(url) > INLINE_CHARACTERS and Blob.of(url)
    return Image.of(data).url if is_large and (data := pictures.shrunk(image.data, INLINE_PIXELS)) else url


@register.simple_tag
def thumbnail(image: Image, opens: bool = True) -> str:
    """An image's thumbnail. Unless it stands inside another link, a click on it opens the whole image."""
    is_stored = _is_stored(image)
    if not (source := reverse("thumbnail", args=[image.digest]) if is_stored else _inline(image)):
        return ""
    name = marker(image.number) if image.number else f"Image {image.digest[:8]}"
    shown = format_html('<img class="picture" src="{}" alt="{}" title="{}" loading="lazy">', source, name, name)
    if not opens:
        return shown
    if is_stored:
        return format_html(
            '<a href="{}" data-image="{}">{}</a>', reverse("image", args=[image.digest]), image.number or "", shown
        )
    return format_html('<button type="button" class="plain" data-image="{}">{}</button>', image.number or "", shown)


@register.simple_tag
def thumbnails(images: Sequence[Any] | None, size: str = "", most: int = 12, opens: bool = True) -> str:
    """A row of thumbnails, of the `size` "small" or "tiny". Parts that are text are passed over."""
    if not (images := [each for each in images or () if isinstance(each, Image)]):
        return ""
    shown = format_html_join("", "{}", ((thumbnail(each, opens),) for each in images[:most]))
    more = format_html('<span class="quiet">+{}</span>', len(images) - most) if len(images) > most else ""
    return format_html('<span class="pictures {}">{}{}</span>', size, shown, more)


@register.filter
def task_images(messages: Iterable[Message]) -> list[Image]:
    return pictures.task_images(messages)


@register.filter
def at(images: dict[int, list[Image]] | None, key: int) -> list[Image]:
    return (images or {}).get(key, [])
