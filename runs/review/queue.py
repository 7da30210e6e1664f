"""The review queue: which verdict a reviewer gets next. No item in it tells what the judge said.

A rollout is held for the first reviewer who is given it, so that two are not given the same one.
"""

import time
from collections import defaultdict
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from evalhub.engine.grading.judge_prompt import words_for
from evalhub.engine.grading.marking import questions_of
from evalhub.operations.labels import GetNextToReview, NextToReview, ReviewItem, ReviewQueue
from rubrics.queries import load_versions
from runs.db import bulk
from runs.jobs.caller import Caller
from runs.models import Grading, Sampling, Verdict, VerdictSource
from runs.models.gradings import ReviewHold
from runs.results.correction import random_order
from runs.results.labels import ITEM_COLUMNS, Item, item_of, judged, labels_of
from runs.review.fingerprints import Fingerprinter
from runs.review.labelling import reviewable, reviewer_of

ITEM_SECONDS = 30 * 60
SHEET_SECONDS = 7 * 24 * 3600
LOW_CONFIDENCE = 0.65


def _same_item(verdicts: QuerySet[Verdict]) -> QuerySet[Verdict]:
    return verdicts.filter(
        rollout=OuterRef("rollout"), criterion__identity=OuterRef("criterion__identity"), turn=OuterRef("turn")
    )


def _in_order(verdicts: QuerySet[Verdict]) -> QuerySet[Verdict]:
    return verdicts.select_related("criterion").order_by("turn", "criterion__position")


def at_random(grading: Grading, reviewer: str, overlap: bool) -> Iterator[Verdict]:
    """The random queue. It goes a rollout at a time, since only a fully labelled one can correct the score.

    What another reviewer left half done comes last.
    """
    drawn = labels_of([grading.run_id]).filter(sampling=Sampling.RANDOM)
    labellers: dict[Item, set[str]] = defaultdict(set)
    begun: dict[int, set[str]] = defaultdict(set)
    for name, value, *key in drawn.values_list("reviewer", "value", *ITEM_COLUMNS):
        item = Item(*key)
        begun[item.rollout].add(name)
        if value is not None or name == reviewer:  # what another has skipped is still open
            labellers[item].add(name)
    started: dict[int, list[Verdict]] = defaultdict(list)
    for verdict in _in_order(judged(grading).filter(rollout__in=drawn.values("rollout"))):
        started[verdict.rollout_id].append(verdict)
    order, abandoned = random_order(grading), []
    for rollout in sorted(order, key=lambda each: reviewer not in begun.get(each, ())):
        if rollout not in begun:
            yield from _in_order(judged(grading, rollout))
            continue
        for verdict in started[rollout]:
            names = labellers[item_of(verdict)]
            if reviewer not in names and (overlap or (reviewer in begun[rollout] and not names)):
                yield verdict
            elif not names:
                abandoned.append(verdict)
    yield from abandoned


def by_disagreement(grading: Grading, reviewer: str, overlap: bool) -> QuerySet[Verdict]:
    """The verdicts in doubt: a panel split, a grading or reviewer differs, the judge was unsure, or it is a finding."""
    settled = Q() if overlap else Q(sampling=Sampling.DISAGREEMENT, value__isnull=False)
    labels = labels_of([grading.run_id]).filter(Q(reviewer=reviewer) | settled)
    others = Verdict.objects.filter(
        Q(source=VerdictSource.MODEL, grading__baseline=None) | Q(reviewer__gt="", stale=False)
    )
    differing = _same_item(others.filter(Q(value__lt=OuterRef("value")) | Q(value__gt=OuterRef("value"))))
    is_finding = Q(value=1) if grading.purpose else Q()
    doubted = judged(grading).filter(
        Q(disagreement__gt=0) | Q(confidence__lt=LOW_CONFIDENCE) | is_finding | Exists(differing)
    )
    unlabelled = doubted.exclude(Exists(_same_item(labels)))
    return unlabelled.order_by(F("disagreement").desc(nulls_last=True), F("confidence").asc(nulls_last=True), "id")


def queue_for(grading: Grading, request: ReviewQueue, caller: Caller, sheet_size: int = 0) -> Iterator[Verdict]:
    """A reviewer's queue, with each rollout held for them as it is reached. A viewer cannot label, and holds nothing.

    For a sheet, the queue ends after `sheet_size` rollouts.
    """
    reviewer, overlap = reviewer_of(caller, request.reviewer), request.overlap
    is_random, can_hold = request.by == Sampling.RANDOM, not caller.user or caller.user.can_run
    is_free = dict.fromkeys(() if overlap else held_by_others(grading, reviewer), False)
    given = 0
    for verdict in (at_random if is_random else _in_batches)(grading, reviewer, overlap):
        if (rollout := verdict.rollout_id) not in is_free:
            if sheet_size and given == sheet_size:
                return
            is_free[rollout] = not can_hold or hold(grading, rollout, reviewer, bool(sheet_size)) or overlap
            given += is_free[rollout]
        if is_free[rollout]:
            yield verdict


