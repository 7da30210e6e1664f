"""A judged score, corrected for the judge's errors by a random sample of labels."""

import hashlib
import statistics
from collections import Counter, defaultdict
from dataclasses import asdict
from itertools import takewhile
from typing import Any

from django.db.models import Min

from evalhub.engine.grading.marking import over_turns
from evalhub.engine.grading.rubric import rubric_score
from evalhub.engine.stats.correction import prediction_powered
from evalhub.engine.stats.estimate import Estimate
from evalhub.operations.summaries import CorrectedScore
from runs.models import Grading, Rollout, Sampling
from runs.results.credits import credits_of
from runs.results.labels import ITEM_COLUMNS, Item, Label, judged, label_under, labels_of, latest_labels

MIN_ROLLOUTS = 30
"""The fewest labelled rollouts for a correction. With fewer, the interval's own width is too uncertain."""
MAX_GROWTH = 0.02
"""The share by which a run may grow before an earlier draw stops counting as a sample of all of it."""


def consensus(grading: Grading, labels: list[Label]) -> float | None:
    """The median credit of the reviewers' labels on one item."""
    return statistics.median(label_under(grading, label).value for label in labels) if labels else None


def _sample(grading: Grading) -> set[int]:
    """The labelled rollouts that are a random sample of the run as it is now.

    A rollout that was drawn while the run was smaller is a sample only of the run's start. It counts again once the
    labelling has reached it in the order of the whole run.
    """
    drawn = labels_of([grading.run_id]).filter(sampling=Sampling.RANDOM).values_list("rollout")
    among = dict(drawn.annotate(among=Min("drawn_from")))
    scored = grading.scores.exclude(value=None).count()
    sample = {rollout for rollout, count in among.items() if (count or 0) >= scored * (1 - MAX_GROWTH)}
    return sample if len(sample) == len(among) else sample | set(takewhile(among.__contains__, random_order(grading)))


def people_scores(grading: Grading) -> dict[int, float]:
    """Each rollout's score by people's labels, for those in the random sample with every judged verdict labelled."""
    if not (labels := latest_labels([grading.run_id], only_random=True)):
        return {}
    random_labels = labels_of([grading.run_id]).filter(sampling=Sampling.RANDOM)
    drawn = Rollout.objects.filter(pk__in=random_labels.values("rollout"))
    sample = _sample(grading)
    said: dict[int, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for position, *key in judged(grading).filter(rollout__in=drawn).values_list("criterion__position", *ITEM_COLUMNS):
        said[key[0]][position - 1].append(consensus(grading, labels.get(Item(*key), [])))
    scores = {}
    for rollout, _, (_, criteria), credits in credits_of(grading, drawn):
        if rollout in sample and all(None not in turns for turns in said[rollout].values()):
            theirs = {index: over_turns(criteria[index], turns) for index, turns in said[rollout].items()}
            scores[rollout] = rubric_score(criteria, credits | theirs, grading.rules)
    return scores


def labelling_progress(grading: Grading, theirs: dict[int, float] | None = None) -> CorrectedScore:
    """A corrected score's counts, without its figures. A small run needs all its rollouts labelled."""
    labelled = len(people_scores(grading) if theirs is None else theirs)
    least = min(MIN_ROLLOUTS, max(grading.scores.exclude(value=None).count(), 1))
    return CorrectedScore(labelled=labelled, needed=max(least - labelled, 0))


def corrected_score(grading: Grading | None) -> CorrectedScore | None:
    """The corrected score, with null figures while `needed` is above 0. None if no judge gave verdicts on criteria."""
    if grading is None or not grading.is_reviewable:
        return None
    theirs, scored, estimate = people_scores(grading), grading.scores.exclude(value=None), Estimate()
    progress = labelling_progress(grading, theirs)
    if not progress.needed and len(theirs) == 1:
        estimate = Estimate(*theirs.values())
    elif not progress.needed:
        rows = list(scored.values_list("rollout", "value", "rollout__row", "rollout__row__cluster"))
        labelled = {index: theirs[row[0]] for index, row in enumerate(rows) if row[0] in theirs}
        samples = Counter(row[2] for row in rows)
        estimate = prediction_powered(
            *([row[1] or 0.0 for row in rows], labelled, [row[3] or row[2] for row in rows]),
            weights=[1 / samples[row[2]] for row in rows],  # each scenario counts once, as in the plain score
        )
    return progress.model_copy(update=asdict(grading.reported(estimate)))


def random_order(grading: Grading) -> list[int]:
    """The scored rollouts, in an order that every grading of the run shares, and that no score has a part in."""
    salt = grading.run.created_at.isoformat()
    places = grading.scores.exclude(value=None).values_list("rollout", "rollout__row__position", "rollout__sample")
    drawn = ((hashlib.blake2b(f"{salt} {row} {sample}".encode()).digest(), id_) for id_, row, sample in places)
    return [id_ for _, id_ in sorted(drawn)]
