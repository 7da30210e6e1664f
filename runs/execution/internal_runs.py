"""Starts EvalHub's own tasks for a model, such as drafts, as runs: each has a worker, a cost and a trace."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction

from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.suites import SuiteFile
from evalhub.operations.runs import NewRun
from evalhub.operations.settings import InternalRun
from runs.execution.endpoints import ChosenModel, access_of, choose_model
from runs.execution.grading_plans import GradingPlan
from runs.execution.starting import RunPlan, checked, start_run
from runs.jobs.caller import Caller
from runs.models import Run, Suite
from runs.suites.storing import store_suite


def model_for(request: InternalRun, caller: Caller) -> ChosenModel:
    return choose_model(request.model, caller, **access_of(request))


def one_prompt(kind: str, prompt: str) -> SuiteFile:
    return SuiteFile(kind, kind, kind, [Row("draft", Scenario([Message("user", prompt)]))])


@transaction.atomic
def start_internal_run(
    name: str,
    file: SuiteFile,
    model: ChosenModel,
    limits: InternalRun,
    caller: Caller,
    schema: Callable[[bool], dict[str, Any]],
    local_tokens: int,
    drafts: str = "",
    keys: Sequence[str] = (),
) -> Run:
    """Start a run of `file`. `schema` is told whether the model is local, and so needs limits not to ramble."""
    suite, is_local = store_suite(file, user=caller.user, keys=keys), model.provider.in_process
    Suite.objects.filter(pk=suite.pk).update(imported=True)  # so that it is deleted with the run
    settings = {"json_schema": schema(is_local), "budget": limits.budget}
    settings["max_tokens"] = limits.max_tokens or local_tokens * is_local or None
    request = NewRun.parse({"suite": suite.pk, "model": model.label} | settings)
    model.provider.check(request.params(), 1)
    grading = GradingPlan(request, file.grader) if file.grader else None
    run = start_run(checked(RunPlan(request, suite, suite.size, model, grading, [], shorten(name)), caller), caller)
    Run.objects.filter(pk=run.pk).update(drafts=drafts)
    return run
