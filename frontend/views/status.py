from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from runs.admin.health import health


@require_safe
def status_page(request: HttpRequest) -> HttpResponse:
    return render(request, "frontend/status.html", {"health": health()})
