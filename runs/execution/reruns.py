"""Reruns: a run's own request, with some changes, planned and started like any other."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction

from evalhub.accounts.scope import current_scope
from evalhub.engine.core.errors import ConflictError, ForbiddenError, InputError
from evalhub.engine.core.programs import client_functions
from evalhub.engine.core.text import shorten
from evalhub.engine.grading.grader import graders
from evalhub.engine.rollouts.strategy import SINGLE
from evalhub.operations.run_changes import MAX_RERUNS, Rerun, RerunMany, Reruns, RunChanges
from evalhub.operations.runs import NewRun
from evalhub.operations.settings import GradingChoice
from evalhub.operations.summaries import Summary
from runs.execution.run_edits import chosen_ids
from runs.execution.run_requests import Fields, gradings_with, judges_in, request_of
from runs.execution.starting import RunPlan, plan_run, start_run
from runs.execution.strategy_plans import SHAPE_A_REPLY
from runs.jobs import idempotency
from runs.jobs.caller import Caller
from runs.models import Run
from runs.models.gradings import REFERENCE_FREE
from runs.models.settings import run_settings
from runs.results.lookup import find_run, find_runs
from runs.results.summary import summary_of

TRIAL = "This is a trial on a few chosen rows, so its score is not the suite's."
_OF_A_JUDGE = ("judge", "panel", *(name for name in GradingChoice.model_fields if name.startswith("judge_")))
_OF_AN_EXTRACTOR = tuple(name for name in GradingChoice.model_fields if name.startswith("extractor"))
_OF_A_GRADER = ("grader", "graders", "grader_options")
_OF_A_RUBRIC = ("rubric", "scoring", "verdicts", "judge_mode")
_GO_WITH = {
    "model": ("base_url", "api_key_env", "price", "requests_per_minute", "model_options", "attempts_from"),
    "base_url": ("api_key_env", "attempts_from"),
    "helper_model": ("helper_base_url", "helper_api_key_env", "helper_price"),
    "helper_base_url": ("helper_api_key_env",),
    "judge": ("judge_base_url", "judge_api_key_env", "judge_price", "panel"),
    "judge_base_url": ("judge_api_key_env",),
    "extractor": _OF_AN_EXTRACTOR,
    "extractor_base_url": ("extractor_api_key_env",),
    **dict.fromkeys((*SHAPE_A_REPLY, "suite", "model_options"), ("attempts_from",)),
    "likelihood": ("likelihood_of", "attempts_from", *_OF_A_GRADER),
}
"""For a setting, those that were meant for its old value alone, and are not repeated once it has changed."""
_ACCESS = {
    "model": ("base_url", "api_key_env", "requests_per_minute", "model_options"),
    "helper_model": ("helper_base_url", "helper_api_key_env"),
    "judge": ("judge_base_url", "judge_api_key_env"),
    "extractor": ("extractor_base_url", "extractor_api_key_env"),
}
"""For each of a run's models, the settings that say how it is reached, beginning with its address and key variable."""
_BY_KEY = ("labels", "model_options", "grader_options", "strategy_options", "prompts")
"""The settings whose flags give one key each, so that the run's other keys stay."""
_NO_SETTING = {"name", "labels", "git"}
_FOR_ADMINS = ("base_url", "api_key_env", "model_options")
_NOT_ON_FORMS = (*_FOR_ADMINS, "agent", "tools", "mcp_server", "pass_env")
_MARK = re.compile(r" \(rerun( on .+)?\)$")


def rerun(request: Rerun, caller: Caller, planner: Callable[[Run, Fields], RunPlan]) -> Summary:
    """Start a rerun, which `planner` plans from the run and the changes."""
    key, given = request.idempotency_key, sorted(request.model_fields_set - {"idempotency_key", "git", "project"})
    # A field that is given at its default makes another request, which a dump of the values would not show.
    asked = request.model_copy(update={"idempotency_key": "", "reset": [*request.reset, "", *given]})
    if (earlier := idempotency.find(key, caller, asked)) and earlier.run:
        return summary_of(earlier.run.pk)
    run = find_run(request.run)
    if request.project.strip() not in ("", own := current_scope().name):
        raise InputError(f'Run {run.pk} is in the project "{own}", as its suite is, so a rerun is too. Name no other.')
    plan = planner(run, _given(request))
    with idempotency.held(key, caller, asked) as record:
        record.run = record.run or start_run(plan, _keeping(plan.request, caller))
    return summary_of(record.run.pk)


