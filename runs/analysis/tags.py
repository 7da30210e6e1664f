"""Scores by tag."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from evalhub.engine.stats.estimate import Tally
from evalhub.operations.analysis import TagScore
from evalhub.operations.summaries import Score
from runs.analysis.arrays import Array, Results, clusters_of, is_partial, means_by
from runs.models import Grading

MAX_TAGS = 100


def largest_tags(
    lists: Sequence[Sequence[str]], of_item: Array, least: int = 1, most: float = np.inf
) -> Iterator[tuple[str, Array]]:
    """The commonest tags that have from `least` to `most` items, each with the indexes of its items.

    `lists` has the distinct lists of tags, and `of_item` each item's index in it.
    """
    counts, holders = np.bincount(of_item, minlength=len(lists)).tolist(), defaultdict(list)
    for place, tags in enumerate(lists):
        for tag in set(tags) if counts[place] else ():
            holders[tag].append(place)
    sizes = {tag: sum(counts[place] for place in places) for tag, places in holders.items()}
    for tag in sorted((tag for tag in sizes if least <= sizes[tag] <= most), key=lambda t: (-sizes[t], t))[:MAX_TAGS]:
        has_it = np.zeros(len(lists), bool)
        has_it[holders[tag]] = True
        yield tag, np.flatnonzero(has_it[of_item])


def tag_scores(results: Results, grading: Grading | None) -> list[TagScore]:
    """The score on each of the largest tags, weakest first."""
    scored, size = results.scored, len(results.rows)
    means, counts = means_by(scored["row"], scored["score"], size), np.bincount(scored["row"], minlength=size)
    partial = np.bincount(scored["row"], is_partial(scored["score"]), size)
    present, found = np.flatnonzero(counts), []
    for tag, places in largest_tags(results.tags, results.rows["tags"][present]):
        rows = present[places]
        clusters = clusters_of(results.rows["cluster"][rows]) or ()
        tally = Tally.of_means(means[rows].tolist(), int(counts[rows].sum()), not partial[rows].any(), clusters)
        score = grading.reported(tally.estimate()) if grading else tally.estimate()
        found.append(TagScore(tag=tag, scenarios=len(rows), score=Score.of(score)))
    return sorted(found, key=lambda row: (row.score.mean, row.tag))
