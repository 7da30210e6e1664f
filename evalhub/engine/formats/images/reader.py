"""Reads a value that stands for an image: a data URL, base64, bytes, a path, or an object that holds one of those."""

import hashlib
import re
from base64 import b64decode
from typing import Any
from urllib.parse import unquote

from evalhub.engine.core.images import REFERENCE, Image
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.formats.images.checking import MAX_ROW_BYTES, check_bytes, checked
from evalhub.engine.formats.images.files import ImageFiles, no_files
from evalhub.engine.formats.spool import Scratch, Shared
from evalhub.engine.formats.tables.table import MIB

_KEYS = ("bytes", "data", "base64", "image_url", "image", "source", "url", "src", "path", "file_id")
"""The keys under which data sets and APIs hold an image, or the next object on the way to it."""
_BARE_BASE64 = re.compile(r"(?:iVBORw0KGgo|/9j/|R0lGOD|UklGR|Qk|SUkqA|TU0AK)[\w+/=\s-]{50}")
_URL_SAFE = str.maketrans("-_", "+/", " \t\r\n=")


def payload_of(value: Any) -> Any:
    """What an object such as {"image_url": {"url": ...}} or {"bytes": ..., "path": ...} holds. None if nothing."""
    while isinstance(value, dict):
        value = next((value[key] for key in _KEYS if value.get(key)), None)
    return value


class StoredImages(Shared):
    """Data URLs by their digests, in a temporary file that lasts as long as any image that refers to it."""

    def __init__(self) -> None:
        self._file, self._places = Scratch(), dict[str, tuple[int, int]]()

    def add(self, image: Image) -> Image:
        if (digest := image.digest) not in self._places:
            self._places[digest] = self._file.write(image.url.encode())
        return Image(REFERENCE + digest, self)

    def size_of(self, image: Image) -> int:
        return self._places[image.digest][1] * 3 // 4

    def __call__(self, digest: str) -> str:
        return self._file.read(*self._places[digest]).decode()


class ImageReader:
    """Reads one suite's images. Each is checked once, and is kept out of memory."""

    def __init__(self, files: ImageFiles | None = None) -> None:
        self._files, self._stored = files or no_files, StoredImages()
        self._known: dict[str | bytes, Image] = {}
        """By a path, or by the hash of what was embedded."""
        self._row_bytes = 0

    def begin_row(self) -> None:
        self._row_bytes = 0

    def read(self, value: Any) -> Image:
        """Raises `ValueError` with a phrase that follows the name of the column or message that holds the value."""
        given = payload_of(value)
        given = given.strip() if isinstance(given, str) else given
        if not given or not isinstance(given, str | bytes):
            shown = shorten(str(value) if isinstance(given, list) else as_text(value), 40)
            raise ValueError(f"holds {shown}, which is not an image. Give a path or a data URL")
        is_path = isinstance(given, str) and given[:5].lower() != "data:" and not _is_base64(given)
        key = given if is_path else hashlib.sha256(given if isinstance(given, bytes) else given.encode()).digest()
        try:
            if key not in self._known:
                data = given if isinstance(given, bytes) else self._file(given) if is_path else _decoded(given)
                self._known[key] = self._stored.add(Image.of(checked(data)))
        except ValueError as error:
            named = f'names "{shorten(str(given), 100)}", which' if is_path else "holds a file that"
            raise ValueError(f"{named} {error}") from None
        self._row_bytes += self._stored.size_of(image := self._known[key])
        if self._row_bytes > MAX_ROW_BYTES:
            raise ValueError(f"takes the row's images over the limit of {MAX_ROW_BYTES // MIB} MiB. Shrink them")
        return image

    def _file(self, name: str) -> bytes:
        if name.startswith("file://"):
            return self._files(unquote(name.removeprefix("file://")))
        if re.match(r"\w+://", name):
            raise ValueError("is an address, and none is opened. Download it, and give its path or a data URL")
        return self._files(name)


def _is_base64(text: str) -> bool:
    return bool(_BARE_BASE64.match(text)) and "." not in text


def _decoded(text: str) -> bytes:
    encoded = (text.partition(",")[2] if text[:5].lower() == "data:" else text).translate(_URL_SAFE)
    check_bytes(len(encoded) * 3 // 4)
    try:
        return b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        raise ValueError("is not valid base64. Write it as data:image/png;base64,...") from None
