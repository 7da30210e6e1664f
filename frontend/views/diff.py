"""The page that shows two rollouts side by side."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frontend.pictures import images_by_event
from runs.analysis.diff import Alignment, align_rollouts
from runs.http import whole_number
from runs.results.links import edition_query
from runs.results.rollouts import pass_mark

PAGE_STEPS, STEPS_BEFORE = 500, 10


def diff_page(request: HttpRequest, rollout_id: int) -> HttpResponse:
    other_id, grading_id, step = (whole_number(request.GET, name) for name in ("other", "grading", "step"))
    aligned = align_rollouts(rollout_id, other_id, grading_id)
    rollouts, length, start = (aligned.left, aligned.right), len(aligned.pairs), _start_of(aligned, step)
    shown = range(start, min(start + PAGE_STEPS, length))
    found = aligned.diff(shown.start, shown.stop)

    def from_step(index: int) -> str:
        query = {"other": found.right.id, "step": max(index, 0) + 1} | ({"grading": grading_id} if grading_id else {})
        return f"?{urlencode(query)}"

    def link_to(index: int | None) -> str:
        return "" if index is None else ("" if index in shown else from_step(index - STEPS_BEFORE)) + f"#step-{index}"

    context = {
        "diff": found,
        "sides": list(zip(rollouts, map(pass_mark, aligned.gradings), strict=True)),
        "editions": list(map(edition_query, rollouts)),
        "images": [images_by_event(rollout.pk) for rollout in rollouts],
        "pairs": list(zip(shown, found.steps, strict=True)),
        "shown": shown,
        "length": length,
        "links": {name: link_to(getattr(found, name)) for name in ("first_difference", "first_different_action")},
        "earlier": from_step(shown.start - PAGE_STEPS) if shown.start else "",
        "later": from_step(shown.stop) if shown.stop < length else "",
    }
    return render(request, "frontend/diff.html", context)


def _start_of(aligned: Alignment, step: int | None) -> int:
    """The index of the first pair to show: the step that is asked for, or else one near the first difference."""
    length, first = len(aligned.pairs), aligned.first_difference or 0
    if step:
        return min(step - 1, max(length - 1, 0))
    return 0 if length <= PAGE_STEPS or first < PAGE_STEPS - STEPS_BEFORE else first - STEPS_BEFORE
