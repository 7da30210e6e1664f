"""Sends a server the images that a suite names by path, which it would never open itself."""

import tempfile
import weakref
import zipfile
from pathlib import Path
from typing import Any

from evalhub.engine.formats.images.files import Folder, Packing
from evalhub.operations.base import Operation
from evalhub.operations.suites import SuiteUpload
from evalhub.operations.uploads import Upload


def with_image_files(request: Operation[Any]) -> Operation[Any] | None:
    """The request with a zip file of its suite's images, or None if it has no suite with images on this machine."""
    if not isinstance(request, SuiteUpload) or request.images:
        return None
    path = request.file.content
    files = Folder(path.parent) if isinstance(path, Path) and path.is_file() else request.file.image_files
    if not files:
        return None
    images = Upload("images.zip", file := tempfile.TemporaryFile())  # noqa: SIM115
    weakref.finalize(images, file.close)
    with zipfile.ZipFile(file, "w") as archive:
        request.read(Packing(files, archive))
    return request.model_copy(update={"images": images})
