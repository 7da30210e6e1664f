"""A training step's samples, as a finished run."""

import secrets
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from django.utils import timezone

from evalhub import __version__
from evalhub.engine.core.events import JUDGE
from evalhub.engine.core.text import clean_text, dumps, shorten
from evalhub.engine.core.usage import Cost
from evalhub.engine.grading.decision import Marked
from evalhub.engine.training.advantages import teaches
from evalhub.engine.training.samples import NOT_WRITTEN, Group, Sample
from rubrics.queries import LoadedVersion
from runs.db.columns import event_values, result_values, totals_of
from runs.execution.writer import NewRollout, NewScore, add_rollouts, add_scores, finished_grading, finished_stage
from runs.jobs.caller import owner_name
from runs.models import Grading, Run, Status, Training, TrainingRole, TrainingRun
from runs.models.gradings import REFERENCE_FREE
from runs.models.runs import TRAINING
from runs.training.evaluation import settings_of
from runs.training.parts import grading_of
from runs.training.signal import REWARD

Rubrics = Sequence[dict[int, LoadedVersion]]
"""For each part of the reward, the rubric of each suite row. It is empty for a part with a grader."""


def store_step(training: Training, step: int, groups: list[Group], metrics: dict[str, float], rubrics: Rubrics) -> None:
    """Store a step, in a transaction. Samples that had a hint are a run of their own, and are not in the curves."""
    plain = [(group.problem.pick.row, group.unhinted or group.samples) for group in groups]
    hinted = [(group.problem.pick.row, group.samples) for group in groups if group.unhinted]
    silent = fmean(not _teaches(group.samples) for group in groups)
    for role, own in ((TrainingRole.STEP, plain), (TrainingRole.HINTED, hinted)):
        if own:
            name = f"step {step}" + (", with hints" if role == TrainingRole.HINTED else "")
            run = _store_run(training, name, own, rubrics)
            figures = _figures(training, [sample for _, samples in own for sample in samples])
            figures |= metrics | {"silent": silent} if role == TrainingRole.STEP else {}
            TrainingRun.objects.create(training=training, run=run, role=role, step=step, figures=figures)


def _teaches(samples: list[Sample]) -> bool:
    return teaches([each.reward for each in samples]) or any(any(each.turn_advantages) for each in samples)


def _scoring_part(training: Training) -> int:
    return next((n for n, part in enumerate(training.parts) if part["grader"] not in REFERENCE_FREE), 0)


def _figures(training: Training, samples: list[Sample]) -> dict[str, Any]:
    done, part = [each for each in samples if not each.error], _scoring_part(training)
    values: dict[str, list[Any]] = {
        "reward": [each.reward for each in done],
        "score": [each.marks[part].value for each in done],
        "tokens": [sum(turn != NOT_WRITTEN for turn in each.tokens.turns) for each in done],
    }
    known = {name: [value for value in each if value is not None] for name, each in values.items()}
    counts = {"rollouts": len(samples), "unscored": len(samples) - len(known["reward"])}
    return counts | {name: fmean(each) if each else None for name, each in known.items()}


def _store_run(training: Training, name: str, groups: list[tuple[int, list[Sample]]], rubrics: Rubrics) -> Run:
    placed = [(row, number, sample) for row, samples in groups for number, sample in enumerate(samples, 1)]
    run = Run.objects.create(
        project_id=training.project_id,
        name=shorten(f"{training.name}, {name}"),
        suite=training.suite,
        model=training.model,
        model_spec={},
        settings=dumps(settings_of(training).model_dump(exclude_defaults=True)),
        scenarios=len(groups),
        size=len(placed),
        package_version=__version__,
        status=Status.COMPLETED,
        # The weights that wrote it are gone, so like another tool's run it cannot be resumed or forked.
        source={"format": TRAINING, "file": name},
        origin=secrets.token_hex(32),
        owner_name=owner_name(training.created_by),
        created_by=training.created_by,
        finished_at=timezone.now(),
    )
    finished_stage(run, None)
    ids = add_rollouts(run, [_rollout(*each) for each in placed])
    stored = [(id_, row, sample) for id_, (row, _, sample) in zip(ids, placed, strict=True)]
    done = [each for each in stored if not each[2].error]
    gradings = [_store_part(run, grading_of(part), n, done, rubrics[n]) for n, part in enumerate(training.parts)]
    rewards = finished_grading(run, Grading(scorer=REWARD, imported=True))
    add_scores([NewScore(rewards.pk, id_, _reward(sample)) for id_, _, sample in done])
    run.grading = gradings[_scoring_part(training)]
    run.save(update_fields=["grading"])
    return run


def _rollout(row: int, number: int, sample: Sample) -> NewRollout:
    totals = totals_of(event for event in sample.events if not event.actor.startswith(JUDGE))
    last = sample.events[-1]
    times = (sample.events[0].started_at, last.started_at and last.started_at + (last.duration or 0))
    result = result_values(sample.events, totals, sample.stop_reason, clean_text(sample.error), times)
    return NewRollout(row, number, result, list(map(event_values, sample.events)), starts=1, facts=sample.facts())


def _reward(sample: Sample) -> Marked:
    return Marked(sample.reward, [], error="A score that it is made of is not known." if sample.reward is None else "")


def _store_part(
    run: Run, grading: Grading, part: int, done: list[tuple[int, int, Sample]], rubrics: dict[int, LoadedVersion]
) -> Grading:
    marks = [(id_, row, sample.marks[part]) for id_, row, sample in done]
    cost = sum((each.cost for _, _, marked in marks for each in marked.decisions if each.cost), Cost())
    grading.judge_spent_usd, grading.judge_cost_known = cost.known, cost.complete
    grading.imported = grading.is_reference_free  # its synthesis is not kept in a form that can be graded by again
    finished_grading(run, grading)
    add_scores([NewScore(grading.pk, id_, marked, rubrics[row].rows if rubrics else ()) for id_, row, marked in marks])
    return grading
