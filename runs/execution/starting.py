"""Starting a run. All that can be checked is checked before anything is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from evalhub import __version__
from evalhub.accounts.models import Role
from evalhub.display import agent_label, strategy_label
from evalhub.engine.benchmarks.definition import is_fetched
from evalhub.engine.benchmarks.protocol import HUB, RunProtocol
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import dumps, shorten
from evalhub.engine.rollouts.fork import Fork
from evalhub.operations.runs import NewRun, RunChoice
from evalhub.operations.settings import ProtocolChoice, RunSettings
from rubrics.models import RubricVersion
from runs.db import bulk
from runs.execution.agent_plans import (
    acts_in_sandbox,
    check_agent,
    check_own_code,
    check_sandbox,
    check_worlds,
    choose_helper,
)
from runs.execution.endpoints import ChosenModel, access_of, choose_model, queue_for
from runs.execution.grading_plans import GradingPlan, plan_graders, rows_of, unused
from runs.execution.gradings import add_grading
from runs.execution.likelihood_plans import check_likelihood, with_likelihood
from runs.execution.row_checks import check_rows
from runs.execution.run_labels import add_labels
from runs.execution.set_aside import included_note, set_aside_in
from runs.execution.sight_checks import FOR_AN_AGENT, check_judges, require_sight, row_with_images
from runs.execution.strategy_plans import (
    OWN_JUDGE,
    check_strategy,
    selecting_rubric,
    spelled_out,
    strategy_of,
    with_sampling,
)
from runs.jobs import idempotency, stages
from runs.jobs.caller import Caller, owner_name
from runs.models import Queue, Rollout, RolloutStatus, Run, Stage, StageKind, Suite
from runs.models.settings import pick
from runs.results.placement import place_runs
from runs.suites.storing import find_suite

MAX_ROLLOUTS = 2_000_000
_OVER_A_STORED_MODEL = {"api_key_env", "price", "requests_per_minute", "model_options"}


@dataclass
class RunPlan:
    request: NewRun
    suite: Suite
    scenarios: int
    model: ChosenModel | None
    """None for an agent of the user's that calls its own."""
    grading: GradingPlan | None
    notes: list[str]
    name: str
    helper: ChosenModel | None = None
    fork: Fork | None = None
    selection: RubricVersion | None = None
    takes_from: "RunPlan | None" = None
    """In a sweep, the run whose attempts it shares."""
    protocol: RunProtocol | None = None
    selected_from: Suite | None = None
    """The suite that was named, if `suite` is the protocol's selection of its rows."""
    requested: dict[str, Any] = field(default_factory=dict)
    """What a rerun needs of the request as it was given, which planning has rewritten."""
    rerun_of: Run | None = None
    is_trial: bool = False
    trials: Sequence[Run] = ()
    """The trials whose rollouts it takes, where they had its settings."""
    is_afresh: bool = False

    @property
    def chooses_by_its_grading(self) -> bool:
        is_by_rubric = strategy_of(self.request).variant == "rubric"
        return is_by_rubric and bool(self.grading and not self.grading.grader and self.grading.rubric == self.selection)

    @property
    def judges_in_loop(self) -> list[ChosenModel]:
        strategy = strategy_of(self.request)
        return self.grading.judges if self.grading and (strategy.uses_feedback or strategy.variant == "rubric") else []

    @property
    def queue(self) -> Queue:
        """The queue of the run's rollouts. A strategy that is graded as it goes needs what its grading does."""
        strategy, rows = strategy_of(self.request), rows_of(self.suite, self.scenarios)
        is_graded = strategy.uses_feedback or strategy.variant == "rubric"
        is_sandboxed = bool(is_graded and self.grading and self.grading.uses_sandbox(rows))
        is_sandboxed = is_sandboxed or acts_in_sandbox(self.request, self.suite, self.scenarios)
        return queue_for(self.models + self.judges_in_loop, Queue.SANDBOX if is_sandboxed else Queue.DEFAULT)

    @property
    def shown_the_task(self) -> list[ChosenModel]:
        """The models that are sent the rows. A helper is, if it writes hints or takes an outside agent's steps."""
        name = self.request.strategy
        helps = name == "guided" or (not self.model and name != "synthesis" and strategy_of(self.request).calls_models)
        return [model for model in (self.model, self.helper if helps else None) if model]

    @property
    def models(self) -> list[ChosenModel]:
        return [model for model in (self.model, self.helper) if model]


