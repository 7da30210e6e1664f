"""Images that a program gives as objects: Pillow's, or the bytes of a file."""

import sys
from base64 import b64encode
from typing import Any

from evalhub.engine.formats.images.checking import is_image_file, rewritten


def file_of(value: Any) -> bytes | None:
    """The bytes of an image file, or None if the value is no image."""
    if isinstance(value, bytes | bytearray):
        return bytes(value) if is_image_file(value) else None
    pillow = sys.modules.get("PIL.Image")
    return rewritten(value) if pillow and isinstance(value, pillow.Image) else None


def data_url_of(value: Any) -> str | None:
    """An image as a data URL that a suite's reader takes. That goes by the bytes, whichever type is named."""
    return f"data:image/png;base64,{b64encode(data).decode()}" if (data := file_of(value)) else None
