"""Forking a rollout: a run of one rollout, which replays it up to an event and goes on from there."""

from dataclasses import replace

from django.db import transaction

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import ConflictError, InputError, NotFoundError
from evalhub.engine.core.programs import client_functions
from evalhub.engine.core.text import shorten
from evalhub.engine.rollouts.fork import Fork, is_editable
from evalhub.engine.rollouts.steps import ATTEMPT
from evalhub.operations.runs import ForkRollout, NewRun, StartedFork
from evalhub.operations.settings import NewGrading, RunSettings
from runs.execution.endpoints import ChosenModel, access_of, choose_model, refreshed
from runs.execution.grading_plans import GradingPlan
from runs.execution.gradings import judges_of
from runs.execution.starting import RunPlan, checked, start_run
from runs.jobs.caller import Caller
from runs.models import ACTIVE, Grading, Rollout
from runs.models.settings import grades_with_code, pick, run_settings
from runs.results.rollouts import find_rollout
from runs.results.transcripts import events_of
from runs.suites.storing import store_alone

REPLAYED = "Its tokens and cost include the steps that were replayed, which were not paid for again."


def why_not_forkable(rollout: Rollout) -> str:
    if rollout.run.is_training_step:
        return "The weights that wrote it have changed since, so it cannot be replayed. Run its suite on a checkpoint."
    if rollout.run.is_imported:
        return "An imported rollout was not made by this installation, so it cannot be replayed. Run its suite here."
    if run_settings(rollout.run).uses_own_code:
        return "This rollout ran your own code, and a replay would repeat whatever that did."
    if run_settings(rollout.run).runs_code:
        return "This rollout was given variables of its machine, or had no sandbox, which a fork cannot repeat."
    if run_settings(rollout.run).likelihood:
        return "Its options were scored by likelihood, so there is no conversation to go on with."
    if run_settings(rollout.run).has_steps and rollout.role != ATTEMPT:
        return "Of a strategy's rollouts, only the independent attempts can be forked."
    return "This rollout is still at work." if rollout.status in ACTIVE else ""


@transaction.atomic
def fork_rollout(request: ForkRollout, caller: Caller) -> StartedFork:
    caller.require(Role.RESEARCHER, "Forking a rollout")
    rollout = find_rollout(request.rollout)
    if reason := why_not_forkable(rollout):
        raise ConflictError(reason)
    if not (event := events_of(rollout).filter(seq=request.event).first()):
        raise NotFoundError(f"Rollout {rollout.pk} has no event {request.event}.")
    if request.text is not None and not is_editable(event.as_value()):
        raise InputError(f"Event {event.seq} is not a part of what a model sees, so it has no text to change.")
    run, settings = rollout.run, run_settings(rollout.run)
    own = ChosenModel(run.model, refreshed(run.model_spec, run.endpoint, ""), run.endpoint)
    endpoint = access_of(request)
    if not request.model and any(endpoint.values()):
        raise InputError("An address, a key or a price is for another model. Name it (--model).")
    model = choose_model(request.model, caller, **endpoint) if request.model else own
    suite = store_alone(rollout.row)
    fields = pick(settings, RunSettings) | {"samples": 1, "limit": None, "budget": request.budget or run.budget_usd}
    fields |= {"strategy": "single", "attempts": None, "strategy_options": {}, "attempts_from": None}
    sample = settings.fork.sample if settings.fork else (rollout.facts or {}).get("draw", rollout.sample)
    plan = RunPlan(
        NewRun.parse(fields | {"suite": suite.pk, "model": model.label, "git": request.git}),
        *(suite, 1, model, _gradings_like(run.grading)),
        notes=[REPLAYED, *model.provider.check(settings.params(), 1)],
        name=shorten(f"{rollout.row.name}, forked from rollout {rollout.pk} at event {event.seq}"),
        helper=ChosenModel(settings.helper.label, settings.helper, None) if settings.helper else None,
        fork=Fork(rollout=rollout.pk, event=event.seq, sample=sample, text=request.text),
    )
    fork = start_run(checked(plan, caller), caller).rollouts.get()
    diff_url = f"/rollouts/{rollout.pk}/diff/?other={fork.pk}"
    return StartedFork(run=fork.run_id, rollout=fork.pk, url=fork.get_absolute_url(), diff_url=diff_url)


def _gradings_like(grading: Grading | None) -> GradingPlan | None:
    """The plan of those of the run's graders that can grade a fork."""
    plans = [plan for each in (grading.with_followers if grading else ()) if (plan := _grading_like(each))]
    return replace(plans[0], followers=plans[1:]) if plans else None


def _grading_like(grading: Grading) -> GradingPlan | None:
    """A grading's plan for a fork. None if it needs several samples, or the process with the user's own code."""
    if grading.ranks or grading.is_reference_free:
        return None
    if client_functions(grading.grader) or grades_with_code(grading.grader, grading.settings):
        return None
    request = NewGrading.parse(grading.settings | {"threshold": grading.threshold})
    return GradingPlan(request, grading.grader, grading.rubric, None, judges_of(grading))
