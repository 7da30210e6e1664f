"""The page that searches every trace."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evalhub.engine.core.errors import InputError
from evalhub.operations.rollouts import SearchRollouts
from frontend.views.common import caller_of
from runs.http import status_of
from runs.results.rollouts import OUTCOMES
from runs.results.run_filters import listed_runs
from runs.search.finding import NOT_SYSTEM, search

LISTED_RUNS = 200


def search_page(request: HttpRequest) -> HttpResponse:
    runs = list(listed_runs().values("id", "name", "model")[:LISTED_RUNS])
    context: dict[str, Any] = {"runs": runs, "models": sorted({run["model"] for run in runs}), "outcomes": OUTCOMES}
    context["actors"] = (NOT_SYSTEM, "agent", "user", "tools", "system")
    try:
        if not (wanted := SearchRollouts.of(request.GET)).is_empty:
            context["found"] = found = search(wanted, caller_of(request))
            context["hits"] = [(hit, list(_pieces(hit.snippet, hit.marks))) for hit in found.rollouts]
    except InputError as error:
        return render(request, "frontend/search.html", context | {"problem": str(error)}, status=status_of(error))
    return render(request, "frontend/search.html", context)


def _pieces(snippet: str, marks: list[list[int]]) -> Iterator[tuple[str, str]]:
    """A snippet as pairs of some plain text and the match after it."""
    shown = 0
    for start, end in marks:
        yield snippet[shown:start], snippet[start:end]
        shown = end
    yield snippet[shown:], ""