def plan_run(request: NewRun, caller: Caller, scenarios: Sequence[str] = ()) -> RunPlan:
    """Check a run. With `scenarios`, it has the rows with those ids in place of those that its limit would choose."""
    plan = _plan_run(request, caller, scenarios)
    given, planned = pick(request, RunSettings), pick(plan.request, RunSettings)
    # A benchmark's temperature, for one, suits only some models, and is worked out again for a rerun's.
    plan.requested = {name: value for name, value in given.items() if value != planned[name]}
    plan.requested |= {"suite": (plan.selected_from or plan.suite).pk, "attempts_from": request.attempts_from}
    plan.requested |= request.model_dump(include=set(ProtocolChoice.model_fields), exclude_defaults=True)
    if plan.model and plan.model.spec.stored_model:
        plan.requested["overrides"] = request.model_dump(include=_OVER_A_STORED_MODEL, exclude_defaults=True)
    return plan


def _plan_run(request: NewRun, caller: Caller, scenarios: Sequence[str]) -> RunPlan:
    caller.require(Role.RESEARCHER, "Starting a run")
    check_own_code(request, caller)
    model = choose_model(request.model, caller, **access_of(request)) if request.model else None
    suite = suite_for(request, caller)
    if not suite.digest or not suite.size or (suite.imported and suite.rows.filter(scenario__preview="").exists()):
        raise InputError(f"{suite} cannot be run: it came with imported traces, and is not a fixed list of inputs.")
    aside = set_aside_in(suite, request, caller)
    if not scenarios and not has_protocol(request, suite):
        aside = [task for task in aside if task.position <= (request.limit or suite.size)]
        if not aside or request.include_set_aside:
            plan = _plan_on(suite, request, model, caller)
            plan.notes += [included_note(aside)] if aside else []
            return plan
    from runs.execution.protocols import apply_protocol  # a run of a plain suite starts sooner without it

    with transaction.atomic():  # so that a run that is refused leaves no suite of its rows
        request, selection, protocol, notes = apply_protocol(request, suite, model, scenarios, aside)
        plan = _plan_on(selection, request, model, caller)
    plan.selected_from = suite if selection != suite else None
    plan.notes = list(dict.fromkeys([*notes, *plan.notes]))
    if grading := plan.grading:
        protocol = protocol.model_copy(
            update={"grader": grading.grader, "grader_options": grading.request.grader_options}
        )
    plan.protocol = protocol
    return plan


def has_protocol(request: RunChoice, suite: Suite) -> bool:
    """Whether a run is of a benchmark, or chooses, shuffles or scores its rows as benchmarks do."""
    return bool(suite.benchmark or request.likelihood or request.part(ProtocolChoice).model_dump(exclude_defaults=True))


def suite_for(request: RunChoice, caller: Caller) -> Suite:
    """The suite that a request names, which is downloaded first if it is a benchmark or a data set on the Hub."""
    if isinstance(request.suite, str) and is_fetched(request.suite):
        from evalhub.operations.benchmarks import FetchSuite  # a run of a plain suite starts sooner without these
        from runs.suites.benchmarks import fetched

        return fetched(FetchSuite(reference=request.suite, config=request.config, split=request.split), caller)
    if request.config or request.split:
        raise InputError(f"--config and --split are for {HUB}OWNER/NAME.")
    return find_suite(request.suite)


def _plan_on(suite: Suite, request: NewRun, model: ChosenModel | None, caller: Caller) -> RunPlan:
    count = min(suite.size, request.limit or suite.size)
    if count * request.samples > MAX_ROLLOUTS:
        raise InputError(f"That is {count * request.samples:,} rollouts, over the limit of {MAX_ROLLOUTS:,} a run.")
    request = spelled_out(with_likelihood(request, suite), suite)
    request = with_sampling(request, model)
    helper = choose_helper(request, model, caller)
    notes = model.provider.check(request.params(), request.samples * (request.attempts or 1)) if model else []
    if model and not model.provider.in_process:
        notes += unused(model.spec.options, ("device", "dtype", "revision"), "the model is not a local one")
    if model and not hasattr(model.provider, "cloud"):
        notes += unused(model.spec.options, ["api"], "the model is not on a cloud")
    if model and model.spec.provider != "azure":
        notes += unused(model.spec.options, ["api_version"], "the model is not on Azure")
    notes += check_likelihood(request, suite, count, model)
    notes += check_rows(suite, count, request.template, request.grader or suite.grader)
    notes += check_worlds(request, suite, count)
    notes += check_sandbox(request, suite, count, caller)
    grading = plan_graders(request, suite, count, request.samples, caller)
    notes += check_strategy(request, suite, count, model, grading)
    if grading is None:
        notes.append("The suite has no targets or rubrics, so the run starts without a grading.")
    notes += check_agent(request, suite, count)
    name = request.name.strip() or shorten(f"{suite} on {(model.label if model else request.agent).rpartition('/')[2]}")
    if model and request.agent and not request.name.strip():
        name = shorten(f"{name} in {agent_label(request.agent)}")
    if request.attempts and not request.name.strip():
        name = shorten(f"{name}, {strategy_label(request.model_dump())}")
    plan = RunPlan(request, suite, count, model, grading, notes, name, helper)
    plan.selection = selecting_rubric(request, suite, count, grading)
    plan.notes += [OWN_JUDGE] * plan.chooses_by_its_grading
    return checked(plan, caller)


