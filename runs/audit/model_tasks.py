"""What a model can write for an audit: a taxonomy, verdicts on scenarios, and a suite from documents."""

from collections import Counter
from functools import partial
from itertools import chain, islice, zip_longest

from evalhub.accounts.models import Role
from evalhub.engine.audit import writing
from evalhub.engine.audit.modes import proposing_prompt, proposing_schema
from evalhub.engine.audit.overlap import Task, duplicates
from evalhub.engine.audit.soundness import checking_row
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.core.events import Transcript, is_tool_call
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import digest, plural, shorten
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.grading.judge_prompt import verdict_schema
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.audits import ProposeTaxonomy
from evalhub.operations.settings import InternalRun
from evalhub.operations.suite_audits import ALREADY_CHECKED, CheckSoundness, DraftSuite
from evalhub.operations.summaries import Summary
from rubrics.services import check_name
from runs.audit.modes import failures_of
from runs.audit.validation import SOUNDNESS, check_key
from runs.db import bulk
from runs.execution.endpoints import ChosenModel
from runs.execution.grading_plans import rows_of
from runs.execution.internal_runs import model_for, one_prompt, start_internal_run
from runs.jobs.caller import Caller
from runs.models import Run, Score, StageKind, Suite
from runs.models.settings import run_settings
from runs.results.lookup import find_runs
from runs.results.rollouts import grader_reasons
from runs.results.summary import summary_of
from runs.results.transcripts import load_transcripts
from runs.suites.derived import require_free_name
from runs.suites.storing import find_suite, store_suite, suite_name

TAXONOMY, QUESTIONS, CHECKS = "taxonomy drafting", "suite drafting", "scenario checks"
LAST_CALLS = 4


def propose_taxonomy(request: ProposeTaxonomy, caller: Caller) -> Summary:
    """Start the run that drafts a taxonomy. It is shown the same number of each run's failures, as far as they go."""
    caller.require(Role.CURATOR, "Drafting a taxonomy")
    name, model = check_name(request.name), model_for(request, caller)
    each = [
        sorted(failures_of(run, run.grading).values_list("id", "task", "target", "run__grading"), key=digest)
        for run in find_runs(request.run)
    ]
    chosen = list(islice(filter(None, chain.from_iterable(zip_longest(*each))), request.failures))
    transcripts = load_transcripts([id_ for id_, *_ in chosen])
    failures = [
        {"Task": task, "Target": target, **_ending(transcripts[id_]), "Grader": grader_reasons(grading, [id_])[id_]}
        for id_, task, target, grading in chosen
        if transcripts[id_].events
    ]
    if not failures:
        raise ConflictError("These runs have no failed rollout with a transcript to propose modes from.")
    file = one_prompt(TAXONOMY, proposing_prompt(failures, request.count))
    title, schema = f"Draft of the taxonomy {name}", partial(proposing_schema, request.count)
    return summary_of(start_internal_run(title, file, model, request, caller, schema, request.count * 100, name).pk)


def _ending(transcript: Transcript) -> dict[str, str]:
    calls = [event for event in transcript.events if is_tool_call(event)]
    shown = (f"{e.name}({shorten(e.body['arguments'], 120)}) gave: {shorten(e.text, 120)}" for e in calls[-LAST_CALLS:])
    return {f"Last of {len(calls)} tool calls": "; ".join(shown), "Last reply": shorten(transcript.output[-400:], 400)}


def check_soundness(request: CheckSoundness, caller: Caller) -> Summary:
    caller.require(Role.RESEARCHER, "Checking a suite")
    suite, model = find_suite(request.suite), model_for(request, caller)
    return summary_of(_check(suite, request.limit, model, request, caller).pk)


