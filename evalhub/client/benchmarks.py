"""Recognises a suite that is a benchmark or a Hugging Face data set, and makes the request that stores it."""

from pathlib import Path
from typing import Any

from evalhub.engine.benchmarks.definition import MAX_DEFINITION_BYTES, is_fetched, read_benchmark
from evalhub.engine.benchmarks.protocol import HUB
from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.tables import Source
from evalhub.operations.benchmarks import FetchSuite, StoreBenchmark
from evalhub.operations.uploads import Upload

_OF_A_FETCH = ("config", "split", "columns", "target_is", "sheet", "encoding")


def benchmark_request(reference: object, fields: dict[str, Any]) -> FetchSuite | StoreBenchmark | None:
    """The request for a benchmark's name or file, or hf:OWNER/NAME. What it uses is taken out of `fields`."""
    data = Path(given) if (given := fields.pop("data", None)) else None
    if data and not data.exists():
        raise InputError(f"--data: there is no file or folder {data}.")
    if isinstance(reference, Path) and reference.is_file() and reference.stat().st_size <= MAX_DEFINITION_BYTES:
        if benchmark := read_benchmark(Source.from_path(reference)):
            data = data or (reference.parent / benchmark.source.path if benchmark.source.path else None)
            if data and not data.exists():
                raise InputError(f"{reference.name} has its rows in {data}, and there is no such file or folder.")
            return StoreBenchmark(
                file=Upload.at(reference), data=[Upload.at(data)] if data else [], **_skipping(fields)
            )
    elif isinstance(reference, str) and data and not reference.startswith(HUB):
        return StoreBenchmark(name=reference, data=[Upload.at(data)], **_skipping(fields))
    if data:
        raise InputError("--data is a local copy of a benchmark's rows, so it goes with a benchmark's name or file.")
    if isinstance(reference, str) and is_fetched(reference):
        return FetchSuite.parse(
            {name: fields.pop(name) for name in _OF_A_FETCH if name in fields} | {"reference": reference}
        )
    return None


def _skipping(fields: dict[str, Any]) -> dict[str, Any]:
    return {"skip_unsupported": True} if fields.pop("skip_unsupported", False) else {}
