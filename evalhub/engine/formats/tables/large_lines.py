"""Reads a local JSON Lines file of embedded images a block at a time, so that it may be of any size."""

import re
from collections.abc import Iterator
from pathlib import Path

from evalhub.engine.core.text import maybe_json
from evalhub.engine.formats.tables.decoding import decode
from evalhub.engine.formats.tables.json_files import json_lines
from evalhub.engine.formats.tables.table import MAX_FILE_BYTES, MAX_RECORD_BYTES, MIB, Record, too_large

BLOCK_BYTES = 2 * MIB
_SIGNS = (b";base64,", b"iVBORw0KGgo", b"/9j/", b"\\/9j\\/")
"""A data URL, or the start of a PNG or a JPEG in base64."""


def has_embedded_images(path: Path) -> bool:
    """Whether a file is JSON Lines of several blocks, with an image before the limit on other files."""
    if path.stat().st_size <= 2 * BLOCK_BYTES:
        return False
    with path.open("rb") as file:
        first = file.readline(MAX_RECORD_BYTES).decode("utf-8-sig", "replace")
        if not re.match(r'\s*\{\s*"', first) or not file.read(4096).strip() or not isinstance(maybe_json(first), dict):
            return False
        file.seek(0)
        blocks = (file.read(BLOCK_BYTES) for _ in range(MAX_FILE_BYTES // BLOCK_BYTES))
        return any(sign in block for block in blocks for sign in _SIGNS)


def large_lines(path: Path, encoding: str, notes: list[str]) -> Iterator[Record]:
    for before, block in _blocks(path):
        # Blank lines stand for the earlier blocks, so that every place and error has the file's own line number.
        text = decode(b"\n" * before + block, encoding, said := list[str]())
        notes += [note for note in said if note not in notes]
        yield from json_lines(text)


def _blocks(path: Path) -> Iterator[tuple[int, bytes]]:
    """Runs of whole records, each with the number of lines before it."""
    before, lines, size = 0, list[bytes](), 0
    with path.open("rb") as file:
        while line := file.readline(2 * MAX_RECORD_BYTES):
            if size > BLOCK_BYTES and line.lstrip(b"\xef\xbb\xbf").startswith(b"{"):
                yield before, b"".join(lines)
                before, lines, size = before + len(lines), [], 0
            if (size := size + len(line)) >= 2 * MAX_RECORD_BYTES:
                raise too_large(f"line {before + len(lines) + 1}")
            lines.append(line.removeprefix(b"\xef\xbb\xbf"))
    yield before, b"".join(lines)
