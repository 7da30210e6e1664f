"""Starting a training job. All that can be checked is checked before anything is stored."""

import secrets

from django.db import transaction

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.rollouts.strategy_prompts import check_prompts
from evalhub.engine.training.extra import NO_EXTRA, is_installed
from evalhub.engine.training.recipe import recipes
from evalhub.engine.training.settings import TrainingSettings
from evalhub.operations.runs import NewRun
from evalhub.operations.settings import CallSettings, GradingChoice
from evalhub.operations.suite_audits import NewSuite
from evalhub.operations.training_jobs import StartTraining
from runs.audit.suites import save_rows
from runs.execution.agent_plans import acts_in_sandbox, check_worlds, choose_helper, with_worlds
from runs.execution.endpoints import ChosenModel, choose_model
from runs.execution.grading_plans import plan_grading, row_values
from runs.execution.row_checks import check_rows
from runs.execution.sight_checks import row_with_images
from runs.jobs.caller import Caller
from runs.jobs.stages import wake
from runs.models import Queue, Suite, Training
from runs.models.gradings import REFERENCE_FREE
from runs.models.settings import pick
from runs.models.trainings import HELD_OUT
from runs.results.lookup import find_run
from runs.suites.storing import find_suite
from runs.training.evaluation import evaluation_request
from runs.training.histories import stored_histories
from runs.training.parts import plan_parts, stored_part
from runs.training.scenarios import barred_rows, held_out_rows

_ENDPOINT = ("helper_model", "helper_base_url", "helper_api_key_env", "helper_price")


@transaction.atomic
def create_training(request: StartTraining, caller: Caller) -> Training:
    caller.require(Role.RESEARCHER, "Training a model")
    recipe, suite = recipes.get(request.recipe), find_suite(request.suite)
    if not suite.digest or not suite.size or suite.rows.filter(scenario__preview="").exists():
        raise InputError(f"{suite} cannot be trained on: it came with imported traces, and is not a list of inputs.")
    model, as_run = _base(request, caller), evaluation_request(request, suite, request.model)
    with_anchor = NewRun.parse(pick(as_run, NewRun) | request.model_dump(include=set(_ENDPOINT)))
    anchor = choose_helper(with_anchor, None, caller)
    check_prompts(request.prompts)
    notes = check_rows(suite, suite.size, request.template) + check_worlds(as_run, suite, suite.size, request)
    parts, others = plan_parts(request, recipe, suite, caller), [find_suite(name) for name in request.evaluate_on]
    for trained_or_measured in (suite, *others):
        if found := row_with_images(trained_or_measured, trained_or_measured.size):
            raise InputError(f"{found} Training takes text alone. Save a suite without such rows (evalhub suite save).")
        if acts_in_sandbox(as_run, trained_or_measured, trained_or_measured.size):
            raise InputError(
                f"{trained_or_measured} has coding tasks, and training starts no sandbox. "
                "Run them, and export the rollouts as training data (evalhub export)."
            )
    for each in (anchor, *(judge for plan, _ in parts for judge in plan.judges)):
        if each and request.budget is not None:
            each.require_price("--helper-price" if each is anchor else "--judge-price")
        if each and caller.owner:
            each.provider.check_ready()
    for other in others:
        if not plan_grading(GradingChoice(), other, other.size, 1, caller, parts[0][0].judges):
            raise InputError(f"{other} has no targets or rubrics, so nothing can be measured on it.")
    is_measurable = any(plan.grader not in REFERENCE_FREE for plan, _ in parts)
    rows, held_out = _split(suite, others, request.hold_out * is_measurable, notes)
    _check_needs(request, suite, rows, as_run, has_rubric=any(not plan.grader for plan, _ in parts))
    Suite.objects.filter(pk__in=[each.pk for each in (suite, *others)]).update(imported=False)
    if held_out:
        about = f"The {request.hold_out:.0%} of {suite} that training holds out."
        # EvalHub chose this name, so nobody is asked whether it may be a new version.
        named = NewSuite.model_construct(name=suite.name[:190] + HELD_OUT, new_version=True)
        others.insert(0, save_rows(suite, held_out, named, about, caller))
    training = Training.objects.create(
        name=request.name.strip() or shorten(f"{suite} on {model.label.rpartition('/')[2]}, {request.recipe}", 150),
        suite=suite,
        model=model.spec.label,
        model_spec=model.spec.model_dump(),
        anchor_spec=(anchor or model).spec.model_dump(),
        settings=pick(request, TrainingSettings) | pick(request, CallSettings) | {"from_run": request.from_run},
        parts=[stored_part(plan, weight, caller) for plan, weight in parts],
        rows=rows,
        evaluate_on=[each.pk for each in others],
        held_out=len(held_out),
        notes=notes,
        is_owned=bool(caller.owner),
        worker=caller.owner,
        token=secrets.token_hex(4),
        budget_usd=request.budget,
        created_by=caller.user,
    )
    if not caller.owner:
        transaction.on_commit(lambda: wake(Queue.GPU))
    training.refresh_from_db()
    return training


