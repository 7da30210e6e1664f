"""Writes a whole installation, as it is at one moment, in a form that either database can take back.

A backup is JSON Lines under zstd. The first line names the migrations that its tables follow. Each table is an object
that names its columns, and then a list for each row. The last line counts the rows.
"""

import json
from base64 import b64encode
from collections import Counter
from collections.abc import Generator, Iterator
from typing import Any

from django.apps import apps
from django.utils import timezone

from evalhub import __version__
from evalhub.engine.formats.traces.zstd import CompressionParameter, ZstdCompressor
from runs.admin import tables


def rows_at_once(model: tables.Table) -> int:
    """How many of a table's rows to hold in memory."""
    return {"runs.Blob": 10, "runs.TaskArchive": 1}.get(model._meta.label, 200)


class Backup:
    def __init__(self) -> None:
        self.rows: Counter[str] = Counter()
        """The number of rows written so far, by table."""

    def pieces(self) -> Generator[bytes]:
        compressor = ZstdCompressor(options={CompressionParameter.checksum_flag: 1})
        encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode
        with tables.snapshot():
            for line in self._lines():
                if piece := compressor.compress(f"{encode(line)}\n".encode()):
                    yield piece
        yield compressor.flush()

    def _lines(self) -> Iterator[Any]:
        yield {
            "format": tables.FORMAT,
            "version": tables.FORMAT_VERSION,
            "package_version": __version__,
            "created_at": timezone.now().isoformat(timespec="seconds"),
            "migrations": sorted(tables.applied_migrations()),
        }
        for name, model in tables.kept_tables(apps).items():
            fields = tables.stored_fields(model)
            yield {"table": name, "columns": [field.column for field in fields], "last_id": tables.last_id_given(model)}
            rows = model._base_manager.order_by("pk").values_list(*(field.attname for field in fields))
            for row in rows.iterator(rows_at_once(model)):
                self.rows[name] += 1
                yield row
        yield {"rows": self.rows.total()}


def _plain(value: object) -> str:
    """A value that JSON lacks, as the text that its field's `to_python` reads."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
