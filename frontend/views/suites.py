"""Listing, uploading and reading suites."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.answer_key import FORMS
from evalhub.examples import GENERATED
from frontend.views.common import caller_of, page_of, user_of
from runs.http import read_uploaded_suite, whole_number
from runs.models import Suite
from runs.suites.reading import PREVIEW_ROWS, choices_by_scenario, preview_fields
from runs.suites.storing import find_suite, store_suite
from runs.training.scenarios import mark_suite


def suite_list(request: HttpRequest) -> HttpResponse:
    suites = Suite.objects.annotate(run_count=Count("runs")).order_by("imported", "-id")
    return render(
        request, "frontend/suites.html", {"page": page_of(request, suites), "packaged": [*GENERATED, "starter"]}
    )


@require_POST
def add_packaged(request: HttpRequest) -> HttpResponse:
    user_of(request).require(Role.RESEARCHER, "Adding a suite")
    name, seed = request.POST.get("name", ""), whole_number(request.POST, "seed")
    return redirect(find_suite(f"{name}:{seed}" if seed and name in GENERATED else name))


def suite_page(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=suite_id)
    page = page_of(
        request, suite.rows.select_related("scenario").defer("scenario__body", "metadata").order_by("position")
    )
    choices = choices_by_scenario([row.scenario_id for row in page])
    rows = [(row, choices.get(row.scenario_id)) for row in page]
    return render(request, "frontend/suite.html", {"suite": suite, "page": page, "rows": rows})


@require_POST
def mark(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=suite_id)
    mark_suite(suite, request.POST.get("for_training") == "true", caller_of(request))
    return redirect(suite)


def upload(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    user.require(Role.RESEARCHER, "Adding a suite")
    problem = None
    if request.method == "POST":
        try:
            return redirect(store_suite(read_uploaded_suite(request.FILES, request.POST), user=user, as_latest=True))
        except InputError as error:
            problem = str(error)
    return render(request, "frontend/upload.html", {"problem": problem, "forms": FORMS}, status=400 if problem else 200)


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    user_of(request).require(Role.RESEARCHER, "Adding a suite")
    context: dict[str, object] = {}
    try:
        if request.FILES.get("file"):
            file = read_uploaded_suite(request.FILES, request.POST)
            # A browser sends a text area's line ends as CR LF.
            system, template = (request.POST.get(name, "").replace("\r\n", "\n") for name in ("system", "template"))
            context = {"file": file, "rows": file.rows[:PREVIEW_ROWS], "first": file.rows[0]}
            context["preview"] = preview_fields(file, 0, system, template)
    except InputError as error:
        context = {"problem": str(error)}
    return render(request, "frontend/parts/preview.html", context)
