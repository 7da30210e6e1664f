"""Sorts the runs of a trend into families, each of which is one line on every suite's chart."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from runs.overview.entries import PROJECT, Entry, Labels, facets_in, label_facets
from runs.overview.rows import model_stems
from runs.results.placement import NAME, Facets

_MAY_VARY = ("address", "stored")
"""What often differs from one checkpoint to the next, as where each is served."""
Spot = tuple[str, float]
"""A column, and a position on the axis."""


class Checkpoint(NamedTuple):
    """The runs that have one system, variant and set of labels."""

    facets: Facets
    firm: frozenset[str]
    """The facets that say what was evaluated. Labels and limits may also differ by chance."""
    runs: list[tuple[Spot, Entry]]


class Family(NamedTuple):
    facets: Facets
    """What tells it from the others."""
    checkpoints: list[Checkpoint]


def checkpoints_of(placed: Sequence[tuple[float, Entry]], by: str) -> list[Checkpoint]:
    groups = defaultdict[tuple[str, str, Labels], list[tuple[Spot, Entry]]](list)
    for position, entry in placed:
        groups[entry.system, entry.variant, entry.labels].append(((entry.column, position), entry))
    found = []
    stems = model_stems(
        (facets_in(system)[NAME], tuple(label for label in labels if label[0] == by) or labels)
        for system, _, labels in groups
    )
    for (system, variant, labels), runs in groups.items():
        own = facets_in(system)
        facets = own | {NAME: stems[own[NAME]]}
        facets |= label_facets(tuple(label for label in labels if label[0] != by)) | facets_in(variant)
        found.append(Checkpoint(facets, frozenset(own.keys() - _MAY_VARY | {PROJECT}), runs))
    return found


def families_of(checkpoints: list[Checkpoint], is_by_date: bool, known: Facets | None = None) -> list[Family]:
    """Split by a facet that runs in parallel, best a firm one with few values, and then split each part likewise."""
    known = known or {}
    names = dict.fromkeys(name for each in checkpoints for name in each.facets if name not in known)
    values = {name: {each.facets.get(name, "") for each in checkpoints} for name in names}
    firm = set[str]().union(*(each.firm for each in checkpoints))
    varying = [name for name in names if len(values[name]) > 1]
    for name in sorted(varying, key=lambda name: (name not in firm, len(values[name]))):
        parts = defaultdict[str, list[Checkpoint]](list)
        for each in checkpoints:
            parts[each.facets.get(name, "")].append(each)
        # By date, the runs that lack a label are always a line, which says nothing of those that have it.
        judged = [own for value, own in parts.items() if value or name in firm or not is_by_date]
        if _splits(list(parts.values()), name in firm, is_by_date) and (len(judged) == len(parts) or _has_line(judged)):
            return [one for value, own in parts.items() for one in families_of(own, is_by_date, known | {name: value})]
    return [Family(known, checkpoints)]


def _splits(parts: list[list[Checkpoint]], is_firm: bool, is_by_date: bool) -> bool:
    """Whether some groups of runs are families side by side, and not stretches of one line."""
    spots = [{spot for each in part for spot, _ in each.runs} for part in parts]
    if is_by_date and is_firm:  # a day does not turn one model into another
        return len({column for own in spots for column, _ in own}) < sum(len({at[0] for at in own}) for own in spots)
    everywhere = set[Spot]().union(*spots)
    lines = [len(own) > len({column for column, _ in own}) for own in spots]
    has_one_x = len(everywhere) == len({column for column, _ in everywhere})
    if not has_one_x and 2 * sum(len(own) for own, is_line in zip(spots, lines, strict=True) if is_line) < len(
        everywhere
    ):
        return False  # it changes with each x, as a job's number or a checkpoint's own name does
    if is_firm or is_by_date:
        return _overlap(spots)
    *smaller, second, largest = sorted(spots, key=len)
    return 2 * len(second & largest.union(*smaller)) >= len(second)


def _overlap(spots: list[set[Spot]]) -> bool:
    """Whether two of the groups cover a common stretch of some column's axis."""
    spans = defaultdict[str, list[tuple[float, float]]](list)
    for own in spots:
        positions = defaultdict[str, list[float]](list)
        for column, position in own:
            positions[column].append(position)
        for column, each in positions.items():
            spans[column].append((min(each), max(each)))
    return any(later[0] <= earlier[1] for own in spans.values() for earlier, later in pairwise(sorted(own)))


def _has_line(parts: list[list[Checkpoint]]) -> bool:
    """Whether any of these groups has two runs in one column."""
    columns = ([spot[0] for each in part for spot, _ in each.runs] for part in parts)
    return any(len(own) > len(set(own)) for own in columns)
