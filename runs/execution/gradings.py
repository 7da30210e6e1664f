"""Starting gradings, and giving a regrading, an audit or a preview a budget of its own."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from django.db.models import Max

from evalhub import __version__
from evalhub.accounts.models import Role
from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.grading.grader import graders
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.settings import NewGrading
from runs.execution.endpoints import ChosenModel, queue_for, refreshed
from runs.execution.grading_plans import GradingPlan, plan_graders, without_unused
from runs.execution.likelihood_plans import check_likelihood_grading
from runs.execution.sandbox_plans import grading_queue
from runs.execution.sight_checks import check_judges_of
from runs.execution.strategy_plans import check_reference_free
from runs.jobs import idempotency, stages
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.models import Event, Grading, Run, SeparateBudget, Stage, StageKind, Status
from runs.models.settings import StoredGradingSettings, pick, protocol_of, run_settings
from runs.results.lookup import find_grading
from runs.suites.row_rubrics import keep_rubrics, latest_version, newer_rubrics


def planned_grading(run: Run, plan: GradingPlan, caller: Caller) -> Grading:
    """The grading that a plan describes, not yet saved."""
    specs = [judge.spec.model_dump() for judge in plan.judges]
    return Grading(
        run=run,
        grader=plan.grader,
        rubric=plan.rubric,
        judge=shorten(" + ".join(judge.spec.label for judge in plan.judges), 420),
        judge_endpoint=plan.judges[0].endpoint if specs else None,
        judge_spec=specs[0] if specs else None,
        panel=specs[1:],
        settings=pick(plan.request, StoredGradingSettings) | (asdict(plan.rules) if plan.rules else {}),
        threshold=plan.request.threshold,
        notes=plan.notes,
        package_version=__version__,
        created_by=caller.user,
    )


def add_grading(run: Run, plan: GradingPlan, caller: Caller, lead: Grading | None = None) -> Grading:
    """Store a planned grading and its followers, with jobs for the finished rollouts. The run must be locked."""
    grading = planned_grading(run, plan, caller)
    grading.lead, grading.row_rubrics = lead, keep_rubrics(plan.newer_rubrics)
    grading.save()
    queue = queue_for(plan.judges, grading_queue(grading))
    stages.start(Stage(kind=StageKind.GRADE, run=run, grading=grading, queue=queue), caller.owner)
    stages.add_grading_jobs(grading, run.rollouts.filter(parent=None))
    for follower in plan.followers:
        add_grading(run, follower, caller, lead=grading)
    return grading


def grade_run(run: Run, request: NewGrading, caller: Caller, key: str = "") -> Grading:
    """Grade stored rollouts again. The agent is not called."""
    caller.require(Role.RESEARCHER, "Grading a run")
    request, judges = _like(request, run) if request.like else (request, [])
    if request.extractor and not request.grader:
        request = _with_present_grader(request, run)
    if not request.grader and not request.rubric and request.needs_criteria and run.suite.grader != PER_SCENARIO:
        raise InputError("Name a grader (--grader) or a rubric (--rubric).")
    if run.source and not Event.objects.filter(rollout__run=run).exists():
        raise ConflictError(f"Run {run.pk} was imported without transcripts, so there is nothing to grade.")
    if (protocol := protocol_of(run)) and protocol.grader in filter(None, (request.grader, *request.graders)):
        request = request.model_copy(update={"grader_options": protocol.grader_options | request.grader_options})
    check_likelihood_grading(request, not run.source and run_settings(run).likelihood)
    samples = run.rollouts.aggregate(most=Max("sample"))["most"] or 1
    is_by_own = not request.grader and request.rubric in ("", PER_SCENARIO) and not request.original_rubrics
    plan = plan_graders(request, run.suite, run.reach, samples, caller, judges, newer_rubrics(run) if is_by_own else {})
    assert plan
    if plan.newer_rubrics:
        latest, rows = latest_version(run.selected_from or run.suite), plural(len(plan.newer_rubrics), "row")
        plan.notes.append(f"The newer rubrics of {latest} are used, for {rows}.")
    plan.notes = without_unused(plan.notes) if request.like else plan.notes
    check_judges_of(plan, run.rollouts.all())
    check_reference_free(plan, None if run.source else run_settings(run))
    if request.budget is not None:
        plan.require_prices()
    elif run.budget_usd is not None:
        plan.require_prices(f"run {run.pk}'s budget")
    sweep()
    with stages.locked_run(run.pk) as locked, idempotency.held(key, caller, request, run.pk) as record:
        if record.grading:
            return record.grading
        if not locked.completed.exists() and not locked.is_active:
            raise ConflictError(f"Run {run.pk} has no finished rollout to grade.")
        record.grading = grading = add_grading(locked, plan, caller)
        if request.budget is not None:
            grading.budget = new_budget(request.budget, ())
            grading.save(update_fields=["budget"])
            grading.followers.update(budget=grading.budget)
        if not request.keep_primary or locked.grading_id is None:
            _set_primary(locked, grading)
        stages.results_changed(locked)
        stages.settle(locked)
    return grading


def _with_present_grader(request: NewGrading, run: Run) -> NewGrading:
    """The request with a grader for an extractor that was named alone: the run's, or else the default one."""
    present = run.grading
    if not present or present.grader not in graders.names() or not graders.get(present.grader).takes_extractor:
        return request.model_copy(update={"grader": "answer"})
    options = request.grader_options or present.settings.get("grader_options") or {}
    return request.model_copy(update={"grader": present.grader, "grader_options": options})