def rerun_many(request: RerunMany, caller: Caller) -> Reruns:
    runs, plans = find_runs(chosen_ids(request, MAX_RERUNS)), []
    for run in runs:
        try:
            plans.append(plan := plan_rerun(run, _given(request), caller, request.reset))
        except InputError as error:
            place = "" if f"un {run.pk} " in str(error) else f"Run {run.pk}: "
            raise type(error)(f"{place}{error}{' None was started.' * (len(runs) > 1)}") from None
        if len(runs) > 1 and request.name.strip():  # or a gate on that name would judge only the last of them
            plan.name = shorten(f"{request.name.strip()}: {_MARK.sub('', run.name)}")
    with transaction.atomic():
        started = [start_run(plan, _keeping(plan.request, caller)) for plan in plans]
    return Reruns(runs=[summary_of(run.pk) for run in started])


def plan_rerun(
    run: Run, changes: Fields, caller: Caller, reset: Collection[str] = (), scenarios: Sequence[str] | None = None
) -> RunPlan:
    """Plan a run again, with these fields of `NewRun` changed, and those named in `reset` at their defaults.

    It has only the `scenarios` with these ids, or with none all its rows. By default a trial stays one, on its own.
    """
    old, stays_a_trial = NewRun.parse(request_of(run)), scenarios is None and run.is_trial
    if stays_a_trial:
        scenarios = list(run.suite.rows.values_list("name", flat=True)) if run.selected_from_id else ()
    plan = _planned(run, old, changed(old, changes, reset), changes.keys(), caller, scenarios or ())
    return as_trial(plan, run) if stays_a_trial else plan


def as_trial(plan: RunPlan, run: Run) -> RunPlan:
    """Make a plan a trial of a run, or if that is a trial itself, of the run that it was one of."""
    plan.is_trial, plan.rerun_of = True, (origin := run.rerun_of if run.is_trial and run.rerun_of else run)
    plan.notes.insert(0, TRIAL)
    if not plan.request.name.strip():
        plan.name = f"Trial of run {origin.pk}"
    return plan


def plan_edited(run: Run, request: NewRun, caller: Caller) -> RunPlan:
    """Plan a rerun from a form that was filled in with `request_of(run)`. What no form shows comes from the run."""
    old, values = NewRun.parse(request_of(run)), request.model_dump(mode="json")
    before = old.model_dump(mode="json")
    changes = {name: value for name, value in values.items() if value != before[name]}
    changes = {name: value for name, value in changes.items() if value or not name.endswith(_NOT_ON_FORMS)}
    if changes.keys() & {"grader", "graders"}:
        changes |= {"grader": request.grader, "graders": request.graders}
    replaced = [name for name in _BY_KEY if name in changes]
    return _planned(run, old, changed(old, changes, replaced), changes.keys(), caller)


def _given(request: RunChanges) -> Fields:
    given = request.model_dump(mode="json", include=request.model_fields_set & NewRun.model_fields.keys())
    return {name: value for name, value in given.items() if value or name not in ("suite", "graders")}


def _keeping(request: NewRun, caller: Caller) -> Caller:
    return caller.keeping_work(request.runs_code or request.grades_with_code)


def changed(old: NewRun, changes: Fields, reset: Collection[str]) -> NewRun:
    """A request with some changes, and without the settings that made sense only beside what has changed."""
    before = old.model_dump(mode="json")
    defaults = NewRun.model_construct(suite="").model_dump(mode="json")
    cleared = {"grader" if name == "graders" else name for name in reset}
    changes = {name: defaults[name] for name in cleared} | changes
    if "grader" in changes:
        changes.setdefault("graders", [])
    differing = {name for name, value in changes.items() if value != before[name]}
    dropped = {each for name in differing for each in _GO_WITH.get(name, ())}
    dropped = dropped - _shared_access(before, changes, differing) | cleared
    dropped |= _of_the_old_grading(old, changes, differing) | _of_the_old_strategy(old, changes)
    kept = {name: value for name, value in before.items() if name not in dropped}
    if "base_url" in differing:  # like its key, they were for the old address
        kept.get("model_options", {}).pop("headers", None)
    fields = kept | changes | {name: kept.get(name, {}) | changes[name] for name in _BY_KEY if changes.get(name)}
    if "pass_env" in differing and "command" in (fields.get("grader"), *fields.get("graders", ())):
        fields["grader_options"] = fields.get("grader_options", {}) | {"pass_env": fields["pass_env"]}
    return NewRun.parse({name: value for name, value in fields.items() if name == "suite" or value != defaults[name]})


def _shared_access(before: Fields, changes: Fields, differing: set[str]) -> set[str]:
    """The settings that another model of the same provider keeps, as the next checkpoint on one server does.

    Without them, the prompts of a run on a private server would go to the provider's public one.
    """
    kept: set[str] = set()
    for role in differing & _ACCESS.keys():
        address, key, *_ = names = _ACCESS[role]
        provider, slash, _ = before[role].partition("/")
        is_sibling = slash and changes[role].strip().startswith(f"{provider}/")
        if is_sibling and (before[address] or before[key]) and address not in differing:
            kept.update(names)
    return kept


