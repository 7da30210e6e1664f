"""Sweeps: runs of several suites, models, prompts, levels of reasoning and strategies, started together."""

from collections.abc import Callable
from itertools import product
from math import prod
from typing import Any

from django.db import transaction

from evalhub.display import strategy_label
from evalhub.engine.benchmarks.protocol import HUB
from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.excerpts import own_words
from evalhub.engine.core.text import shorten
from evalhub.engine.grading.grader import graders
from evalhub.engine.rollouts.strategy import SINGLE, strategies
from evalhub.operations.base import MAX_COMPARED
from evalhub.operations.runs import MAX_SWEPT, NewRun, StartSweep, Sweep
from runs.execution.grading_plans import without_unused
from runs.execution.starting import RunPlan, plan_run, start_run, suite_for
from runs.execution.strategy_plans import strategy_of
from runs.jobs.caller import Caller
from runs.models import Run, Suite
from runs.results.links import compare_url, overview_url
from runs.results.summary import summary_of

Planner = Callable[[NewRun, Caller], RunPlan]
MAX_NAME = 200
_PROMPT_WORDS = {"system": "system prompt", "template": "template"}


def start_sweep(request: StartSweep, caller: Caller) -> Sweep:
    caller = caller.keeping_work(request.runs_code or request.grades_with_code)
    runs = start_all(plan_sweep(request, caller), caller)
    return Sweep(runs=[summary_of(run.pk) for run in runs], url=sweep_url(request, runs))


def sweep_url(request: StartSweep, runs: list[Run]) -> str:
    """The page that shows a sweep's runs together."""
    is_one_ranking = len(set(request.suites)) < 2 and len(runs) <= MAX_COMPARED
    return (compare_url if is_one_ranking else overview_url)([run.pk for run in runs])


def plan_sweep(request: StartSweep, caller: Caller, plan: Planner = plan_run) -> list[RunPlan]:
    """The plan of each of a sweep's runs. All are checked before any is stored."""
    plans: list[RunPlan] = []
    for name, part in (parts := by_suite(request, caller)):
        try:
            plans += _plan_suite(part, caller, len(parts), plan)
        except InputError as error:
            if name and name not in str(error):
                error.args = (f"{name}: {error}",)
            raise
    return plans


def by_suite(request: StartSweep, caller: Caller) -> list[tuple[str, StartSweep]]:
    """A sweep of each suite alone, with the suite's name if there are several. Benchmarks are downloaded first.

    A judge, an extractor, and a data set's configuration and split go to the suites that can use them.
    """
    references = list(dict.fromkeys(request.suites or [request.suite]))
    _check_size(len(references) * len(set(request.models)))
    if len(references) == 1:
        return [("", request.model_copy(update={"suite": references[0], "suites": []}))]
    on_hub, not_hub = [each for each in references if str(each).startswith(HUB)], {"config": "", "split": ""}
    choices = ({"suite": each} | (not_hub if on_hub and each not in on_hub else {}) for each in references)
    suites = list(dict.fromkeys(suite_for(request.model_copy(update=choice), caller) for choice in choices))
    judged = [each for each in suites if each.grader == PER_SCENARIO or _grader_takes(each, "takes_judge")]
    extracted = [each for each in suites if _grader_takes(each, "takes_extractor")]
    parts = []
    for suite in suites:
        own: dict[str, Any] = {"suite": suite.pk, "suites": [], **not_hub}
        if request.name.strip():
            own["name"] = shorten(f"{request.name.strip()}, {suite}")
        if not request.grader and not request.rubric and request.needs_criteria:
            own |= {"judge": "", "panel": []} if judged and suite not in judged else {}
            own |= {"extractor": ""} if extracted and suite not in extracted else {}
        parts.append((str(suite), request.model_copy(update=own)))
    return parts


def _grader_takes(suite: Suite, what: str) -> bool:
    return suite.grader in graders.names() and bool(getattr(graders.get(suite.grader), what))


def _check_size(runs: int) -> None:
    if runs > MAX_SWEPT:
        raise InputError(f"That is {runs:,} runs or more, and a sweep has at most {MAX_SWEPT}. Start them in parts.")