def _like(request: NewGrading, run: Run) -> tuple[NewGrading, list[ChosenModel]]:
    """The request with the settings of the grading that it names in `like` as its defaults, and that one's judges."""
    model = find_grading(run, request.like)
    if model is None or model.imported:  # a file must not choose where this installation's keys are sent
        raise ConflictError(f"Grading {request.like} was made elsewhere, so its judge cannot be used. Name one.")
    own = asdict(model.rubric.rules) if model.rubric else {}
    settings = {name: value for name, value in model.settings.items() if name not in own or value != own[name]}
    settings |= {"threshold": model.threshold, "judge_afresh": False} | ({"scoring": None} if model.ranks else {})
    # An extractor is kept in the judge's place, and neither stands in for the other.
    had_extractor, is_judged = bool(settings.get("extractor")), bool(request.judge or request.rubric)
    settings |= {"extractor": ""} if is_judged else {}
    judges = [] if request.extractor or (had_extractor and is_judged) else judges_of(model)
    return NewGrading.parse(settings | request.model_dump(exclude_defaults=True)), judges


def judges_of(grading: Grading) -> list[ChosenModel]:
    specs = [refreshed(grading.judge_spec, grading.judge_endpoint, "")] if grading.judge_spec else []
    specs += map(ModelSpec.parse, grading.panel)
    return [ChosenModel(spec.label, spec, grading.judge_endpoint) for spec in specs]


def make_primary(grading: Grading, caller: Caller) -> None:
    caller.require(Role.RESEARCHER, "Choosing the primary grading")
    if grading.purpose:
        raise ConflictError(f"Grading {grading.pk} is a part of an audit, so it cannot be the run's score.")
    with stages.locked_run(grading.run_id) as run:
        _set_primary(run, grading)
        stages.settle(run)


def _set_primary(run: Run, grading: Grading) -> None:
    run.grading = grading
    run.save(update_fields=["grading"])
    stages.results_changed(run)


def new_budget(usd: float | None, judges: Iterable[ChosenModel]) -> SeparateBudget:
    """Create a separate budget. Call it in the transaction that gives the budget to its gradings."""
    _require_prices(usd, judges)
    SeparateBudget.objects.filter(gradings=None).delete()
    return SeparateBudget.objects.create(budget_usd=usd)


def audit_budget(usd: float | None, judges: Sequence[ChosenModel], earlier: Iterable[Grading]) -> SeparateBudget:
    """An audit's budget. If it carries on unfinished passes it keeps theirs, for which `usd` is a new total."""
    unfinished = [each.budget_id for each in earlier if each.budget_id and each.stage.status != Status.COMPLETED]
    if not unfinished:
        return new_budget(usd, judges)
    budget = SeparateBudget.objects.select_for_update(no_key=True).get(pk=max(unfinished))
    budget.budget_usd = usd or budget.budget_usd
    _require_prices(budget.budget_usd, judges)
    budget.save(update_fields=["budget_usd"])
    return budget


def _require_prices(usd: float | None, judges: Iterable[ChosenModel]) -> None:
    for judge in judges if usd is not None else ():
        judge.require_price("--judge-price, or evalhub model add --price")
