"""The handlers of the operations that list and read rollouts and verdicts."""

from django.db.models import QuerySet

from evalhub.operations.base import Rows
from evalhub.operations.rollouts import (
    GetRollout,
    GetVerdict,
    ListRollouts,
    ListVerdicts,
    OptionLikelihood,
    RolloutDetail,
    RolloutSummary,
    StoredVerdict,
)
from evalhub.operations.rubrics import StoredCriterion
from evalhub.operations.summaries import Tokens
from runs.jobs.caller import Caller
from runs.models import Grading, Rollout, Verdict
from runs.results.filters import narrow
from runs.results.lookup import find_grading, find_row, find_run
from runs.results.rollouts import rollout_and_grading, rollout_summary, verdicts_of, with_scores
from runs.results.task_reports import graded_tests, reports_in
from runs.results.transcripts import load_transcripts


def list_rollouts(request: ListRollouts, caller: Caller) -> Rows[RolloutSummary]:
    rollouts, grading = Rollout.objects.filter(parent=None, run__draft_of=None), None
    if request.run:
        grading = find_grading(find_run(request.run), request.grading)
    elif request.grading:
        grading = find_row(Grading.objects.all(), request.grading)
    wanted = {"run": grading.run_id if grading else request.run, "status": request.status}
    rollouts = rollouts.filter(**{name: value for name, value in wanted.items() if value})
    return Rows(narrow(request, with_scores(rollouts, grading), grading), rollout_summary)


def get_rollout(request: GetRollout, caller: Caller) -> RolloutDetail:
    rollout, grading = rollout_and_grading(request.rollout, request.grading)
    transcript = load_transcripts([rollout.pk])[rollout.pk]
    verifications, changes = reports_in(transcript.events)
    return RolloutDetail.of(
        rollout_summary(rollout),
        target=rollout.row.as_value().scenario.target,
        output=transcript.output if transcript.last_reply else None,
        messages=[dict(message.to_dict(native=False)) for message in transcript.messages],
        likelihoods=[OptionLikelihood(**each._asdict()) for each in transcript.likelihoods],
        verifications=verifications or graded_tests(verdicts_of([rollout.pk], grading)),
        changes=changes,
    )


def list_verdicts(request: ListVerdicts, caller: Caller) -> Rows[StoredVerdict]:
    verdicts = _verdicts().filter(**request.model_dump(exclude={"run", "limit"}, exclude_none=True))
    return Rows(verdicts.filter(grading__run=request.run) if request.run else verdicts, _verdict_result)


def get_verdict(request: GetVerdict, caller: Caller) -> StoredVerdict:
    return _verdict_result(find_row(_verdicts(), request.verdict))


def _verdicts() -> QuerySet[Verdict]:
    """Every verdict but for labels, and those of previews, probes and internal runs."""
    verdicts = Verdict.objects.filter(grading__run__draft_of=None, grading__baseline=None, reviewer="")
    return verdicts.select_related("criterion")


def _verdict_result(verdict: Verdict) -> StoredVerdict:
    return StoredVerdict.of(
        verdict,
        grading=verdict.grading_id,
        rollout=verdict.rollout_id,
        criterion=verdict.criterion and StoredCriterion.of(verdict.criterion),
        tokens=Tokens.of(verdict.usage),
    )
