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
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.training.advantages import teaches
from evalhub.engine.training.samples import NOT_WRITTEN, Group, Sample
from rubrics.queries import Loaded
from runs.db import bulk
from runs.db.columns import (
    EVENT_COLUMNS,
    RESULT_COLUMNS,
    SCORE_COLUMNS,
    VERDICT_COLUMNS,
    event_values,
    result_values,
    verdict_values,
)
from runs.jobs.finished import finished_grading, finished_stage
from runs.models import (
    Grading,
    Rollout,
    Run,
    Score,
    Status,
    Training,
    TrainingRole,
    TrainingRun,
    Verdict,
)
from runs.models.gradings import REFERENCE_FREE
from runs.models.runs import TRAINING
from runs.search.indexing import store_events
from runs.training.evaluation import settings_of
from runs.training.parts import grading_of
from runs.training.signal import REWARD

Rubrics = Sequence[dict[int, Loaded]]
"""For each part of the reward, by row."""


def store_step(training: Training, step: int, groups: list[Group], metrics: dict[str, float], rubrics: Rubrics) -> None:
    """Call it in a transaction. Samples that had a hint are a run of their own, and are not in the curves."""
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
        created_by=training.created_by,
        finished_at=timezone.now(),
    )
    finished_stage(run, None)
    columns = ("run_id", "row_id", "sample", "facts", "starts", *RESULT_COLUMNS)
    ids = bulk.insert_new(
        Rollout, columns, [(run.pk, row, n, dumps(s.facts()), 1, *_result(s)) for row, n, s in placed]
    )
    stored = [(id_, row, sample) for id_, (row, _, sample) in zip(ids, placed, strict=True)]
    store_events(EVENT_COLUMNS, [(id_, *event_values(event)) for id_, _, sample in stored for event in sample.events])
    done = [each for each in stored if not each[2].error]
    gradings = [_store_part(run, grading_of(part), n, done, rubrics[n]) for n, part in enumerate(training.parts)]
    rewards = finished_grading(run, Grading(scorer=REWARD, imported=True))
    errors = {id_: "A score that it is made of is not known." * (sample.reward is None) for id_, _, sample in done}
    bulk.insert(Score, SCORE_COLUMNS, ((rewards.pk, id_, sample.reward, "", errors[id_]) for id_, _, sample in done))
    run.grading = gradings[_scoring_part(training)]
    run.save(update_fields=["grading"])
    return run


def _result(sample: Sample) -> tuple[Any, ...]:
    own = Recorder()
    own.events = [event for event in sample.events if not event.actor.startswith(JUDGE)]
    last = sample.events[-1]
    times = (sample.events[0].started_at, last.started_at and last.started_at + (last.duration or 0))
    return result_values(sample.events, own.totals(), sample.stop_reason, clean_text(sample.error), times)


def _store_part(
    run: Run, grading: Grading, part: int, done: list[tuple[int, int, Sample]], rubrics: dict[int, Loaded]
) -> Grading:
    marks = [(id_, row, sample.marks[part]) for id_, row, sample in done]
    cost = sum((each.cost for _, _, marked in marks for each in marked.decisions if each.cost), Cost())
    grading.judge_spent_usd, grading.judge_cost_known = cost.known, cost.complete
    grading.imported = grading.is_reference_free  # its synthesis is not kept in a form that can be graded by again
    finished_grading(run, grading)
    verdicts = (
        (grading.pk, id_, None if d.criterion is None else rubrics[row].rows[d.criterion].pk, *verdict_values(d))
        for id_, row, marked in marks
        for d in marked.decisions
    )
    bulk.insert(Verdict, VERDICT_COLUMNS, verdicts)
    bulk.insert(
        Score, SCORE_COLUMNS, ((grading.pk, id_, m.value, m.mistake, clean_text(m.error)) for id_, _, m in marks)
    )
    return grading
