"""Plans a trial, and the run on all rows that follows one. Both are reruns of the run that was first tried on."""

from collections.abc import Collection, Sequence

from django.db import transaction

from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.core.excerpts import own_words
from evalhub.engine.core.text import shorten
from evalhub.operations.run_changes import Rerun
from evalhub.operations.runs import NewRun
from evalhub.operations.summaries import Summary
from runs.execution import reruns
from runs.execution.run_requests import Fields
from runs.execution.starting import RunPlan, plan_run
from runs.execution.tried_rollouts import recent_trials
from runs.jobs.caller import Caller
from runs.models import Rollout, Run
from runs.models.settings import run_settings
from runs.trials.choosing import with_others
from runs.trials.recorded import imported_request, lacks_system, recorded_suite


def rerun(request: Rerun, caller: Caller) -> Summary:
    """The handler of a rerun, which may be a trial, or take one to all rows."""

    def plan(run: Run, changes: Fields) -> RunPlan:
        if request.all_scenarios:
            return plan_on_all(run, changes, caller, request.reset)
        if request.scenarios or request.others:
            scenarios = with_others(origin_of(run), request.scenarios, request.others, request.mix)
            return plan_trial(run, changes, scenarios, caller, request.reset)
        return reruns.plan_rerun(run, changes, caller, request.reset)

    return reruns.rerun(request, caller, plan)


def origin_of(run: Run) -> Run:
    """The run whose rows a trial was chosen from. Any other run is its own, as is a trial whose run was deleted."""
    return run.rerun_of if run.is_trial and run.rerun_of else run


def plan_trial(
    run: Run,
    changes: Fields,
    scenarios: Sequence[str],
    caller: Caller,
    reset: Collection[str] = (),
    rollout: Rollout | None = None,
) -> RunPlan:
    """Plan a run or a trial again on these scenarios. Of a row's recorded conversations, `rollout` is the one asked."""
    if not scenarios:
        raise InputError(f"Run {origin_of(run).pk} has no such rows to try. Name a scenario (--scenario).")
    return reruns.as_trial(_plan(run, changes, scenarios, caller, reset, rollout), run)


def plan_on_all(trial: Run, changes: Fields, caller: Caller, reset: Collection[str] = ()) -> RunPlan:
    """Plan a trial's settings on all of its run's rows. It takes the rollouts that trials made with those settings."""
    if not trial.is_trial:
        raise InputError(f"Run {trial.pk} is no trial, so a rerun of it has all its rows. Leave out --all-scenarios.")
    plan = _plan(trial, changes, (), caller, reset)
    plan.rerun_of, plan.trials = (origin := origin_of(trial)), recent_trials(trial)
    if not plan.request.name.strip():
        plan.name = _name(origin, plan)
    return plan


def _plan(
    run: Run,
    changes: Fields,
    scenarios: Sequence[str],
    caller: Caller,
    reset: Collection[str],
    rollout: Rollout | None = None,
) -> RunPlan:
    origin = origin_of(run)
    if run.is_training_step or (run.is_imported and not changes.get("model")):
        way_out = "Run its suite on a checkpoint" if run.is_training_step else "Name the model to try (--model)"
        raise ConflictError(f"Run {run.pk} was made by a model that cannot be called from here. {way_out}.")
    if origin.source and "suite" in changes:
        raise InputError(f"A trial of run {origin.pk} asks that run's own rows. Leave out --suite.")
    if not origin.source and not run.is_imported:
        return reruns.plan_rerun(run, changes, caller, reset, scenarios)
    with transaction.atomic():  # so that a run that is refused leaves no suite of its rows
        if origin.source:
            is_bare = not changes["system"].strip() if "system" in changes else lacks_system(run.suite)
            changes = changes | {"suite": recorded_suite(origin, scenarios, is_bare, rollout).pk}
            scenarios = ()
        if not run.is_imported:
            return reruns.plan_rerun(run, changes, caller, reset, scenarios)
        request = reruns.changed(NewRun.parse(imported_request(run) | {"model": changes["model"]}), changes, reset)
        return plan_run(request, caller.keeping_work(request.runs_code or request.grades_with_code), scenarios)


def _name(origin: Run, plan: RunPlan) -> str:
    """The usual name, and the prompts that differ from those of the run that was tried on.

    That run's own name is not used, since it may quote the prompt that has just been replaced.
    """
    before, said = None if origin.source else run_settings(origin), []
    for name in ("system", "template"):
        if (text := getattr(plan.request, name)) != (old := getattr(before, name, "")):
            said.append(f'{name} "{own_words(text, [old], 28)}"' if text else f"no {name}")
    model = (plan.model.label if plan.model else plan.request.agent).rpartition("/")[2]
    usual = shorten(f"{plan.selected_from or plan.suite} on {model}", 110)
    return ", ".join([usual, *said]) if said else f"{usual} (rerun)"
