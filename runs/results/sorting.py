"""The orders of a run's rollouts, for its table and its exports alike."""

from typing import Any

from django.db.models import F, QuerySet

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten

SORTS = {"score": "score", "tokens": "output_tokens", "cost": "cost_usd", "latency": "latency"}
SORT_HELP = f"id, or {', '.join(SORTS)}, which a minus sign turns to highest first, as in -cost"


def check_sort(sort: str) -> str:
    if sort not in ("", "id") and sort.removeprefix("-") not in SORTS:
        raise InputError(f'Rollouts cannot be sorted by "{shorten(sort)}". Choose from: {SORT_HELP}.')
    return sort


def sorted_by(rollouts: QuerySet[Any], sort: str) -> QuerySet[Any]:
    """Order rollouts from `with_scores` by a key of SORTS, with unknown values last, and then by id."""
    if column := SORTS.get(sort.removeprefix("-")):
        order = F(column).desc if sort.startswith("-") else F(column).asc
        return rollouts.order_by(order(nulls_last=True), "id")
    return rollouts.order_by("id")
