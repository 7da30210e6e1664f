"""A run's Strategy tab, and the tree of a rollout's steps."""

import json
from types import SimpleNamespace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalhub.display import strategy_label
from evalhub.operations.strategies import GetStrategyReport, SaveBuffer, StrategyStep
from frontend.graph import lay_out
from frontend.templatetags.display import shows_outcome
from frontend.views.common import caller_of, posted
from frontend.views.run import run_context
from runs.analysis.buffers import save_buffer
from runs.analysis.step_trees import steps_of
from runs.analysis.strategy import strategy_report
from runs.models import Grading, Rollout
from runs.results.rollouts import pass_mark


def strategy_page(request: HttpRequest, run_id: int) -> HttpResponse:
    context = run_context(request, run_id)
    wanted = GetStrategyReport(run=run_id, grading=context["summary"].grading)
    report = strategy_report(wanted, caller_of(request))
    points = [dict(point, ceiling=report.ceiling_at(point.attempts)) for point in report.points]
    return render(request, "frontend/strategy.html", context | {"tab": "strategy", "report": report, "points": points})


@require_POST
def buffer(request: HttpRequest, run_id: int) -> HttpResponse:
    fields = posted(request, "name", "size", "new_version") | {"grading": request.GET.get("grading") or None}
    return redirect(save_buffer(SaveBuffer.parse(fields | {"run": run_id}), caller_of(request)).url)


def tree_context(rollout: Rollout, grading: Grading | None) -> dict[str, Any]:
    settings = {} if rollout.run.source else json.loads(rollout.run.settings)
    if not (settings.get("attempts") or settings.get("attempts_from")):
        return {}
    nodes = [dict(step, id=step.step) | _look(step, pass_mark(grading)) for step in steps_of(rollout, grading)]
    return {"has_steps": True, "strategy": strategy_label(settings), "tree": lay_out(nodes, 156, 8, may_turn=True)}


def _look(step: StrategyStep, mark: float) -> dict[str, str]:
    if step.score is None:
        return {"tone": "quiet", "sign": "", "caption": step.remark or step.preview}
    look = shows_outcome(SimpleNamespace(status="completed", grading_error="", score=step.score), mark)
    said = step.remark or step.preview
    return look | {"caption": said if step.score in (0, 1) else f"{look['word']} {said}"}
