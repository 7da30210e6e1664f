"""The read-only list of rubrics. They are edited in the admin."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from frontend.views.common import page_of
from rubrics.queries import shared_versions


@require_safe
def rubric_list(request: HttpRequest) -> HttpResponse:
    return render(request, "frontend/rubrics.html", {"page": page_of(request, shared_versions(), 25)})
