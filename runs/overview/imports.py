"""Gives one column to imports that have the same tasks and scorer, but are named after different files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

import orjson

from evalhub.engine.core.text import dumps
from runs.results.placement import BY_FILE, IMPORTED, NAME, Facets

_TOKEN = re.compile(r"\d+|[^\W\d_]+|.", re.DOTALL)


def joined_columns(columns: Iterable[str]) -> dict[str, tuple[str, Facets]]:
    """For each column that is named after a file, the column to show, and the facets that then tell its runs apart."""
    groups = defaultdict[str, dict[str, str]](dict)
    for column in set(columns):
        if (facets := orjson.loads(column)).pop(BY_FILE, None):
            groups[dumps(facets | {NAME: ""})][column] = facets[NAME].removesuffix(IMPORTED)
    joined: dict[str, tuple[str, Facets]] = {}
    for shared, names in groups.items():
        shown = dumps(orjson.loads(shared) | {NAME: _pattern(list(names.values())) + IMPORTED})
        joined |= {own: (shown, {"file": f"file {name}"} if len(names) > 1 else {}) for own, name in names.items()}
    return joined


def _pattern(names: list[str]) -> str:
    """What some names share, as step*-gsm8k for step100-gsm8k and step200-gsm8k."""
    if len(names) == 1:
        return names[0]
    tokens = [_TOKEN.findall(name) for name in names]
    start = _shared_start(tokens)
    end = _shared_start([each[len(start) :][::-1] for each in tokens])[::-1]
    return "".join([*start, "*", *end]) if start or end else "tasks"


def _shared_start(lists: list[list[str]]) -> list[str]:
    return [same[0] for same in takewhile(lambda each: len(set(each)) == 1, zip(*lists, strict=False))]
