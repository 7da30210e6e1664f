"""The pages that label, rename, archive and repeat runs. Each shows the chosen runs before anything changes."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import plural
from evalhub.operations.run_changes import MAX_EDITED, EditRun, EditRuns, RerunMany, SomeRuns
from evalhub.operations.run_labels import Labelled, label_texts
from frontend.views.common import caller_of, posted
from frontend.views.runs import runs_asked_for
from runs.execution.endpoints import stored_models
from runs.execution.reruns import rerun_many
from runs.execution.run_edits import brief_runs, edit_run, edit_runs
from runs.http import status_of
from runs.models import Run

MAX_NAMED = 200


def change_runs(request: HttpRequest, action: str) -> HttpResponse:
    """The runs are those of `run`, or with `all`, those of the list whose query string is `list`."""
    caller_of(request).require(Role.RESEARCHER, "Changing runs")
    listing = QueryDict(request.GET.get("list", ""))
    matching = runs_asked_for(listing) if "list" in request.GET else Run.objects.none()
    if request.method == "POST":  # the very runs that the page showed, whatever has come to match since
        ids: list[Any] = request.POST.get("ids", "").split() or request.GET.getlist("run")
    elif "all" in request.GET:
        ids = list(matching.values_list("id", flat=True)[: MAX_EDITED + 1])
    else:
        ids = request.GET.getlist("run")
    runs = brief_runs(list(dict.fromkeys(SomeRuns.parse({"runs": ids}).runs))) if ids else []
    if action == "rerun" and len(runs) == 1 and request.method != "POST":
        return redirect(f"{reverse('new-run')}?from={runs[0].pk}")
    is_from_its_page = len(runs) == 1 and "list" not in request.GET
    back = runs[0].get_absolute_url() if is_from_its_page else list_url(listing)
    problem, status = "", 200
    if request.method == "POST" and runs:
        try:
            messages.success(request, _ACTIONS[action](request, runs))
            return redirect(reverse("runs") if action == "rerun" else back)
        except InputError as error:
            problem, status = str(error), status_of(error)
    only = runs[0] if len(runs) == 1 else None
    present = "\n".join(label_texts(only.labels)) if only else ""
    context = {
        "action": action,
        "runs": runs,
        "named": runs[:MAX_NAMED],
        "only": only,
        "rollouts": sum(run.size for run in runs),
        "keys": sorted({key for run in runs for key in run.labels}),
        "removed": request.POST.getlist("remove"),
        "values": {"name": only.name if only else "{name}", "labels": present, "before": present} | request.POST.dict(),
        "matching": matching.count(),
        "stored_models": stored_models() if action == "rerun" else (),
        "back": back,
        "problem": problem,
    }
    return render(request, "frontend/change_runs.html", context, status=status)


def list_url(query: QueryDict) -> str:
    return reverse("runs") + f"?{query.urlencode()}" * bool(query)


def _labels_in(request: HttpRequest, name: str) -> dict[str, str]:
    return Labelled.parse({"labels": request.POST.get(name, "").splitlines()}).labels


def _edit(request: HttpRequest, runs: list[Run], **edit: Any) -> str:
    """Carry out an edit, and return the words for its runs."""
    if len(runs) == 1:
        return f"run {edit_run(EditRun.parse({'run': runs[0].pk} | edit), caller_of(request)).id}"
    edit_runs(EditRuns.parse({"runs": [run.pk for run in runs]} | edit), caller_of(request))
    return plural(len(runs), "run")


def _label(request: HttpRequest, runs: list[Run]) -> str:
    # Only what differs from the page as it was drawn is stored, so that another's change since then is kept.
    labels, before = _labels_in(request, "labels"), _labels_in(request, "before")
    changed = {key: value for key, value in labels.items() if before.get(key) != value}
    if not (removed := [*request.POST.getlist("remove"), *before.keys() - labels.keys()]) and not changed:
        return "No label was changed."
    return f"Changed the labels of {_edit(request, runs, labels=changed, remove_labels=removed)}."


def _rerun(request: HttpRequest, runs: list[Run]) -> str:
    fields = posted(request, "model", "budget") | {"labels": _labels_in(request, "labels")}
    fields = {name: value for name, value in fields.items() if value} | {"runs": sorted(run.pk for run in runs)}
    return f"Started {plural(len(rerun_many(RerunMany.parse(fields), caller_of(request)).runs), 'rerun')}."


_ACTIONS: dict[str, Callable[[HttpRequest, list[Run]], str]] = {
    "label": _label,
    "rename": lambda request, runs: f"Renamed {_edit(request, runs, name=request.POST.get('name', ''))}.",
    "archive": lambda request, runs: f"Archived {_edit(request, runs, archived=True)}.",
    "unarchive": lambda request, runs: f"Brought {_edit(request, runs, archived=False)} back from the archive.",
    "rerun": _rerun,
}
