"""A run's table of rollouts. A rollout's link carries the table's filter and order, for its Next and Previous."""

from array import array
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django.core.paginator import Page, Paginator
from django.db.models import F, QuerySet

from evalhub.operations.filters import Where
from frontend.pictures import images_by_scenario
from runs.analysis.arrays import Array, stored_results
from runs.models import Grading, Rollout, Run
from runs.results.cache import cached, events_are_settled, lagging
from runs.results.filters import SORTS, narrow, sorted_by
from runs.results.rollouts import pass_mark, with_scores

PAGE = 50
_BY_RESULTS = {"outcome", "min_score", "max_score", "scenario", "tag", "mistake", "missed", "ended", "q"}
_BY_RESULTS |= {"measure", "least", "below"}
_IN_RESULTS: tuple[dict[str, str], ...] = ({}, {"outcome": "passed"}, {"outcome": "failed"})
_BY_EVENTS = {"tool", "tool_error", "error"}


def listed_rollouts(run: Run, grading: Grading | None, query: Mapping[str, Any]) -> QuerySet[Any]:
    rollouts = narrow(Where.of(query), with_scores(run.rollouts.filter(parent=None), grading), grading)
    return sorted_by(rollouts, query.get("sort", ""))


def _listed_ids(run: Run, grading: Grading | None, query: Mapping[str, Any]) -> Sequence[int] | None:
    """The ids that the table lists, or None if it lists all the rollouts in the order of their ids."""
    narrowed, sort = Where.of(query).model_dump(exclude_defaults=True), query.get("sort", "")
    if not narrowed and sort.removeprefix("-") not in SORTS:
        return None

    def compute() -> Sequence[int]:
        if narrowed in _IN_RESULTS and (results := stored_results(run, grading)):
            return _ids_in(results.rollouts, pass_mark(grading), narrowed.get("outcome"), sort)
        return array("q", listed_rollouts(run, grading, query).values_list("id", flat=True).iterator())

    if not narrowed.keys() <= _BY_RESULTS | _BY_EVENTS:
        return compute()
    lasting = narrowed.keys() <= _BY_RESULTS or events_are_settled(run)
    return cached(("listing", grading and grading.pk, sort, *narrowed.items()), [run], compute, lasting)


def _ids_in(rollouts: Array, mark: float, outcome: str | None, sort: str) -> Sequence[int]:
    """The ids that `listed_rollouts` would give, read from a snapshot's array."""
    if outcome:
        rollouts = rollouts.compress(rollouts["score"] >= mark if outcome == "passed" else rollouts["score"] < mark)
    ids = rollouts["id"]
    if column := SORTS.get(sort.removeprefix("-")):
        values = rollouts[column.removesuffix("_usd")]
        ids = ids[(-values if sort.startswith("-") else values).argsort(kind="stable")]
    return array("q", ids.tobytes())


def _all_ids(run: Run) -> QuerySet[Rollout, int]:
    return run.rollouts.filter(parent=None).order_by("id").values_list("id", flat=True)


def listed_page(run: Run, grading: Grading | None, query: Mapping[str, Any]) -> Page:
    listed = _listed_ids(run, grading, query)
    page: Page = Paginator(range(run.size) if listed is None else listed, PAGE).get_page(query.get("page"))
    start = (page.number - 1) * PAGE
    ids = list((_all_ids(run) if listed is None else listed)[start : start + PAGE])
    found = with_scores(Rollout.objects.annotate(scenario_id=F("row__scenario")), grading).in_bulk(ids)
    page.object_list = [found[id_] for id_ in ids if id_ in found]
    vars(page)["images"] = images_by_scenario(each.scenario_id for each in found.values())
    return page


def rollout_query(run: Run, grading: Grading | None, listing: str = "") -> str:
    fields = {"grading": grading.pk if grading and grading.pk != run.grading_id else "", "list": listing}
    return f"?{query}" if (query := urlencode({name: value for name, value in fields.items() if value})) else ""


def neighbours(rollout: Rollout, grading: Grading | None, listing: str) -> tuple[int | None, int | None]:
    if rollout.parent_id:
        steps = Rollout.objects.filter(parent=rollout.parent_id).order_by("step").values_list("id", flat=True)
        return steps.filter(step__lt=rollout.step).last(), steps.filter(step__gt=rollout.step).first()
    with lagging():  # the order that the table showed
        ids = _listed_ids(rollout.run, grading, dict(parse_qsl(listing))) or ()
    with suppress(ValueError):
        place = ids.index(rollout.pk)
        return ids[place - 1] if place else None, ids[place + 1] if place + 1 < len(ids) else None
    siblings = _all_ids(rollout.run)
    return siblings.filter(pk__lt=rollout.pk).last(), siblings.filter(pk__gt=rollout.pk).first()
