"""The list of runs."""

from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse, QueryDict, StreamingHttpResponse
from django.shortcuts import render

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text
from evalhub.operations.run_labels import RunFilter
from evalhub.operations.runs import RunSearch
from frontend.views.common import asked, csv_response, page_of
from runs.db.bulk import in_chunks
from runs.http import form_fields
from runs.models import ACTIVE, Run, RunLabel, Status, Suite
from runs.results.cache import lagging
from runs.results.lookup import all_runs
from runs.results.run_filters import filter_runs, search_runs
from runs.results.summary import figures_of, summarise_all

FIGURES: dict[str, Callable[[dict[str, Any]], Any]] = {
    "score": lambda figures: figures["score"]["mean"],
    "cost": lambda figures: figures["cost_usd"],
    "latency": lambda figures: figures["latency_s"],
    "tokens": lambda figures: figures["tokens"]["total"],
}
TEXTS = {"name": "name", "model": "model", "suite": "suite__name", "owner": "owner_name"}
"""The columns by which the list can be sorted as text."""
MAX_SUGGESTED_LABELS = 300
_CSV_FIELDS = ("id", "name", "status", "suite", "model", "grader", "rollouts", "scored", "errors", "cost_usd", "owner")


def runs_asked_for(query: QueryDict) -> QuerySet[Run]:
    """The runs that the list shows under this query string."""
    runs = search_runs(RunSearch.parse(form_fields(RunSearch, query)))
    if text := clean_text(query.get("q", "")).strip():
        runs = runs.filter(Q(name__icontains=text) | Q(model__icontains=text) | Q(suite__name__icontains=text))
    return runs


def run_list(request: HttpRequest) -> HttpResponse:
    try:
        runs, problem = runs_asked_for(request.GET), ""
    except InputError as error:
        runs, problem = Run.objects.none(), str(error)
    with lagging() as lag:
        page = page_of(request, _sorted(runs, asked(request, "sort")))
        shown = _in_order(list(page))
        rows = list(zip(shown, summarise_all(shown), strict=True))
    context = {
        "page": page,
        "rows": rows,
        "lag": lag,
        "problem": problem,
        "has_runs": bool(page) or Run.objects.exists(),
        "is_archive": asked(request, "archived").lower() in ("true", "1", "yes", "on"),
        "labels": [text for text in dict.fromkeys(request.GET.getlist("labels")) if text.strip()],
        # A quiet list is refreshed too, more slowly: a run may be started from the command line at any time.
        "every": 2 if Run.objects.filter(status__in=ACTIVE).exists() else 10,
    }
    if request.headers.get("HX-Request"):
        return render(request, "frontend/parts/run_rows.html", context)
    return render(request, "frontend/runs.html", context | _menus(request, bool(context["is_archive"])))


def _in_order(ids: list[int]) -> list[Run]:
    found = all_runs().select_related("selected_from", "grading__budget").in_bulk(ids)
    return [found[id_] for id_ in ids if id_ in found]


def _menus(request: HttpRequest, is_archive: bool) -> dict[str, Any]:
    """The choices of each filter, as its parameter, its label and its options. One that is in force is among them."""
    runs = filter_runs(RunFilter(archived=is_archive)).order_by()
    # A fork's suite, or that of a model's draft, is EvalHub's own.
    named = runs.filter(Q(suite__imported=False) | Q(selected_from__isnull=False) | Q(origin__isnull=False))
    values = {
        "suite": named.values_list(Coalesce("selected_from__name", "suite__name"), flat=True),
        "model": runs.values_list("model", flat=True),
        "owner": runs.exclude(owner_name="").values_list("owner_name", flat=True),
    }
    menus = {name: {text: text for text in sorted(each.distinct(), key=str.casefold)} for name, each in values.items()}
    menus["status"] = {status: status for status in Status.values}
    for name, options in menus.items():
        if (chosen := asked(request, name)) and chosen not in options:
            is_id = name == "suite" and chosen.isascii() and chosen.isdecimal() and len(chosen) <= 18
            options[chosen] = str((is_id and Suite.objects.filter(pk=chosen).first()) or chosen)
    pairs = RunLabel.objects.filter(run__in=runs.values("id")).values_list("key", "value").order_by("key", "value")
    return {
        "menus": [(name, asked(request, name), options) for name, options in menus.items()],
        "known_labels": [f"{key}={value}" for key, value in pairs.distinct()[:MAX_SUGGESTED_LABELS]],
    }


def _sorted(runs: QuerySet[Run], sort: str) -> QuerySet[Run, int] | list[int]:
    """The runs' ids in this order. An unknown figure comes last, in both directions."""
    name = sort.removeprefix("-")
    values: dict[int, Any]
    if name in FIGURES:
        values = {id_: FIGURES[name](figures) for id_, figures in figures_of(runs).items()}
    elif name == "created":
        values = {id_: time.replace(microsecond=0) for id_, time in runs.values_list("id", "created_at")}
    elif name in TEXTS:
        values = {id_: text.casefold() or None for id_, text in runs.values_list("id", TEXTS[name])}
    else:
        return runs.values_list("id", flat=True)
    known = sorted((id_ for id_ in values if values[id_] is not None), key=values.__getitem__, reverse=sort[0] == "-")
    return known + [id_ for id_ in values if values[id_] is None]


def runs_csv(request: HttpRequest) -> StreamingHttpResponse:
    """The whole list as it is filtered and sorted, with a column for each label's key."""
    runs = runs_asked_for(request.GET)
    keys = sorted(RunLabel.objects.filter(run__in=runs.values("id")).values_list("key", flat=True).distinct())
    header = [*_CSV_FIELDS, "score", "low", "high", "score_covers", "created_at", "commit", "branch", "dirty"]
    rows: list[list[Any]] = [[*header, *(f"label.{key}" for key in keys)]]
    for ids in in_chunks(_sorted(runs, asked(request, "sort"))):
        for each in summarise_all(_in_order(ids)):
            git = (each.git.commit, each.git.branch, each.git.dirty) if each.git else (None,) * 3
            score = (each.score.mean, each.score.low, each.score.high, each.covers.get("score"))
            fields = (getattr(each, name) for name in _CSV_FIELDS)
            rows.append([*fields, *score, each.created_at.isoformat(), *git, *map(each.labels.get, keys)])
    return csv_response("runs.csv", rows)
