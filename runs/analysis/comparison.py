"""Compares two runs, paired on the scenarios that both have scored."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from evalhub.engine.benchmarks.sampling import POSITION
from evalhub.engine.core.text import plural
from evalhub.engine.stats.estimate import scale_of
from evalhub.engine.stats.flips import TIE, holm
from evalhub.engine.stats.paired import LEVEL, Paired, paired
from evalhub.operations.comparisons import (
    ComparedRun,
    CompareRuns,
    Comparison,
    FlippedScenario,
    TagDifference,
    UnpairedScenarios,
)
from runs.analysis.arrays import Array, clusters_of, is_partial
from runs.analysis.pairing import (
    Pairing,
    Side,
    Tasks,
    caveats,
    grading_method,
    pair_up,
    sides,
    tasks_of,
)
from runs.analysis.setup import setup_differences, unknown_setup
from runs.analysis.tags import largest_tags
from runs.jobs.caller import Caller
from runs.models import Status, SuiteRow
from runs.results.cache import cached
from runs.results.figures import FEW_CLUSTERS, few_clusters
from runs.results.lookup import find_run

MAX_FLIPPED = 100


class _Found(NamedTuple):
    """The part of a comparison that takes a pass over both runs, and is cached."""

    result: Paired
    means: list[float | None]
    left_out: UnpairedScenarios
    slices: list[TagDifference]
    flipped: list[FlippedScenario]
    changed_targets: int
    scores_are_shares: bool


class _Pairs(NamedTuple):
    differences: Array
    clusters: Array
    has_partial_credit: Array
    span: float

    def test(self, places: Array | slice = slice(None)) -> Paired:
        is_pass_fail = not self.has_partial_credit[places].any()
        return paired(self.differences[places].tolist(), clusters_of(self.clusters[places]), is_pass_fail, self.span)


def compare_runs(request: CompareRuns, caller: Caller) -> Comparison:
    return compare(*sides([find_run(request.base), find_run(request.candidate)], request.grading))[0]


def compare(base: Side, candidate: Side) -> tuple[Comparison, Paired]:
    """The comparison, and the statistics behind it, by which a gate decides."""
    both = (base, candidate)
    name = ("comparison", *(side.grading and side.grading.pk for side in both))
    found = cached(name, [side.run for side in both], lambda: _compare(base, candidate))
    setup, unknown = setup_differences(base, candidate), unknown_setup([base.run, candidate.run])
    comparison = Comparison.of(
        found.result,
        setup=setup,
        setup_note=unknown if setup else " ".join(filter(None, ["Nothing differs in their set-up.", unknown])),
        base=ComparedRun.of(base.summary, run_mean=base.summary.score.mean, mean=found.means[0]),
        candidate=ComparedRun.of(candidate.summary, run_mean=candidate.summary.score.mean, mean=found.means[1]),
        covers=_covers(base, candidate, found),
        scores_are_shares=found.scores_are_shares,
        protocol_differences=base.summary.protocol_differences(candidate.summary),
        left_out=found.left_out,
        slices=found.slices,
        flipped=found.flipped,
        warnings=_warnings(base, candidate, found),
    )
    return comparison, found.result


def _compare(base: Side, candidate: Side) -> _Found:
    pairing = pair_up(*tasks_of([base, candidate]))
    both = ((pairing.base, pairing.left), (pairing.candidate, pairing.right))
    before, after = (tasks.rows.take(places) for tasks, places in both)
    scores = np.concatenate([tasks.scored["score"] for tasks, _ in both])
    least, most = scale_of([float(scores.min(initial=0)), float(scores.max(initial=0))])
    is_partial_pair = np.logical_or(*(_has_partial_credit(tasks)[places] for tasks, places in both))
    pairs = _Pairs(pairing.differences, pairing.clusters, is_partial_pair, most - least)
    means = [float(tasks.means[places].mean()) if len(places) else None for tasks, places in both]
    changed = int(((before["target"] != after["target"]) & (before["target"] != 0) & (after["target"] != 0)).sum())
    slices = _slices(pairs, *_joint_tags(pairing, before["tags"], after["tags"]))
    are_shares = (least, most) == (0, 1)
    return _Found(pairs.test(), means, pairing.left_out, slices, _flipped(pairing), changed, are_shares)


def _has_partial_credit(tasks: Tasks) -> Array:
    return np.bincount(tasks.owners, is_partial(tasks.scored["score"]), len(tasks.rows)) > 0


def _flipped(pairing: Pairing) -> list[FlippedScenario]:
    """The largest changes, worse first, each with the two rollouts that show it best."""
    base, candidate, differences = pairing.base, pairing.candidate, pairing.differences
    sizes = np.abs(differences)
    large = np.flatnonzero((sizes > TIE) & (sizes >= np.sort(sizes)[-MAX_FLIPPED:][:1]))
    large = large[np.argsort(-sizes[large], kind="stable")[:MAX_FLIPPED]]
    large = large[np.argsort(differences[large], kind="stable")]
    left, right = pairing.left[large].tolist(), pairing.right[large].tolist()
    earlier, later, ids = _scores_of(base, left), _scores_of(candidate, right), candidate.rows["id"][right].tolist()
    rows = SuiteRow.objects.filter(pk__in=ids).values_list("id", "name", "scenario__preview")
    about, flips = {id_: (name, prompt) for id_, name, prompt in rows}, []
    for a, b, id_ in zip(left, right, ids, strict=True):
        if id_ not in about:  # a late span may have moved a live trace to another row
            continue
        before, after = (min, max) if candidate.means[b] > base.means[a] else (max, min)
        flips.append(
            FlippedScenario(
                scenario=about[id_][0],
                input=about[id_][1],
                base=base.means[a],
                candidate=candidate.means[b],
                base_rollout=before(earlier[a], key=earlier[a].__getitem__),
                candidate_rollout=after(later[b], key=later[b].__getitem__),
            )
        )
    return flips


def _scores_of(tasks: Tasks, places: list[int]) -> dict[int, dict[int, float]]:
    """The scores of these tasks' rollouts, by the task's index and then by the rollout's id."""
    wanted, scores = np.flatnonzero(np.isin(tasks.owners, places)), defaultdict[int, dict[int, float]](dict)
    for place, (id_, score) in zip(
        tasks.owners[wanted].tolist(), tasks.scored[wanted][["id", "score"]].tolist(), strict=True
    ):
        scores[place][id_] = score
    return scores


