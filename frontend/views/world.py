"""A rollout's event graph, its apps' states, and forking it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import ConflictError
from evalhub.engine.core.events import is_tool_call
from evalhub.engine.rollouts.fork import is_editable
from evalhub.operations.inspection import GetWorldState
from evalhub.operations.runs import ForkRollout
from frontend.forms.runs import ForkForm
from frontend.graph import lay_out, look_of
from frontend.views.common import asked, caller_of
from runs.analysis.world import get_state, graph_of
from runs.execution.forks import fork_rollout, why_not_forkable
from runs.http import whole_number
from runs.results.rollouts import find_rollout, pass_mark, rollout_and_grading
from runs.results.transcripts import events_of


def world_page(request: HttpRequest, rollout_id: int) -> HttpResponse:
    rollout, grading = rollout_and_grading(rollout_id, whole_number(request.GET, "grading"))
    graph = graph_of(rollout, grading)
    context = {
        "rollout": rollout,
        "grading": grading,
        "pass_mark": pass_mark(grading),
        "drawing": lay_out([dict(each) | look_of(each.status) for each in graph.events], 236, 3),
        "rows": [dict(each) | look_of(each.status) for each in (*graph.events, *graph.extra)],
    }
    return render(request, "frontend/world.html", context)


def state(request: HttpRequest, rollout_id: int) -> HttpResponse:
    app = asked(request, "app")
    fields = {"rollout": rollout_id, "event": whole_number(request.GET, "event"), "app": app}
    found = get_state(GetWorldState.parse(fields), caller_of(request))
    return render(request, "frontend/rollout/state.html", {"state": found, "app": app, "rollout_id": rollout_id})


def fork(request: HttpRequest, rollout_id: int, seq: int) -> HttpResponse:
    caller, rollout = caller_of(request), find_rollout(rollout_id)
    caller.require(Role.RESEARCHER, "Forking a rollout")
    if reason := why_not_forkable(rollout):
        raise ConflictError(reason)
    event = get_object_or_404(events_of(rollout), seq=seq).as_value()
    message = event.message if is_editable(event) else None
    text = None if message is None else event.body["result"] if is_tool_call(event) else message.content
    form = ForkForm(request.POST if request.method == "POST" else None, text)
    if form.is_valid():
        with form.showing_errors():
            wanted = ForkRollout.parse(form.request_fields() | {"rollout": rollout_id, "event": seq})
            return redirect(fork_rollout(wanted, caller).url)
    return render(request, "frontend/fork.html", {"rollout": rollout, "event": event, "form": form})
