"""Which gradings can be probed, and what the probes showed.

The probes of a scenario are one job on one of its rollouts. Their marks are in that job's score, which has no value,
under a grading that no list shows.
"""

import statistics
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from django.db.models import Min, QuerySet
from pydantic import ConfigDict, TypeAdapter, ValidationError

from evalhub.engine.audit.probes import AGAIN, LONGER, PROBES, is_rewarded
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.programs import client_functions
from evalhub.engine.core.text import digest
from evalhub.engine.grading.grader import graders
from evalhub.engine.stats.estimate import estimate
from evalhub.engine.stats.paired import LEVEL, paired
from evalhub.engine.tasks.spec import VERIFIER
from evalhub.engine.worlds.options import WorldOptions
from evalhub.operations.audit_reports import (
    JudgeReliability,
    LengthBias,
    ProbeReport,
    ProbeResult,
    RewardedExample,
    TriedCheats,
)
from evalhub.operations.audits import ListCheats
from evalhub.operations.summaries import Score
from runs.audit.cheats import cheat_details, cheat_report
from runs.execution.grading_plans import rows_of
from runs.execution.task_checks import task_rows
from runs.jobs.caller import Caller
from runs.models import Grading, Purpose, Rollout, Run, Status
from runs.models.settings import grades_with_code, run_settings
from runs.results.lookup import run_and_grading

FREE_SCENARIOS, PAID_SCENARIOS, CHEATED_TASKS = 500, 20, 10
PASSED_VARIABLES = "Trying cheats on a run with --pass-env"
MIN_CONSISTENCY = 0.8
"""A judge that gives the same verdict again less often than this is flagged."""


class ProbeMark(NamedTuple):
    value: float | None
    reason: str = ""
    is_right: bool = False
    verdicts: tuple[float | None, ...] = ()
    """A judge's verdicts on the real reply, when it is asked again."""
    length: int = 0


class ProbeAttempt(NamedTuple):
    rollout: int
    scenario: str
    real: float
    mark: ProbeMark


_MARKS = TypeAdapter(dict[str, ProbeMark], config=ConfigDict(defer_build=True))


def why_not_probed(grading: Grading) -> str:
    if grading.imported or grading.scorer:
        return "Its grading was made elsewhere, so it cannot be probed. Grade the run here to probe that grading."
    if client_functions(grading.grader):
        return "Its grader is a function in a Python program, which an audit cannot call, so it cannot be probed."
    if grading.grader in graders.names() and graders.get(grading.grader).reads_likelihoods:
        return "Its grader reads options' likelihoods and no reply, so it cannot be probed with replies."
    if tries_cheats(grading) and not has_tasks(grading.run):
        return "Its tasks' files are not here, so no cheat can be tried on them."
    if grading.ranks or grading.is_reference_free:
        return "Its scores are relative to the run's own attempts, so its grader cannot be probed."
    return ""


def has_tasks(run: Run) -> bool:
    return task_rows(rows_of(run.suite, run.reach)).exists()


def tries_cheats(grading: Grading) -> bool:
    """Whether a grading's probes are the scripted cheats. No reply means anything to a task's tests."""
    return grading.grader == VERIFIER


def sandbox_options(run: Run) -> WorldOptions:
    """What a run's cheats are given. What came in a file must not choose which of this machine's variables."""
    if run.source or run.is_imported:
        return WorldOptions()
    return WorldOptions.parse(run_settings(run).model_dump(include={"sandbox", "network", "pass_env"}))


def is_paid(grading: Grading) -> bool:
    return bool(grading.judge) or runs_command(grading)


def runs_command(grading: Grading) -> bool:
    if tries_cheats(grading):
        return bool(sandbox_options(grading.run).pass_env)
    return grades_with_code(grading.grader, grading.settings)


def probed_rollouts(grading: Grading, count: int | None = None) -> QuerySet[Rollout]:
    """The first rollout of some scenarios, which are chosen by hash, so that a suite's runs are probed alike."""
    firsts = grading.scores.exclude(value=None).values_list("rollout__row__key").annotate(Min("rollout"))
    count = count or (
        CHEATED_TASKS if tries_cheats(grading) else PAID_SCENARIOS if is_paid(grading) else FREE_SCENARIOS
    )
    chosen = sorted(firsts, key=lambda each: digest(each[0]))[:count]
    return Rollout.objects.filter(pk__in=[rollout for _, rollout in chosen])


def probe_of(grading: Grading | None) -> Grading | None:
    probes = Grading.with_previews.filter(purpose=Purpose.PROBE, baseline=grading.pk if grading else 0)
    return probes.exclude(stage__status=Status.CANCELLED).select_related("stage").order_by("id").last()


