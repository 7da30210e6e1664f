"""Keeps two reviewers from being given the same rollout, by holding it for the first who is given it."""

import time

from django.db import transaction
from django.db.models import QuerySet

from runs.db import bulk
from runs.models import Grading
from runs.models.gradings import ReviewHold

ITEM_SECONDS = 30 * 60
SHEET_SECONDS = 7 * 24 * 3600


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
