"""The ways in which an agent's argument is compared with the oracle's. Each write tool names its own."""

import posixpath
import re
import unicodedata
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from evalhub.engine.core.text import as_text


class User(NamedTuple):
    name: str = ""
    id: str = ""
    """The user's id in the app that the tool belongs to."""


Rule = Callable[[Any, Any, User], bool]
"""Whether the agent's value will do, given the oracle's value, the agent's and the user."""

# Punctuation counts only where it is part of a number, so 1.5 is not 15, and -3 is not 3.
_WORD = re.compile(r"(?:(?<![\w.])[-\u2212]?\.?(?=\d))?\w+(?:(?<=\d)[.,:/](?=\d)\w+)*%?|[^\x00-\x7f\s\u2010-\u2027]")


class Prose(NamedTuple):
    """Text that may be worded in another way, which takes a judge to decide."""

    kind: str


ANSWER, EMAIL, MESSAGE, EVENT, PLACE, MEANING = map(Prose, ("answer", "email", "message", "event", "place", "meaning"))


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    # Only Latin letters lose their marks. In other scripts a mark makes another letter.
    return unicodedata.normalize(
        "NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text).casefold())
    )


def normalised(value: Any) -> str:
    text = re.sub(r"(?<=[^\W\d])['\u2019](?=\w)", "", folded(as_text(value)))
    return " ".join(_WORD.findall(text)).replace("\u2212", "-")


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _by(key: Callable[[Any], Any]) -> Rule:
    return lambda expected, actual, user: bool(key(expected) == key(actual))


def _path(value: Any) -> str:
    return posixpath.normpath(f"/{as_text(value).strip().lstrip('/')}") if value else ""


def _date(value: Any) -> Any:
    try:
        return datetime.fromisoformat(as_text(value).strip().removesuffix("Z").removesuffix("+00:00"))
    except ValueError:
        return value or None


def _people(expected: Any, actual: Any, user: User) -> bool:
    wanted, given = (
        {normalised(name) for name in _items(names)} - {normalised(user.name)} for names in (expected, actual)
    )
    return not wanted or wanted == given


def _members(expected: Any, actual: Any, user: User) -> bool:
    """Whether two groups have the same members. The user is one, named or not."""
    return {*map(as_text, _items(expected)), user.id} == {*map(as_text, _items(actual)), user.id}


SAME = _by(lambda value: None if value == "" else value)
TRIMMED = _by(lambda value: as_text(value).strip())
ANY_CASE = _by(lambda value: as_text(value).strip().casefold())
SET = _by(lambda value: set(map(as_text, _items(value))))
ADDRESSES = _by(lambda value: {as_text(address).strip().casefold() for address in _items(value)})
PHONE = _by(lambda value: re.sub(r"\D", "", as_text(value)))
PATH = _by(_path)
PATHS = _by(lambda value: set(map(_path, _items(value))))
DATE = _by(_date)
PEOPLE: Rule = _people
MEMBERS: Rule = _members