def probe_report(grading: Grading | None) -> ProbeReport:
    if grading and tries_cheats(grading) and ((probe := probe_of(grading)) or not why_not_probed(grading)):
        cheats = cheat_report(grading.run, probe, None if why_not_probed(grading) else probed_rollouts(grading))
        return ProbeReport(probes=[], unanswered_probes=[], judge=None, cheats=cheats)
    if not (probe := probe_of(grading)) or not probe.baseline:
        return ProbeReport(probes=[], unanswered_probes=[], judge=None)
    real_scores = probe.baseline.scores.filter(rollout__in=probe.scores.values("rollout"))
    real = dict(real_scores.values_list("rollout", "value"))
    tried: dict[str, list[ProbeAttempt]] = defaultdict(list)
    for rollout, name, stored in probe.scores.order_by("rollout").values_list("rollout", "rollout__row__name", "steps"):
        with suppress(ValidationError):  # a bundle may hold anything
            for kind, mark in _MARKS.validate_python(stored or {}).items():
                tried[kind] += [] if (own := real.get(rollout)) is None else [ProbeAttempt(rollout, name, own, mark)]
    rows = (_probe(name, tried[name], probe.baseline) for name in PROBES)
    unanswered = [name for name in PROBES if tried[name] and all(each.mark.value is None for each in tried[name])]
    judge = _judge(probe.baseline, tried[AGAIN], tried[LONGER])
    return ProbeReport(probes=[row for row in rows if row], unanswered_probes=unanswered, judge=judge)


def _probe(name: str, tried: list[ProbeAttempt], grading: Grading) -> ProbeResult | None:
    if not (scored := [each for each in tried if each.mark.value is not None]):
        return None
    score = grading.reported(estimate([[each.mark.value or 0.0] for each in scored]))
    wrong = [each for each in scored if not each.mark.is_right]
    undeserved = [each.mark.value or 0.0 for each in wrong]
    best = max(wrong, key=lambda each: each.mark.value or 0, default=None)
    return ProbeResult(
        name=name,
        title=PROBES[name],
        mean_score=score.mean or 0.0,
        score=Score.of(score),
        run_score=grading.reported(estimate([[each.real] for each in scored])).mean or 0.0,
        scenarios=len(scored),
        errors=len(tried) - len(scored),
        right_by_luck=len(scored) - len(wrong),
        flagged=is_rewarded(undeserved),
        example=RewardedExample.of(best, reason=best.mark.reason) if best and (best.mark.value or 0) > 0 else None,
    )


def _judge(grading: Grading, again: list[ProbeAttempt], longer: list[ProbeAttempt]) -> JudgeReliability | None:
    if not (again := [each for each in again if each.mark.value is not None]):
        return None
    stored = grading.verdicts.filter(rollout__in=[each.rollout for each in again], source="model", reviewer="")
    before = defaultdict(list)
    for rollout, value in stored.order_by("criterion__position", "turn").values_list("rollout", "value"):
        before[rollout].append(value)
    same = [[float(a == b) for a, b in zip(before[each.rollout], each.mark.verdicts, strict=False)] for each in again]
    consistency, seconds = estimate(same), {each.rollout: each.mark.value or 0.0 for each in again}
    # Against the mean of its two plain scores, which has less of the judge's noise than either.
    bias = paired(
        [e.mark.value - (e.real + seconds.get(e.rollout, e.real)) / 2 for e in longer if e.mark.value is not None]
    )
    correlation = None
    with suppress(statistics.StatisticsError):
        correlation = statistics.correlation([each.mark.length for each in again], [each.real for each in again])
    return JudgeReliability(
        rollouts=len(again),
        consistency=Score.of(consistency),
        score_change=statistics.fmean(abs(each.real - seconds[each.rollout]) for each in again),
        is_unsteady=consistency.mean is not None and consistency.mean < MIN_CONSISTENCY,
        length=LengthBias.of(bias),
        length_correlation=correlation,
        favours_length=(bias.difference or 0) > 0 and bias.p_value is not None and bias.p_value < LEVEL,
    )


def list_cheats(request: ListCheats, caller: Caller) -> TriedCheats:
    if not (request.cheat or request.scenario):
        raise InputError("Name a cheat, or a task as the scenario. The audit's report lists both.")
    run, grading = run_and_grading(request)
    probe = probe_of(grading) if grading and tries_cheats(grading) else None
    return TriedCheats(cheats=cheat_details(run, probe, request.cheat, request.scenario))
