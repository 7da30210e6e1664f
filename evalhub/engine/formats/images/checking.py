"""The limits on a suite's images, and making each one a picture that every model takes and sees upright.

Each function raises `ValueError` with a phrase that follows the image's name.
"""

import io
import re
import warnings
from typing import TYPE_CHECKING

from evalhub.engine.formats.tables.table import MIB

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

MAX_IMAGE_BYTES = 20 * MIB
MAX_PIXELS = 50_000_000
MAX_IMAGES = 50
"""In one row. An image counts each time that a marker places it."""
MAX_ROW_BYTES = 64 * MIB
"""Of one row's images together."""
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_ORIENTATION = 0x0112
_SAVE_AS = "Save it as PNG or JPEG"


def is_image_file(data: bytes | bytearray) -> bool:
    """Whether these bytes begin as one of `FORMATS` does."""
    return bool(re.match(rb"(?s)\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|BM....\0\0\0\0|II\*\0|MM\0\*", data))


def check_bytes(size: int) -> None:
    if size > MAX_IMAGE_BYTES:
        raise ValueError(f"is {size / MIB:,.1f} MiB, over the limit of {MAX_IMAGE_BYTES // MIB} MiB. Shrink it")


def opened(data: bytes) -> "Picture":
    """The picture in a file, of which only the header has been read."""
    from PIL import Image

    over = f"over the limit of {MAX_PIXELS // 10**6} megapixels. Shrink it"
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow's own limit is higher
            picture = Image.open(io.BytesIO(data), formats=FORMATS)
    except Image.DecompressionBombError:
        raise ValueError(f"is far {over}") from None
    except (OSError, ValueError):
        raise ValueError(f"is not a PNG, JPEG, GIF, WebP, BMP or TIFF image. {_SAVE_AS}") from None
    if picture.width * picture.height > MAX_PIXELS:
        raise ValueError(f"is {picture.width:,} by {picture.height:,} pixels, {over}")
    return picture


def checked(data: bytes) -> bytes:
    """The file as it is, or written again if it is turned by its EXIF or has a format or colours that APIs lack."""
    check_bytes(len(data))
    picture = opened(data)
    if picture.mode in ("I", "F"):
        raise ValueError(f"has 32-bit values, which have no one way to be shown. {_SAVE_AS}, with 8 bits")
    try:
        is_still = picture.format == "MPO" or not getattr(picture, "is_animated", False)  # MPO: a photo and its preview
        if is_still and _is_sendable(picture, data):
            _verify(picture)
        elif is_still:
            data = rewritten(picture)
    except Exception as error:  # Pillow's decoders raise many kinds
        raise ValueError(f"is damaged or cut short ({error}). Copy it again") from None
    if not is_still:
        raise ValueError(f"has several frames or pages, and a model would see only one. {_SAVE_AS}, a file for each")
    check_bytes(len(data))
    return data


def _is_sendable(picture: "Picture", data: bytes) -> bool:
    if picture.format in ("BMP", "TIFF") or picture.mode == "CMYK" or picture.mode.startswith("I;16"):
        return False
    # Pillow decodes a whole PNG to look for its EXIF.
    return (picture.format == "PNG" and b"eXIf" not in data) or opened(data).getexif().get(_ORIENTATION, 1) == 1


def _verify(picture: "Picture") -> None:
    if picture.format == "PNG":
        picture.verify()
    else:
        picture.draft(None, (1, 1))  # a JPEG is then decoded at an eighth of its size
        picture.load()


def upright(picture: "Picture") -> "Picture":
    """The picture turned as its EXIF says, with 8 bits of grey, RGB or RGBA."""
    from PIL import ImageOps

    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I;16"):
        return picture.convert("I").point(lambda value: value / 257).convert("L")
    return picture.convert("RGBA" if picture.has_transparency_data else "L" if picture.mode in "1L" else "RGB")


def rewritten(picture: "Picture") -> bytes:
    """The picture upright, as a JPEG if it was one and otherwise as a PNG."""
    file = io.BytesIO()
    upright(picture).save(file, "JPEG" if picture.format in ("JPEG", "MPO") else "PNG", quality=95, icc_profile=None)
    return file.getvalue()
