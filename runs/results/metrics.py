"""Adds up the metrics that a run's graders gave beside their scores."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict
from functools import partial
from itertools import groupby

from evalhub.engine.grading.grader import graders
from evalhub.engine.grading.metrics import MAX_METRICS
from evalhub.engine.stats.ratio import RatioTally
from runs.models import Grading


def metric_scores(
    gradings: Iterable[Grading], taken: Collection[str], warnings: list[str]
) -> dict[str, dict[str, float | None]]:
    """The gradings' metrics for a summary's `scores`. One whose name is in use there is named GRADER.METRIC."""
    found: dict[str, dict[str, float | None]] = {}
    for grading in gradings:
        tallies = _tallies(grading)
        if len(tallies) > MAX_METRICS:
            warnings.append(f"Only {MAX_METRICS} of the {len(tallies):,} metrics of {grading.name} are shown.")
        for metric in sorted(tallies)[:MAX_METRICS]:
            name = metric
            while name in taken or name in found:
                name = f"{grading.name}.{name}"
            found[name] = asdict(tallies[metric].estimate())
    return found


def _tallies(grading: Grading) -> dict[str, RatioTally]:
    tallies: dict[str, RatioTally] = defaultdict(RatioTally)
    if grading.purpose or not grading.scores.filter(metrics__isnull=False).exists():
        return tallies
    if grading.grader in graders.names():  # an imported run's may be another tool's
        tallies = defaultdict(partial(RatioTally, graders.get(grading.grader).metric_scale))
    scores = grading.scores.filter(rollout__parent=None).exclude(value=None).order_by("rollout__row")
    columns = scores.values_list("rollout__row", "rollout__row__cluster", "metrics")
    for (_, cluster), own in groupby(columns.iterator(), lambda score: score[:2]):
        samples = [metrics or {} for *_, metrics in own]
        for name in set().union(*samples):
            tallies[name].add([sample.get(name, (0, 0)) for sample in samples], cluster or None)
    return tallies
