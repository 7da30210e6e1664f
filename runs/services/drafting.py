"""Drafting criteria with a model."""

from functools import partial

from evalhub.accounts.models import Role
from evalhub.engine.grading.drafting import drafting_prompt, drafting_schema
from rubrics.services import check_name
from runs.models import Run
from runs.requests import NewDraft
from runs.services.endpoints import Caller
from runs.services.errands import limits_of, model_for, one_prompt, start_errand

SUITE = "rubric drafting"


def start_draft(request: NewDraft, caller: Caller) -> Run:
    caller.require(Role.CURATOR, "Drafting a rubric")
    name, model = check_name(request.name), model_for(request, caller)
    file = one_prompt(SUITE, drafting_prompt(request.task, request.reference, request.count))
    schema = partial(drafting_schema, request.count)
    return start_errand(
        f"Draft of the rubric {name}", file, model, limits_of(request), caller, schema, request.count * 100, name
    )
