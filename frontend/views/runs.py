"""The list of runs."""

from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frontend.views.common import asked, page_of
from runs.models import ACTIVE, Run, Status, without_steps
from runs.results.cache import lagging
from runs.results.lookup import all_runs
from runs.results.summary import figures_of, summarise

FIGURES: dict[str, Callable[[dict[str, Any]], Any]] = {
    "score": lambda figures: figures["score"]["mean"],
    "cost": lambda figures: figures["cost_usd"],
    "latency": lambda figures: figures["latency_s"],
    "tokens": lambda figures: figures["tokens"]["total"],
}


def run_list(request: HttpRequest) -> HttpResponse:
    runs = without_steps(all_runs())
    if text := asked(request, "q"):
        runs = runs.filter(Q(name__icontains=text) | Q(model__icontains=text) | Q(suite__name__icontains=text))
    if status := asked(request, "status"):
        runs = runs.filter(status=status)
    with lagging() as lag:
        page = page_of(request, _sorted(runs, asked(request, "sort")))
        shown = all_runs().in_bulk(list(page))
        rows = [(shown[id_], summarise(shown[id_])) for id_ in page if id_ in shown]
    context = {
        "page": page,
        "rows": rows,
        "lag": lag,
        "statuses": Status.values,
        "has_runs": bool(page) or Run.objects.exists(),
        # A quiet list is refreshed too, more slowly: a run may be started from the command line at any time.
        "every": 2 if Run.objects.filter(status__in=ACTIVE).exists() else 10,
    }
    template = "frontend/parts/run_rows.html" if request.headers.get("HX-Request") else "frontend/runs.html"
    return render(request, template, context)


def _sorted(runs: QuerySet[Run], sort: str) -> QuerySet[Run, int] | list[int]:
    """The runs' ids in this order. An unknown figure comes last, in both directions."""
    name = sort.removeprefix("-")
    values: dict[int, Any]
    if name in FIGURES:
        values = {id_: FIGURES[name](figures) for id_, figures in figures_of(runs).items()}
    elif name == "created":
        values = {id_: time.replace(microsecond=0) for id_, time in runs.values_list("id", "created_at")}
    elif name in ("name", "model"):
        values = {id_: text.casefold() for id_, text in runs.values_list("id", name)}
    else:
        return runs.values_list("id", flat=True)
    known = sorted((id_ for id_ in values if values[id_] is not None), key=values.__getitem__, reverse=sort[0] == "-")
    return known + [id_ for id_ in values if values[id_] is None]
