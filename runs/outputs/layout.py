"""Lines up several runs' scenarios as the rows of one grid, from their arrays. No text is read but rows' ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from runs.analysis.arrays import Array, Results, means_by, places_in, results_of
from runs.analysis.pairing import Side
from runs.db.bulk import in_chunks
from runs.models import SuiteRow
from runs.results.rollouts import pass_mark

_STRIDE = np.int64(0x1E3779B97F4A7C15)
"""Added to a hash once for each earlier copy of it, so that the copies become distinct."""


@dataclass
class Column:
    side: Side
    results: Results
    rollouts: Array
    """Those of the run's rollouts that are in the grid."""
    rows: Array
    """For each of them, the index of its row of the grid."""
    size: int

    @cached_property
    def is_scored(self) -> Array:
        return ~np.isnan(self.rollouts["score"])

    @cached_property
    def has_passed(self) -> Array:
        return np.greater_equal(self.rollouts["score"], pass_mark(self.side.grading))

    @cached_property
    def means(self) -> Array:
        """The mean score in each row of the grid, or NaN."""
        return means_by(self.rows[self.is_scored], self.rollouts["score"][self.is_scored], self.size)

    def count(self, wanted: Array | None = None) -> Array:
        """For each row of the grid, how many of its rollouts there are, or how many of them a mask has."""
        return np.bincount(self.rows if wanted is None else self.rows[wanted], minlength=self.size)

    def rows_with(self, rollout_ids: Sequence[int]) -> Array:
        """A mask of the grid's rows that have one of these rollouts."""
        return self.count(np.isin(self.rollouts["id"], rollout_ids)) > 0


@dataclass
class Grid:
    columns: list[Column]
    rows: Array
    """For each row, the `ROW` of the first run that has it."""
    places: Array
    """For each column and row, the index in that run's `Results.rows`, or -1."""

    def __len__(self) -> int:
        return len(self.rows)

    def where_row(self, masks: Sequence[Array]) -> Array:
        """A mask of the grid's rows, from one of each run's own rows. It has those that any of them has."""
        found = [np.append(mask, False)[places] for mask, places in zip(masks, self.places, strict=True)]
        return np.asarray(np.any(found, axis=0))


def grid_of(everyone: Sequence[Side]) -> Grid:
    """The grid of every scenario that one of the runs has, or if some are trials, that one of those has."""
    results = results_of([(side.run, side.grading) for side in everyone])
    rows, homes = results[0].rows, [np.arange(len(results[0].rows))]
    for each in results[1:]:
        home = _partners(rows, each.rows)
        is_new = home < 0
        home[is_new] = len(rows) + np.arange(is_new.sum())
        rows = np.concatenate([rows, each.rows[is_new]])
        homes.append(home)
    if tried := [home for side, home in zip(everyone, homes, strict=True) if side.run.is_trial]:
        kept = np.unique(np.concatenate(tried))
        rows, homes = rows[kept], [places_in(kept, home) for home in homes]
    places, columns = np.full((len(results), len(rows)), -1), []
    for own, side, each, home in zip(places, everyone, results, homes, strict=True):
        own[home[home >= 0]] = np.flatnonzero(home >= 0)
        at = home[each.rollouts["row"]]
        columns.append(Column(side, each, each.rollouts[at >= 0], at[at >= 0], len(rows)))
    return Grid(columns, rows, places)


def _partners(known: Array, rows: Array) -> Array:
    """For each of a run's rows, the index of the known row that it pairs with, or -1.

    Rows pair by key and then by content, as in a comparison. Those that share a key, such as a question's orders of
    options, stay rows of their own, and pair by their ids and then in order.
    """
    if np.array_equal(known["key"], rows["key"]):
        return np.arange(len(rows))
    found, is_free = np.full(len(rows), -1), np.ones(len(known), bool)

    def pair(theirs: Array, own: Array, is_usable: Array | bool = True) -> None:
        free, unpaired = np.flatnonzero(is_free), np.flatnonzero((found < 0) & is_usable)
        places = places_in(_numbered(theirs[free]), _numbered(own[unpaired]))
        found[unpaired[places >= 0]] = taken = free[places[places >= 0]]
        is_free[taken] = False

    if any(len(np.unique(each["key"])) < len(each) for each in (known, rows)):
        pair(*(each["key"] ^ _name_hashes(each["id"]) for each in (known, rows)))
    pair(known["key"], rows["key"])
    pair(known["scenario"], rows["scenario"], rows["has_prompt"])
    return found


def _numbered(hashes: Array) -> Array:
    order = hashes.argsort(kind="stable")
    earlier = np.empty(len(hashes), np.int64)
    earlier[order] = np.arange(len(hashes)) - np.searchsorted(hashes[order], hashes[order])
    return np.add(hashes, earlier * _STRIDE)


def _name_hashes(row_ids: Array) -> Array:
    ids = row_ids.tolist()
    found = (SuiteRow.objects.filter(pk__in=chunk).values_list("id", "name") for chunk in in_chunks(ids))
    names = {id_: name for pairs in found for id_, name in pairs}
    return np.array([hash(names.get(id_)) for id_ in ids], np.int64)
