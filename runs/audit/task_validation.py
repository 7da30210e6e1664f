"""Validating coding tasks: starting the runs of the oracle and no-op agents that they still need."""

from collections import defaultdict

from django.db import transaction

from evalhub.accounts.models import Role
from evalhub.engine.benchmarks.protocol import RunProtocol
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.tasks.spec import BUILT_IN_AGENTS, VERIFIER
from evalhub.engine.worlds.options import WorldOptions
from evalhub.operations.runs import NewRun
from evalhub.operations.suite_audits import TaskRuns, TaskValidation, ValidateTasks
from runs.execution.selections import store_selection
from runs.execution.starting import RunPlan, plan_run, start_run
from runs.execution.task_checks import MIN_TRIES, TaskCheck, TaskChecks, backend_here, check_tasks
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.models import Suite, SuiteRow
from runs.results.summary import summary_of
from runs.suites.storing import find_suite


def validate_tasks(request: ValidateTasks, caller: Caller) -> TaskRuns:
    caller.require(Role.RESEARCHER, "Validating tasks")
    sweep()
    suite, caller = find_suite(request.suite), caller.keeping_work(bool(request.pass_env))
    # Named in the runs where it is known, so that their errors too are on record for this back end alone.
    request = request.model_copy(update={"sandbox": request.sandbox or backend_here(caller) or None})
    with transaction.atomic():
        Suite.objects.select_for_update(no_key=True).get(pk=suite.pk)  # so that two requests start one set of runs
        if not (tasks := check_tasks(suite.rows.all(), request.part(WorldOptions), caller).tasks[: request.limit]):
            raise InputError(f"{suite} has no coding task, so there is no solution to run.")
        waited_for = [] if request.afresh else _pending_runs(tasks)
        groups = defaultdict[tuple[str, int], list[SuiteRow]](list)
        for agent in BUILT_IN_AGENTS:
            for task in (each for each in tasks if agent in each.agents):
                if count := request.samples if request.afresh else task.missing(agent, request.samples):
                    groups[agent, count].append(task.row)
        plans = [_plan(suite, rows, agent, count, request, caller) for (agent, count), rows in groups.items()]
        started = [start_run(plan, caller).pk for plan in plans]
    return TaskRuns(runs=list(map(summary_of, [*waited_for, *started])))


def _plan(
    suite: Suite, rows: list[SuiteRow], agent: str, samples: int, request: ValidateTasks, caller: Caller
) -> RunPlan:
    chosen = suite
    if len(rows) < suite.size:
        index = [(row.pk, row.key, row.tags) for row in rows]
        chosen = store_selection(suite, index, RunProtocol(questions=suite.size), {})
    fields = request.model_dump(include={"sandbox", "network", "pass_env", "concurrency"}, exclude_defaults=True)
    fields |= {"suite": chosen.pk, "agent": agent, "samples": samples, "grader": VERIFIER}
    plan = plan_run(NewRun.parse(fields | {"name": f"Validation of {shorten(str(suite), 150)}: {agent}"}), caller)
    plan.is_afresh = request.afresh
    return plan


def _pending_runs(tasks: list[TaskCheck]) -> list[int]:
    return sorted({each.run for task in tasks for own in task.controls.values() for each in own if each.is_pending})


def task_validation(checks: TaskChecks) -> TaskValidation:
    tasks = checks.tasks
    validated = [task for task in tasks if task.is_validated]
    aside = [task.row.name for task in validated if task.set_aside_for]
    return TaskValidation(
        tasks=len(tasks),
        sandbox=checks.sandbox or None,
        validated=len(validated),
        sound=sum(task.has_solution and not task.set_aside_for for task in validated),
        set_aside=aside,
        rollouts_left=sum(task.missing(agent, MIN_TRIES) for task in tasks for agent in task.agents),
        runs=sorted({each.run for task in tasks for own in task.controls.values() for each in own}),
        active_runs=_pending_runs(tasks),
    )
