"""One rollout: its page, and the parts that the page asks for as it is read."""

import json
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evalhub.engine.core.commands import SHELL_TOOLS, Command, FileEdit, command_of, edit_of
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import AGENT, SPOKEN
from evalhub.engine.core.likelihoods import NO_REPLY
from evalhub.engine.core.text import dumps
from evalhub.environment import package_folder
from evalhub.operations.inspection import WorldAction
from frontend.graph import look_of
from frontend.listing import neighbours, rollout_query
from frontend.marked_answer import marked_answer
from frontend.views.coding import reports_context, task_in
from frontend.views.common import asked
from frontend.views.panes import detail_context, notes_context
from frontend.views.signal import credit_context
from frontend.views.strategy import tree_context
from runs.analysis.diff import counterpart
from runs.analysis.world import graph_of
from runs.audit.findings import findings_in
from runs.http import whole_number
from runs.models import ACTIVE, Event, Grading, RolloutStatus
from runs.models.settings import run_settings
from runs.results.events import body_of, having_text, outline_of, with_small_bodies
from runs.results.links import edition_of, present_seq
from runs.results.rollouts import find_rollout, pass_mark, rollout_and_grading, verdicts_of
from runs.results.transcripts import events_of

FIRST_STEPS, MAX_STEPS = 50, 250
MAX_COMMAND_CHARACTERS = 200_000
"""The body of a shell command is loaded up to this size, since its preview has only its output."""
SHORT = 8
"""A rollout of no more events than this leaves room for the whole brief, and opens at its answer."""
KINDS = {
    "message": "Messages",
    "model_call": "Model calls",
    "tool_call": "Tools",
    "span": "Spans",
    "world": "World",
    "notification": "Notifications",
    "error": "Errors",
}
MODULES = sorted(each.name for each in (package_folder("frontend") / "static/frontend/js/trace").glob("*.js"))
"""The timeline's scripts. The page names them, so that the browser need not find them one import at a time."""


