"""A training job, as the CLI prints it, the API returns it and its page draws it."""

from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from django.db.models import Count, QuerySet

from runs.analysis.comparison import compare
from runs.analysis.pairing import sides
from runs.models import ACTIVE, Rollout, Run, Status, Training, TrainingRole
from runs.results.audit_verdicts import standing, suspect
from runs.results.lookup import find_runs
from runs.results.summary import summarise
from runs.training.evaluation import settings_of, spent_on

WAITING = 'It waits for a worker on the gpu queue that has the "train" extra.'
CURVES = ("reward", "score", "tokens", "silent", "loss", "grad_norm", "entropy", "kl")
MOSTLY = 0.9
_COMPARED = ("pairs", "difference", "low", "high", "p_value", "better", "worse", "covers")


def training_fields(training: Training) -> dict[str, Any]:
    settings = settings_of(training)
    is_waiting = training.status == Status.QUEUED and not training.worker
    return {
        "id": training.pk,
        "name": training.name,
        "url": training.get_absolute_url(),
        "status": training.status,
        "reason": training.reason or (WAITING if is_waiting else None),
        "in_flight": bool(training.worker),
        "suite": str(training.suite),
        "model": training.model,
        "recipe": settings.recipe,
        "step": training.step,
        "steps": settings.steps,
        "held_out": training.held_out,
        "reward": [{"name": part["name"], "weight": part["weight"]} for part in training.parts],
        "checkpoints": training.checkpoints,
        "budget_usd": training.budget_usd,
        "spent_usd": spent_on(training) or None,
        "created_at": training.created_at.isoformat(timespec="seconds"),
        "warnings": training.notes,
    }


def training_report(training: Training) -> dict[str, Any]:
    settings, points = settings_of(training).model_dump(exclude_defaults=True), points_of(training)
    return training_fields(training) | {
        "settings": settings,
        "warnings": training.notes + _doubts(points),
        "points": points,
        "evaluations": evaluations_of(training),
    }


def points_of(training: Training) -> list[dict[str, Any]]:
    links = training.runs.exclude(role=TrainingRole.EVALUATION).filter(run__draft_of=None)
    found = standing(suspect()).filter(grading__run__in=links.values("run")).values_list("grading__run")
    flagged = Counter(dict(found.annotate(rollouts=Count("rollout", distinct=True))))
    hinted = {each.step: each for each in links.filter(role=TrainingRole.HINTED)}
    return [
        {
            "step": link.step,
            "run": link.run_id,
            "url": Run(pk=link.run_id).get_absolute_url(),
            **{name: link.figures.get(name) for name in ("rollouts", "unscored", *CURVES)},
            "findings": flagged[link.run_id],
            "hinted_run": (apart := hinted.get(link.step)) and apart.run_id,
            "hinted_reward": apart and apart.figures["reward"],
        }
        for link in links.filter(role=TrainingRole.STEP).order_by("step")
    ]


def _trained_keys(training: Training) -> QuerySet[Rollout, Any]:
    """Of what it has drawn, and what the trainings that made its base drew."""
    lineage, made = [training.pk], {str(each.folder): each for each in Training.objects.only("token", "model_spec")}
    while (maker := made.get(str(Path(training.model_spec["model"]).parent))) and maker.pk not in lineage:
        lineage.append((training := maker).pk)
    drawn = Rollout.objects.filter(run__training__training__in=lineage, run__training__role=TrainingRole.STEP)
    return drawn.values("row__key")


def _doubts(points: list[dict[str, Any]]) -> list[str]:
    unscored, rollouts = (sum(point[name] for point in points) for name in ("unscored", "rollouts"))
    doubts = [f"{unscored:,} of {rollouts:,} samples had no reward. Their steps' runs say why."] * bool(unscored)
    if points and fmean(point["silent"] for point in points) >= MOSTLY:
        doubts.append("Nearly every group had equal rewards, so there was little to learn from.")
    return doubts


def evaluations_of(training: Training) -> list[dict[str, Any]]:
    """Each checkpoint that was run on a suite, beside its base."""
    links = training.runs.filter(role=TrainingRole.EVALUATION, run__draft_of=None).order_by("id")
    runs = {run.pk: run for run in find_runs([link.run_id for link in links])}
    latest = {(runs[link.run_id].suite_id, link.step): runs[link.run_id] for link in links}
    rows, trained = [], _trained_keys(training)
    for (suite, step), run in latest.items():
        if step and (base := latest.get((suite, 0))):
            statuses = [each.status for each in (base, run) if each.status != Status.COMPLETED]
            found = None if statuses else compare(*sides([base, run], []))
            compared = dict(found[0], p_value=found[1].decisive_p_value) if found else {}
            rows.append(
                {
                    "suite": str(run.suite),
                    "is_held_out": bool(training.held_out) and suite == training.evaluate_on[0],
                    "is_trained_on": run.suite.rows.filter(key__in=trained).exists(),
                    "step": step,
                    "status": next((each for each in statuses if each in ACTIVE), (*statuses, Status.COMPLETED)[0]),
                    "base": {"run": base.pk, "score": summarise(base).score.model_dump()},
                    "checkpoint": {"run": run.pk, "score": summarise(run).score.model_dump()},
                    **{name: compared.get(name) for name in _COMPARED},
                }
            )
    return rows
