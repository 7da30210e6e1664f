"""Cancelling, pausing, resuming and deleting runs."""

import json
from typing import Any

from django.db.models import Exists, OuterRef

from evalhub.accounts.models import Role
from evalhub.engine.core.credentials import require_variable_name
from evalhub.engine.core.errors import ConflictError, ForbiddenError
from evalhub.engine.core.programs import client_functions
from evalhub.engine.core.text import dumps
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.runs import PauseRun, Resumption
from runs.db import space
from runs.execution.endpoints import ChosenModel, refreshed
from runs.execution.gradings import judges_of
from runs.execution.hidden_runs import delete_hidden, hide_run
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.jobs.recovery import release_handles, sweep
from runs.jobs.spending import budget_in_force
from runs.models import ACTIVE, Endpoint, Grading, RolloutStatus, Run, Score, Stage, StageKind, Status, VerdictStatus
from runs.models.settings import grades_with_code, run_settings
from runs.results.lookup import find_grading

INTERRUPTED = "It was interrupted."


def cancel_run(run_id: int, caller: Caller) -> None:
    """Stop at once. What is finished stays, and `resume_run` does the rest. A finished run is left as it is."""
    caller.require(Role.RESEARCHER, "Cancelling a run")
    with stages.locked_run(run_id) as run:
        run.stages.filter(status__in=(*ACTIVE, Status.PAUSED)).update(status=Status.CANCELLED, reason="")
        run.rollouts.filter(status__in=ACTIVE).update(status=RolloutStatus.CANCELLED)
        stages.results_changed(run)
        stages.settle(run)
    release_handles(run_id)


def pause_run(request: PauseRun, caller: Caller) -> None:
    with stages.locked_run(request.run) as run:
        stages.settle(run)
        grading = find_grading(run, request.grading)
        found = stages.under(stages.stages_of(run.pk), grading.pk if grading else None)
        paused = [stage.pk for stage in found if stage.grading_id or not request.only_grading]
        stages.stop(run.stages.filter(pk__in=paused), Status.PAUSED, INTERRUPTED)
        stages.settle(run)


def pause_own_work(run_id: int, owner: str) -> None:
    with stages.locked_run(run_id) as run:
        stages.settle(run)
        stages.stop(run.stages.filter(owner=owner), Status.PAUSED, INTERRUPTED)
        stages.settle(run)


def runs_code(run: Run, grading: Grading | None) -> bool:
    """Whether what is left of a run needs the user's own code, which no worker runs."""
    is_generating = not run.is_imported and run.rollouts.exclude(status=RolloutStatus.COMPLETED).exists()
    is_grading = any(
        grades_with_code(each.grader, each.settings) for each in (grading.with_followers if grading else ())
    )
    return (is_generating and run_settings(run).runs_code) or is_grading


def resume_run(run_id: int, request: Resumption, caller: Caller) -> None:
    """Carry on with whatever is unfinished, and take it over from any process that has it."""
    caller.require(Role.RESEARCHER, "Resuming a run")
    if request.api_key_env or request.judge_api_key_env:
        caller.require(Role.ADMIN, "Naming a key variable")
    require_variable_name(request.api_key_env, "api_key_env")
    require_variable_name(request.judge_api_key_env, "judge_api_key_env")
    sweep()
    with stages.locked_run(run_id) as run:
        grading = find_grading(run, request.grading)
        if grading and grading.purpose:
            raise ConflictError(f"Grading {grading.pk} is a part of an audit. To carry it on, audit the run again.")
        # What came in a file must not choose where this installation's keys are sent.
        if run.is_imported and (grading is None or grading.imported):
            raise ConflictError(f"Run {run_id} was imported, so it cannot be carried on here. It can be graded again.")
        if runs_code(run, grading):
            caller.require_local(f"Run {run_id}")
        generation = run.stages.get(kind=StageKind.GENERATE)
        generating = not run.is_imported and _requeue_rollouts(run, generation, request.retry_errors)
        if generating:
            _require_functions(run, run, request, caller)
            _correct_models(run, request.api_key_env)
        model = None
        if not run.is_imported and run.model_spec:
            model = ChosenModel(run.model, ModelSpec.parse(run.model_spec), run.endpoint)
        if request.budget is not None:
            _top_up(run, grading, model, request.budget)
        if request.concurrency and not run.is_imported:
            run.settings = dumps(json.loads(run.settings) | {"concurrency": request.concurrency})
        if generating or (not run.is_imported and generation.status == Status.CANCELLED):
            _restart(generation, model if generating else None, caller)
            run.finished_at = None
        for each in grading.with_followers if grading else ():
            _resume_grading(run, each, request, generating, caller)
        run.archived = run.archived and not generating  # or it would spend unseen
        run.save(update_fields=["model_spec", "budget_usd", "settings", "notes", "finished_at", "archived"])
        stages.results_changed(run)
        stages.settle(run)


