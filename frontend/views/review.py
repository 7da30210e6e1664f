"""Labelling a judge's verdicts without seeing them, and what the labels say of the judge."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Role
from evalhub.display import labels_imported
from evalhub.engine.audit.scanner import with_reasoning
from evalhub.engine.core.criteria import RATED
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.grading.evidence import shown_events
from evalhub.engine.grading.marking import reference_for
from evalhub.operations.labels import AddLabel, GetCalibration, GetNextToReview, ImportLabels, RemoveLabel, ReviewItem
from frontend.views.common import caller_of, page_of
from frontend.views.run import run_context
from runs.http import form_fields, whole_number
from runs.jobs.caller import Caller
from runs.models import Grading, Rollout
from runs.results.correction import labelling_progress
from runs.results.labels import all_labels, judged, labels_of
from runs.results.transcripts import load_transcripts
from runs.review import sheets
from runs.review.calibration import calibration
from runs.review.labelling import add_label, find_label, remove_label, reviewable, reviewer_of
from runs.review.queue import held_by_others, next_to_review, review_item

_ITEM = ("rollout", "criterion", "turn", "sampling", "seen")


def review_list(request: HttpRequest) -> HttpResponse:
    gradings = Grading.objects.filter(run__draft_of=None, settings__has_key="judge_mode").exclude(judge="", purpose="")
    gradings = gradings.exclude(settings__judge_mode="rank").exclude(settings__scoring__in=RATED)
    labels = all_labels().filter(grading__run=OuterRef("run")).exclude(value=None)
    counted = labels.values("grading__run").annotate(n=Count("id"))
    listed = gradings.annotate(labels=Subquery(counted.values("n"))).select_related("run", "rubric__rubric")
    return render(request, "frontend/review/list.html", {"page": page_of(request, listed.order_by("-id"))})


def review(request: HttpRequest, grading_id: int) -> HttpResponse:
    caller, grading = caller_of(request), reviewable(grading_id)
    caller.require(Role.RESEARCHER, "Labelling")
    fields = form_fields(GetNextToReview, request.GET, names=["by", "overlap"])
    queue = GetNextToReview.parse(fields | {"grading": grading_id})
    reviewer = reviewer_of(caller)
    item, comment, problem = None, "", ""
    try:
        if undone := whole_number(request.POST, "undo"):
            item, comment = _undo(undone, grading, caller)
        elif request.method == "POST":
            _label(request, grading)
    except InputError as error:
        problem = str(error)
    item = item or next_to_review(queue, caller).item
    own = labels_of([grading.run_id]).filter(reviewer=reviewer)
    context: dict[str, Any] = {
        "grading": grading,
        "run": grading.run,
        "queue": queue,
        "held": 0 if item else len(held_by_others(grading, reviewer)),
        "item": item,
        "comment": comment,
        "given": own.count(),
        "problem": problem,
        "posted": _ITEM,
        "last": own.filter(grading=grading).order_by("labelled_at").last(),
        "progress": labelling_progress(grading),
    }
    return render(request, "frontend/review/item.html", context | (_evidence(grading, item) if item else {}))


def _label(request: HttpRequest, grading: Grading) -> None:
    fields = form_fields(AddLabel, request.POST, names=[*_ITEM, "verdict", "comment"])
    if add_label(AddLabel.parse(fields | {"grading": grading.pk}), caller_of(request)).stale:
        raise ConflictError("That trace changed while you read it. Your label is kept as stale, and does not count.")


def _undo(label_id: int, grading: Grading, caller: Caller) -> tuple[ReviewItem | None, str]:
    """Take a label back, and return its item and its comment so that it can be given again."""
    label = find_label(label_id)
    remove_label(RemoveLabel(label=label_id), caller)
    verdict = judged(grading, label.rollout_id).filter(criterion=label.criterion_id, turn=label.turn).first()
    return (review_item(grading, verdict, label.sampling), label.reason) if verdict else (None, "")


def _evidence(grading: Grading, item: ReviewItem) -> dict[str, Any]:
    """The template context that shows a reviewer what the judge was shown."""
    rollout = Rollout.objects.select_related("row__scenario").get(pk=item.rollout)
    events = shown_events(load_transcripts([rollout.pk])[rollout.pk], item.about, item.turn)
    events = list(map(with_reasoning, events)) if grading.purpose else events
    reference = reference_for(rollout.row.as_value(), grading.rules)
    return {"rollout": rollout, "events": events, "reference": reference}


@require_POST
def import_labels(request: HttpRequest, grading_id: int) -> HttpResponse:
    caller_of(request).require(Role.RESEARCHER, "Labelling")
    grading = reviewable(grading_id)
    try:
        fields = form_fields(ImportLabels, request.POST, request.FILES) | {"grading": grading.pk}
        found = sheets.import_labels(ImportLabels.parse(fields), caller_of(request))
        messages.success(request, labels_imported(found))
    except InputError as error:
        messages.error(request, f"{error} Nothing was stored.")
    return redirect(f"/runs/{grading.run_id}/calibration/?grading={grading.pk}")


def calibration_page(request: HttpRequest, run_id: int) -> HttpResponse:
    wanted = GetCalibration.parse(form_fields(GetCalibration, request.GET) | {"run": run_id})
    found = calibration(wanted, caller_of(request))
    chosen = next((row for row in found.criteria if row.id == wanted.criterion), None)
    context = run_context(request, run_id) | {"tab": "calibration", "found": found, "chosen": chosen}
    return render(request, "frontend/review/calibration.html", context)
