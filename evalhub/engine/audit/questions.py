"""The options of a multiple-choice question."""

import re
from itertools import takewhile
from string import ascii_uppercase

from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text

_LABEL = re.compile(r"(?:^|(?<=\s))(?:\(([A-Za-z])\)|([A-Za-z])\)|([A-Z])[.:])\s", re.MULTILINE)


def options_of(row: Row) -> dict[str, str]:
    """A row's options by letter, from its choices, its input or its metadata. Empty without an A and a B."""
    if row.scenario.choices:
        return dict(zip(ascii_uppercase, row.scenario.choices, strict=False))
    return options_in(row.scenario.prompt) or options_beside(row)


def options_in(prompt: str) -> dict[str, str]:
    marks: list[re.Match[str]] = []
    best: list[re.Match[str]] = []
    for mark in _LABEL.finditer(prompt):
        letter = "".join(mark.groups("")).upper()
        if letter == ascii_uppercase[len(marks) : len(marks) + 1]:
            marks.append(mark)
        elif letter == "A":
            marks = [mark]
        best = marks if len(marks) > 1 else best
    ends = [mark.start() for mark in best[1:]] + [len(prompt)] * bool(best)
    texts = (prompt[mark.end() : end].strip().partition("\n")[0] for mark, end in zip(best, ends, strict=True))
    return dict(zip(ascii_uppercase, texts, strict=False))


def options_beside(row: Row) -> dict[str, str]:
    columns = {name.upper(): value for name, value in row.metadata.items()}
    listed = columns.get("CHOICES") or columns.get("OPTIONS")
    if isinstance(listed, dict):
        listed = listed.get("text") or list(listed.values())
    if not isinstance(listed, list):
        listed = list(takewhile(lambda option: option not in (None, ""), map(columns.get, ascii_uppercase)))
    return dict(zip(ascii_uppercase, map(as_text, listed), strict=False)) if len(listed) > 1 else {}
