"""A run's Signal tab: its groups' rewards and advantages, and its export as training data."""

from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.operations.training import GROUP_KINDS, CreditQuery, GetSignal, RewardQuery
from evalhub.operations.transfer import ExportCounts
from frontend.forms.training import DataForm, SignalForm
from frontend.views.common import asked, caller_of
from frontend.views.run import requested_export, run_context
from runs.http import form_fields, whole_number
from runs.models import Grading, Rollout
from runs.training.credit import credit_of
from runs.training.signal import signal_report

SHOWN = 50


def signal_page(request: HttpRequest, run_id: int) -> HttpResponse:
    context, shaping = run_context(request, run_id), form_fields(CreditQuery, request.GET)
    number = max(whole_number(request.GET, "page") or 1, 1)
    context |= {
        "tab": "signal",
        "form": SignalForm(initial=shaping),
        "data_form": DataForm(),
        "is_shaped": bool(shaping.keys() - {"grading"}),
        "reward_fields": form_fields(RewardQuery, request.GET),
    }
    try:
        listing = {"kind": asked(request, "kind") or None, "offset": (number - 1) * SHOWN, "limit": SHOWN}
        report = signal_report(GetSignal.parse(shaping | listing | {"run": run_id}), caller_of(request))
    except InputError as error:
        return render(request, "frontend/signal.html", context | {"problem": str(error)})
    own = {"grading": shaping.pop("grading", ""), "signal": urlencode(shaping)}
    context |= {
        "report": report,
        "kinds": [(kind, GROUP_KINDS[kind], count) for kind, count in report.kinds.items()],
        "page": Paginator(range(report.count), SHOWN).get_page(number),
        "rollout_query": urlencode({name: value for name, value in own.items() if value}),
    }
    return render(request, "frontend/signal.html", context)


def data_counts(request: HttpRequest, run_id: int) -> HttpResponse:
    try:
        context: dict[str, Any] = {"said": str(ExportCounts.sent_with(requested_export(request, run_id)) or "")}
    except InputError as error:
        context = {"said": str(error), "is_error": True}
    return render(request, "frontend/parts/said.html", context)


def credit_context(request: HttpRequest, rollout: Rollout, grading: Grading | None) -> dict[str, Any]:
    """A rollout's advantage, for the head of its page. The Signal tab's settings come along in `signal`."""
    if rollout.parent_id or rollout.run.size == rollout.run.scenarios or not grading:
        return {}
    fields = form_fields(CreditQuery, QueryDict(asked(request, "signal")))
    query = CreditQuery.parse(fields | ({} if grading == rollout.run.grading else {"grading": grading.pk}))
    try:
        credit = credit_of(rollout, query)
    except ConflictError:
        return {}
    return {} if credit.reward is None else {"credit": credit.model_dump()}
