"""Drafting criteria with a model, and taking in what a drafting run has written."""

from functools import partial

from django.db import transaction

from evalhub.accounts.models import Role
from evalhub.engine.audit.modes import read_proposed
from evalhub.engine.core.criteria import Criterion, Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.grading.drafting import drafting_prompt, drafting_schema, read_drafted
from rubrics.queries import curated
from rubrics.services import check_name, named_rubric, save_draft
from runs.audit.errands import QUESTIONS, TAXONOMY, take_questions
from runs.models import ACTIVE, RolloutStatus, Run
from runs.queries.transcripts import last_replies
from runs.requests import NewDraft
from runs.services.endpoints import Caller
from runs.services.errands import model_for, one_prompt, start_errand

SUITE = "rubric drafting"


def start_draft(request: NewDraft, caller: Caller) -> Run:
    caller.require(Role.CURATOR, "Drafting a rubric")
    name, model = check_name(request.name), model_for(request, caller)
    file = one_prompt(SUITE, drafting_prompt(request.task, request.reference, request.count))
    schema = partial(drafting_schema, request.count)
    return start_errand(f"Draft of the rubric {name}", file, model, caller, schema, request.count * 100, name)


def take_drafts(run: Run) -> list[str]:
    """Once its last rollout is in. Returns what to say on the run."""
    if run.rollouts.filter(status__in=ACTIVE).exists():
        return []
    replies = last_replies(run.rollouts.filter(status=RolloutStatus.COMPLETED).values_list("id", flat=True))
    texts = {rollout: reply.output for rollout, reply in replies}
    if run.suite.format == QUESTIONS:
        return take_questions(run, texts)
    return [
        _take_criteria(run, (read_proposed if run.suite.format == TAXONOMY else read_drafted)(text))
        for text in texts.values()
    ]


def _take_criteria(run: Run, drafted: list[Criterion]) -> str:
    """Add them to the rubric's draft, which keeps those that it has."""
    if not drafted:
        return "The model's reply has no criteria that can be read, so the rubric is unchanged. Try another model."
    try:
        with transaction.atomic():
            rubric = named_rubric(run.drafts)
            latest = curated(rubric.versions).first()
            kept, rules = (latest.as_values(), latest.rules) if latest else ([], Rules())
            fresh = [each for each in drafted if all(each.text != old.text for old in kept)]
            action = f"Had {run.model} draft criteria, in run {run.pk}"
            version = save_draft(rubric, [*kept, *fresh], rules, run.created_by, action)
    except InputError as error:
        return f"The drafted criteria were not kept. {error}"
    return f"Criteria added to {version}: {len(fresh)}. Read them before you publish it."
