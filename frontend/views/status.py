from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evalhub.operations.installation import GetStatus
from frontend.views.common import caller_of
from runs.admin.health import health


@require_safe
def status_page(request: HttpRequest) -> HttpResponse:
    return render(request, "frontend/status.html", {"health": health(GetStatus(), caller_of(request))})
