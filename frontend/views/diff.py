"""Two rollouts side by side."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from runs.analysis.diff import STEPS_BEFORE, Window, diff_rollouts, find_rollout, grading_of_either, grading_used
from runs.http import whole_number
from runs.results.links import edition_query
from runs.results.rollouts import pass_mark

PAGE_STEPS = 500


def diff_page(request: HttpRequest, rollout_id: int) -> HttpResponse:
    other_id, grading_id, step = (whole_number(request.GET, name) for name in ("other", "grading", "step"))
    found = diff_rollouts(rollout_id, other_id, grading_id, Window(step - 1 if step else None, PAGE_STEPS))
    grading = grading_of_either(rollout_id, other_id, grading_id)
    rollouts = [find_rollout(found[side]["id"], grading) for side in ("left", "right")]
    marks = [pass_mark(grading_used(each, grading)) for each in rollouts]
    shown = range(found["start"], found["start"] + len(found["steps"]))

    def from_step(index: int) -> str:
        query = {"other": found["right"]["id"], "step": max(index, 0) + 1} | (
            {"grading": grading_id} if grading_id else {}
        )
        return f"?{urlencode(query)}"

    def link_to(index: int | None) -> str:
        return "" if index is None else ("" if index in shown else from_step(index - STEPS_BEFORE)) + f"#step-{index}"

    context = {
        "diff": found,
        "sides": list(zip(rollouts, marks, strict=True)),
        "editions": list(map(edition_query, rollouts)),
        "pairs": list(zip(shown, found["steps"], strict=True)),
        "shown": shown,
        "links": {name: link_to(found[name]) for name in ("first_difference", "first_different_action")},
        "earlier": from_step(shown.start - PAGE_STEPS) if shown.start else "",
        "later": from_step(shown.stop) if shown.stop < found["length"] else "",
    }
    return render(request, "frontend/diff.html", context)
