"""The Outputs grid: what each run said, scenario by scenario."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.images import Image
from evalhub.operations.outputs import ExportOutputs, GetOutputs, OutputCell, OutputChoice, OutputColumn, OutputRow
from evalhub.operations.summaries import ACTIVE
from frontend.pictures import images_by_scenario
from frontend.views.common import caller_of, page_of
from runs.http import form_fields, respond_with, whole_number
from runs.models import Rollout
from runs.outputs.grid import export_outputs, get_outputs
from runs.results.cache import lagging

CELLS, CHARACTERS, SAMPLES = 200, 4000, 4
"""The most cells on a page, characters of a text, and replies in a cell."""
KINDS = {
    "": "All rows",
    "scores-differ": "Scores differ",
    "answers-differ": "Answers differ",
    "all-fail": "All fail",
    "errors": "Errors",
}


class ShownCell(NamedTuple):
    column: OutputColumn
    cell: OutputCell | None
    against: int | None
    """The rollout with which its own are diffed: one of the first cell in its row."""


class ShownRow(NamedTuple):
    row: OutputRow
    images: list[Image]
    cells: list[ShownCell]


def _choice(request: HttpRequest) -> dict[str, Any]:
    """The fields of an `OutputChoice` in a query string, which may name its runs as Compare's does."""
    pair = filter(None, map(request.GET.get, ("base", "candidate")))
    return form_fields(OutputChoice, request.GET) | {"run": list(dict.fromkeys([*pair, *request.GET.getlist("run")]))}


def outputs_page(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {"kinds": KINDS}
    try:
        context |= grid_context(request, fields) if (fields := _choice(request))["run"] else {}
    except InputError as error:
        context["problem"] = str(error)
    return render(request, "frontend/outputs.html", context)


def grid_context(request: HttpRequest, fields: dict[str, Any]) -> dict[str, Any]:
    """The context of parts/outputs.html, for these fields of an `OutputChoice`."""
    limit = min(max(CELLS // len(fields["run"]), 5), 25)
    paging = {"page": whole_number(request.GET, "page") or 1, "limit": limit}
    wanted = GetOutputs.parse(fields | paging | {"samples": SAMPLES, "characters": CHARACTERS})
    with lagging() as lag:
        outputs = get_outputs(wanted, caller_of(request))
        if outputs.page > outputs.pages:
            outputs = get_outputs(wanted.model_copy(update={"page": outputs.pages}), caller_of(request))
    firsts = [next((each.id for cell in row.cells if cell for each in cell.rollouts), 0) for row in outputs.rows]
    pictured = [id_ for id_, row in zip(firsts, outputs.rows, strict=True) if row.images]
    scenarios = dict(Rollout.objects.filter(pk__in=pictured).values_list("id", "row__scenario"))
    images = images_by_scenario(scenarios.values()) if scenarios else {}
    rows = [
        ShownRow(row, images.get(scenarios.get(first, 0), []), _cells(outputs.columns, row, first))
        for row, first in zip(outputs.rows, firsts, strict=True)
    ]
    is_live = any(each.status in ACTIVE for each in outputs.columns) or bool(lag.seconds)
    page = page_of(request, range(outputs.matching), limit)
    return {"outputs": outputs, "rows": rows, "page": page, "lag": lag, "is_live": is_live}


def _cells(columns: list[OutputColumn], row: OutputRow, first: int) -> list[ShownCell]:
    return [
        ShownCell(column, cell, first if cell and all(each.id != first for each in cell.rollouts) else None)
        for column, cell in zip(columns, row.cells, strict=True)
    ]


def outputs_csv(request: HttpRequest) -> StreamingHttpResponse:
    return respond_with(export_outputs(ExportOutputs.parse(_choice(request)), caller_of(request)))


def diff_ticked(request: HttpRequest) -> HttpResponse:
    """Lead from two ticked replies to their diff, or back to the grid."""
    ids = [whole_number({"rollout": text}, "rollout") for text in request.GET.getlist("rollout") if text]
    if len(ids) == 2:
        return redirect(f"{reverse('diff', args=[ids[0]])}?other={ids[1]}")
    messages.error(request, f"Tick two replies to see their diff. You ticked {len(ids)}.")
    (query := request.GET.copy()).pop("rollout", None)
    return redirect(f"{reverse('outputs')}?{query.urlencode()}")
