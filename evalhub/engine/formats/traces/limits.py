"""How large and how deep a trace file may be, and JSON parsing that keeps to that."""

from typing import Any

from evalhub.engine.formats.tables.json_values import outside_strings
from evalhub.engine.formats.tables.table import MIB, TableError

GIB = 1024 * MIB
MAX_FILE_BYTES = 8 * GIB
MAX_UNPACKED_BYTES = 64 * GIB
MAX_DOCUMENT_BYTES = 256 * MIB
"""The limit for one line, one member of a zip archive, or a whole file that is a single JSON document."""
MAX_DOCUMENT_CONTAINERS = 8_000_000
MAX_DOCUMENT_VALUES = 32_000_000
"""These two bound the memory that a parsed document takes. Its size does not: each `{}` becomes 72 bytes."""
MAX_DEPTH = 128
MAX_RUNS = 1000
"""The most runs in one file."""
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels."


def too_large(place: str) -> TableError:
    return TableError(
        place,
        f"it is over the limit of {MAX_DOCUMENT_BYTES // MIB} MiB for one JSON document. "
        "A larger log can be imported as JSON Lines, or as an Inspect .eval file.",
    )


def check_density(data: bytes | bytearray, place: str) -> None:
    """Refuse JSON with too many values, before any of them is built."""
    if len(data) < 2 * MAX_DOCUMENT_CONTAINERS:
        return
    containers = commas = 0
    for block in outside_strings(bytes(data[at : at + MIB]) for at in range(0, len(data), MIB)):
        containers, commas = containers + block.count(b"{") + block.count(b"["), commas + block.count(b",")
        if containers > MAX_DOCUMENT_CONTAINERS or commas > MAX_DOCUMENT_VALUES:
            raise TableError(
                place,
                f"it is over the limit of {MAX_DOCUMENT_CONTAINERS:,} lists and objects, or {MAX_DOCUMENT_VALUES:,} "
                "values, for one JSON document. Shorten it, or save it as JSON Lines.",
            )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise TableError("", f"unpacked, it is over the limit of {MAX_UNPACKED_BYTES // GIB} GiB. Split it.")


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in (dict, list)
        ]
        if not level:
            return False
    return True