def _base(request: StartTraining, caller: Caller) -> ChosenModel:
    model = choose_model(request.model, caller, options=request.model_options)
    options = model.spec.options
    if model.spec.provider != "local":
        raise InputError(f"{model.label} is not a local model, so its weights cannot be trained. Use local/NAME.")
    if options.dtype == "float16" or options.device not in ("auto", "cpu", "cuda", "mps"):
        raise InputError(
            "Training takes float32 or bfloat16, on the first device. Choose a GPU by CUDA_VISIBLE_DEVICES."
        )
    if caller.owner:
        if not is_installed():
            raise InputError(NO_EXTRA)
        model.provider.check_ready()
    return model


def _split(suite: Suite, others: list[Suite], share: float, notes: list[str]) -> tuple[list[int], list[int]]:
    """The ids of the rows to train on, and the positions of those held out."""
    barred = barred_rows(suite, others)
    for reason in dict.fromkeys(barred.values()):
        notes.append(f"Left out: {plural(list(barred.values()).count(reason), 'scenario')} {reason}.")
    stored = suite.rows.order_by("position").values_list("id", "position")
    if not (positions := {id_: position for id_, position in stored if id_ not in barred}):
        raise ConflictError(f"No scenario of {suite} is left to train on. {notes[-1]}")
    if not (kept := held_out_rows(suite, positions, share)):
        notes.append("No scenario is held out.")
    return [id_ for id_ in positions if id_ not in kept], [positions[id_] for id_ in kept]


def _check_needs(request: StartTraining, suite: Suite, rows: list[int], as_run: NewRun, has_rubric: bool) -> None:
    recipe = recipes.get(request.recipe)
    if request.from_run and not recipe.reads_run:
        raise InputError(f"The {request.recipe} recipe takes nothing from a run. Leave --from-run out.")
    if recipe.reads_run == "failures" and not request.from_run:
        raise InputError(
            f"The {request.recipe} recipe works on stored failures. Name a run of this suite (--from-run)."
        )
    if request.from_run and not stored_histories(find_run(request.from_run), recipe.reads_run, rows):
        raise ConflictError(f"Run {request.from_run} has no {recipe.reads_run} on the scenarios that are trained on.")
    if recipe.is_reference_free and any(with_worlds(as_run, suite, suite.size)):
        raise InputError(f"The {request.recipe} recipe compares answers, and in {suite} the task is to act.")
    if recipe.has_turns and request.scale == "batch":
        raise InputError("Turns are compared within their group, so --scale should be group or none.")
    if recipe.has_turns and not has_rubric and not _has_tools(suite, as_run):
        raise InputError(f"{suite} has no tools that run, and no rubric is named, so no turn can have a reward.")


def _has_tools(suite: Suite, as_run: NewRun) -> bool:
    declared = (tool.result is not None for row in row_values(suite, suite.size) for tool in row.scenario.tools)
    return any(with_worlds(as_run, suite, suite.size)) or any(declared)
