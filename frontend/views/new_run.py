"""The form that starts runs."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Role
from evalhub.operations.runs import StartSweep
from frontend.forms.runs import NewRunForm
from frontend.views.common import asked, caller_of
from runs.execution.estimates import estimate_sweep
from runs.execution.sweeps import plan_sweep, start_all
from runs.results.links import compare_url


def new_run(request: HttpRequest) -> HttpResponse:
    caller = caller_of(request)
    caller.require(Role.RESEARCHER, "Starting a run")
    form = NewRunForm(request.POST if request.method == "POST" else None, initial={"suite": asked(request, "suite")})
    if form.is_valid():
        with form.showing_errors():
            runs = start_all(plan_sweep(StartSweep.parse(form.request_fields()), caller), caller)
            return redirect(runs[0] if len(runs) == 1 else compare_url([run.pk for run in runs]))
    return render(request, "frontend/new_run.html", {"form": form})


@require_POST
def estimate(request: HttpRequest) -> HttpResponse:
    caller = caller_of(request)
    caller.require(Role.RESEARCHER, "Starting a run")
    form = NewRunForm(request.POST)
    estimates = []
    if form.is_valid():
        with form.showing_errors():
            estimates = estimate_sweep(StartSweep.parse(form.request_fields()), caller)
    return render(request, "frontend/parts/estimate.html", {"form": form, "estimates": estimates})
