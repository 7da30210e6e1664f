"""Rows in memory as a JSON Lines file, so that they are read exactly as a suite file is."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, time
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from evalhub.engine.core.errors import InputError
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
    if not (lines := [_line(number, row) for number, row in enumerate(rows, 1)]):
        raise InputError("There are no rows. Give at least one, with an input.")
    return Upload("rows.jsonl", "\n".join(lines).encode())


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
    for row in rows if is_transformed else rows.with_format(None):
        yield row | {column: names.get(row[column]) for column, names in labels.items() if column in row}


def _line(number: int, row: Any) -> str:
    if not isinstance(row, Mapping):
        raise InputError(f"{_EXPECTED}. Row {number} is a {type(row).__name__}.")
    try:
        return json.dumps(dict(row), default=_as_json)
    except (TypeError, ValueError, RecursionError) as error:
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
