"""Drafting criteria with a model."""

from functools import partial

from evalhub.accounts.models import Role
from evalhub.engine.grading.drafting import drafting_prompt, drafting_schema
from evalhub.operations.curation import DraftRubric
from evalhub.operations.summaries import Summary
from rubrics.services import check_name
from runs.execution.internal_runs import limits_of, model_for, one_prompt, start_internal_run
from runs.jobs.caller import Caller
from runs.results.summary import summary_of

SUITE = "rubric drafting"


def start_draft(request: DraftRubric, caller: Caller) -> Summary:
    caller.require(Role.CURATOR, "Drafting a rubric")
    name, model = check_name(request.name), model_for(request, caller)
    file = one_prompt(SUITE, drafting_prompt(request.task, request.reference, request.count))
    schema = partial(drafting_schema, request.count)
    run = start_internal_run(
        f"Draft of the rubric {name}", file, model, limits_of(request), caller, schema, request.count * 100, name
    )
    return summary_of(run.pk)
