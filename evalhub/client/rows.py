"""Rows in memory as a JSON Lines file, so that they are read exactly as a suite file is."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, time
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.images.cells import is_image_column
from evalhub.engine.formats.images.files import Folder, read_file
from evalhub.engine.formats.images.objects import data_url_of, file_of
from evalhub.engine.formats.spool import Scratch
from evalhub.engine.formats.tables import column_key
from evalhub.operations.uploads import Upload

_EXPECTED = "The rows should be a path, a suite's name, an iterable of dicts, a pandas frame or one split of a data set"


def suite_of(rows: Any) -> int | str | Path | Upload:
    """What `keywords.storing` takes as a suite."""
    if isinstance(rows, int | str | PathLike):
        return Path(rows) if isinstance(rows, PathLike) else rows
    if isinstance(rows, Mapping) or not isinstance(rows, Iterable):
        raise InputError(f"{_EXPECTED}, and not a {type(rows).__name__}.")
    if hasattr(rows, "iloc") and hasattr(rows, "columns"):
        rows = _frame_rows(rows)
    elif features := getattr(rows, "features", None):
        rows = _dataset_rows(rows, features)
    images = _Images()
    if not (lines := [_line(number, row, images) for number, row in enumerate(rows, 1)]):
        raise InputError("There are no rows. Give at least one, with an input.")
    return Upload("rows.jsonl", "\n".join(lines).encode(), images)


class _Images:
    """The images of rows in memory, which go to a server apart from the rows.

    A `Path` may lead anywhere. Text, which may come from a data set, names a file in the working folder.
    """

    def __init__(self) -> None:
        self._scratch, self._folder = Scratch(), Folder(Path.cwd(), way_out="Give it as a pathlib.Path")
        self._named: dict[str, Path | tuple[int, int]] = {}

    def __call__(self, name: str) -> bytes:
        if (place := self._named.get(name)) is None:
            return self._folder(name)
        return read_file(place) if isinstance(place, Path) else self._scratch.read(*place)

    def named(self, cell: Any) -> Any:
        """A cell of an image column, with a name in the place of each image's bytes."""
        if isinstance(cell, list | tuple):
            return list(map(self.named, cell))
        if not (data := file_of(cell.get("bytes") if isinstance(cell, dict) else cell)):
            return cell
        self._named[name := f"image {len(self._named) + 1}"] = self._scratch.write(data)
        return name

    def as_json(self, value: Any) -> Any:
        if isinstance(value, Path):
            self._named[name := unicodedata.normalize("NFC", str(value))] = value
            return name
        return data_url_of(value) or _as_json(value)


def _frame_rows(frame: Any) -> Iterator[dict[str, Any]]:
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    if frame.columns.has_duplicates:
        raise InputError(f'The frame has two columns "{frame.columns[frame.columns.duplicated()][0]}". Rename one.')
    # pandas stores whole numbers as floats where some are missing.
    columns = (cells.convert_dtypes() if cells.hasnans else cells for _, cells in frame.items())
    for values in zip(*(cells.array for cells in columns), strict=True):
        yield dict(zip(map(str, frame.columns), values, strict=True))


def _dataset_rows(rows: Any, features: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """A `datasets.Dataset`'s rows, with each ClassLabel's name in place of its number."""
    labels = {column: dict(enumerate(each.names)) for column, each in features.items() if hasattr(each, "int2str")}
    is_transformed = getattr(rows, "format", {}).get("type") == "custom"
    if not is_transformed and any("Image(" in repr(each) for each in features.values()):
        # As Arrow, an image is its file's own bytes or path, and is not decoded.
        listed = (_with_paths(row) for batch in rows.with_format("arrow").iter(64) for row in batch.to_pylist())
    else:
        listed = rows if is_transformed else rows.with_format(None)
    for row in listed:
        yield row | {column: names.get(row[column]) for column, names in labels.items() if column in row}


def _with_paths(value: Any) -> Any:
    """A data set's value, with a `Path` for each image that it holds as a local path alone."""
    if not isinstance(value, dict):
        return list(map(_with_paths, value)) if isinstance(value, list) else value
    if value.keys() == {"bytes", "path"} and not value["bytes"] and value["path"] and "://" not in value["path"]:
        return Path(value["path"])
    return {name: _with_paths(item) for name, item in value.items()}


def _line(number: int, row: Any, images: _Images) -> str:
    if not isinstance(row, Mapping):
        raise InputError(f"{_EXPECTED}. Row {number} is a {type(row).__name__}.")
    try:
        named = {name: images.named(cell) for name, cell in row.items() if is_image_column(column_key(str(name)))}
        return json.dumps(dict(row) | named, default=images.as_json)
    except (OSError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Row {number} should hold only what JSON can. {error}.") from None


def _as_json(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, np.floating):
        return float(str(value))  # a float32 0.1 is 0.1, and not 0.10000000149
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    if isinstance(value, np.ndarray) and value.ndim:
        return list(value)
    if isinstance(value, datetime):
        return (value.date() if value.timetz() == time() else value).isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else to_jsonable_python(value)
