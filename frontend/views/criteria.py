"""A run's Criteria tab."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from evalhub import display
from evalhub.engine.core.criteria import leaves_of
from evalhub.operations.curation import CriteriaReport, GetCriteria
from frontend.views.common import caller_of, csv_response, page_of
from frontend.views.run import run_context
from runs.analysis.criteria import criteria_report
from runs.http import form_fields
from runs.models import Grading, Rollout
from runs.results.credits import rubrics_of
from runs.results.rollouts import verdicts_of, with_scores

MAP_CELLS, MAP_ROWS = 1500, 40


def _report(request: HttpRequest, run_id: int) -> CriteriaReport:
    fields = form_fields(GetCriteria, request.GET) | {"run": run_id}
    return criteria_report(GetCriteria.parse(fields), caller_of(request))


def criteria_page(request: HttpRequest, run_id: int) -> HttpResponse:
    context, report = run_context(request, run_id), _report(request, run_id)
    grading = context["grading"]
    rollouts = with_scores(context["run"].rollouts.filter(parent=None), grading)
    width = grading.rubric.criteria.count() if grading.rubric else MAP_CELLS // MAP_ROWS
    graded = rollouts.exclude(score=None, grading_error=None).order_by("score", "id")
    page = page_of(request, graded, max(min(MAP_CELLS // width, MAP_ROWS), 3))
    worst = report.worst_of_k
    context |= {"tab": "criteria", "report": report, "page": page, "map": list(_map(grading, list(page)))}
    context["worst"] = (
        [(k, worst[k], display.worst_score(report, k)) for k in display.some_ks(worst)] if len(worst) > 1 else []
    )
    context["most_lost"] = max((each.lost for each in report.criteria), default=0) or 1
    return render(request, "frontend/criteria.html", context)


def _map(grading: Grading, rollouts: list[Any]) -> Iterator[tuple[Any, list[tuple[Any, Any]]]]:
    """Each rollout, with each of its criteria and the verdict on it."""
    ids = [rollout.pk for rollout in rollouts]
    shown = Rollout.objects.filter(pk__in=ids)
    rubrics, own = rubrics_of(grading, shown), dict(shown.values_list("id", "row__rubric"))
    verdicts: dict[int, dict[int | None, Any]] = defaultdict(dict)
    for verdict in verdicts_of(ids, grading).filter(turn=0):
        verdicts[verdict.rollout_id][verdict.criterion_id] = verdict
    for rollout in rollouts:
        rows, criteria = rubrics[grading.rubric_for(own[rollout.pk])]
        yield rollout, [(rows[index], verdicts[rollout.pk].get(rows[index].pk)) for index in leaves_of(criteria)]


def criteria_csv(request: HttpRequest, run_id: int) -> StreamingHttpResponse:
    report, figures = _report(request, run_id), ("weight", "rollouts", "met", "lost")
    rows = [
        ["table", "row", "figure", "value"],
        *(["criterion", c.text, name, getattr(c, name)] for c in report.criteria for name in figures),
        *(["axis", a.axis, *pair] for a in report.axes for pair in [("scenarios", a.scenarios), *a.score]),
        *(["k", k, "worst_of_k", value] for k, value in report.worst_of_k.items()),
    ]
    return csv_response(f"run-{run_id}-criteria.csv", rows)
