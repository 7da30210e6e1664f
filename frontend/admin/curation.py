"""The admin's pages that import, draft, preview and compare a rubric's versions. Only curators get into the admin."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.rubrics import read_rubric
from evalhub.engine.formats.tables import Source
from evalhub.engine.rollouts.diff import word_changes
from evalhub.operations.curation import DraftRubric, NewPreview
from frontend.forms.rubrics import DraftingForm, PreviewForm
from frontend.views.common import caller_of, user_of
from rubrics import services
from rubrics.models import Rubric, RubricVersion, VersionStatus
from rubrics.queries import curated
from runs.curation.drafting import start_draft
from runs.curation.operations import diff_versions, history_of
from runs.curation.preview_report import preview_of
from runs.curation.previews import start_preview
from runs.http import form_fields, whole_number
from runs.models import ACTIVE, Grading
from runs.results.lookup import find_run
from runs.results.summary import summarise

LISTED_RUNS = 10


def _rubric(rubric_id: int) -> Rubric:
    return get_object_or_404(Rubric, pk=rubric_id, shared=True)


def runs_behind(newest: RubricVersion) -> list[Grading]:
    """The latest runs' primary gradings that used a version before this one."""
    older = Grading.objects.filter(rubric__rubric=newest.rubric_id, rubric__number__lt=newest.number, imported=False)
    primary = older.filter(run__grading=F("pk"), run__draft_of=None).select_related("run", "rubric")
    return list(primary.order_by("-run")[:LISTED_RUNS])


def _require_current_page(request: HttpRequest, rubric: Rubric) -> None:
    """Refuse a form that would destroy a draft which has since changed. Call it in that transaction, for it locks."""
    services.lock(rubric)
    if request.POST.get("page") != services.page_stamp(rubric.pk):
        last = rubric.changes.order_by("id").last()
        change = f" The last change, by {last.author or 'the command line'}: {last.action}." if last else ""
        raise ConflictError(
            f"{rubric} has changed since you opened it, so nothing was done.{change} This page shows it as it is now."
        )


@require_POST
def import_file(request: HttpRequest) -> HttpResponse:
    """Store an uploaded file as the draft of the rubric that the form names, or else that the file names."""
    back = _rubric(id_) if (id_ := whole_number(request.POST, "rubric")) else None
    try:
        if not (upload := request.FILES.get("file")):
            raise InputError("Choose a file.")
        file = read_rubric(source := Source.from_stream(upload.name or "upload", upload))
        file.name = back.name if back else file.name
        with transaction.atomic():
            if back:
                _require_current_page(request, back)
            elif services.named_rubric(file.name, file.description).versions.filter(status=VersionStatus.DRAFT):
                raise InputError(f"{file.name} has a draft already. To replace it, import the file on its own page.")
            stored = services.store_rubric(file, user_of(request), draft=True, force=True)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(back or "rubrics")
    if stored.status == VersionStatus.DRAFT:
        messages.success(request, f"{source.name} is the draft, {stored}. Publish it to grade by it.")
    else:
        messages.success(request, f"{source.name} is the same as {stored}.")
    if file.description not in ("", stored.rubric.description):
        messages.info(request, f"The rubric keeps its description. The file's is: {shorten(file.description, 500)}")
    return redirect(stored.rubric)


def draft_with_model(request: HttpRequest) -> HttpResponse:
    form = DraftingForm(request.POST or None, initial={"name": request.GET.get("name", "")})
    if form.is_valid():
        with form.showing_errors():
            started = start_draft(DraftRubric.parse(form.request_fields()), caller_of(request))
            return redirect("admin:rubric-drafting", started.id)
    return render(request, "admin/rubrics/draft.html", {"form": form})


def drafting(request: HttpRequest, run_id: int) -> HttpResponse:
    summary = summarise(run := find_run(run_id))
    if rubric := Rubric.objects.filter(
        name=run.drafts, shared=True, changes__action__endswith=f"in run {run.pk}"
    ).first():
        messages.success(request, " ".join(summary.warnings))
        return redirect(rubric)
    return render(request, "admin/rubrics/drafting.html", {"run": run, "summary": summary, "is_live": run.is_active})


def preview(request: HttpRequest, rubric_id: int) -> HttpResponse:
    rubric = _rubric(rubric_id)
    if not (draft := rubric.versions.filter(status=VersionStatus.DRAFT).first()):
        messages.info(request, f"{rubric} has no draft to preview.")
        return redirect(rubric)
    context = {"rubric": rubric, "draft": draft, "stamp": services.stamp_of(draft), "form": PreviewForm()}
    context |= _diff(None, draft)
    try:
        if request.method == "POST":
            start_preview(draft, NewPreview.parse(form_fields(NewPreview, request.POST)), caller_of(request))
            return redirect(request.path)
        context["found"] = found = preview_of(rubric)
        context["is_live"] = found.status in ACTIVE
    except InputError as error:
        context["problem"] = str(error)
    return render(request, "admin/rubrics/preview.html", context)


def history(request: HttpRequest, rubric_id: int) -> HttpResponse:
    rubric = _rubric(rubric_id)
    return render(request, "admin/rubrics/history.html", {"rubric": rubric, "changes": history_of(rubric)})


def version(request: HttpRequest, rubric_id: int, number: int) -> HttpResponse:
    """Show a version's diff, or on a POST change its status."""
    rubric = _rubric(rubric_id)
    if request.method != "POST":
        shown = get_object_or_404(versions := curated(rubric.versions), number=number)
        before = get_object_or_404(versions, number=n) if (n := whole_number(request.GET, "before")) else None
        context = {"rubric": rubric, "version": shown, "versions": versions} | _diff(before, shown)
        return render(request, "admin/rubrics/version.html", context)
    try:
        _change_status(request, rubric, number)
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect(rubric if Rubric.objects.filter(pk=rubric_id).exists() else "rubrics")


@transaction.atomic
def _change_status(request: HttpRequest, rubric: Rubric, number: int) -> None:
    services.lock(rubric)
    if request.POST.get("action") == "discard":
        _require_current_page(request, rubric)
    shown = get_object_or_404(curated(rubric.versions), number=number)
    match request.POST.get("action"):
        case "publish":
            if request.POST.get("stamp", now := services.stamp_of(shown)) != now:
                raise ConflictError(
                    "The draft has changed since that page was opened. Look at it again before you publish it."
                )
            published = services.publish(shown, user_of(request))
            messages.success(request, f"{published} is published. Earlier gradings keep their version.")
        case "retire":
            messages.success(request, f"{services.retire(shown, user_of(request))} is retired.")
        case "discard":
            services.discard(shown, user_of(request), force=True)
            messages.success(request, "The draft is discarded.")


def _diff(before: RubricVersion | None, after: RubricVersion) -> dict[str, Any]:
    """The context of diff.html. A reworded criterion comes with the words that changed on each side."""
    found, changes = diff_versions(before, after), []
    for change in found.changes:
        sides = word_changes(*change.fields["text"]) if "text" in change.fields else ()
        changes.append((change, [[{"text": text, "changed": changed} for text, changed in side] for side in sides]))
    return {"diff": found, "changes": changes}
