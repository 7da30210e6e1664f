"""A run's Breakdown tab."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from evalhub import display
from evalhub.operations.analysis import Breakdown, Distribution
from evalhub.operations.summaries import Summary
from frontend.views.common import csv_response, page_of
from frontend.views.run import run_context
from runs.analysis.breakdown import breakdown, scenario_rows
from runs.results.cache import lagging
from runs.results.rollouts import with_scores

GRID_CELLS = 400


def breakdown_page(request: HttpRequest, run_id: int) -> HttpResponse:
    with lagging() as lag:
        context = run_context(request, run_id)
        run, grading = context["run"], context["grading"]
        found = breakdown(run, grading)
        samples = max(-(-run.size // max(run.scenarios, 1)), 1)
        page = page_of(request, scenario_rows(run, grading, "mixed" in request.GET), max(GRID_CELLS // samples, 1))
        cells = with_scores(run.rollouts.filter(parent=None, row__in=list(page)), grading)
        by_row = groupby(cells.order_by("position", "sample"), lambda cell: cell.row_id)
        context |= {
            "lag": lag,
            **dict(found),
            "tab": "breakdown",
            "page": page,
            "samples": samples,
            "grid": [list(group) for _, group in by_row],
            "spreads": [_spread(name, each) for name, each in found.distributions],
            "curves": _curves(context["summary"]),
            "rollouts_url": f"{run.get_absolute_url()}?grading={grading.pk if grading else ''}",
        }
        return render(request, "frontend/breakdown.html", context)


def _spread(name: str, found: Distribution | None) -> dict[str, Any]:
    """A distribution as its table shows it."""
    title, show = name.capitalize(), display.MEASURES[name]
    if found is None:
        return {"title": title}
    most = max(each.rollouts for each in found.bins)
    bins = [
        asdict(each) | {"label": f"{show(each.least)} to {show(each.below)}", "share": each.rollouts / most}
        for each in found.bins
    ]
    figures = {key: show(getattr(found, key)) for key in ("median", "p95", "highest")}
    return {"name": name, "title": title, "bins": bins, "rollouts": found.rollouts, **figures}


def _curves(summary: Summary) -> list[dict[str, Any]]:
    """The pass@k and pass^k curves, as points on a 100 by 100 canvas."""
    if (last := len(summary.pass_at_k or {}) - 1) < 1:
        return []
    curves = []
    for label, key in (("pass@k", "pass_at_k"), ("pass^k", "pass_all_k")):
        points = [
            {"k": k, "shown": display.pass_rate(summary, key, k), "x": (int(k) - 1) / last * 100, "y": 100 - v * 100}
            for k, v in getattr(summary, key).items()
        ]
        shown = display.some_ks(getattr(summary, key))
        line = " ".join(f"{point['x']:.2f},{point['y']:.2f}" for point in points)
        curves.append({"label": label, "line": line, "points": [point for point in points if point["k"] in shown]})
    return curves


def breakdown_csv(request: HttpRequest, run_id: int) -> StreamingHttpResponse:
    context = run_context(request, run_id)
    rows = _rows(breakdown(context["run"], context["grading"]), context["summary"])
    return csv_response(f"run-{run_id}-breakdown.csv", rows)


def _rows(found: Breakdown, summary: Summary) -> Iterator[list[Any]]:
    yield ["table", "row", "figure", "value"]
    if summary.reference_free:
        yield ["run", summary.id, "reference_free", True]
    passes = zip((summary.pass_at_k or {}).items(), (summary.pass_all_k or {}).values(), strict=True)
    tables: dict[str, list[tuple[Any, dict[str, Any]]]] = {
        "tag": [(each.tag, {"scenarios": each.scenarios, **dict(each.score)}) for each in found.tags],
        "tool": [(each.name, each.model_dump(exclude={"name"})) for each in found.tools],
        "ending": [(each.reason, each.model_dump(exclude={"reason"})) for each in found.endings],
        "k": [(k, {"pass_at_k": any_k, "pass_all_k": all_k}) for (k, any_k), all_k in passes],
        **{name: list(enumerate(map(asdict, each.bins), 1)) for name, each in found.distributions if each},
    }
    for table, rows in tables.items():
        yield from ([table, row, figure, value] for row, figures in rows for figure, value in figures.items())
