"""An image in a message. It holds its data URL, or only its hash and a way to fetch that when it is needed."""

import hashlib
import io
import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}
IMAGE_TYPES = tuple(_SIGNATURES)
"""The images that a page may show and a model is sent. A trace's others, and any address, are kept as text."""
IMAGE_URL = re.compile(rf"data:({'|'.join(IMAGE_TYPES)});base64,([A-Za-z0-9+/=\s]+)")
REFERENCE = "evalhub-blob:"
"""Followed by an image's digest, what stands for it in the database."""
_SPELLED_OUT = re.compile(r"(?:data:image/\w+;base64,|iVBORw0KGgo|/9j/|R0lGOD|UklGR)(?:[A-Za-z0-9+/=]|\\/){64,}+")

Fetch = Callable[[str], str]
"""Gives the data URL of the image with a digest."""


def media_type_of(data: bytes) -> str:
    """The one of `IMAGE_TYPES` that these bytes begin as, or ""."""
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, data)), "")


def without_base64(text: str) -> str:
    """The text with a short mark in the place of each image that it spells out."""
    if "image/" not in text and "iVBORw0KGgo" not in text and "/9j/" not in text:
        return text
    return _SPELLED_OUT.sub(lambda found: repr(Image(found[0])), text)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Image:
    """`Image(data_url)`, or `Image.of(data)`. Two are equal if their data URLs are."""

    source: str
    """A data URL, or a reference."""
    fetch: Fetch | None = None
    """Resolves a reference. It may read a file or the database. Rows that reach a model need none."""
    number: int = field(default=0, kw_only=True)
    """In a scenario, the N of the markers <image N> that say where it goes. 0 once it is in its place."""

    @classmethod
    def of(cls, data: bytes) -> Self:
        """An image from the bytes of a PNG, JPEG, GIF or WebP file."""
        if not (media_type := media_type_of(data)):
            raise ValueError("it is not a PNG, JPEG, GIF or WebP image")
        return cls(f"data:{media_type};base64,{b64encode(data).decode()}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Image) and (self.digest, self.number) == (other.digest, other.number)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"[image {self.digest[:8]}]"

    @property
    def is_reference(self) -> bool:
        return self.source.startswith(REFERENCE)

    @property
    def digest(self) -> str:
        """The SHA-256 of its data URL. Nothing is fetched."""
        if self.is_reference:
            return self.source.removeprefix(REFERENCE)
        return hashlib.sha256(self.source.encode()).hexdigest()

    @property
    def reference(self) -> str:
        return REFERENCE + self.digest

    @property
    def url(self) -> str:
        """Its data URL as it was recorded, which in an imported trace may be wrapped or name the wrong type."""
        return self.fetch(self.digest) if self.fetch and self.is_reference else self.source

    @property
    def data(self) -> bytes:
        return b64decode(self.base64)

    @property
    def base64(self) -> str:
        return "".join(self.url.partition(",")[2].split())

    @property
    def media_type(self) -> str:
        """One of `IMAGE_TYPES`, by its bytes."""
        declared, _, encoded = self.url.partition(";base64,")
        start = "".join(encoded[:64].split())[:16]
        return media_type_of(b64decode(start + "==")) or declared.removeprefix("data:")

    @property
    def data_url(self) -> str:
        """The data URL to send to a model."""
        held = self.held()
        return f"data:{held.media_type};base64,{held.base64}"

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height in pixels, from its header. Raises `ValueError` if that cannot be read."""
        import PIL.Image

        try:
            return PIL.Image.open(io.BytesIO(self.data), formats=("PNG", "JPEG", "GIF", "WEBP")).size
        except (OSError, PIL.Image.DecompressionBombError):
            raise ValueError(f"{self!r} is damaged") from None

    def held(self) -> Self:
        """The same image with its bytes in memory."""
        return replace(self, source=self.url, fetch=None) if self.fetch else self
