"""Sends a server the images that a suite names by path, which it would never open itself."""

import tempfile
import weakref
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from evalhub.engine.benchmarks.loading import load_benchmark
from evalhub.engine.formats.images.files import Folder, ImageFiles, Packing
from evalhub.operations.base import Operation
from evalhub.operations.benchmarks import StoreBenchmark
from evalhub.operations.suites import SuiteUpload
from evalhub.operations.uploads import Upload


def with_image_files(request: Operation[Any]) -> Operation[Any] | None:
    """The request with a zip file of its rows' images, or None if it has no rows with images on this machine."""
    if isinstance(request, SuiteUpload) and not request.images:
        path = request.file.content
        files = Folder.of(path) if isinstance(path, Path) and path.is_file() else request.file.image_files
        return _with_zip(request, files, request.read) if files else None
    if not isinstance(request, StoreBenchmark) or request.images or not request.data:
        return None
    if isinstance(data := request.data[0].content, Path) and (benchmark := request.known_benchmark()):
        return _with_zip(request, Folder.of(data), partial(load_benchmark, benchmark, data, False))
    return None


def _with_zip(request: Operation[Any], files: ImageFiles, read: Callable[[ImageFiles], object]) -> Operation[Any]:
    """The request with a zip file of those of `files` that `read` asks for."""
    images = Upload("images.zip", file := tempfile.TemporaryFile())  # noqa: SIM115
    weakref.finalize(images, file.close)
    with zipfile.ZipFile(file, "w") as archive:
        read(Packing(files, archive))
    return request.model_copy(update={"images": images})
