"""Which scenario of one run is which of another."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from evalhub.engine.core.errors import ConflictError, NotFoundError
from runs.models import Grading, Run, Score, SuiteRow
from runs.queries.summary import Summary, summarise
from runs.queries.tags import tags_at


@dataclass(slots=True)
class Task:
    """A scenario in one run. Rows with one key count as one."""

    name: str
    content: int
    prompt: str
    target: str
    cluster: str
    tags: Sequence[str]
    scores: list[float] = field(default_factory=list)
    rollouts: list[int] = field(default_factory=list)
    """One for each score."""

    @property
    def mean(self) -> float:
        return math.fsum(self.scores) / len(self.scores)


class Side(NamedTuple):
    run: Run
    grading: Grading | None
    summary: Summary


class Pairing(NamedTuple):
    scored: list[tuple[Task, Task]]
    left_out: dict[str, int]


def sides(runs: Sequence[Run], grading_ids: Iterable[int]) -> list[Side]:
    """Each run under the grading that is named for it, or else its primary one. Two of one run go in order."""
    chosen: list[Grading | None] = [None] * len(runs)
    for grading_id in grading_ids:
        grading = Grading.objects.filter(pk=grading_id).first()
        free = [i for i, run in enumerate(runs) if grading and grading.run_id == run.pk and chosen[i] is None]
        if not free:
            names = " or ".join(dict.fromkeys(str(run.pk) for run in runs))
            raise NotFoundError(f"Grading {grading_id} is not one of run {names}, or that run has one named already.")
        if grading and grading.purpose:
            raise ConflictError(f"Grading {grading_id} is a part of an audit, and no score. To gate on it: --fail-on")
        chosen[free[0]] = grading
    return [Side(run, named or run.grading, summarise(run, named)) for run, named in zip(runs, chosen, strict=True)]


def caveats(everyone: Sequence[Side]) -> list[str]:
    """What keeps some of their scores from being read as the others are."""
    said = {
        "reference_free": "The scores are reference-free",
        "uses_feedback": "The strategy used the grader's feedback",
    }
    marked = {name: [str(side.run.pk) for side in everyone if side.summary[name]] for name in said}
    return [f"{said[name]} in run{'s' * (len(ids) > 1)} {', '.join(ids)}." for name, ids in marked.items() if ids]


def grading_method(grading: Grading) -> list[Any]:
    criteria = grading.rubric.as_values() if grading.rubric else None
    return [
        grading.scorer,
        grading.grader,
        grading.settings.get("grader_options") or {},
        grading.judge,
        criteria,
        grading.rules,
        grading.ranks,
    ]


def tasks_of(everyone: Sequence[Side]) -> list[dict[str, Task]]:
    """Each side's tasks by key, in two queries however many sides there are."""
    tasks: list[dict[str, Task]] = [{} for _ in everyone]
    of_suite, of_grading = defaultdict(list), defaultdict(list)
    for side, own in zip(everyone, tasks, strict=True):
        of_suite[side.run.suite_id].append((side.run.reach, own))
        of_grading[side.grading.pk if side.grading else 0].append(own)
    rows = SuiteRow.objects.filter(suite__in=of_suite, position__lte=max(side.run.reach for side in everyone))
    columns = ("name", "scenario", "scenario__preview", "scenario__target_preview", "cluster", tags_at("tags"))
    listed = rows.order_by("suite", "position").values_list("suite", "position", "key", *columns)
    for suite, position, key, *about in listed.iterator():
        for count, own in of_suite[suite]:
            if position <= count and key not in own:
                own[key] = Task(*about)
    scores = Score.objects.filter(grading__in=of_grading, rollout__parent=None)
    for grading, key, value, rollout in scores.values_list(
        "grading", "rollout__row__key", "value", "rollout"
    ).iterator():
        for own in of_grading[grading]:
            if key in own and value is not None:  # a live run may have grown since its rows were read
                own[key].scores.append(value)
                own[key].rollouts.append(rollout)
    return [
        {key: task for key, task in own.items() if task.scores} if side.run.is_training_step else own
        for side, own in zip(everyone, tasks, strict=True)
    ]


def pair_up(before: dict[str, Task], after: dict[str, Task]) -> Pairing:
    """By key, and then by content, so that one tool's log pairs with another's, or with a run made here.

    Content that a scenario paired by key has too is no guide: such tasks differ in something that they do not show.
    """
    keyed = before.keys() & after.keys()
    left, right = ({t.content for key, t in side.items() if key not in keyed and t.prompt} for side in (before, after))
    usable = (left & right) - {side[key].content for key in keyed for side in (before, after)}
    before, after = _pooled(before, usable), _pooled(after, usable)
    shared = [(task, after[key]) for key, task in before.items() if key in after]
    scored = [(a, b) for a, b in shared if a.scores and b.scores]
    counts = (len(before) - len(shared), len(after) - len(shared), len(shared) - len(scored))
    return Pairing(scored, dict(zip(("base_only", "candidate_only", "unscored"), counts, strict=True)))


def _pooled(tasks: dict[str, Task], contents: set[int]) -> dict[str, Task]:
    pooled: dict[str, Task] = {}
    for key, task in tasks.items():
        if task.content not in contents:
            pooled[key] = task
            continue
        whole = pooled.setdefault(str(task.content), replace(task, scores=[], rollouts=[]))
        whole.scores += task.scores
        whole.rollouts += task.rollouts
    return pooled
