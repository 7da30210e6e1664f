"""Listing, uploading and reading suites."""

import json

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import TURNS
from evalhub.engine.formats.answer_key import FORMS
from evalhub.engine.tasks.spec import TASK
from evalhub.examples import GENERATED
from evalhub.operations.suites import DeleteSuite, MarkSuite, PreviewSuite, StoreSuite
from frontend.pictures import images_by_scenario
from frontend.views.coding import task_in
from frontend.views.common import asked, caller_of, page_of, user_of
from runs.execution.suite_deletion import delete_suite, why_kept
from runs.http import form_fields, whole_number
from runs.models import Scenario, Suite
from runs.suites.operations import add_suite, mark_suite, preview_suite
from runs.suites.row_rubrics import latest_version
from runs.suites.storing import find_suite
from runs.suites.usage import listed_suites, run_counts, runs_of


def suite_list(request: HttpRequest) -> HttpResponse:
    others = Suite.objects.exclude(pk__in=listed_suites().values("id")).order_by("-id")
    page = page_of(request, others if asked(request, "made") else listed_suites())
    counts = run_counts([suite.pk for suite in page])
    for suite in page:
        suite.run_count = counts[suite.pk]
    context = {"page": page, "packaged": [*GENERATED, "starter"], "others": others.count()}
    return render(request, "frontend/suites.html", context)


@require_POST
def add_packaged(request: HttpRequest) -> HttpResponse:
    user_of(request).require(Role.RESEARCHER, "Adding a suite")
    name, seed = request.POST.get("name", ""), whole_number(request.POST, "seed")
    return redirect(find_suite(f"{name}:{seed}" if seed and name in GENERATED else name))


def suite_page(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=suite_id)
    stored = suite.rows.select_related("scenario").defer("scenario__body", "metadata")
    page = page_of(request, stored.order_by("position"))
    # Only the bodies that have options, turns or a coding task are loaded. Others may hold whole worlds.
    is_shown = Q(body__contains='"choices":[') | Q(body__contains=f'"world":{{"kind":"{TURNS}"')
    is_shown |= Q(body__contains=f'"world":{{"kind":"{TASK}"')
    shown = Scenario.objects.filter(is_shown, pk__in=[row.scenario_id for row in page])
    bodies = {pk: json.loads(body) for pk, body in shown.values_list("id", "body")}
    rows = [(row, body := bodies.get(row.scenario_id, {}), task_in(body.get("world"))) for row in page]
    images = images_by_scenario(row.scenario_id for row in page)
    context = {"suite": suite, "page": page, "rows": rows, "images": images, "why_kept": why_kept(suite)}
    context |= {"run_count": runs_of(suite).count(), "latest": latest_version(suite)}
    return render(request, "frontend/suite.html", context)


@require_POST
def delete(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite = find_suite(suite_id)
    delete_suite(DeleteSuite(suite=suite.pk), caller_of(request))
    messages.success(request, f'"{suite}" is deleted.')
    return redirect("suites")


@require_POST
def mark(request: HttpRequest, suite_id: int) -> HttpResponse:
    wanted = MarkSuite.parse({"suite": suite_id, "for_training": request.POST.get("for_training") == "true"})
    return redirect(mark_suite(wanted, caller_of(request)).url)


def upload(request: HttpRequest) -> HttpResponse:
    user_of(request).require(Role.RESEARCHER, "Adding a suite")
    problem = None
    if request.method == "POST":
        try:
            wanted = StoreSuite.parse(form_fields(StoreSuite, request.POST, request.FILES) | {"latest": True})
            return redirect(add_suite(wanted, caller_of(request)).url)
        except InputError as error:
            problem = str(error)
    return render(request, "frontend/upload.html", {"problem": problem, "forms": FORMS}, status=400 if problem else 200)


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    user_of(request).require(Role.RESEARCHER, "Adding a suite")
    context: dict[str, object] = {}
    try:
        if request.FILES.get("file"):
            fields = form_fields(PreviewSuite, request.POST, request.FILES)
            # A browser sends a text area's line ends as CR LF.
            fields |= {name: fields.get(name, "").replace("\r\n", "\n") for name in ("system", "template")}
            wanted = PreviewSuite.parse(fields)
            context = {"file": wanted.suite, "rows": wanted.suite.rows[: wanted.rows], "first": wanted.suite.rows[0]}
            context["preview"] = preview_suite(wanted, caller_of(request))
    except InputError as error:
        context = {"problem": str(error)}
    return render(request, "frontend/parts/preview.html", context)
