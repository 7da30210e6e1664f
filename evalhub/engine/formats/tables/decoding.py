"""Bytes to text: compression, encodings and line ends."""

import codecs
import gzip
import io
import re
import zlib

from evalhub.engine.formats.tables.table import MAX_FILE_BYTES, MIB, TableError

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Excel workbook (.xls), or one with a password",
    b"PAR1": "a Parquet file",
    b"ARROW1": "an Arrow file",
    b"%PDF": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh91AY": "compressed with bzip2",
}
_FENCED = re.compile(r"\A(\s*+)```[\w-]*[ \t]*(\n.*\n)```\s*\Z", re.DOTALL)
_UTF8_SEQUENCE = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\x84][\x80-\xbf]")
"""UTF-8's accented letters and punctuation. In a file that is not UTF-8, they show that two files were joined."""
_NO_SYMBOL = re.compile(rb"[\xc0-\xd6\xd8-\xf6\xf8-\xff\x81\x8d\x8f\x90\x9d]")
"""The bytes that Windows-1252 has as accented letters, or lacks. A symbol, as in £5, is no sign of an alphabet."""
_SAVE_AS = "Save it as UTF-8, or name its encoding (--encoding)."


def unpack(data: bytes) -> bytes:
    """The data without gzip. A file of a kind that EvalHub does not read is refused."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
        except (EOFError, OSError, zlib.error) as error:
            raise TableError("", f"the gzip data is cut short or damaged ({error}). Copy it again.") from None
        if len(data) > MAX_FILE_BYTES:
            raise TableError("", f"unpacked, it is over the limit of {MAX_FILE_BYTES // MIB} MiB. Split it.")
    if (what := other_format(data)) and not data.startswith((b"PAR1", b"ARROW1")):
        raise TableError("", f"this is {what}. Save it as JSONL, JSON, CSV, TSV, YAML, xlsx or Parquet.")
    return data


def other_format(data: bytes) -> str:
    """What a file is, if it is of a common kind that EvalHub does not read."""
    return next((what for mark, what in _OTHER_FORMATS.items() if data.startswith(mark)), "")


def decode(data: bytes, encoding: str, notes: list[str]) -> str:
    """Text with \\n line ends. Line numbers stay those of the file."""
    if known := encoding or unicode_encoding(data):
        try:
            text = data.decode(known)
        except LookupError:
            raise TableError("", f'"{encoding}" is not an encoding. Try one such as cp1251 or shift_jis.') from None
        except UnicodeError as error:
            before = data[: getattr(error, "start", 0)].decode(known, "ignore")
            raise TableError(_line(before), f"it is not valid {known} here. {_SAVE_AS}") from None
    else:
        text = _utf8_or_windows(data, notes)
    # Byte-order marks inside the text are what is left of files that were joined end to end.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n").lstrip("\ufeff").rstrip("\x1a\x00")


def without_fence(text: str) -> str:
    """A table that was pasted from a chat, without the Markdown fence around it. Line numbers stay the same."""
    return fenced[1] + fenced[2] if (fenced := _FENCED.match(text)) else text


def _line(before: str) -> str:
    return f"line {before.count(chr(10)) + 1}"


def unicode_encoding(data: bytes) -> str:
    """The encoding that a byte-order mark or UTF-16's zero bytes show, or "". The start of a stream is enough."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:16]
    for encoding, zeros, others in (("utf-16-le", start[1::2], start[::2]), ("utf-16-be", start[::2], start[1::2])):
        if len(start) >= 4 and not any(zeros) and all(others):
            return encoding
    return ""


def _utf8_or_windows(data: bytes, notes: list[str]) -> str:
    """Valid UTF-8 is never guessed at. Any other text is Windows-1252 if charset_normalizer agrees, or is refused."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        place = _line(data[: error.start].decode())
    from charset_normalizer import from_bytes

    # It judges by samples, and would miss a few rows in another alphabet among many in plain ASCII.
    # Its usual threshold refuses short rows with much punctuation, and one Cyrillic word alone scores 1/3.
    unclear = b"\n".join(filter(_NO_SYMBOL.search, data.splitlines()))
    if _UTF8_SEQUENCE.search(unclear) or not from_bytes(unclear, cp_isolation=["cp1252"], threshold=0.33):
        raise TableError(place, f"the text is neither UTF-8 nor plainly Windows-1252, or mixes the two. {_SAVE_AS}")
    notes.append("The file is not UTF-8, and was read as Windows-1252.")
    return data.decode("cp1252")
