"""Overview: the table of models against suites, the trends, and running the missing cells."""

from collections import Counter, defaultdict
from functools import lru_cache
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from evalhub import table_exports
from evalhub.accounts.models import Role
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.ordering import natural_key, numbers_of
from evalhub.engine.core.text import plural
from evalhub.operations.overview import DATE, EstimateMissing, RunMissing, TableView, TrendView
from evalhub.operations.run_labels import label_texts
from evalhub.operations.summaries import ACTIVE
from frontend.overview import table_context, trend_context
from frontend.views.common import asked, caller_of, posted
from runs.http import form_fields, respond_with
from runs.models import Status
from runs.overview.entries import KEPT_VIEWS, View, view_of
from runs.overview.missing import estimate_missing, run_missing
from runs.overview.standings import Standings
from runs.overview.table import table_of
from runs.overview.trend import trend_of
from runs.results.run_filters import listed_runs

CELLS = 200
POINTS_A_CELL = 1.2
"""A page shows this many cells, and this many times as many points, until more are asked for."""
MAX_KEYS, MAX_VALUES = 20, 30
"""How many labels the menus offer, and how many of each one's newest values."""


def home(request: HttpRequest) -> HttpResponse:
    """Overview once two runs have scores to set side by side, and until then the list of runs."""
    graded = (
        listed_runs().filter(status=Status.COMPLETED, grading__isnull=False, drafts="").exclude(placement__column="")
    )
    page = "overview" if len(graded.values_list("id")[:2]) > 1 else "runs"
    return redirect(reverse(page) + f"?{request.GET.urlencode()}" * bool(request.GET))


def overview_page(request: HttpRequest) -> HttpResponse:
    wanted = _table_view(request)
    view, standings = view_of(wanted), Standings()
    values = _label_values(view)
    by = asked(request, "by") or _usual_axis(values)
    table, trend = table_of(wanted, view, standings), trend_of(_trend_view(wanted, by), view, standings)
    texts = label_texts(wanted.labels)
    keys = [key for key in values if key not in wanted.labels][:MAX_KEYS]
    context: dict[str, Any] = {
        "wanted": wanted,
        "filters": [(text, [other for other in texts if other != text]) for text in texts],
        "choices": {key: sorted(list(values[key])[:MAX_VALUES], key=natural_key) for key in sorted(keys)},
        "axes": dict.fromkeys([*sorted(key for key in keys if len(values[key]) > 1), by, DATE]),
        "to_run": sum(not gap.is_under_way for gap in table.missing),
        "is_live": any(gap.status in ACTIVE for gap in table.missing),
        "more": (wanted.limit or CELLS) * 4,
        "table_notes": table_exports.notes(table),
        "trend_notes": [note for note in table_exports.notes(trend) if note not in view.warnings],
    }
    return render(request, "frontend/overview/page.html", context | table_context(table) | trend_context(trend))


def export(request: HttpRequest) -> StreamingHttpResponse:
    """The whole table, or with `by` the whole of the trends, however much of them the page shows."""
    if (format := asked(request, "format")) not in table_exports.FORMATS:
        raise InputError(f'"format" should be one of {", ".join(table_exports.FORMATS)}.')
    wanted = _table_view(request).model_copy(update={"limit": None})
    view, by = view_of(wanted), asked(request, "by")
    found = trend_of(_trend_view(wanted, by), view) if by else table_of(wanted, view)
    return respond_with(table_exports.download(found, format))


def missing_page(request: HttpRequest) -> HttpResponse:
    caller = caller_of(request)
    caller.require(Role.RESEARCHER, "Starting a run")
    fields, problem = _table_view(request).model_dump(), ""
    if request.method == "POST":
        try:
            if not (cells := request.POST.getlist("cells")):
                raise InputError("Tick at least one cell.")
            started = run_missing(RunMissing.parse(fields | {"cells": cells} | posted(request, "budget")), caller)
            if started.runs or not started.skipped:
                messages.success(request, f"Started {plural(len(started.runs), 'run')}.")
            for cell in started.skipped[:10]:
                messages.warning(request, f"{cell.suite} on {cell.model} was not started. {cell.problem}")
            query = request.GET.copy()
            query.pop("only", None)
            if fields["run"]:
                query.setlist("run", [str(id_) for id_ in (*fields["run"], *(run.id for run in started.runs))])
            return redirect(f"{reverse('overview')}?{query.urlencode()}".removesuffix("?"))
        except InputError as error:
            problem = str(error)
    only = {"suites": [suite]} if (suite := asked(request, "only")) else {}
    estimate = estimate_missing(EstimateMissing.parse(fields | only), caller)
    ticked = request.POST.getlist("cells") if problem else [cell.key for cell in estimate.cells]
    context = {"estimate": estimate, "total": table_exports.total_of(estimate), "ticked": ticked, "problem": problem}
    suites = Counter(cell.suite for cell in estimate.cells)
    return render(request, "frontend/overview/missing.html", context | {"suites": suites, "only": suite})


def _table_view(request: HttpRequest) -> TableView:
    return TableView.parse({"limit": CELLS} | form_fields(TableView, request.GET))


def _trend_view(wanted: TableView, by: str) -> TrendView:
    limit = wanted.limit and min(round(wanted.limit * POINTS_A_CELL), 10**9)
    return TrendView.parse(wanted.model_dump() | {"by": by, "limit": limit})


@lru_cache(maxsize=KEPT_VIEWS)
def _label_values(view: View) -> dict[str, Counter[str]]:
    """How many runs have each value of each label, with the newest first."""
    values = defaultdict[str, Counter[str]](Counter)
    for labels, count in Counter(entry.labels for entry in view.entries).items():
        for key, value in labels:
            values[key][value] += count
    return values


def _usual_axis(values: dict[str, Counter[str]]) -> str:
    """The label step, or another that is a number, best one that several runs share, as a checkpoint's is."""

    def merit(key: str) -> tuple[bool, bool, int]:
        return key == "step", max(values[key].values()) > 1, len(values[key])

    return max((key for key, own in values.items() if len(own) > 1 and numbers_of(own)), key=merit, default=DATE)
