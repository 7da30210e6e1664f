"""Runs of a checkpoint and of its base, to compare them."""

from dataclasses import replace

from django.db import transaction
from django.db.models import Sum

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import ConflictError, NotFoundError
from evalhub.engine.core.options import Options
from evalhub.engine.core.text import shorten
from evalhub.engine.providers.spec import ModelSpec, Price
from evalhub.engine.training.settings import TrainingSettings
from evalhub.engine.worlds.options import WorldOptions
from evalhub.operations.runs import NewRun
from evalhub.operations.settings import CallSettings, NewGrading
from evalhub.operations.training_jobs import NewEvaluation
from runs.execution.endpoints import ChosenModel
from runs.execution.grading_plans import plan_grading, without_unused
from runs.execution.gradings import judges_of
from runs.execution.starting import RunPlan, checked, start_run
from runs.jobs.caller import Caller
from runs.models import Endpoint, Run, Status, Suite, Training, TrainingRole, TrainingRun
from runs.models.gradings import REFERENCE_FREE
from runs.suites.storing import find_suite
from runs.training.parts import grading_of


class StoredTrainingSettings(TrainingSettings, CallSettings):
    from_run: int | None = None


def settings_of(training: Training) -> StoredTrainingSettings:
    return StoredTrainingSettings.parse(training.settings)


def evaluation_request(settings: Options, suite: Suite, model: str, is_own_task: bool = True) -> NewRun:
    """The greedy run that evaluates a model. The prompts and limits of training apply to its own task alone."""
    if is_own_task:
        own = settings.model_dump(include={"system", "template", "max_tokens", "max_steps", *WorldOptions.model_fields})
    else:
        file = (suite.benchmark or {}).get("file", {})
        own = {"system": file.get("system", ""), "template": file.get("prompt", "")}
    return NewRun.parse(own | {"suite": suite.pk, "model": model})


@transaction.atomic
def start_evaluation(training: Training, request: NewEvaluation, caller: Caller) -> list[Run]:
    """Start the runs that compare a checkpoint with its base, and return them. One that exists is not made again."""
    caller.require(Role.RESEARCHER, "Evaluating a checkpoint")
    saved = {each["step"]: each["model"] for each in training.checkpoints}
    if (step := request.step or training.model_step) not in saved:
        steps = ", ".join(map(str, saved)) or "none yet"
        raise NotFoundError(f"Training {training.pk} has no such checkpoint. Their steps: {steps}.")
    if not (endpoint := Endpoint.objects.filter(name=saved[step]).first()):
        raise NotFoundError(f'The stored model "{saved[step]}" has been deleted.')
    if not (suites := [find_suite(each) for each in request.suites or training.evaluate_on]):
        raise ConflictError("No scenario was held out. Name a suite to evaluate on (--suite).")
    base = ChosenModel(training.model, ModelSpec.parse(training.model_spec), None)
    models = {0: base, step: ChosenModel(endpoint.name, endpoint.spec(), endpoint)}
    left = None if training.budget_usd is None else max(training.budget_usd - spent_on(training), 1e-9)
    total = request.budget or left
    budget = total and total / len(suites) / len(models)
    return [_run(training, suite, n, model, budget, caller) for suite in suites for n, model in models.items()]


def spent_on(training: Training) -> float:
    """What a training job has cost, with its evaluations."""
    return training.spent_usd + (training.runs.aggregate(usd=Sum("run__spent_usd"))["usd"] or 0.0)


def _free_if_unpriced(model: ChosenModel) -> ChosenModel:
    """The model, with a price of 0 if it is local and has none, so that a run of it can have a budget."""
    is_free = model.provider.in_process and not model.spec.price
    return replace(model, spec=model.spec.model_copy(update={"price": Price(input=0, output=0)})) if is_free else model


def _run(training: Training, suite: Suite, step: int, model: ChosenModel, budget: float | None, caller: Caller) -> Run:
    earlier = training.runs.filter(role=TrainingRole.EVALUATION, step=step, run__suite=suite)
    if link := earlier.filter(run__status__in=(Status.QUEUED, Status.RUNNING, Status.COMPLETED)).first():
        return link.run
    is_own_task = suite == training.suite or (training.held_out > 0 and suite.pk == training.evaluate_on[0])
    request = evaluation_request(settings_of(training), suite, model.label, is_own_task)
    gradings = [grading_of(part) for part in training.parts]
    choice, judges = NewGrading(), next(filter(None, map(judges_of, gradings)), [])
    if is_own_task and (own := next((each for each in gradings if each.grader not in REFERENCE_FREE), None)):
        rubric = "" if own.grader else str(own.rubric or "scenario")
        choice = NewGrading.parse(own.settings | {"grader": own.grader, "rubric": rubric, "threshold": own.threshold})
        judges = judges_of(own)
    if not (grading := plan_grading(choice, suite, suite.size, 1, caller, judges)):
        raise ConflictError(f"{suite} has no targets or rubrics, so nothing can be measured on it.")
    grading.notes = without_unused(grading.notes)
    name = shorten(f"{training.name}: {f'step {step}' if step else 'base'} on {suite}")
    # The anchor plays users and sub-agents for both, so that only the agent differs.
    anchor = ModelSpec.parse(training.anchor_spec)
    helper = ChosenModel(anchor.label, anchor, None)
    if budget and (grading.judges or not helper.provider.in_process):
        request = request.model_copy(update={"budget": budget})
        model, helper = _free_if_unpriced(model), _free_if_unpriced(helper)
    plan = RunPlan(request, suite, suite.size, model, grading, [], name, helper)
    run = start_run(checked(plan, caller), caller)
    TrainingRun.objects.create(training=training, run=run, role=TrainingRole.EVALUATION, step=step)
    return run
