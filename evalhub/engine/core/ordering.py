"""Puts labels' values in order: numbers as numbers, also as in step-1000, 10k or 1e4, and other text naturally."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

_SCALES = {"": 0, "k": 3, "m": 6, "b": 9, "g": 9, "t": 12}
_NUMBERED = re.compile(
    r"(?P<before>\D*?)(?P<number>(?:(?<![^\s=:])-)?(?:\d{1,3}(?:[,_]\d{3})+|\d+|(?<!\w)(?=\.\d))(?:\.\d+)?"
    r"(?:e[+-]?\d{1,2})?)(?P<scale>[kmbgt](?![^\W_]))?(?P<after>\D*)"
)
_VERSION = re.compile(r"(?<![^\W_])v\d+\.")
_SEPARATORS = " -_=:/."
Key = tuple[tuple[int, float, str], ...]


@lru_cache(maxsize=4096)
def _parts(text: str) -> tuple[str, float, str] | None:
    """A text's one number, with the words before and after it. A version is no number: v1.10 comes after v1.9."""
    found = _NUMBERED.fullmatch(text := text.casefold())
    if not found or _VERSION.search(text):
        return None
    number = Decimal(re.sub("[,_]", "", found["number"])).scaleb(_SCALES[found["scale"] or ""])
    return found["before"].strip(_SEPARATORS), float(number), found["after"].strip(_SEPARATORS)


def natural_key(text: str) -> Key:
    """A sort key under which run-2 comes before run-10, and 900k before 1m."""
    parts = _parts(text) or [float(each) if each.isdecimal() else each for each in re.split(r"(\d+)", text.casefold())]
    return tuple((1, 0.0, each) if isinstance(each, str) else (0, each, "") for each in parts if each != "")


def numbers_of(values: Iterable[str]) -> dict[str, float] | None:
    """Each value's number, if all are numbers of one kind, as 500, step-1000 and step-2k are."""
    numbers, words = {}, set()
    for value in values:
        if not (parts := _parts(value)):
            return None
        numbers[value] = parts[1]
        words.add(parts[::2])
    return numbers if len(words - {("", "")}) < 2 else None


def positions_of(values: Iterable[str]) -> dict[str, float]:
    """Each value's place on an axis: its number, or if they are not all numbers, its rank in natural order."""
    distinct = sorted(set(values))
    return numbers_of(distinct) or {value: rank for rank, value in enumerate(sorted(distinct, key=natural_key))}
