"""The list of notes, of a project or of one run."""

from collections import Counter
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frontend.views.common import asked, page_of
from frontend.views.run import run_context
from runs.models import Note
from runs.results.filters import with_tag
from runs.review.notes import all_notes

LISTED_TAGS = 30


def _listing(request: HttpRequest, notes: QuerySet[Note]) -> dict[str, Any]:
    tags = Counter(tag for own in notes.values_list("tags", flat=True) for tag in own)
    authors = notes.exclude(author="").order_by("author").values_list("author", flat=True).distinct()
    context = {"tags": tags.most_common(LISTED_TAGS), "authors": list(authors), "has_notes": notes.exists()}
    notes = with_tag(notes, tag) if (tag := asked(request, "tag")) else notes
    notes = notes.filter(author=author) if (author := asked(request, "author")) else notes
    notes = notes.filter(text__icontains=text) if (text := asked(request, "q")) else notes
    return context | {"page": page_of(request, notes.select_related("rollout__row").order_by("-id"))}


def note_list(request: HttpRequest) -> HttpResponse:
    return render(request, "frontend/notes.html", _listing(request, all_notes()))


def run_notes(request: HttpRequest, run_id: int) -> HttpResponse:
    context = run_context(request, run_id) | {"tab": "notes"}
    return render(request, "frontend/run_notes.html", context | _listing(request, all_notes(run=run_id)))
