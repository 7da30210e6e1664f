"""What can be done to a run from its page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Role
from evalhub.operations.runs import Resumption
from evalhub.operations.settings import NewGrading
from frontend.forms.runs import GradingForm
from frontend.views.common import caller_of
from frontend.views.run_changes import list_url
from runs.execution.control import cancel_run, delete_run, resume_run
from runs.execution.gradings import grade_run, make_primary
from runs.http import whole_number
from runs.results.lookup import find_grading, find_run


@require_POST
def cancel(request: HttpRequest, run_id: int) -> HttpResponse:
    cancel_run(run_id, caller_of(request))
    if "list" in request.POST:
        return redirect(list_url(QueryDict(request.POST["list"])))
    return redirect("run", run_id)


@require_POST
def resume(request: HttpRequest, run_id: int) -> HttpResponse:
    fields = {name: request.POST[name] for name in ("budget", "retry_errors", "grading") if request.POST.get(name)}
    resumption = Resumption.parse(fields)
    resume_run(run_id, resumption, caller_of(request))
    return _back_to(run_id, resumption.grading)


@require_POST
def primary(request: HttpRequest, run_id: int) -> HttpResponse:
    caller_of(request).require(Role.RESEARCHER, "Choosing the primary grading")
    if grading := find_grading(find_run(run_id), whole_number(request.POST, "grading")):
        make_primary(grading, caller_of(request))
    return redirect("run", run_id)


@require_POST
def delete(request: HttpRequest, run_id: int) -> HttpResponse:
    delete_run(run_id, caller_of(request))
    messages.success(request, f"Run {run_id} is deleted.")
    return redirect("runs")


def grade(request: HttpRequest, run_id: int) -> HttpResponse:
    caller, run = caller_of(request), find_run(run_id)
    caller.require(Role.RESEARCHER, "Grading a run")
    form = GradingForm(request.POST if request.method == "POST" else None, initial={"grading": "grader:answer"})
    if form.is_valid():
        with form.showing_errors():
            return _back_to(run_id, grade_run(run, NewGrading.parse(form.request_fields()), caller).pk)
    return render(request, "frontend/grade.html", {"run": run, "form": form})


def _back_to(run_id: int, grading_id: int | None) -> HttpResponse:
    run = find_run(run_id)
    return redirect(run.get_absolute_url() + ("" if grading_id in (None, run.grading_id) else f"?grading={grading_id}"))
