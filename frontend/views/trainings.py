"""Listing, starting, following and stopping training jobs."""

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from pydantic_core import to_jsonable_python

from evalhub.accounts.models import Role
from evalhub.operations.training_jobs import NewEvaluation, ResumeTraining, StartTraining, TrainingPoint
from frontend.forms.training import TrainingForm, suite_choices
from frontend.views.common import asked, caller_of, csv_response, page_of, posted, user_of
from runs.http import whole_number
from runs.jobs.recovery import sweep
from runs.jobs.workers import has_trainer
from runs.models import ACTIVE
from runs.training import jobs
from runs.training.evaluation import start_evaluation
from runs.training.reports import points_of, training_report, training_summary
from runs.training.starting import create_training


def training_list(request: HttpRequest) -> HttpResponse:
    sweep()
    page = page_of(request, jobs.all_trainings())
    return render(request, "frontend/training/list.html", {"page": page, "trainings": map(training_summary, page)})


def new_training(request: HttpRequest) -> HttpResponse:
    (caller := caller_of(request)).require(Role.RESEARCHER, "Training a model")
    initial = {name: text for name in ("suite", "from_run", "recipe") if (text := asked(request, name))}
    form = TrainingForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        with form.showing_errors():
            return redirect(create_training(StartTraining.parse(form.request_fields()), caller))
    return render(request, "frontend/training/new.html", {"form": form, "has_trainer": has_trainer()})


def training_page(request: HttpRequest, training_id: int) -> HttpResponse:
    sweep()
    report = training_report(training := jobs.find_training(training_id))
    beside = jobs.find_training(other) if (other := whole_number(request.GET, "beside")) else None
    lines = [{"name": training.name, "points": report.points}]
    lines += [{"name": beside.name, "points": points_of(beside)}] if beside else []
    statuses = (report.status, *(row.status for row in report.evaluations))
    context = {
        "training": training,
        "report": report,
        "lines": to_jsonable_python(lines),
        "beside": beside,
        "others": jobs.all_trainings().filter(suite=training.suite_id).exclude(pk=training.pk)[:50],
        "suites": suite_choices(),
        "is_live": report.in_flight or any(status in ACTIVE for status in statuses),
        "can_delete": user_of(request).can_manage or training.created_by_id == request.user.pk,
    }
    return render(request, "frontend/training/page.html", context)


def curves_csv(request: HttpRequest, training_id: int) -> StreamingHttpResponse:
    columns = [name for name in TrainingPoint.model_fields if name != "url"]
    points = points_of(jobs.find_training(training_id))
    rows = ([getattr(point, name) for name in columns] for point in points)
    return csv_response(f"training-{training_id}.csv", [columns, *rows])


@require_POST
def cancel(request: HttpRequest, training_id: int) -> HttpResponse:
    jobs.cancel_training(training := jobs.find_training(training_id), caller_of(request))
    return redirect(training)


@require_POST
def resume(request: HttpRequest, training_id: int) -> HttpResponse:
    budget = ResumeTraining.parse(posted(request, "budget") | {"training": training_id}).budget
    jobs.resume_training(training := jobs.find_training(training_id), budget, caller_of(request))
    return redirect(training)


@require_POST
def evaluate(request: HttpRequest, training_id: int) -> HttpResponse:
    suites = list(posted(request, "suite").values())
    wanted = NewEvaluation.parse(posted(request, "step", "budget") | {"suites": suites})
    start_evaluation(training := jobs.find_training(training_id), wanted, caller_of(request))
    return redirect(training)


@require_POST
def delete(request: HttpRequest, training_id: int) -> HttpResponse:
    jobs.delete_training(jobs.find_training(training_id), caller_of(request))
    return redirect("trainings")
