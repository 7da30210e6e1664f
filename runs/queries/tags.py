"""A suite row's tags, for a query that reads many rows. They have few distinct lists, and each is parsed once."""

import json
from functools import lru_cache
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast


class _Tags(TextField):
    def from_db_value(self, text: str, *_: Any) -> tuple[str, ...]:
        return _parsed(text)


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def tags_at(path: str) -> Cast:
    return Cast(path, _Tags())