def _top_up(run: Run, grading: Grading | None, model: ChosenModel | None, usd: float) -> None:
    """Set a new total for the budget in force, once every model that spends from it is known to have a price."""
    payer = budget_in_force(run, grading)
    if model and payer is run:
        model.require_price("at the start, with --price")
    if helper := payer is run and not run.is_imported and run_settings(run).helper:
        ChosenModel(helper.label, helper, None).require_price("at the start, with --helper-price")
    for each in grading.with_followers if grading else ():
        for number, judge in enumerate(judges_of(each)):
            judge.require_price("at the start, with " + ("a stored model's --price" if number else "--judge-price"))
    payer.budget_usd = usd
    payer.save(update_fields=["budget_usd"])


def _resume_grading(run: Run, grading: Grading, request: Resumption, generating: bool, caller: Caller) -> None:
    if request.concurrency:
        grading.settings["concurrency"] = request.concurrency
    if _requeue_scores(grading, request.retry_errors) or generating or grading.stage.status != Status.COMPLETED:
        _require_functions(run, grading, request, caller)
        if grading.judge_spec:
            grading.judge_spec = _corrected(run, grading.judge_spec, grading.judge_endpoint, request.judge_api_key_env)
        grading.panel = [_corrected(run, member, None) for member in grading.panel]
        spec = ModelSpec.parse(grading.judge_spec) if grading.judge_spec else None
        _restart(grading.stage, ChosenModel(grading.judge, spec, None) if spec else None, caller)
    grading.save(update_fields=["judge_spec", "panel", "settings"])


def _require_functions(run: Run, work: Run | Grading, request: Resumption, caller: Caller) -> None:
    """Refuse to restart a generation or a grading whose Python functions the caller cannot serve."""
    if isinstance(work, Grading):
        named = {"graders": work.grader}
    else:
        named = run_settings(run).model_dump(include={"agent", "tools"})
    for keyword, reference in named.items():
        if missing := [name for name in client_functions(reference) if name not in request.functions]:
            raise ConflictError(
                f"Run {run.pk} needs the Python function {missing[0]}. Carry on from Python, with the agent, tools "
                f"and graders that it was started with: evalhub.get({run.pk}).resume({keyword}=...)"
            )
    if client_functions(*named.values()) and caller.user and caller.user.pk != work.created_by_id:
        raise ForbiddenError(f"Run {run.pk} calls Python functions, so only the user who gave them can resume it.")


def _correct_models(run: Run, api_key_env: str) -> None:
    if run.model_spec:
        run.model_spec = _corrected(run, run.model_spec, run.endpoint, api_key_env)
    if helper := (settings := json.loads(run.settings)).get("helper"):
        run.settings = dumps(settings | {"helper": _corrected(run, helper, None)})


def _corrected(run: Run, stored: dict[str, Any], endpoint: Endpoint | None, api_key_env: str = "") -> dict[str, Any]:
    """The spec to resume one of the run's models with. If its address has changed, the run's notes say so."""
    spec = refreshed(stored, endpoint, api_key_env)
    if spec.base_url != (before := stored.get("base_url", "")):
        old, new = (url or "its provider's own address" for url in (before, spec.base_url))
        said = f'The stored model "{spec.stored_model}" was corrected. Since the run was resumed, its calls go to'
        run.notes = list(dict.fromkeys([*run.notes, f"{said} {new}, and no longer to {old}."]))
    return spec.model_dump()


def _restart(stage: Stage, model: ChosenModel | None, caller: Caller) -> None:
    if model and caller.owner:
        model.provider.check_ready()
    stages.start(stage, caller.owner)


def _requeue_rollouts(run: Run, generation: Stage, retry_errors: bool) -> bool:
    again = [RolloutStatus.CANCELLED, *([RolloutStatus.ERROR] if retry_errors else [])]
    rollouts = run.rollouts.filter(status__in=again, parent=None)
    stages.add_jobs(generation, rollouts)
    rollouts.update(status=RolloutStatus.QUEUED, error="")
    return generation.jobs.exists()


def _requeue_scores(grading: Grading, retry_errors: bool) -> bool:
    if retry_errors:
        # The judge's answers stay, so only the criteria in error are judged again.
        grading.scores.filter(value=None).delete()
        grading.verdicts.filter(status=VerdictStatus.ERROR, reviewer="").delete()
    scored = Score.objects.filter(grading=grading, rollout=OuterRef("pk"))
    unscored = grading.run.completed.filter(~Exists(scored))
    stages.add_grading_jobs(grading, unscored)
    return grading.stage.jobs.exists()


def delete_run(run_id: int, caller: Caller) -> None:
    with stages.locked_run(run_id) as run:
        is_own = caller.user is not None and run.created_by_id == caller.user.pk
        caller.require_own_or_admin(is_own, "Deleting this run")
        is_waiting = run.stages.filter(status=Status.PAUSED, jobs__handle__gt="").exists()
        if is_waiting or run.stages.filter(status__in=ACTIVE).exists():
            raise ConflictError(f"Run {run_id} is still at work. Cancel it first.")
        job = hide_run(run)
    delete_hidden(job)
    space.give_back()
