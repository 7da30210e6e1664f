"""A run's score on each capability that its rows are tagged with, and their unweighted mean, as Gaia2 reports."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import asdict
from itertools import groupby
from typing import Any

from django.db.models import QuerySet

from evalhub.engine.stats.estimate import Tally, mean_of_means
from runs.models import Grading, Score, SuiteRow

TAG = "capability:"


def capability_figures(grading: Grading | None, scores: QuerySet[Score]) -> dict[str, Any] | None:
    tagged = scores.exclude(value=None).filter(rollout__row__tags__icontains=f'"{TAG}').order_by("rollout__row")
    columns = tagged.values_list("rollout__row", "rollout__row__tags", "rollout__row__cluster", "value")
    tallies: dict[str, Tally] = defaultdict(Tally)
    clusters: dict[str, list[Hashable]] = defaultdict(list)
    for (row, tags, cluster), found in groupby(columns.iterator(), lambda score: score[:3]):
        values = [score[3] or 0.0 for score in found]
        for tag in (tag for tag in tags if tag.startswith(TAG)):
            tallies[tag].add(values, cluster or None)
            clusters[tag].append(cluster or row)
    if not tallies or grading is None:
        return None
    in_suite = SuiteRow.objects.filter(suite=grading.run.suite_id, tags__icontains=f'"{TAG}')
    named = {tag for tags in in_suite.order_by().values_list("tags", flat=True).distinct() for tag in tags}
    groups = [list(zip(tally.means, clusters[tag], strict=True)) for tag, tally in tallies.items()]
    return {
        "each": [
            {
                "name": tag.removeprefix(TAG),
                "tag": tag,
                "scenarios": len(tally.means),
                "score": asdict(grading.reported(tally.estimate())),
            }
            for tag, tally in tallies.items()
        ],
        "mean": asdict(grading.reported(mean_of_means(groups, all(tally.is_pass_fail for tally in tallies.values())))),
        "missing": sorted(tag.removeprefix(TAG) for tag in named - tallies.keys() if tag.startswith(TAG)),
    }