def _check(suite: Suite, count: int, model: ChosenModel, limits: InternalRun, caller: Caller) -> Run:
    stored = rows_of(suite, count).select_related("scenario").iterator(500)
    if not (rows := {check_key(each.key): row for each in stored if (row := checking_row(each.as_value()))}):
        raise ConflictError(f"{suite} has no target or oracle to check.")
    for chunk in bulk.in_chunks(list(rows)):
        known = Score.objects.filter(rollout__row__key__in=chunk, grading__grader=SOUNDNESS, value__isnull=False)
        for key in known.filter(grading__run__model=model.spec.label).values_list("rollout__row__key", flat=True):
            rows.pop(key, None)
    if not rows:
        raise ConflictError(f"{model.label} {ALREADY_CHECKED}")
    name, title = shorten(f"checks of {suite.reference}"), f"Check of the suite {suite}"
    file = SuiteFile(name, suite.reference, CHECKS, list(rows.values()), grader=SOUNDNESS)
    return start_internal_run(title, file, model, limits, caller, verdict_schema, 200, keys=list(rows))


def draft_suite(request: DraftSuite, caller: Caller) -> Summary:
    caller.require(Role.RESEARCHER, "Drafting a suite")
    name = suite_name(request.name)
    require_free_name(name, request.new_version)
    passages = [(each.name, passage) for each in request.documents for passage in writing.passages_of(each.text)]
    if not (count := min(request.passages, len(passages))):
        raise InputError("The documents have no text.")
    rows = []
    for number in range(count):
        source, passage = passages[number * len(passages) // count]
        scenario = Scenario([Message("user", writing.writing_prompt(passage, request.count))])
        place, about = f"passage {number + 1}", {"source": source, "passage": passage}
        rows.append(Row(str(number + 1), scenario, place, cluster=place, metadata=about))
    file, schema = SuiteFile(QUESTIONS, QUESTIONS, QUESTIONS, rows), partial(writing.writing_schema, request.count)
    file.description = f"{count:,} of {plural(len(passages), 'passage')}"
    title, model = f"Draft of the suite {name}", model_for(request, caller)
    return summary_of(start_internal_run(title, file, model, request, caller, schema, request.count * 200, name).pk)


def take_questions(run: Run, replies: dict[int, str]) -> list[str]:
    """Store the drafted questions that pass the free checks, and have their model check them. Returns notes."""
    asked = run.rollouts.filter(pk__in=replies).select_related("row__scenario").order_by("row__position")
    found = [question for each in asked for question in writing.read_questions(replies[each.pk], each.row.as_value())]
    rows, dropped = [each for each in found if isinstance(each, Row)], Counter(e for e in found if isinstance(e, str))
    repeats = {number for number, *_ in duplicates([Task.of(row) for row in rows])}
    dropped += Counter({"as duplicates": len(repeats)})
    notes = [f"Dropped {why}: {count:,}." for why, count in dropped.items()]
    if not (rows := [row for number, row in enumerate(rows) if number not in repeats]):
        return ["The model wrote no question that could be kept, so there is no suite. Try another model.", *notes]
    said = f"Model-written: {run.model} drafted these from {run.suite.description}, in run {run.pk}. Read them first."
    file = SuiteFile(
        run.drafts, f"run {run.pk}", writing.TAG, rows, f"Drafted by {run.model}.", "contains", [said, *notes]
    )
    model = ChosenModel(run.model, ModelSpec.parse(run.model_spec), run.endpoint)
    suite = store_suite(file, user=run.created_by)
    stored = f"Stored {suite.reference}, with {plural(suite.size, 'question')}."
    left = run.budget_usd and run.budget_usd - run.spent_usd - run.withheld_usd
    if left is not None and left <= run.spent_usd / run.size:
        how = f'evalhub suite validate "{suite.reference}" --model MODEL --budget USD'
        return [f"{stored} The budget has too little left to check them. To do that: {how}", *notes]
    max_tokens = None if model.provider.in_process else run_settings(run).max_tokens
    limits = InternalRun(model=model.label, budget=left, max_tokens=max_tokens)
    caller = Caller(run.created_by, run.stages.get(kind=StageKind.GENERATE).owner)
    try:
        check = _check(suite, suite.size, model, limits, caller)
    except InputError as error:
        return [f"{stored} No check was started. {error}", *notes]
    return [f"{stored} Run {check.pk} checks them.", *notes]
