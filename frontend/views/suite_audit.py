"""Validating a suite, and making suites from stored ones and from documents."""

from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Role
from evalhub.engine.audit.cues import CUES
from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.prose import read_documents
from evalhub.engine.formats.tables import Source
from evalhub.operations.filters import Where
from evalhub.operations.suite_audits import (
    CheckSoundness,
    DraftSuite,
    PlantCues,
    SaveFromRun,
    SaveSubset,
    TaskSetting,
    ValidateSuite,
    ValidateTasks,
)
from frontend.views.common import asked, caller_of, page_of, posted
from runs.audit import model_tasks, suites
from runs.audit.task_validation import validate_tasks
from runs.audit.validation import validate
from runs.execution.task_checks import control_runs_of
from runs.http import whole_number
from runs.models import ACTIVE
from runs.suites.derived import NameTakenError
from runs.suites.storing import find_suite
from runs.suites.usage import listed_suites

LISTED_SUITES = 200
MEANINGS = {
    "unsolved": "No rollout solved it, of two or more",
    "disputed": "The strongest runs agree on another answer",
    "duplicate": "It repeats an earlier row",
    "overlap": "It is in the other suite too",
    "mismatch": "A model finds its target at odds with its task",
    "oracle-fails": "Its own solution does not score 1. It is set aside",
    "nop-scores": "Doing nothing scores. It is set aside",
    "flaky": "One agent's scores differ. It is set aside",
    "harness-error": "It could not be run. It is set aside, and tried again each time",
    "no-solution": "It has no solution to try. It is kept",
    "needs-network": "Its solution uses the network, which a model lacks. It is kept",
}


def _scope(request: HttpRequest) -> dict[str, object]:
    """The other suites, the sandbox and the network that the page is about."""
    setting = {name: asked(request, name) for name in TaskSetting.model_fields if asked(request, name)}
    return {"against": list(filter(None, request.GET.getlist("against"))), **setting}


def validation_page(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite = find_suite(suite_id)
    if request.headers.get("HX-Request"):
        is_busy = control_runs_of(suite.rows.all()).filter(status__in=ACTIVE).exists()
        return HttpResponse(status=204, headers={} if is_busy else {"HX-Refresh": "true"})
    found = validate(ValidateSuite.parse(_scope(request) | {"suite": suite_id}), caller_of(request))
    context = {
        "suite": suite,
        "found": found,
        "counts": [(kind, count, MEANINGS[kind]) for kind, count in found.counts.items()],
        "page": page_of(request, [flag for flag in found.flags if asked(request, "flag") in ("", flag.kind)]),
        "others": listed_suites().exclude(pk=suite.pk)[:LISTED_SUITES],
        "cues": CUES,
    }
    return render(request, "frontend/audit/suite.html", context)


@require_POST
def run_tasks(request: HttpRequest, suite_id: int) -> HttpResponse:
    wanted = ValidateTasks.parse(posted(request, "samples", "afresh", "sandbox", "network") | {"suite": suite_id})
    if not validate_tasks(wanted, caller_of(request)).runs:
        messages.info(request, 'Stored runs show this already. To run the tasks again, tick "afresh".')
    query = urlencode(posted(request, "sandbox", "network"))
    return redirect(reverse("validate", args=[suite_id]) + f"?{query}" * bool(query))


@require_POST
def check(request: HttpRequest, suite_id: int) -> HttpResponse:
    wanted = CheckSoundness.parse(posted(request, "model", "limit", "budget") | {"suite": suite_id})
    run = model_tasks.check_soundness(wanted, caller_of(request))
    messages.info(request, "What fails in this run is flagged on the suite's Validate page.")
    return redirect(run.url)


@require_POST
def subset(request: HttpRequest, suite_id: int) -> HttpResponse:
    way = "only" if request.POST.get("way") == "only" else "without"
    fields = posted(request, "name", "tag", "new_version") | _scope(request) | {way: request.POST.getlist("flag")}
    return redirect(suites.save_subset(SaveSubset.parse(fields | {"suite": suite_id}), caller_of(request)).url)


@require_POST
def cues(request: HttpRequest, suite_id: int) -> HttpResponse:
    fields = posted(request, "limit", "name", "new_version") | {"kinds": request.POST.getlist("kind")}
    return redirect(suites.plant_cues(PlantCues.parse(fields | {"suite": suite_id}), caller_of(request)).url)


@require_POST
def from_run(request: HttpRequest, run_id: int) -> HttpResponse:
    chosen = Where.of(request.GET).model_dump() | {"run": run_id, "grading": whole_number(request.GET, "grading")}
    wanted = SaveFromRun.parse(posted(request, "name", "new_version") | chosen)
    return redirect(suites.save_from_run(wanted, caller_of(request)).url)


def draft(request: HttpRequest) -> HttpResponse:
    caller_of(request).require(Role.RESEARCHER, "Drafting a suite")
    problem, is_name_taken = None, False
    try:
        if request.method == "POST":
            files = (Source.from_stream(file.name or "upload", file) for file in request.FILES.getlist("file"))
            documents = {"documents": [each for file in files for each in read_documents(file)]}
            fields = posted(request, "name", "model", "count", "passages", "new_version", "budget") | documents
            return redirect(model_tasks.draft_suite(DraftSuite.parse(fields), caller_of(request)).url)
    except NameTakenError as error:
        problem, is_name_taken = f"{error.problem} Choose another name, or tick the box below.", True
    except InputError as error:
        problem = str(error)
    context = {"problem": problem, "is_name_taken": is_name_taken}
    return render(request, "frontend/audit/draft.html", context, status=400 if problem else 200)
