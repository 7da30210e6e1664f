"""Pairs the scenarios of one run with those of another, for comparisons and leaderboards."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from evalhub.engine.core.errors import ConflictError, NotFoundError
from evalhub.operations.comparisons import UnpairedScenarios
from evalhub.operations.summaries import Summary
from runs.analysis.arrays import Array, Results, means_by, places_in, results_of
from runs.models import Grading, Run
from runs.results.summary import summarise


class Side(NamedTuple):
    """One of the runs in a comparison, under the grading that it is compared by."""

    run: Run
    grading: Grading | None
    summary: Summary


class Tasks(NamedTuple):
    """A run's scenarios, in its suite's order. Rows with one key count as one."""

    results: Results
    rows: Array
    """The first suite row of each task."""
    scored: Array
    """The rollouts that have a score."""
    owners: Array
    """For each scored rollout, the index of its task."""
    means: Array
    """Each task's mean score, or NaN where it has none."""


class Pairing(NamedTuple):
    base: Tasks
    candidate: Tasks
    left: Array
    right: Array
    """The indexes, in `base` and in `candidate`, of the tasks that both have scored."""
    left_out: UnpairedScenarios

    @property
    def differences(self) -> Array:
        return np.subtract(self.candidate.means[self.right], self.base.means[self.left])

    @property
    def clusters(self) -> Array:
        """The hash of each pair's cluster, or 0 for none."""
        before, after = self.base.rows["cluster"][self.left], self.candidate.rows["cluster"][self.right]
        return np.where(after, after, before)


def sides(runs: Sequence[Run], grading_ids: Iterable[int]) -> list[Side]:
    """Each run under the grading that is named for it, or else its primary one. A repeated run takes them in order."""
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
    """Warnings for the runs whose scores cannot be read as the others' are."""
    said = {
        "reference_free": "The scores are reference-free",
        "trial": "The rows were chosen for a trial, so the score and its differences are not the suite's",
        "uses_feedback": "The strategy used the grader's feedback",
    }
    marked = {name: [str(side.run.pk) for side in everyone if getattr(side.summary, name)] for name in said}
    said["macro"] = "Differences and ranks are over rows, while the score is a mean of subsets' means"
    marked["macro"] = [
        str(run.pk) for run, _, summary in everyone if summary.protocol and summary.protocol.average == "macro"
    ]
    return [f"{said[name]} in run{'s' * (len(ids) > 1)} {', '.join(ids)}." for name, ids in marked.items() if ids]


def grading_method(grading: Grading) -> list[Any]:
    """A value that is equal for two gradings if they grade in the same way."""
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


def tasks_of(everyone: Sequence[Side]) -> list[Tasks]:
    tasks = []
    for side, results in zip(everyone, results_of([(side.run, side.grading) for side in everyone]), strict=True):
        rows, owners = results.rows, results.scored["row"]
        if side.run.is_training_step:  # it has no scenarios but those that it drew
            used, owners = np.unique(owners, return_inverse=True)
            rows = rows[used]
        tasks.append(_grouped(results, rows, owners))
    return tasks


def _grouped(results: Results, rows: Array, owners: Array) -> Tasks:
    keys = rows["key"]
    if not np.diff(np.sort(keys)).all():
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        order = firsts.argsort()
        rows, owners = rows[firsts[order]], order.argsort()[groups[owners]]
    return Tasks(results, rows, results.scored, owners, means_by(owners, results.scored["score"], len(rows)))


def pair_up(base: Tasks, candidate: Tasks) -> Pairing:
    """Pair tasks by key and then by content, so that one tool's log pairs with another's, or with a run made here."""
    is_aligned = np.array_equal(candidate.rows["key"], base.rows["key"])
    partners = np.arange(len(base.rows)) if is_aligned else places_in(candidate.rows["key"], base.rows["key"])
    if not is_aligned and len(usable := _shared_contents(base.rows, candidate.rows, partners)):
        base, candidate = _pooled(base, usable), _pooled(candidate, usable)
        partners = places_in(candidate.rows["key"], base.rows["key"])
    shared = np.flatnonzero(partners >= 0)
    left = shared[~np.isnan(base.means[shared] + candidate.means[partners[shared]])]
    left_out = UnpairedScenarios(
        base_only=len(base.rows) - len(shared),
        candidate_only=len(candidate.rows) - len(shared),
        unscored=len(shared) - len(left),
    )
    return Pairing(base, candidate, left, partners[left], left_out)


def _shared_contents(before: Array, after: Array, partners: Array) -> Array:
    """The contents by which to pair tasks that no key pairs.

    Content that a task paired by key has too is left out: such tasks differ in something that they do not show.
    """
    keyed = (partners >= 0, np.zeros(len(after), bool))
    keyed[1][partners[keyed[0]]] = True
    both = list(zip((before, after), keyed, strict=True))
    shared = np.intersect1d(*(rows["scenario"][~is_keyed & rows["has_prompt"]] for rows, is_keyed in both))
    if not len(shared):
        return shared
    return np.setdiff1d(shared, np.concatenate([rows["scenario"][is_keyed] for rows, is_keyed in both]))


def _pooled(tasks: Tasks, contents: Array) -> Tasks:
    rows = tasks.rows.copy()
    rows["key"] = np.where(np.isin(rows["scenario"], contents), rows["scenario"], rows["key"])
    return _grouped(tasks.results, rows, tasks.owners)
