"""A training job, as the CLI prints it, the API returns it and its page draws it."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from django.db.models import Count, QuerySet

from evalhub.accounts.scope import unscoped
from evalhub.operations.training_jobs import (
    CheckpointEvaluation,
    EvaluatedRun,
    TrainingPoint,
    TrainingReport,
    TrainingSummary,
)
from runs.analysis.comparison import compare
from runs.analysis.pairing import sides
from runs.models import ACTIVE, Rollout, Run, Status, Training, TrainingRole
from runs.results.audit_verdicts import standing, suspect
from runs.results.lookup import find_runs
from runs.results.summary import summarise
from runs.training.evaluation import settings_of, spent_on

WAITING = 'It waits for a worker on the gpu queue that has the "train" extra.'
MAX_SILENT = 0.9
"""From this share of groups with equal rewards, a job gets a warning."""
_COMPARED = {"pairs", "difference", "low", "high", "better", "worse", "covers"}


def training_summary(training: Training) -> TrainingSummary:
    settings = settings_of(training)
    is_waiting = training.status == Status.QUEUED and not training.worker
    return TrainingSummary.of(
        training,
        url=training.get_absolute_url(),
        reason=training.reason or (WAITING if is_waiting else None),
        in_flight=bool(training.worker),
        suite=str(training.suite),
        recipe=settings.recipe,
        steps=settings.steps,
        reward=training.parts,
        spent_usd=spent_on(training) or None,
        warnings=training.notes,
    )


def training_report(training: Training) -> TrainingReport:
    return TrainingReport.of(
        training_summary(training),
        settings=settings_of(training).model_dump(exclude_defaults=True),
        points=(points := points_of(training)),
        warnings=training.notes + _warnings(points),
        evaluations=list(_evaluations(training)),
    )


def points_of(training: Training) -> list[TrainingPoint]:
    links = training.runs.exclude(role=TrainingRole.EVALUATION).filter(run__draft_of=None)
    found = standing(suspect()).filter(grading__run__in=links.values("run")).values_list("grading__run")
    flagged = Counter(dict(found.annotate(rollouts=Count("rollout", distinct=True))))
    hinted = {each.step: each for each in links.filter(role=TrainingRole.HINTED)}
    return [
        TrainingPoint(
            **link.figures,
            step=link.step,
            run=link.run_id,
            url=Run(pk=link.run_id).get_absolute_url(),
            findings=flagged[link.run_id],
            hinted_run=apart.run_id if (apart := hinted.get(link.step)) else None,
            hinted_reward=apart.figures["reward"] if apart else None,
        )
        for link in links.filter(role=TrainingRole.STEP).order_by("step")
    ]


@unscoped()  # a base may be a checkpoint of another project's
def _trained_keys(training: Training) -> QuerySet[Rollout, Any]:
    """The keys of the scenarios that a job has trained on, with those of the jobs that made its base."""
    lineage, made = [training.pk], {str(each.folder): each for each in Training.objects.only("token", "model_spec")}
    while (maker := made.get(str(Path(training.model_spec["model"]).parent))) and maker.pk not in lineage:
        lineage.append((training := maker).pk)
    drawn = Rollout.objects.filter(run__training__training__in=lineage, run__training__role=TrainingRole.STEP)
    return drawn.values("row__key")


def _warnings(points: list[TrainingPoint]) -> list[str]:
    unscored, rollouts = sum(point.unscored for point in points), sum(point.rollouts for point in points)
    warnings = [f"{unscored:,} of {rollouts:,} samples had no reward. Their steps' runs say why."] * bool(unscored)
    if points and fmean(point.silent for point in points) >= MAX_SILENT:
        warnings.append("Nearly every group had equal rewards, so there was little to learn from.")
    return warnings


def _evaluations(training: Training) -> Iterator[CheckpointEvaluation]:
    """Each checkpoint that was run on a suite, beside its base."""
    links = training.runs.filter(role=TrainingRole.EVALUATION, run__draft_of=None).order_by("id")
    runs = {run.pk: run for run in find_runs([link.run_id for link in links])}
    latest = {(runs[link.run_id].suite_id, link.step): runs[link.run_id] for link in links}
    trained = _trained_keys(training)
    for (suite, step), run in latest.items():
        if step and (base := latest.get((suite, 0))):
            statuses = [each.status for each in (base, run) if each.status != Status.COMPLETED]
            yield CheckpointEvaluation(
                suite=str(run.suite),
                is_held_out=bool(training.held_out) and suite == training.evaluate_on[0],
                is_trained_on=run.suite.rows.filter(key__in=trained).exists(),
                step=step,
                status=next((each for each in statuses if each in ACTIVE), (*statuses, Status.COMPLETED)[0]),
                base=EvaluatedRun(run=base.pk, score=summarise(base).score),
                checkpoint=EvaluatedRun(run=run.pk, score=summarise(run).score),
                **{} if statuses else _paired_figures(base, run),
            )


def _paired_figures(base: Run, checkpoint: Run) -> dict[str, Any]:
    comparison, test = compare(*sides([base, checkpoint], []))
    return comparison.model_dump(include=_COMPARED) | {"p_value": test.decisive_p_value}
