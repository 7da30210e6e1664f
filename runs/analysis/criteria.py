"""Where a run's rubric score comes from: its axes, its criteria, and its worst samples."""

import math
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from itertools import groupby
from statistics import fmean

from django.db.models import Count, Q

from evalhub.engine.core.criteria import Rules
from evalhub.engine.core.errors import ConflictError
from evalhub.engine.grading.rubric import Stake, axes_of, goodness, rubric_score, stakes, unmet_musts
from evalhub.engine.stats.estimate import Tally
from evalhub.engine.stats.passes import worst_of_k
from evalhub.operations.curation import AxisScore, CriteriaReport, CriterionResult, GetCriteria
from evalhub.operations.summaries import Score
from rubrics.models import Criterion
from runs.jobs.caller import Caller
from runs.models import Grading
from runs.results.credits import RolloutCredits, credits_of
from runs.results.lookup import run_and_grading

MAX_ROWS = 200


@dataclass
class _Totals:
    """One criterion's results so far, in every version in which it asks the same thing."""

    row: Criterion
    rollouts: int = 0
    credits: list[float] = field(default_factory=list)
    lost: float = 0.0


def criteria_report(request: GetCriteria, caller: Caller) -> CriteriaReport:
    run, grading = run_and_grading(request)
    if grading is None or not grading.is_by_criterion:
        raise ConflictError(
            f"Run {run.pk} has no verdicts on criteria under {grading or 'any grading'}. Grade it by a rubric."
        )
    axes: dict[str, Tally] = defaultdict(Tally)
    totals: dict[str, _Totals] = {}
    rubric, scenarios, sizes = None, 0, set[int]()
    for _, group in groupby(credits_of(grading), lambda sample: sample.row):
        samples, scenarios = list(group), scenarios + 1
        sizes.add(len(samples))
        if samples[0].rubric is not rubric:  # a shared rubric's stakes and axes are computed only once
            rubric = samples[0].rubric
            worth, members = stakes(rubric.criteria, grading.rules), axes_of(rubric.criteria)
        losses = [_losses(sample, worth) for sample in samples]
        for axis, indexes in members.items():
            if best := math.fsum(worth[index].best for index in indexes):
                axes[axis].add([1 - math.fsum(lost[index] for index in indexes) / best for lost in losses])
        losses = [_with_forfeit(sample, lost, grading.rules) for sample, lost in zip(samples, losses, strict=True)]
        for index in worth:
            row = samples[0].rubric.rows[index]
            total = totals.setdefault(row.identity, _Totals(row))
            total.rollouts += len(samples)
            total.credits.append(fmean(sample.credits[index] for sample in samples))
            total.lost += fmean(lost[index] for lost in losses)
    criteria = (
        CriterionResult.of(
            t.row, number=t.row.position, rollouts=t.rollouts, met=fmean(t.credits), lost=t.lost / scenarios
        )
        for t in totals.values()
    )
    return CriteriaReport(
        grading=grading.pk,
        **asdict(grading.rules),
        axes=_axes(axes, grading),
        criteria=sorted(criteria, key=lambda each: (-each.lost, each.number))[:MAX_ROWS],
        worst_of_k=_worst_of_k(grading),
        fewest_samples=min(sizes, default=0),
        **grading.verdicts.filter(source="model", reviewer="").aggregate(
            judged=Count("id"),
            reused=Count("id", filter=Q(reused=True)),
            split=Count("id", filter=Q(disagreement__gt=0)),
        ),
    )


def _losses(sample: RolloutCredits, worth: dict[int, Stake]) -> dict[int, float]:
    """By criterion index, how much of one rollout's score each criterion cost."""
    return {i: stake.risk * (1 - goodness(sample.rubric.criteria[i], sample.credits[i])) for i, stake in worth.items()}


def _with_forfeit(sample: RolloutCredits, lost: dict[int, float], rules: Rules) -> dict[int, float]:
    """The losses, with the points that the other criteria earned shared among the must-passes that forfeited them."""
    if not (unmet := unmet_musts(criteria := sample.rubric.criteria, sample.credits)):
        return lost
    earned = rubric_score([replace(each, must_pass=False) for each in criteria], sample.credits, rules)
    return lost | {index: lost[index] + max(earned, 0.0) / len(unmet) for index in unmet}


def _axes(tallies: dict[str, Tally], grading: Grading) -> list[AxisScore]:
    commonest = sorted(tallies.items(), key=lambda item: -len(item[1].means))[:MAX_ROWS]
    return [
        AxisScore(axis=name, scenarios=len(tally.means), score=Score.of(grading.reported(tally.estimate())))
        for name, tally in sorted(commonest)
    ]


def _worst_of_k(grading: Grading) -> dict[str, float]:
    scores = grading.scores.exclude(value=None).order_by("rollout__row").values_list("rollout__row", "value")
    curve = worst_of_k([value or 0.0 for _, value in found] for _, found in groupby(scores.iterator(), lambda s: s[0]))
    return {k: min(max(value, 0.0), 1.0) if grading.clips_means else value for k, value in curve.items()}
