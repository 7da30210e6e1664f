"""The panes beside a rollout's conversation: one event with its input and JSON, and the notes."""

import json
from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.likelihoods import OptionScore, likeliest, likeliest_per_character, option_scores, shares
from evalhub.engine.formats.otel.conventions import span_events_in
from evalhub.engine.formats.traces.loose import as_list
from evalhub.engine.grading.checkers.likelihood import Likelihood
from evalhub.operations.notes import AddNote, RemoveNote
from frontend.views.coding import coding_context
from frontend.views.common import caller_of
from runs.analysis.world import is_in_apps
from runs.audit.findings import findings_in
from runs.execution.forks import why_not_forkable
from runs.http import whole_number
from runs.models import Event, Rollout, Verdict
from runs.models.blobs import with_images
from runs.results.events import FOLD_ABOVE_CHARACTERS, is_input_rebuilt, model_input
from runs.results.links import present_seq
from runs.results.lookup import find_grading
from runs.results.rollouts import find_rollout, verdicts_of
from runs.results.transcripts import events_of
from runs.review.notes import add_note, all_notes, remove_note


def detail_context(
    rollout: Rollout, event: Event | None, verdicts: Iterable[Verdict], findings: list[Verdict], whole: bool = False
) -> dict[str, Any]:
    """The context of an event's detail pane. `limit` is how many characters of each text are shown."""
    if not event:
        return {}
    body, limit = json.loads(event.body), event.size * 100 if whole else FOLD_ABOVE_CHARACTERS
    return coding_context(event, body, limit) | {
        "event": event,
        "body": body,
        "span_events": span_events_in(body),
        "options": _option_rows(rollout, scores) if (scores := option_scores(body)) else [],
        "can_fork": not why_not_forkable(rollout),
        "in_apps": event.sim_time is not None and is_in_apps(rollout),
        "limit": limit,
        "found": [each for each in findings if event.seq in each.events],
        "citing": [verdict for verdict in verdicts if _concerns(verdict, event.seq)],
    }


def _option_rows(rollout: Rollout, scores: list[OptionScore]) -> list[dict[str, Any]]:
    """The table of a call that scored options."""
    try:
        right = Likelihood().expect(rollout.row.as_value())
    except ValueError:  # it has no target
        right = []
    first, by_length = likeliest(scores), likeliest_per_character(scores)
    return [
        {
            "score": each,
            "share": share,
            "is_target": each.letter in right,
            "is_likeliest": each is first,
            "is_likeliest_per_character": each is by_length,
        }
        for each, share in zip(scores, shares(scores), strict=True)
    ]


def _concerns(verdict: Verdict, seq: int) -> bool:
    """Whether a verdict belongs on an event. For a per-turn criterion that is the turn's own, and not their sum."""
    if verdict.criterion and verdict.criterion.about == "turn":
        return verdict.turn == seq
    return seq in verdict.events


def event_detail(request: HttpRequest, rollout_id: int, seq: int) -> HttpResponse:
    rollout = find_rollout(rollout_id)
    verdicts = verdicts_of([rollout.pk], find_grading(rollout.run, whole_number(request.GET, "grading")))
    event = get_object_or_404(events_of(rollout), seq=seq)
    context = detail_context(rollout, event, verdicts, findings_in(rollout.pk), "whole" in request.GET)
    return render(request, "frontend/rollout/event.html", context)


def event_input(request: HttpRequest, rollout_id: int, seq: int) -> HttpResponse:
    rollout = find_rollout(rollout_id)
    call = get_object_or_404(events_of(rollout), seq=seq)
    tools = _tools_of(rollout, call)
    context = {"event": call, "input": model_input(call), "tools": tools, "limit": FOLD_ABOVE_CHARACTERS}
    context["rebuilt"] = is_input_rebuilt(call)
    return render(request, "frontend/rollout/input.html", context)


def _tools_of(rollout: Rollout, call: Event) -> Any:
    """The tools that a call was offered. An outside agent's are stored with the first call that had them."""
    body = json.loads(call.body)
    if type(earlier := body.get("tools_from")) is int:
        body = json.loads(events_of(rollout).filter(seq=earlier).values_list("body", flat=True).first() or "{}")
    if "request" in body:
        return as_list(body.get("tools"))
    return [] if call.as_value().is_aside else rollout.row.as_value().scenario.tools


def event_raw(request: HttpRequest, rollout_id: int, seq: int) -> HttpResponse:
    seq = present_seq(rollout_id, seq, whole_number(request.GET, "edition")) or 0
    event = get_object_or_404(events_of(find_rollout(rollout_id)), seq=seq)
    return HttpResponse(with_images(event.body), content_type="application/json; charset=utf-8")


def notes_context(rollout: Rollout) -> dict[str, Any]:
    notes = list(all_notes(rollout.pk))
    return {"rollout": rollout, "notes": notes, "note_tags": sorted({tag for note in notes for tag in note.tags})}


def notes(request: HttpRequest, rollout_id: int) -> HttpResponse:
    """Add or remove a note. The form keeps a draft that is refused, or that was typed before a removal."""
    rollout, form, context = find_rollout(rollout_id), request.POST, {"is_open": True, "draft": request.POST}
    try:
        if removed := whole_number(form, "remove"):
            remove_note(RemoveNote(note=removed), caller_of(request))
        elif request.method == "POST":
            fields = {"text": form.get("text", ""), "tags": form.get("tags", "").split(",")}
            note = AddNote.parse(fields | {"rollout": rollout.pk, "event": form.get("event") or None})
            add_note(note, caller_of(request), whole_number(form, "edition"))
            context["draft"] = None
    except InputError as error:
        context["problem"] = str(error)
    return render(request, "frontend/rollout/notes.html", notes_context(rollout) | context)
