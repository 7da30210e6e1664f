"""The page that edits a rollout's prompt, tries it on a few rows, and then runs it on all."""

from typing import Any
from urllib.parse import urlencode

from django.db import transaction
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import InputError, NotFoundError
from evalhub.operations.runs import NewRun
from frontend.forms.trials import TrialForm
from frontend.views.common import asked, caller_of
from frontend.views.outputs import grid_context
from runs.execution.estimates import estimate_cost
from runs.execution.first_prompt import FirstPrompt, grading_in_words, prompt_of
from runs.execution.starting import RunPlan, start_run
from runs.http import whole_number
from runs.models import Rollout, Run
from runs.models.settings import run_settings
from runs.results.lookup import find_run, find_runs
from runs.results.rollouts import find_rollout
from runs.trials.choosing import with_others
from runs.trials.editing import own_row, starting_texts, whole_run, why_not_triable
from runs.trials.planning import origin_of, plan_on_all, plan_trial

OTHERS = 5
SHOWN_TRIALS, LISTED_TRIALS = 3, 20


class _Page:
    """A rollout, the trials that are shown beside its run, and the form, which starts from the last of them."""

    def __init__(self, request: HttpRequest, rollout: Rollout) -> None:
        self.request, self.rollout, self.caller = request, rollout, caller_of(request)
        ids = [whole_number({"trial": text}, "trial") or 0 for text in request.GET.getlist("trial")[-SHOWN_TRIALS:]]
        self.trials = find_runs(ids)
        if other := next((each for each in self.trials if not each.is_trial or origin_of(each) != rollout.run), None):
            raise NotFoundError(f"Run {other.pk} is not a trial of run {rollout.run_id}.")
        self.latest = self.trials[-1] if self.trials else rollout.run
        self.start = starting_texts(self.latest, rollout)
        choice = {"others": asked(request, "others") or OTHERS, "mix": asked(request, "mix") or "mixed"}
        self.form = TrialForm(request.POST if request.method == "POST" else self.start | choice)

    def scenarios(self) -> list[str]:
        chosen = self.form.cleaned_data
        return with_others(self.rollout.run, [self.rollout.row.name], chosen["others"], chosen["mix"])

    def plan(self, scenarios: list[str]) -> RunPlan:
        changes = self.form.changes(self.start)
        return plan_trial(self.latest, changes, scenarios, self.caller, rollout=self.rollout)

    def try_it(self) -> HttpResponse | None:
        if self.form.is_valid():
            with self.form.showing_errors(), transaction.atomic():
                trial = start_run(self.plan(self.scenarios()), self.caller)
                query = {"trial": [each.pk for each in (*self.trials, trial)][-SHOWN_TRIALS:]}
                query |= {name: self.form.cleaned_data[name] for name in ("others", "mix")}
                return redirect(f"{self.request.path}?{urlencode(query, doseq=True)}")
        return None

    def preview(self) -> dict[str, Any]:
        """The context of parts/trial_preview.html. The rows that planning stores are undone."""
        context: dict[str, Any] = {"form": self.form}
        if not self.form.is_valid():
            return context
        scenarios = self.scenarios()
        context["others"] = len(scenarios) - 1
        with self.form.showing_errors():
            if self.latest.is_imported and not self.form.cleaned_data["model"]:
                return context | {"needs_model": True} | _sent(self._without_a_model())
            with transaction.atomic():
                plan = self.plan(scenarios)
                rows = plan.suite.rows.select_related("scenario").order_by("position")
                row = (rows.filter(name=self.rollout.row.name) or rows.filter(key=self.rollout.row.key) or rows)[0]
                context |= _sent(prompt := prompt_of(row.as_value(), plan.request))
                context |= {"estimate": estimate_cost(plan), "grading": grading_in_words(plan.grading, prompt.row)}
                context |= {"notes": plan.notes[1:], "is_judged": bool(plan.grading and plan.grading.judges)}
                transaction.set_rollback(True)
            earlier = self.rollout.run.completed.filter(row__name__in=scenarios)
            spent = earlier.aggregate(all=Count("id"), priced=Count("cost_usd"), usd=Sum("cost_usd"))
            context["cost_before"] = spent["usd"] if spent["all"] == spent["priced"] else None
        return context

    def _without_a_model(self) -> FirstPrompt:
        texts = {name: self.form.cleaned_data[name] for name in ("system", "template")}
        row = own_row(self.rollout, is_bare=not texts["system"])
        return prompt_of(row, NewRun.parse(texts | {"suite": self.latest.suite_id, "model": "any"}))

    def results(self) -> dict[str, Any]:
        if not self.trials:
            return {}
        fields = {"run": [self.rollout.run_id, *(each.pk for each in self.trials)], "first": self.rollout.row.name}
        whole = None if self.latest.is_active else whole_run(self.latest)
        return grid_context(self.request, fields) | {"latest": self.latest, "whole": whole}


def _sent(prompt: FirstPrompt) -> dict[str, Any]:
    return {"prompt": prompt, "sent": [each.to_dict() for each in prompt.messages]}


def _original(rollout: Rollout) -> str:
    """The page on which to try a fork's or a trial's rollout, which is that of the rollout that it came from."""
    run = rollout.run
    if not run.is_imported and (fork := run_settings(run).fork) and Rollout.objects.filter(pk=fork.rollout).exists():
        return reverse("try-prompt", args=[fork.rollout])
    if (origin := origin_of(run)) == run:
        return ""
    same = origin.rollouts.filter(parent=None, row__key=rollout.row.key).order_by("id")
    found = same.filter(row__name=rollout.row.name).first() or same.first()
    return f"{reverse('try-prompt', args=[found.pk])}?trial={run.pk}" if found else ""


def try_page(request: HttpRequest, rollout_id: int) -> HttpResponse:
    caller_of(request).require(Role.RESEARCHER, "Trying a prompt")
    rollout = find_rollout(rollout_id)
    if elsewhere := _original(rollout):
        return redirect(elsewhere)
    context: dict[str, Any] = {"rollout": rollout, "run": rollout.run, "reason": why_not_triable(rollout)}
    if not context["reason"]:
        page = _Page(request, rollout)
        if request.headers.get("HX-Request"):
            return render(request, "frontend/parts/trial_results.html", page.results())
        if request.method == "POST" and "preview" not in request.POST and (started := page.try_it()):
            return started
        trials = Run.objects.filter(is_trial=True, rerun_of=rollout.run).order_by("-id").values_list("id", flat=True)
        context |= page.preview() | page.results() | {"trials": list(trials[:LISTED_TRIALS])}
    return render(request, "frontend/try_prompt.html", context)


@require_POST
def preview(request: HttpRequest, rollout_id: int) -> HttpResponse:
    if reason := why_not_triable(rollout := find_rollout(rollout_id)):
        raise InputError(reason)
    context = _Page(request, rollout).preview() | {"is_typed": True}
    return render(request, "frontend/parts/trial_preview.html", context)


@require_POST
@transaction.atomic
def run_on_all(request: HttpRequest, run_id: int) -> HttpResponse:
    trial, caller = find_run(run_id), caller_of(request)
    run = start_run(plan_on_all(trial, {}, caller), caller)
    if (origin := origin_of(trial)) == trial:
        return redirect(run)
    return redirect(f"{reverse('compare')}?base={origin.pk}&candidate={run.pk}")
