"""A run's table of rollouts. A rollout's link carries the table's filter and order, for its Next and Previous."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django.db.models import F, QuerySet

from runs.models import Grading, Rollout, Run
from runs.queries.filters import Where
from runs.queries.rollouts import with_scores

SORTS = {"score": "score", "tokens": "output_tokens", "cost": "cost_usd", "latency": "latency"}


def listed_rollouts(run: Run, grading: Grading | None, query: Mapping[str, Any]) -> QuerySet[Any]:
    rollouts = Where.of(query).narrow(with_scores(run.rollouts.filter(parent=None), grading), grading)
    sort = query.get("sort", "")
    if column := SORTS.get(sort.removeprefix("-")):
        order = F(column).desc if sort.startswith("-") else F(column).asc
        return rollouts.order_by(order(nulls_last=True), "id")
    return rollouts.order_by("id")


def rollout_query(run: Run, grading: Grading | None, listing: str) -> str:
    fields = {"grading": grading.pk if grading and grading.pk != run.grading_id else "", "list": listing}
    return f"?{query}" if (query := urlencode({name: value for name, value in fields.items() if value})) else ""


def neighbours(rollout: Rollout, grading: Grading | None, listing: str) -> tuple[int | None, int | None]:
    if rollout.parent_id:
        steps = Rollout.objects.filter(parent=rollout.parent_id).order_by("step").values_list("id", flat=True)
        return steps.filter(step__lt=rollout.step).last(), steps.filter(step__gt=rollout.step).first()
    if listing:
        ids = [
            None,
            *listed_rollouts(rollout.run, grading, dict(parse_qsl(listing))).values_list("id", flat=True),
            None,
        ]
        if rollout.pk in ids:
            return ids[(place := ids.index(rollout.pk)) - 1], ids[place + 1]
    siblings = rollout.run.rollouts.filter(parent=None).order_by("id").values_list("id", flat=True)
    return siblings.filter(pk__lt=rollout.pk).last(), siblings.filter(pk__gt=rollout.pk).first()