def _covers(base: Side, candidate: Side, found: _Found) -> str | None:
    """What part the pairs are, as words that can follow "over". None if neither run nor its suite has more."""
    if not (pairs := found.result.pairs):
        return None
    if left_out := found.left_out.total:
        return f"{pairs:,} of the two runs' {plural(pairs + left_out, 'scenario')}"
    larger = max(base.summary, candidate.summary, key=lambda summary: summary.suite_scenarios - summary.scenarios)
    if larger.scenarios < larger.suite_scenarios:
        return f"{pairs:,} of the suite's {plural(larger.suite_scenarios, 'scenario')}"
    return None


def _joint_tags(pairing: Pairing, before: Array, after: Array) -> tuple[list[list[str]], Array]:
    """A pair has the tags of both its scenarios. Returns the distinct lists, and each pair's index in them."""
    first, second = pairing.base.results.tags, pairing.candidate.results.tags
    distinct, places = np.unique(before.astype(int) * len(second) + after, return_inverse=True)
    both = (first[each // len(second)] + second[each % len(second)] for each in distinct.tolist())
    # A pair's options may stand in several orders, so the right one's letter is no tag of the pair.
    return [[tag for tag in tags if not tag.startswith(POSITION)] for tags in both], places


def _slices(pairs: _Pairs, lists: list[list[str]], of_pair: Array) -> list[TagDifference]:
    """The difference on each of the largest tags, but for one that every pair has, which would repeat the whole."""
    results = {tag: pairs.test(places) for tag, places in largest_tags(lists, of_pair, 2, len(of_pair) - 1)}
    adjusted = holm([result.decisive_p_value or 0.0 for result in results.values()])
    return [
        TagDifference.of(result, tag=tag, adjusted_p_value=p_value)
        for (tag, result), p_value in zip(results.items(), adjusted, strict=True)
    ]


def _warnings(base: Side, candidate: Side, found: _Found) -> list[str]:
    result, left_out, warnings = found.result, found.left_out, []
    if (base.run, base.grading) == (candidate.run, candidate.grading):
        warnings.append(f"Both sides are run {base.run.pk}, so nothing can differ. A name stands for its newest run.")
    if differences := base.summary.protocol_differences(candidate.summary):
        warnings.append(
            f"The runs' protocols differ in {' and '.join(differences)}, so their scores do not compare: "
            "the difference is not that of the models alone."
        )
    for side in (base, candidate):
        if side.summary.status != Status.COMPLETED:
            warnings.append(f"Run {side.run.pk} is {side.summary.status}, so its results may be incomplete.")
        if not side.summary.scored:
            warnings.append(f"Run {side.run.pk} has no scores.")
    warnings += caveats([base, candidate])
    if base.grading and candidate.grading and grading_method(base.grading) != grading_method(candidate.grading):
        how = f"{base.grading}, and {candidate.grading}" if str(base.grading) != str(candidate.grading) else "options"
        warnings.append(f"The runs were graded in different ways ({how}), and that may be a part of the difference.")
    if total := left_out.total:
        warnings.append(
            f"Left out: {plural(total, 'scenario')} ({left_out.base_only:,} only in the base, "
            f"{left_out.candidate_only:,} only in the candidate, {left_out.unscored:,} not scored in both)."
        )
    is_shuffled = any(side.summary.protocol and side.summary.protocol.shuffle_options for side in (base, candidate))
    if (changed := found.changed_targets) and not is_shuffled:
        warnings.append(f"The target differs in {plural(changed, 'pair')}. Do the ids name the same tasks in both?")
    if result.clusters and result.clusters < FEW_CLUSTERS:
        warnings.append(few_clusters(result.clusters))
    if result.clustered_p_value is not None and (result.p_value or 0) < LEVEL <= result.clustered_p_value:
        warnings.append("The difference shows by scenario, but not with whole clusters as the units: it may be chance.")
    return warnings
