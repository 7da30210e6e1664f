"""One run."""

import json
from typing import Any
from urllib.parse import urlencode

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from evalhub import display
from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.dataset import datasets
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.base import Download
from evalhub.operations.filters import Where
from evalhub.operations.transfer import ExportRun
from frontend.charts import chart_points
from frontend.listing import listed_page, rollout_query
from frontend.views.common import asked, caller_of, csv_response, user_of
from runs.execution.run_requests import why_not_repeatable
from runs.http import form_fields, respond_with, whole_number
from runs.models import ACTIVE, Grading, Run
from runs.models.settings import run_settings
from runs.results.cache import lagging
from runs.results.lookup import find_grading, find_run
from runs.results.rollouts import OUTCOMES, pass_mark
from runs.results.summary import summarise
from runs.transfer.exports import export_run

_CHART_COLUMNS = ("id", "name", "model", "status", "scenarios", "mean", "low", "high", "reference_free")
_CHART_MEASURES = {"cost": "cost_usd_per_rollout", "latency": "latency_s_per_rollout", "tokens": "tokens_per_rollout"}


def run_context(request: HttpRequest, run_id: int) -> dict[str, Any]:
    """The template context that all of a run's tabs share."""
    run = find_run(run_id)
    grading = find_grading(run, whole_number(request.GET, "grading"))
    summary = summarise(run, grading)
    gradings = run.gradings.filter(Q(purpose="") | Q(pk=grading.pk if grading else 0))
    return {
        "run": run,
        "grading": grading,
        "grading_query": rollout_query(run, grading),
        "summary": summary,
        "is_live": summary.status in ACTIVE,
        "gradings": gradings.select_related("rubric__rubric").order_by("id"),
        "pass_mark": pass_mark(grading),
        "can_rerun": not why_not_repeatable(run),
        "can_resume": not (grading and grading.purpose) and (not run.is_imported or (grading and not grading.imported)),
    }


def run_page(request: HttpRequest, run_id: int) -> HttpResponse:
    with lagging() as lag:
        context = run_context(request, run_id)
        run, grading, summary = context["run"], context["grading"], context["summary"]
        curves, where = summary.pass_at_k or {}, Where.of(request.GET)
        narrowed, sort = where.model_dump(exclude_defaults=True), asked(request, "sort")
        warnings = [each for each in summary.warnings if each != summary.reason]
        context |= {
            "lag": lag,
            "warnings": warnings,
            "passes": [
                (k, display.pass_rate(summary, "pass_at_k", k), display.pass_rate(summary, "pass_all_k", k))
                for k in display.some_ks(curves)
                if len(curves) > 1
            ],
            "tokens": [
                (name, number, display.over(summary, f"tokens.{name}"))
                for name, number in summary.tokens
                if number and name != "total"
            ],
            "page": listed_page(run, grading, request.GET),
            "rollout_query": rollout_query(run, grading, urlencode(narrowed | ({"sort": sort} if sort else {}))),
            "outcomes": OUTCOMES,
            "narrowed": {name: value for name, value in narrowed.items() if name not in ("outcome", "q")},
            "export_query": urlencode(narrowed | {"sort": sort or "id"} | ({"grading": grading.pk} if grading else {})),
            "points": chart_points(run, grading, summary),
            "settings": _settings(run, grading),
            "can_delete": user_of(request).can_manage or run.created_by_id == request.user.pk,
        }
        return render(request, "frontend/run.html", context)


def _settings(run: Run, grading: Grading | None) -> dict[str, Any]:
    """The run's and the grading's settings that differ from the defaults."""
    shown: dict[str, Any] = {"suite": run.suite.reference}
    if run.source:
        shown |= json.loads(run.settings)
    else:
        shown |= ModelSpec.parse(run.model_spec).model_dump(exclude_defaults=True) if run.model_spec else {}
        shown |= run_settings(run).model_dump(exclude_defaults=True)
    if grading:
        shown |= {
            name: value
            for name, value in grading.settings.items()
            if name.startswith(("grader", "judge", "scoring", "verdicts")) and value not in (False, "each")
        }
        shown |= {"threshold": grading.threshold}
    shown |= {"budget": run.budget_usd, "EvalHub version": run.package_version}
    return {name: value for name, value in shown.items() if value not in (None, {})}


def chart_csv(request: HttpRequest, run_id: int) -> StreamingHttpResponse:
    context = run_context(request, run_id)
    points = chart_points(context["run"], context["grading"], context["summary"])
    rows = ([point[name] for name in (*_CHART_COLUMNS, *_CHART_MEASURES)] for point in points)
    return csv_response(f"run-{run_id}-chart.csv", [[*_CHART_COLUMNS, *_CHART_MEASURES.values()], *rows])


def export(request: HttpRequest, run_id: int) -> StreamingHttpResponse:
    return respond_with(requested_export(request, run_id))


def requested_export(request: HttpRequest, run_id: int) -> Download:
    wanted = ExportRun.parse(form_fields(ExportRun, request.GET) | {"run": run_id})
    # A mistyped `against` must not let an evaluation's scenarios into training data.
    if wanted.format in datasets.names() and (unknown := request.GET.keys() - ExportRun.model_fields.keys()):
        raise InputError(f'"{min(unknown)}" is not an option of this export.')
    return export_run(wanted, caller_of(request))
