"""Which verdict a reviewer gets next. Nothing that it returns tells what the judge said."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.engine.grading.judge_prompt import words_for
from evalhub.engine.grading.marking import questions_of
from rubrics.queries import load_versions
from runs.models import Grading, Sampling, Verdict, VerdictSource
from runs.review.labels import ITEM_COLUMNS, Item, item_of, judged, labels_of

SHARED_EVERY = 5
"""Of the random sample, every reviewer gets one rollout in this many, so that they can be compared."""
UNSURE = 0.65


class QueueRequest(Options):
    by: Literal["random", "disagreement"] = "random"
    reviewer: str = Field("", max_length=150)
    """By default your own name."""


def random_order(grading: Grading) -> list[int]:
    """The scored rollouts, in an order that every grading of the run shares, and that no score has a part in."""
    salt = grading.run.created_at.isoformat()
    places = grading.scores.exclude(value=None).values_list("rollout", "rollout__row__position", "rollout__sample")
    drawn = ((hashlib.blake2b(f"{salt} {row} {sample}".encode()).digest(), id_) for id_, row, sample in places)
    return [id_ for _, id_ in sorted(drawn)]


def _same_item(verdicts: QuerySet[Verdict]) -> QuerySet[Verdict]:
    return verdicts.filter(
        rollout=OuterRef("rollout"), criterion__identity=OuterRef("criterion__identity"), turn=OuterRef("turn")
    )


def at_random(grading: Grading, reviewer: str) -> Iterator[Verdict]:
    """A rollout at a time, since only a whole one can correct the score. Reviewers share the order out."""
    drawn = labels_of([grading.run_id]).filter(sampling=Sampling.RANDOM)
    labellers: dict[Item, set[str]] = defaultdict(set)
    begun: dict[int, set[str]] = defaultdict(set)
    for name, value, *key in drawn.values_list("reviewer", "value", *ITEM_COLUMNS):
        item = Item(*key)
        begun[item.rollout].add(name)
        if value is not None or name == reviewer:  # what another has skipped is still open
            labellers[item].add(name)
    verdicts = judged(grading).select_related("criterion").order_by("turn", "criterion__position")
    started: dict[int, list[Verdict]] = defaultdict(list)
    for verdict in verdicts.filter(rollout__in=drawn.values("rollout")):
        started[verdict.rollout_id].append(verdict)
    order, abandoned = random_order(grading), []
    for place, rollout in sorted(enumerate(order, 1), key=lambda pair: reviewer not in begun.get(pair[1], ())):
        if rollout not in begun:
            yield from verdicts.filter(rollout=rollout)
            continue
        is_mine, is_shared = reviewer in begun[rollout], place % SHARED_EVERY == 0
        for verdict in started[rollout]:
            names = labellers[item_of(verdict)]
            if reviewer not in names and (is_shared or (is_mine and not names)):
                yield verdict
            elif not names:
                abandoned.append(verdict)
    yield from abandoned


def by_disagreement(grading: Grading, reviewer: str) -> QuerySet[Verdict]:
    """A panel split, another grading or a reviewer said otherwise, the judge was unsure, or it is a finding."""
    labels = labels_of([grading.run_id])
    others = Verdict.objects.filter(Q(source=VerdictSource.MODEL, grading__baseline=None) | Q(reviewer__gt=""))
    differing = _same_item(others.filter(Q(value__lt=OuterRef("value")) | Q(value__gt=OuterRef("value"))))
    is_finding = Q(value=1) if grading.purpose else Q()
    doubted = judged(grading).filter(Q(disagreement__gt=0) | Q(confidence__lt=UNSURE) | is_finding | Exists(differing))
    unlabelled = doubted.exclude(Exists(_same_item(labels.filter(reviewer=reviewer)))).select_related("criterion")
    return unlabelled.order_by(F("disagreement").desc(nulls_last=True), F("confidence").asc(nulls_last=True), "id")


def queue_for(grading: Grading, by: str, reviewer: str) -> Iterator[Verdict]:
    return at_random(grading, reviewer) if by == Sampling.RANDOM else by_disagreement(grading, reviewer).iterator(100)


def item_fields(grading: Grading, verdict: Verdict, sampling: str) -> dict[str, Any]:
    assert verdict.criterion
    criteria = load_versions([verdict.criterion.version_id])[verdict.criterion.version_id].criteria
    return {
        "grading": grading.pk,
        "rollout": verdict.rollout_id,
        "criterion": verdict.criterion.position,
        "turn": verdict.turn,
        "sampling": sampling,
        "text": verdict.criterion.text,
        "context": questions_of(criteria)[verdict.criterion.position - 1].context,
        "about": verdict.criterion.about,
        "choices": words_for(grading.rules.is_binary),
    }


def next_item(grading: Grading, by: str, reviewer: str) -> dict[str, Any] | None:
    verdict = next(queue_for(grading, by, reviewer), None)
    return item_fields(grading, verdict, by) if verdict else None
