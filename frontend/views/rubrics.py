"""The read-only list of rubrics. They are edited in the admin."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evalhub.engine.core.criteria import PER_SCENARIO
from frontend.views.common import page_of
from rubrics.queries import shared_versions
from runs.suites.usage import listed_suites


@require_safe
def rubric_list(request: HttpRequest) -> HttpResponse:
    with_own = {suite.name: suite for suite in listed_suites().filter(grader=PER_SCENARIO).order_by("name", "version")}
    context = {"page": page_of(request, shared_versions(), 25), "with_own": with_own.values()}
    return render(request, "frontend/rubrics.html", context)