def rollout_page(request: HttpRequest, rollout_id: int) -> HttpResponse:
    rollout, grading = _scored(request, rollout_id)
    chosen, edition = whole_number(request.GET, "event"), edition_of(rollout)
    if chosen and (moved := present_seq(rollout.pk, chosen, whole_number(request.GET, "edition"))) != chosen:
        return _follow_event(request, moved, edition)
    context, events = _head(request, rollout, grading), events_of(rollout)
    selected = events.filter(seq=chosen).first() if chosen else None
    shown = _steps(events.filter(seq__gt=selected.seq - FIRST_STEPS // 2 if selected else 0)[:FIRST_STEPS])
    is_short = not events.filter(seq__gt=SHORT).exists()
    if not selected:
        selected = (events.filter(seq=context["answer"].seq) if is_short and context["answer"] else events).first()
    context |= detail_context(rollout, selected, context["verdicts"], context["findings"]) | notes_context(rollout)
    context |= {
        "steps": shown,
        "kinds": KINDS,
        "modules": [*(f"frontend/js/trace/{name}" for name in MODULES), "frontend/js/tokens.js"],
        "edition": edition,
        "state": _state(rollout),
        "wide_brief": asked(request, "brief") == "wide" or (is_short and not asked(request, "brief")),
        "wide_text": asked(request, "text") == "wide",
        "wide_detail": asked(request, "detail") == "wide",
        "is_open": asked(request, "notes") == "open",
    }
    return render(request, "frontend/rollout.html", context)


def _follow_event(request: HttpRequest, seq: int | None, edition: int) -> HttpResponse:
    """Redirect a link that was made before late spans renumbered a live trace."""
    query = {name: value for name, value in request.GET.items() if name not in ("event", "edition", "fold")}
    if seq is None:
        messages.info(request, "Later spans have replaced the event that this link was to.")
    return redirect(f"{request.path}?{urlencode(query | ({'event': seq, 'edition': edition} if seq else {}))}")


def head(request: HttpRequest, rollout_id: int) -> HttpResponse:
    return render(request, "frontend/rollout/head.html", _head(request, *_scored(request, rollout_id)))


def outline(request: HttpRequest, rollout_id: int) -> HttpResponse:
    rollout, _ = _scored(request, rollout_id)
    # The edition is read last: if the events are replaced meanwhile, the page throws these away.
    found = outline_of(rollout, whole_number(request.GET, "after") or 0)
    return _json(found | {"edition": edition_of(rollout), "state": _state(rollout), "live": _may_change(rollout)})


def steps(request: HttpRequest, rollout_id: int) -> HttpResponse:
    seqs = [whole_number({"seq": text}, "seq") or 0 for text in asked(request, "seq").split(",")]
    if len(seqs) > MAX_STEPS:
        raise InputError(f"Ask for {MAX_STEPS} steps at most.")
    shown = _steps(events_of(find_rollout(rollout_id)).filter(seq__in=seqs))
    return render(request, "frontend/rollout/steps.html", {"steps": shown})


def find(request: HttpRequest, rollout_id: int) -> HttpResponse:
    events = events_of(find_rollout(rollout_id)).filter(seq__gt=whole_number(request.GET, "after") or 0)
    return _json(having_text(events, asked(request, "q")))


def _json(document: Any) -> HttpResponse:
    return HttpResponse(dumps(document), content_type="application/json")


def _scored(request: HttpRequest, rollout_id: int) -> tuple[Any, Grading | None]:
    return rollout_and_grading(rollout_id, whole_number(request.GET, "grading"))


def _steps(events: QuerySet[Event]) -> list[tuple[Any, dict[str, Any] | None, Command | None, FileEdit | None]]:
    """Each event with its body, unless that is large, and its command or edit. Its images stay references."""
    found = list(with_small_bodies(events))
    large = [each.pk for each in found if not each.small_body and each.name.lower() in SHELL_TOOLS]
    shells = dict(Event.objects.filter(pk__in=large, size__lte=MAX_COMMAND_CHARACTERS).values_list("pk", "body"))
    bodies = ((each, json.loads(each.small_body or shells.get(each.pk, "null"))) for each in found)
    return [(each, body, command_of(each.name, body or {}), edit_of(each.name, body or {})) for each, body in bodies]


def _state(rollout: Any) -> str:
    """A text that changes when the head of the page does."""
    steps = rollout.attempts.count() if rollout.status in ACTIVE else ""
    outcome = f"{rollout.status} {rollout.score} {bool(rollout.grading_error)}"
    return f"{outcome} {rollout.finished_at} {rollout.model_calls} {steps}"


def _may_change(rollout: Any) -> bool:
    if rollout.run.is_live:
        return True
    if rollout.parent_id:
        return False
    is_ungraded = rollout.status == RolloutStatus.COMPLETED and rollout.score is None and not rollout.grading_error
    return rollout.status in ACTIVE or (is_ungraded and rollout.run.stages.filter(status__in=ACTIVE).exists())


def _oracle_lane(rollout: Any, grading: Grading | None) -> list[dict[str, Any]]:
    """The oracle's actions that have a window or a match, and so a place on the clock."""
    actions = (each for each in graph_of(rollout, grading).events if each.type == "oracle")
    return [dict(WorldAction.of(each)) | look_of(each.status) for each in actions if each.window or each.event]


def _head(request: HttpRequest, rollout: Any, grading: Grading | None) -> dict[str, Any]:
    run, is_at_work = rollout.run, rollout.status in ACTIVE
    answer = None if is_at_work else with_small_bodies(events_of(rollout)).filter(kind__in=SPOKEN, actor=AGENT).last()
    row, verdicts = rollout.row.as_value(), list(verdicts_of([rollout.pk], grading))
    body = (body_of(answer) or {}) if answer else {}
    reply = body.get("message")
    world_kind = (row.scenario.world or {}).get("kind")
    in_apps = world_kind == "apps"
    previous_id, next_id = neighbours(rollout, grading, listing := asked(request, "list"))
    context = tree_context(rollout, grading) | credit_context(request, rollout, grading)
    context |= reports_context(rollout, world_kind, verdicts, asked(request, "tests") == "all")
    return context | {
        "run": run,
        "rollout": rollout,
        "row": row,
        "has_graph": in_apps,
        "task": task_in(row.scenario.world),
        "oracle": _oracle_lane(rollout, grading) if in_apps and any(each.details for each in verdicts) else [],
        "fork": None if run.is_imported else run_settings(run).fork,
        "grading": grading,
        "grading_query": rollout_query(run, grading),
        "pass_mark": pass_mark(grading),
        "answer": answer,
        "reply": reply,
        "marked": marked_answer(reply.get("content") or "", verdicts) if reply else None,
        "not_captured": f"{NO_REPLY} {answer.preview}"
        if answer and "likelihoods" in body
        else body.get("not_captured"),
        "verdicts": verdicts,
        "findings": findings_in(rollout.pk),
        "counterpart": counterpart(rollout, grading),
        "previous_id": previous_id,
        "next_id": next_id,
        "rollout_query": rollout_query(run, grading, listing),
        "is_at_work": is_at_work,
    }
