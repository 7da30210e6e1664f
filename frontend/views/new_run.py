"""The page that starts runs, with a preview of their first prompt, their grading and their cost."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice, product
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Role
from evalhub.accounts.scope import current_scope
from evalhub.engine.core.errors import InputError
from evalhub.operations.benchmarks import ListBenchmarks
from evalhub.operations.runs import NewRun, StartSweep
from frontend.forms.new_run import NewRunForm, controls_of
from frontend.forms.suite_menu import Offer
from frontend.views.common import caller_of
from runs.execution.catalogue import list_benchmarks
from runs.execution.estimates import estimate_sweep
from runs.execution.first_prompt import FirstPrompt, first_prompt, grading_in_words
from runs.execution.grading_plans import plan_graders
from runs.execution.reruns import plan_edited
from runs.execution.run_requests import request_of
from runs.execution.starting import plan_run, suite_for
from runs.execution.sweeps import by_suite, plan_sweep, start_all, sweep_url
from runs.http import whole_number
from runs.jobs.caller import Caller
from runs.models import Suite
from runs.results.lookup import find_run

ANY_MODEL = "any"
"""Stands for the model in the preview of a prompt, which is the same for every model."""
LISTED_PROMPTS = 100


class _Page:
    """The form as it stands, and what follows from it."""

    def __init__(self, request: HttpRequest) -> None:
        self.caller: Caller = caller_of(request)
        self.caller.require(Role.RESEARCHER, "Starting a run")
        self.given = request.POST if request.method == "POST" else request.GET
        self.earlier = find_run(id_) if (id_ := whole_number(self.given, "from")) else None
        self.plan = partial(plan_edited, self.earlier) if self.earlier else plan_run
        self.form = NewRunForm(self.given if request.method == "POST" else self._linked(), self.caller)

    def _linked(self) -> QueryDict:
        """What a link asks for, over the settings of the run that it repeats."""
        controls = controls_of(request_of(self.earlier)) if self.earlier else QueryDict(mutable=True)
        for name, values in self.given.lists():
            controls.setlist("model" if name == "models" else name, values)
        return controls

    def start(self) -> HttpResponse | None:
        self.form.require_choices()
        if self.form.is_valid():
            with self.form.showing_errors():
                wanted = StartSweep.parse(self.form.request_fields())
                runs = start_all(plan_sweep(wanted, self.caller, self.plan), self.caller)
                return redirect(runs[0] if len(runs) == 1 else sweep_url(wanted, runs))
        return None

    def fetch(self) -> None:
        """Store the chosen benchmarks and packaged suites, so that their prompts can be shown."""
        try:
            wanted = (NewRun.parse({"suite": each.reference, "model": ANY_MODEL}) for each in self.form.chosen)
            ids = [str(suite_for(each, self.caller).pk) for each in wanted]
        except InputError as error:
            self.form.add_error("suite", self.form.worded()(str(error)))
            return
        (given := self.given.copy()).setlist("suite", ids)
        self.form = NewRunForm(given, self.caller)

    def preview(self) -> dict[str, Any]:
        """The context of parts/estimate.html. Nothing is stored or downloaded, and an error goes to the form."""
        form, context = self.form, dict[str, Any]()
        if not form.is_valid() or not form.chosen:
            return context
        with form.showing_errors():
            fields, stored = form.request_fields(), [each for each in form.chosen if each.suite]
            wanted = StartSweep.parse(fields | {"models": fields["models"] or [ANY_MODEL]})
            context["unfetched"] = [(each, self._rough_cost(each, wanted)) for each in form.chosen if not each.suite]
            if not stored:
                return context
            wanted = wanted.model_copy(update={"suites": [each.reference for each in stored]})
            prompt, suite = self._add_prompt(context, wanted, stored)
            if not fields["models"]:
                grading = plan_graders(prompt.request, suite, 1, prompt.request.samples, self.caller)
                return context | {"grading": grading_in_words(grading, prompt.row)}
            context["estimates"] = estimates = estimate_sweep(wanted, self.caller, self.plan)
            own = next(plan for plan, _ in estimates if suite in (plan.suite, plan.selected_from))
            context["grading"] = grading_in_words(own.grading, prompt.row)
            context["notes"] = list(dict.fromkeys(note for plan, _ in estimates for note in plan.notes))
            each_suite = len(estimates) // len(stored)
            costs = [each.usd for _, each in estimates] + [cost for _, cost in context["unfetched"]]
            context["total"] = None if None in costs else sum(costs)
            context["runs"] = each_suite * len(form.chosen)
            context["rollouts"] = sum(each.rollouts for _, each in estimates)
        return context

    def _add_prompt(
        self, context: dict[str, Any], wanted: StartSweep, stored: list[Offer]
    ) -> tuple[FirstPrompt, Suite]:
        variants = list(islice(_variants(wanted, stored, self.caller), LISTED_PROMPTS))
        context["variants"] = names = [name for name, _, _ in variants]
        context["shown"] = shown = self.given.get("shown") if self.given.get("shown") in names else names[0]
        _, offer, fields = variants[names.index(shown or "")]
        assert offer.suite
        context["prompt"] = prompt = first_prompt(NewRun.parse(fields), offer.suite)
        context |= {"sent": [each.to_dict() for each in prompt.messages], "suite": offer.suite}
        return prompt, offer.suite

    def _rough_cost(self, offer: Offer, wanted: StartSweep) -> float | None:
        """A benchmark's cost on the chosen models, from the catalogue's figures."""
        if not offer.benchmark or not offer.size:
            return None
        price = wanted.price and ",".join(str(each or "") for _, each in wanted.price)
        try:
            listed = [list_benchmarks(ListBenchmarks(model=m, price=price or ""), self.caller) for m in wanted.models]
        except InputError:
            return None
        costs = [each.cost_usd for found in listed for each in found.benchmarks if each.name == offer.name]
        share = min(wanted.limit or offer.size, offer.size) / offer.size
        return None if None in costs else sum(filter(None, costs)) * share * wanted.samples * _runs_of_a_model(wanted)


def _runs_of_a_model(wanted: StartSweep) -> int:
    """How many times a sweep asks one model each row of one suite. Strategies share their attempts."""
    levels = len(wanted.reasoning_efforts) + len(wanted.thinking_budgets)
    prompts = len(wanted.systems), len(wanted.templates)
    return math.prod(max(count, 1) for count in (levels, *prompts, max(wanted.sizes, default=1)))


def _variants(wanted: StartSweep, stored: list[Offer], caller: Caller) -> Iterator[tuple[str, Offer, dict[str, Any]]]:
    """Each first prompt that a sweep has: a name for it, its suite, and the fields of one of its runs."""
    for offer, (_, part) in zip(stored, by_suite(wanted, caller), strict=True):
        shared = part.model_dump(include=set(NewRun.model_fields), exclude_unset=True) | {"model": part.models[0]}
        if "synthesis" in part.strategies:  # the one strategy that chooses a grading
            shared["strategy"] = "synthesis"
        axes = {"system": part.systems, "template": part.templates}
        axes = {name: texts for name, texts in axes.items() if texts}
        for picks in product(*map(enumerate, axes.values())):
            own = {name: text for name, (_, text) in zip(axes, picks, strict=True)}
            said = (f"{name} {n + 1}" if text else f"no {name}" for name, (n, text) in zip(axes, picks, strict=True))
            yield ", ".join([offer.name, *said]), offer, shared | own


def new_run(request: HttpRequest) -> HttpResponse:
    page, scope = _Page(request), current_scope()
    if request.method == "POST" and "fetch" in request.POST:
        page.fetch()
    elif request.method == "POST" and "preview" not in request.POST and (started := page.start()):
        return started
    was_refused = request.method == "POST" and "preview" not in request.POST and bool(page.form.errors)
    context = page.preview() | {"form": page.form, "earlier": page.earlier, "was_refused": was_refused}
    context["projects"] = [name for id_, name in scope.names.items() if scope.roles[id_] != Role.VIEWER]
    return render(request, "frontend/new_run.html", context | {"project": scope.name})


@require_POST
def estimate(request: HttpRequest) -> HttpResponse:
    page = _Page(request)
    return render(request, "frontend/parts/estimate.html", page.preview() | {"form": page.form, "is_live": True})