def _in_batches(grading: Grading, reviewer: str, overlap: bool) -> Iterator[Verdict]:
    """Read the queue by disagreement in batches: SQLite cannot write beside a cursor that has fallen behind."""
    ids = list(by_disagreement(grading, reviewer, overlap).values_list("id", flat=True))
    for chunk in bulk.in_chunks(ids, 100):
        found = Verdict.objects.select_related("criterion").in_bulk(chunk)
        yield from (found[id_] for id_ in chunk if id_ in found)


def review_item(grading: Grading, verdict: Verdict, sampling: str, shown: Fingerprinter | None = None) -> ReviewItem:
    """A verdict as a question for a reviewer. `shown` is its rollout's, if the caller has loaded that."""
    assert verdict.criterion
    criteria = load_versions([verdict.criterion.version_id])[verdict.criterion.version_id].criteria
    return ReviewItem(
        grading=grading.pk,
        rollout=verdict.rollout_id,
        criterion=verdict.criterion.position,
        turn=verdict.turn,
        sampling=sampling,
        text=verdict.criterion.text,
        context=questions_of(criteria)[verdict.criterion.position - 1].context,
        about=verdict.criterion.about,
        choices=words_for(grading.rules.is_binary),
        seen=fingerprint_of(grading, verdict, shown),
    )


def fingerprint_of(grading: Grading, verdict: Verdict, shown: Fingerprinter | None = None) -> str:
    """The fingerprint of what a verdict rests on. It is empty except for a live trace, as no other can change."""
    if not grading.run.is_live:
        return ""
    return (shown or Fingerprinter.of(verdict.rollout)).fingerprint(grading, verdict.criterion, verdict.turn)


def next_to_review(request: GetNextToReview, caller: Caller) -> NextToReview:
    grading = reviewable(request.grading)
    verdict = next(queue_for(grading, request, caller), None)
    if not caller.user or caller.user.can_run:
        release_open(grading, reviewer_of(caller, request.reviewer), verdict.rollout_id if verdict else None)
    return NextToReview(item=review_item(grading, verdict, request.by) if verdict else None)


def _rubric_id(grading: Grading) -> int:
    """The key of a grading's holds. Gradings by one rubric share their labels, and so their holds."""
    return grading.rubric.rubric_id if grading.rubric else 0


def _holds_on(grading: Grading) -> QuerySet[ReviewHold]:
    return ReviewHold.objects.filter(rollout__run=grading.run_id, rubric=_rubric_id(grading))


def held_by_others(grading: Grading, reviewer: str) -> set[int]:
    live = _holds_on(grading).filter(expires_at__gt=time.time())
    return set(live.exclude(reviewer=reviewer).values_list("rollout", flat=True))


@transaction.atomic
def hold(grading: Grading, rollout_id: int, reviewer: str, on_sheet: bool) -> bool:
    """Hold a rollout for a reviewer. Return False if somebody else holds it."""
    now = time.time()
    expires_at = now + (SHEET_SECONDS if on_sheet else ITEM_SECONDS)
    stored = ReviewHold.objects.filter(rollout=rollout_id, rubric=_rubric_id(grading))
    stored.filter(expires_at__lte=now).delete()
    columns = ("rollout_id", "rubric", "reviewer", "on_sheet", "expires_at")
    bulk.insert(ReviewHold, columns, [(rollout_id, _rubric_id(grading), reviewer, on_sheet, expires_at)])
    own = stored.filter(reviewer=reviewer)
    own.filter(expires_at__lt=expires_at).update(on_sheet=on_sheet, expires_at=expires_at)
    return own.exists()


def release_open(grading: Grading, reviewer: str, keep: int | None) -> None:
    """Release the rollouts that a reviewer has open, except `keep`: a reviewer has one open at a time."""
    _holds_on(grading).filter(reviewer=reviewer, on_sheet=False).exclude(rollout=keep or 0).delete()


def release_sheet(grading: Grading, rollout_ids: set[int]) -> None:
    """Release the rollouts of a sheet that has come back, whatever name it was filled in under."""
    for chunk in bulk.in_chunks(rollout_ids):
        _holds_on(grading).filter(on_sheet=True, rollout__in=chunk).delete()
