"""The JSON values in a stream: one a line, or whole documents that span lines."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from evalhub.engine.core.text import clean
from evalhub.engine.formats.tables.decoding import decode
from evalhub.engine.formats.tables.table import MIB, TableError
from evalhub.engine.formats.traces import limits

_DECODER = json.JSONDecoder(strict=False)
_UNSTORABLE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_SPACE = re.compile(r"[\s\ufeff\x00\x1a]*")
_BLANK = " \t\r\n\x00\x1a"
_BLANKS = re.compile(f"[{_BLANK}]*".encode())


def values(stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """Each JSON value with its place. NaN is left in, so that an importer can tell such a score from a missing one."""
    blocks, is_one_a_line = _blocks(stream), False
    for first_number, block in blocks:
        for number, line in _lines(block, first_number):
            if is_one_a_line:
                yield from documents(line, number)
                continue
            limits.check_density(line, f"line {number}")
            first = None
            with suppress(TableError):
                first = list(_parsed(line, number))
            if first is None:  # a document that spans lines
                yield from documents(_whole(block, blocks), first_number)
                return
            is_one_a_line = True
            yield from first


def _blocks(stream: IO[bytes]) -> Iterator[tuple[int, bytearray]]:
    """Whole lines, about a MiB at a time, with the number of the first. Only \\n ends one."""
    number, unpacked, blank, held = 1, 0, 0, bytearray()
    while data := stream.read(MIB):
        limits.check_unpacked(unpacked := unpacked + len(data))
        blank = blank + len(data) if _BLANKS.fullmatch(data) else 0
        ended, newline, rest = data.rpartition(b"\n")
        if newline:
            held += ended + newline
            lines = held.count(b"\n")
            yield number, held
            number, held = number + lines, bytearray()
        held += rest
        if max(len(held), blank) > limits.MAX_DOCUMENT_BYTES:
            raise limits.too_large(f"line {number}")
    yield number, held


def _lines(block: bytearray, number: int) -> Iterator[tuple[int, bytearray]]:
    """A block's lines that are not blank, with their numbers."""
    start = 0
    while (first := _BLANKS.match(block, start).end()) < len(block):  # type: ignore[union-attr]
        number += block.count(b"\n", start, first)
        start = max(start, block.rfind(b"\n", start, first) + 1)
        end = found if (found := block.find(b"\n", first)) >= 0 else len(block)
        yield number, block if start == 0 and end >= len(block) - 1 else block[start:end]
        start = end


def _whole(start: bytearray, blocks: Iterator[tuple[int, bytearray]]) -> bytearray:
    """The rest of a stream that holds a document of several lines."""
    for _, block in blocks:
        start += block
        if len(start) > limits.MAX_DOCUMENT_BYTES:
            raise limits.too_large("")
    return start


def documents(data: bytes | bytearray, first_line: int = 1) -> Iterator[tuple[str, Any]]:
    limits.check_density(data, f"line {first_line}")
    return _parsed(data, first_line)


def _parsed(data: bytes | bytearray, first_line: int) -> Iterator[tuple[str, Any]]:
    try:
        text = data.decode().rstrip(_BLANK)
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            raise _cut_short(first_line + data.count(b"\n")) from None
        try:
            text = decode(bytes(data), "", []).rstrip(_BLANK)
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
    if rest.startswith(("]", "}")) and error.doc[: error.pos].rstrip().endswith(","):
        return TableError(f"line {line}", "this is not valid JSON (a comma follows the last item).")
    cause = f"{error.msg.removesuffix(' at')}, column {error.colno}"
    return TableError(f"line {line}", f"this is not valid JSON ({cause}).")


def _cut_short(line: int) -> TableError:
    return TableError(f"line {line}", "the JSON is cut short. Copy the file again, or let its writer finish.")