def _of_the_old_grading(old: NewRun, changes: Fields, differing: set[str]) -> set[str]:
    """The settings of a run's grading that do not go with the changes."""
    dropped: set[str] = set()
    if differing & {"grader", "graders"}:
        kinds = [graders.get(name) for name in changes["graders"] or [changes["grader"]] if name]
        known = {key for kind in kinds for key in kind.Settings.model_fields}
        dropped |= {"grader_options"} if old.grader_options.keys() - known else set()
        dropped |= {*_OF_A_RUBRIC}
        dropped |= set() if any(kind.takes_judge for kind in kinds) else {*_OF_A_JUDGE}
        dropped |= set() if any(kind.takes_extractor for kind in kinds) else {*_OF_AN_EXTRACTOR}
        return dropped - {*_OF_A_JUDGE} if changes.get("rubric") else dropped
    if changes.get("rubric"):
        dropped |= {*_OF_A_GRADER, *_OF_AN_EXTRACTOR}
    elif "rubric" in differing:
        dropped |= {*_OF_A_RUBRIC, *_OF_A_JUDGE}
    if "likelihood_of" in differing:
        dropped.add("grader_options")
    return dropped | {*_OF_AN_EXTRACTOR} if changes.get("judge") else dropped


def _of_the_old_strategy(old: NewRun, changes: Fields) -> set[str]:
    name = changes.get("strategy", old.strategy).partition(":")[0]
    if name == old.strategy.partition(":")[0]:
        return set()
    dropped = {"strategy_options", *["attempts", "prompts"] * (name == SINGLE)}
    return dropped | {*_OF_A_GRADER, *_OF_A_JUDGE} if old.grader in REFERENCE_FREE else dropped


def _planned(
    run: Run, old: NewRun, request: NewRun, given: Collection[str], caller: Caller, scenarios: Sequence[str] = ()
) -> RunPlan:
    _require_functions(run, request, given)
    is_same = old.model_dump(exclude=_NO_SETTING) == request.model_dump(exclude=_NO_SETTING)
    try:
        plan = plan_run(request, replace(_keeping(request, caller), repeats_a_run=is_same), scenarios)
    except ForbiddenError as error:
        has_own = any(value and name.endswith(_FOR_ADMINS) and name not in given for name, value in request)
        if is_same or not has_own or request.runs_code or request.grades_with_code:
            raise
        raise ForbiddenError(
            f"Run {run.pk} has an address, a key variable or model options that an admin gave it, so others may only "
            "repeat it unchanged. To change it, name a stored model in its place, or have an admin store this one."
        ) from error
    _require_same_models(run, old, plan)
    plan.rerun_of = run
    if not request.name.strip() and not run.name.startswith(f"{run.suite} on "):
        # Under the same name it would take the run's place, for example as a gate's baseline.
        model = f" on {request.model.rpartition('/')[2]}" * (request.model not in ("", old.model))
        plan.name = shorten(f"{shorten(_MARK.sub('', run.name), 140)} (rerun{model})")
    return plan


def _require_functions(run: Run, request: NewRun, given: Collection[str]) -> None:
    """Refuse to repeat a client's Python functions, which no server has, unless the request gives them again."""
    named: dict[str, Any] = {"agent": [request.agent], "tools": [request.tools]}
    named["graders"] = [] if "grader" in given else [request.grader, *request.graders]
    for keyword, references in named.items():
        if keyword not in given and (missing := client_functions(*references)):
            raise ConflictError(
                f"Run {run.pk} needs the Python function {missing[0]}. Give it again, from Python: "
                f"evalhub.get({run.pk}).rerun({keyword}=...)"
            )


def _require_same_models(run: Run, old: NewRun, plan: RunPlan) -> None:
    """Refuse a judge or a helper whose stored name has come to mean another model."""
    new, pairs = plan.request, []
    if (helper := run_settings(run).helper) and plan.helper and new.helper_model == old.helper_model:
        pairs.append((helper, plan.helper))
    is_kept = (new.judge, new.panel, new.extractor) == (old.judge, old.panel, old.extractor)
    if is_kept and plan.grading and run.grading and (found := judges_in(gradings_with(run.grading))):
        planned = next((each.judges for each in (plan.grading, *plan.grading.followers) if each.judges), [])
        pairs += zip(found[1], planned, strict=False)
    for spec, now in pairs:
        if spec.label != now.spec.label:
            raise ConflictError(
                f'Run {run.pk} used the stored model "{now.label}" when that was {spec.label}, and it is now '
                f"{now.spec.label}. Name the model to use in its place, as PROVIDER/NAME or by another stored name."
            )
