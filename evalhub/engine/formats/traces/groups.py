"""Groups records that may be anywhere in a large file, in a temporary database instead of in memory."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, Self

from evalhub.engine.core.text import dumps


class Groups:
    """JSON values by key. A context manager."""

    def __enter__(self) -> Self:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE item (key TEXT, body TEXT)")
        self._database.execute("CREATE INDEX item_by_key ON item (key)")
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.close()

    def add(self, items: Iterable[tuple[str, Any]]) -> None:
        self._database.executemany("INSERT INTO item VALUES (?, ?)", ((key, dumps(value)) for key, value in items))

    def get(self, key: str) -> list[Any]:
        """The values of one key, in the order in which they were added."""
        bodies = self._database.execute("SELECT body FROM item WHERE key = ? ORDER BY rowid", [key])
        return [json.loads(body) for (body,) in bodies]

    def items(self, by_key: bool = False) -> Iterator[tuple[str, list[Any]]]:
        """Each key with its values, in the order in which the keys first came, or sorted."""
        order = "key" if by_key else "min(rowid)"
        for (key,) in self._database.execute(f"SELECT key FROM item GROUP BY key ORDER BY {order}"):
            yield key, self.get(key)