def _plan_suite(request: StartSweep, caller: Caller, suites: int, planner: Planner) -> list[RunPlan]:
    """A run of one of a sweep's suites for each model, with each prompt, level of reasoning and strategy."""
    models, ways = list(dict.fromkeys(request.models)), _ways(request)
    axes = {name: _texts(getattr(request, f"{name}s")) for name in _PROMPT_WORDS if getattr(request, f"{name}s")}
    levels: dict[str, Any] = {f"effort {each}": {"reasoning_effort": each} for each in request.reasoning_efforts}
    levels |= {f"thinking {each}": {"thinking_budget": each} for each in request.thinking_budgets}
    if len(models) > 1 and request.price:
        raise InputError("One price cannot serve several models. Start them one by one, or store their prices.")
    _check_size(suites * len(models) * max(len(levels), 1) * len(ways) * prod(map(len, axes.values())))
    shared = request.model_dump(include=set(NewRun.model_fields), exclude_unset=True)
    plans = []
    for model, texts, (label, level) in product(models, product(*axes.values()), (levels or {"": {}}).items()):
        prompts = dict(zip(axes, texts, strict=True))
        group = [planner(NewRun.parse(shared | prompts | level | way | {"model": model}), caller) for way in ways]
        of_all = set.intersection(*(set(plan.notes) for plan in group))
        for plan in group:
            plan.notes = without_unused(plan.notes, but=of_all)
            parts = [request.name.strip(), model] if request.name.strip() and len(models) > 1 else [plan.name]
            parts += [label] * (len(levels) > 1)
            parts += [strategy_label(plan.request.model_dump())] * (len(ways) > 1 and bool(request.name.strip()))
            varied = [_prompt_label(name, text, axes[name], plan) for name, text in prompts.items() if axes[name][1:]]
            ending = "".join(f", {each}" for each in varied)
            plan.name = shorten(", ".join(parts), MAX_NAME - len(ending)) + ending
        plans += _sharing(group)
    return plans


def _texts(given: list[str]) -> list[str]:
    """The distinct texts of an axis of prompts. One of only white space is none."""
    return list(dict.fromkeys(text if text.strip() else "" for text in given))


def _prompt_label(name: str, text: str, axis: list[str], plan: RunPlan) -> str:
    """What tells a prompt from the others of its axis, in a run's name: its number and its first own words."""
    if not text:
        return f"{'the usual' if getattr(plan.request, name) else 'no'} {_PROMPT_WORDS[name]}"
    return f'{name} {axis.index(text) + 1} "{own_words(text, axis, 28)}"'


def _ways(request: StartSweep) -> list[dict[str, Any]]:
    names, unused = list(dict.fromkeys(request.strategies or [request.strategy])), set(request.strategy_options)
    ways: list[dict[str, Any]] = []
    if names == [SINGLE]:
        return [{"strategy": SINGLE} | ({"attempts": request.sizes[0]} if request.sizes else {})]
    for name in names:
        known = strategies.get(name.partition(":")[0]).Settings.model_fields.keys()
        unused -= known
        options = {key: value for key, value in request.strategy_options.items() if key in known}
        for size in [None] if name == SINGLE else dict[int | None, None].fromkeys(request.sizes) or [request.attempts]:
            ways.append({"strategy": name, "attempts": size, "strategy_options": options})
    if unused:
        raise InputError(f'None of these strategies has the option "{min(unused)}".')
    return ways


def _sharing(group: list[RunPlan]) -> list[RunPlan]:
    """Make plans share attempts: the one with the most independent ones goes first, and the others take from it."""
    first = max(group, key=lambda plan: strategy_of(plan.request).draws)
    if any(plan.request.logprobs for plan in group):
        first.request = first.request.model_copy(update={"logprobs": True})
    # A local model is sampled only where a strategy needs it, and attempts that are shared must be drawn alike.
    temperature = next((plan.request.temperature for plan in group if plan.request.temperature is not None), None)
    for plan in group:
        plan.request = plan.request.model_copy(update={"temperature": temperature})
    others = [plan for plan in group if plan is not first]
    for plan in others:
        plan.takes_from = first
    return [first, *others]


@transaction.atomic
def start_all(plans: list[RunPlan], caller: Caller) -> list[Run]:
    runs: dict[int, Run] = {}
    for plan in plans:
        if plan.takes_from:
            plan.request = plan.request.model_copy(update={"attempts_from": runs[id(plan.takes_from)].pk})
        runs[id(plan)] = start_run(plan, caller)
    return list(runs.values())