def checked(plan: RunPlan, caller: Caller) -> RunPlan:
    """The plan, after checking that its budget can be kept and its models called."""
    if found := row_with_images(plan.suite, plan.scenarios):
        require_sight(plan.shown_the_task, found)
        plan.notes += [FOR_AN_AGENT] * bool(plan.request.agent)
        if plan.grading:
            check_judges(plan.grading, found)
    for model in plan.models:
        if plan.request.budget is not None:
            model.require_price("--price" if model is plan.model else "--helper-price")
        if caller.owner:
            model.provider.check_ready()
    if plan.request.budget is not None and plan.grading:
        plan.grading.require_prices()
    return plan


def planned_run(plan: RunPlan, caller: Caller) -> Run:
    """The run that a plan describes, not yet saved."""
    request, model = plan.request, plan.model
    more = {
        "helper": plan.helper and plan.helper.spec.model_dump(),
        "fork": plan.fork and plan.fork.model_dump(),
        "run_protocol": plan.protocol and plan.protocol.model_dump(),
        "selection": plan.selection and plan.selection.pk,
        "is_afresh": plan.is_afresh,
        "uses_feedback": strategy_of(request).uses_feedback or plan.chooses_by_its_grading,
    }
    return Run(
        project_id=plan.suite.project_id,
        name=plan.name,
        suite=plan.suite,
        selected_from=plan.selected_from,
        model=model.spec.label if model else shorten(f"agent/{request.agent.rpartition('/')[2]}", 400),
        endpoint=model.endpoint if model else None,
        model_spec=model.spec.model_dump() if model else {},
        settings=dumps(pick(request, RunSettings) | {name: each for name, each in more.items() if each}),
        scenarios=plan.scenarios,
        size=plan.scenarios * request.samples,
        package_version=__version__,
        notes=plan.notes,
        budget_usd=request.budget,
        git=request.git and request.git.model_dump(),
        requested=dumps(plan.requested),
        rerun_of=plan.rerun_of,
        is_trial=plan.is_trial,
        owner_name=owner_name(caller.user),
        created_by=caller.user,
    )


@transaction.atomic
def start_run(plan: RunPlan, caller: Caller) -> Run:
    request, run = plan.request, planned_run(plan, caller)
    run.save()
    add_labels(run.pk, request.labels)
    row_ids = list(rows_of(plan.suite, plan.scenarios).values_list("id", flat=True))
    samples = range(1, request.samples + 1)
    bulk.insert(Rollout, ("run_id", "row_id", "sample"), ((run.pk, row, n) for row in row_ids for n in samples))
    if plan.trials:
        from runs.execution.tried_rollouts import take_tried_rollouts  # any other run starts sooner without it

        take_tried_rollouts(run, plan.trials)
    generation = Stage(kind=StageKind.GENERATE, run=run, queue=plan.queue)
    generation.after = Stage.objects.filter(run=request.attempts_from or 0, kind=StageKind.GENERATE).first()
    stages.start(generation, caller.owner)
    stages.add_jobs(generation, run.rollouts.filter(status=RolloutStatus.QUEUED))
    if plan.grading:
        run.grading = add_grading(run, plan.grading, caller)
        run.save(update_fields=["grading"])
    if plan.trials:  # they may have left nothing to generate
        stages.results_changed(run)
        stages.settle(run)
    place_runs([run])
    return run


def create_run(request: NewRun, caller: Caller, key: str = "") -> Run:
    """Check and start a run. With an idempotency `key` that has been used, return the run that was started then."""
    if (earlier := idempotency.find(key, caller, request)) and earlier.run:
        return earlier.run
    plan = plan_run(request, caller)
    with idempotency.held(key, caller, request) as record:
        record.run = record.run or start_run(plan, caller)
    return record.run
