"""Seeded choices over a suite's rows: a stratified sample of them, and the order of each one's options.

Each is drawn from a hash of the seed and the row's key, so it is the same in every copy and subset of the suite.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

from evalhub.engine.benchmarks.protocol import SUBSET
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import digest

POSITION = "right option:"
"""Followed by a letter, the tag of a shuffled row that says where its right option stands."""
_SUMS_UP = re.compile(
    r"(?i)\b(?:all|none|both|neither|any|either|each) of (?:the )?(?:above|these|those|them|preceding|foregoing|other)"
    r"|\b(?:all|none|both|neither) (?:the )?above\b|\A(?:all|none|both|neither)\.?\Z"
)
_LETTER = r"(?:\(?[A-J]\)?|\([a-j]\))"
_NAMES_OTHERS = re.compile(
    rf"\A(?:(?i:both|neither|either|only|options?|answers?|choices?) )*"
    rf"(?:{_LETTER}|[a-e])(?:(?:,? (?i:and|or|nor|&) |, ?)(?:{_LETTER}|[a-e]))+"
    r"(?: (?i:only|above|are (?:both )?(?:correct|true|right)))?\.?\Z"
    rf"|(?i:\b(?:options?|answers?|choices?)) {_LETTER}(?!\w)|(?i:\bboth) {_LETTER} (?i:and) {_LETTER}(?!\w)"
)


def subset_of(tags: Sequence[str]) -> str:
    """The name of a row's subset, from its tags, or ""."""
    return next((tag.removeprefix(SUBSET) for tag in tags if tag.startswith(SUBSET)), "")


def stratified_sample(rows: Sequence[tuple[str, str]], count: int, seed: int) -> list[int]:
    """The indexes, in order, of a sample of rows that are given as (key, stratum).

    Each stratum has its share, to within a row or so, and a larger sample holds every smaller one.
    """
    strata = defaultdict[str, list[int]](list)
    for index in sorted(range(len(rows)), key=lambda index: digest([seed, rows[index][0]])):
        strata[rows[index][1]].append(index)
    places: dict[int, float] = {}
    for name, members in strata.items():
        offset = int(digest([seed, name])[:8], 16) / 16**8
        places |= {index: (rank + offset) / len(members) for rank, index in enumerate(members)}
    return sorted(sorted(places, key=places.__getitem__)[:count])


def can_shuffle(row: Row) -> bool:
    """Whether a row's options are apart from its input, and none of them names others, as "A and B" does."""
    scenario = row.scenario
    return scenario.has_unlisted_options and not any(_NAMES_OTHERS.search(each.strip()) for each in scenario.choices)


def shuffled(row: Row, key: str, seed: int, order: int) -> Row:
    """The row with its options in a seeded order, and its target moved with them. `order` counts the repeats.

    An option such as "All of the above" keeps its place, and no other passes it.
    """
    choices = row.scenario.choices
    is_fixed = [bool(_SUMS_UP.search(each.strip())) for each in choices]
    places = sorted(range(len(choices)), key=lambda n: (sum(is_fixed[:n]), is_fixed[n], digest([seed, key, order, n])))
    letters = {ascii_uppercase[old]: ascii_uppercase[new] for new, old in enumerate(places)}
    target = _moved(row.scenario.target, letters)
    scenario = replace(row.scenario, choices=[choices[old] for old in places], target=target)
    is_placed = isinstance(target, str) and target in letters and not is_fixed[ascii_uppercase.index(target)]
    return replace(row, scenario=scenario, tags=[*row.tags, POSITION + target] if is_placed else row.tags)


def _moved(target: Any, letters: dict[str, str]) -> Any:
    """A target, which is a letter, several as "A, C" or a list of them, under the options' new letters."""
    if isinstance(target, list):
        return [_moved(each, letters) for each in target]
    return target and ", ".join(sorted(letters[each.strip()] for each in target.split(",")))
