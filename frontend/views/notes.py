"""The notes beside a rollout."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evalhub.engine.core.errors import InputError
from evalhub.operations.notes import AddNote, RemoveNote
from frontend.views.common import caller_of
from runs.http import whole_number
from runs.models import Rollout
from runs.results.rollouts import find_rollout
from runs.review.notes import add_note, all_notes, remove_note


def notes_context(rollout: Rollout) -> dict[str, Any]:
    notes = list(all_notes(rollout.pk))
    return {"rollout": rollout, "notes": notes, "note_tags": sorted({tag for note in notes for tag in note.tags})}


def notes(request: HttpRequest, rollout_id: int) -> HttpResponse:
    """A refused note comes back in its form, with the reason. So does a draft, when another note is removed."""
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
