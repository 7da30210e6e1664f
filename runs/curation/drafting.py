"""Starting a run that drafts criteria, and the job handler of any that drafts criteria, failure modes or questions."""

from functools import partial

from django.db import transaction

from evalhub.accounts.models import Role
from evalhub.accounts.scope import working_in
from evalhub.engine.audit.modes import read_proposed
from evalhub.engine.core.criteria import Criterion, Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.grading.drafting import drafting_prompt, drafting_schema, read_drafted
from evalhub.operations.curation import DraftRubric
from evalhub.operations.summaries import Summary
from rubrics.queries import curated
from rubrics.services import check_name, named_rubric, save_draft
from runs.audit.model_tasks import QUESTIONS, TAXONOMY, take_questions
from runs.execution.generate import Generation
from runs.execution.internal_runs import model_for, one_prompt, start_internal_run
from runs.jobs.caller import Caller
from runs.models import ACTIVE, RolloutStatus, Run
from runs.results.summary import summary_of
from runs.results.transcripts import last_replies

SUITE = "rubric drafting"


def start_draft(request: DraftRubric, caller: Caller) -> Summary:
    caller.require(Role.CURATOR, "Drafting a rubric")
    name, model = check_name(request.name), model_for(request, caller)
    file = one_prompt(SUITE, drafting_prompt(request.task, request.reference, request.count))
    title, schema = f"Draft of the rubric {name}", partial(drafting_schema, request.count)
    return summary_of(start_internal_run(title, file, model, request, caller, schema, request.count * 100, name).pk)


class Drafting(Generation):
    """Generates a drafting run's rollouts, and stores what they wrote once the last is in."""

    def after_finishing(self, run: Run) -> list[str]:
        if run.rollouts.filter(status__in=ACTIVE).exists():
            return []
        with working_in(run.project_id):
            return self._take_replies(run)

    def _take_replies(self, run: Run) -> list[str]:
        replies = last_replies(run.rollouts.filter(status=RolloutStatus.COMPLETED).values_list("id", flat=True))
        texts = {rollout: reply.output for rollout, reply in replies}
        if run.suite.format == QUESTIONS:
            return take_questions(run, texts)
        return [
            _take_criteria(run, (read_proposed if run.suite.format == TAXONOMY else read_drafted)(text))
            for text in texts.values()
        ]


def _take_criteria(run: Run, drafted: list[Criterion]) -> str:
    """Append drafted criteria to the rubric's draft, and return a note for the run that says what happened."""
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
