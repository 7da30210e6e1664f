"""Files that were given together, read by name as the members of an `Archive` are."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evalhub.engine.core.text import shorten
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.traces import limits
from evalhub.engine.formats.traces.documents import first_document


class Folder:
    def __init__(self, paths: Mapping[str, Path]) -> None:
        self.names = paths

    def load(self, name: str) -> Any:
        try:
            if self.names[name].stat().st_size > limits.MAX_DOCUMENT_BYTES:
                raise limits.too_large(shorten(name))
            return first_document(self.names[name].read_bytes(), shorten(name))
        except OSError as error:
            raise TableError(shorten(name), f"it cannot be read: {error.strerror}.") from None
