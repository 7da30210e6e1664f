"""The JSON values in a stream: one a line, or whole documents that span lines."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from evalhub.engine.core.text import clean
from evalhub.engine.formats.tables.decoding import decode
from evalhub.engine.formats.tables.table import MIB, TableError
from evalhub.engine.formats.traces import limits

_DECODER = json.JSONDecoder(strict=False)
_UNSTORABLE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_SPACE = re.compile(r"[\s\ufeff]*")
_BLANK = b" \t\r\n\x00\x1a"


def values(stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """(place, value). NaN is left in, so that an importer can tell a score that is no number from none."""
    lines = _lines(stream)
    for number, line in lines:
        try:
            first = list(documents(line, number))
        except TableError:
            first = None
        if first is None:  # a document that spans lines
            whole = bytearray(b"\n" * (number - 1) + line)
            for later, line in lines:
                whole += b"\n" * (later - number) + line
                number = later
                if len(whole) > limits.MAX_DOCUMENT_BYTES:
                    raise limits.too_large("")
            yield from documents(bytes(whole))
            return
        yield from first
        for number, line in lines:
            yield from documents(line, number)


def _lines(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Those that are not blank, with their numbers. Only \\n ends one."""
    number = unpacked = since_last = 0
    pieces: list[bytes] = []
    while block := stream.read(MIB):
        unpacked, since_last = unpacked + len(block), since_last + len(block)
        limits.check_unpacked(unpacked)
        if not pieces and not block.strip(_BLANK):
            number += block.count(b"\n")
        else:
            *ended, rest = block.split(b"\n")
            for piece in ended:
                line, pieces, number = b"".join([*pieces, piece]), [], number + 1
                if line.strip(_BLANK):
                    since_last = len(rest)
                    yield number, line
            pieces += [rest] if rest else []
        if since_last > limits.MAX_DOCUMENT_BYTES:
            raise limits.too_large(f"line {number + 1}")
    if (line := b"".join(pieces)).strip(_BLANK):
        yield number + 1, line


def documents(data: bytes, first_line: int = 1) -> Iterator[tuple[str, Any]]:
    try:
        text = data.decode().rstrip("\x00\x1a")
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            raise _cut_short(first_line + data.count(b"\n")) from None
        try:
            text = decode(data, "", [])
        except TableError as refusal:
            raise TableError(f"line {first_line + data.count(10, 0, error.start)}", refusal.cause) from None
    needs_cleaning = "\x00" in text or ("\\u" in text and _UNSTORABLE.search(text))
    may_be_deep = text.count("[") + text.count("{") > limits.MAX_DEPTH
    line, counted, start = first_line, 0, 0
    while (start := _SPACE.match(text, start).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        place = f"line {line}"
        try:
            value, start = _DECODER.raw_decode(text, start)
        except RecursionError:
            raise TableError(place, limits.TOO_DEEP) from None
        except json.JSONDecodeError as error:
            raise _invalid(error, first_line) from None
        except ValueError:
            raise TableError(place, "it holds a number with too many digits to read.") from None
        if may_be_deep and limits.is_too_deep(value):
            raise TableError(place, limits.TOO_DEEP)
        yield place, clean(value) if needs_cleaning else value


def first_document(data: bytes, place: str) -> Any:
    """The first value in one of several files, or None. `place` names that file."""
    try:
        return next((value for _, value in documents(data)), None)
    except TableError as error:
        raise TableError(place, error.cause) from None


def _invalid(error: json.JSONDecodeError, first_line: int) -> TableError:
    line = first_line + error.lineno - 1
    rest = error.doc[error.pos : error.pos + 100]
    if error.msg.startswith("Unterminated string") or re.fullmatch(r"[\w.+\\-]{0,12}\s*", rest):
        return _cut_short(line)
    return TableError(
        f"line {line}", f"this is not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno})."
    )


def _cut_short(line: int) -> TableError:
    return TableError(f"line {line}", "the JSON is cut short. Copy the file again, or let its writer finish.")
