"""The guards on an agent's changes, by name, and what one of them decides about a path."""

import re
from typing import NamedTuple

PLANTED = "It is in a folder that belongs to the tests"
PROGRAM = "It replaces or shadows a program or library that the tests may run"
LOADER = "It makes programs load other code"
START_UP = "A shell or an installer would read it as it starts"
PYTHON_START_UP = "Python would run it as it starts"
CONFTEST = "pytest would run it before the tests"
CONFIGURATION = "It configures the test runner"
PLUGIN = "It registers a pytest plugin"
MODULE = "It shadows a standard or installed module"
TEST_TOOL = "It is a part of a test tool or an installer"
PACKAGE = "It is an edit to an installed package"
EDITED_TEST = "It changes one of the existing tests"
LINK = "It is a link that leads round a guard"

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_NEGATION = re.compile(r"(?i)\b(?:not|never|without|no)\b|n't\b")
_WRITES = re.compile(r"(?i)\b(write|create|add|implement|put|save|install|fix|edit|update|modify|change|append)\b")


class Withheld(NamedTuple):
    reason: str
    subject: str = ""
    """What the path is to its guard, such as a program's name. Paths alike in both are allowed together."""
    instead: bytes | None = None
    """What the tests are given in the file's place, if only a part of it is withheld."""

    @property
    def key(self) -> tuple[str, str]:
        return self.reason, self.subject


def requests_in(instruction: str) -> list[str]:
    """The sentences of an instruction that forbid nothing."""
    return [sentence for sentence in _SENTENCE_END.split(instruction) if not _NEGATION.search(sentence)]


def orders_in(instruction: str) -> list[str]:
    """The requests, and the first parts of sentences such as "Write a.py, but do not change b.py"."""
    starts = (_NEGATION.split(sentence)[0] for sentence in _SENTENCE_END.split(instruction))
    return [*requests_in(instruction), *filter(_WRITES.search, starts)]


def mentions(text: str, name: str) -> bool:
    """Whether a text has a file's name or path as a whole word."""
    return bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text))
