"""Rewards for a remote trainer's completions. They are graded in this process, and nothing is stored."""

import asyncio
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from evalhub.engine.core.criteria import PER_SCENARIO, RATED, Rules
from evalhub.engine.core.errors import BudgetError, ConflictError, HaltError, InputError
from evalhub.engine.grading.asking import all_of
from evalhub.engine.grading.grader import graders, require_judge
from evalhub.engine.grading.rubric import check_criteria, needs_judge
from evalhub.engine.providers.budget import Budget
from evalhub.engine.training.completions import Rewarded, reward_for
from evalhub.operations.training import ComputeRewards, Rewards
from rubrics.queries import find_version
from rubrics.services import check_usable, store_if_packaged
from runs.execution.grading_plans import GradingPlan, check_extractor, with_judges
from runs.execution.gradings import planned_grading
from runs.execution.sandbox_plans import require_sandbox
from runs.execution.stored_scorer import StoredScorer
from runs.jobs.caller import Caller
from runs.jobs.database import Database
from runs.jobs.processes import this_process
from runs.models import Run, Stage, SuiteRow


def rewards_for(request: ComputeRewards, caller: Caller) -> Rewards:
    caller = caller.keeping_work(runs_code=True)  # the work is done here, so a local caller's grader may be a command
    plan, budget = _plan(request, caller), Budget(request.budget)
    grading, criteria = planned_grading(Run(), plan, caller), plan.rubric.as_values() if plan.rubric else None
    stops: list[str] = []

    async def grade() -> list[Rewarded]:
        scorer = StoredScorer(grading, Stage(owner=caller.owner), database := Database(), budget)

        async def reward(item: dict[str, Any]) -> Rewarded:
            try:
                async with budget.job() if request.budget and scorer.clients else nullcontext():
                    return await reward_for(item, scorer, criteria, request)
            except BudgetError as error:
                stops.append(str(error))
                return Rewarded(None, str(error))

        try:
            return await all_of(map(reward, request.items))
        finally:
            await scorer.aclose()
            await database.close()

    try:
        found = asyncio.run(grade())
    except HaltError as error:
        raise ConflictError(str(error)) from None
    return Rewards(
        rewards=[each.reward for each in found],
        reasons=[each.reason for each in found],
        judge_cost_usd=budget.unreported.usd if plan.judges and not budget.unpriced.total else None,
        spent_usd=budget.committed,
        stopped=stops[0] if stops else None,
    )


def _plan(request: ComputeRewards, caller: Caller) -> GradingPlan:
    plan = GradingPlan(request, request.grader)
    if request.judge_mode == "rank" or not (request.grader or request.rubric):
        raise InputError("Name a grader or a rubric that scores each completion by itself.")
    check_extractor(request, request.grader)
    if request.grader:
        grader = graders.get(request.grader)(request.grader_options)
        if grader.runs_code:
            caller.require_local(f"The {request.grader} grader")
        require_judge(request.grader, bool(request.judge))
        if grader.reference_free or (request.judge and not grader.takes_judge):
            raise InputError(f"The {request.grader} grader takes no judge here, or needs a synthesis.")
    elif request.rubric != PER_SCENARIO:
        store_if_packaged(request.rubric)
        check_usable(version := find_version(request.rubric))
        rules = Rules(request.scoring or version.rules.scoring, request.verdicts or version.rules.verdicts)
        check_criteria(criteria := version.as_values(), rules)
        plan.rubric, plan.rules = version, rules
        if not request.judge and (rules.scoring in RATED or needs_judge(criteria)):
            raise InputError(f"{version} needs a model to judge. Name one (--judge).")
    for judge in with_judges(plan, (), caller).judges:
        judge.provider.check_ready()
    if request.is_unconfined or plan.uses_sandbox(SuiteRow.objects.none()):
        require_sandbox(request, replace(caller, owner=this_process()))
    if request.budget is not None:
        plan.require_prices()
    return plan
