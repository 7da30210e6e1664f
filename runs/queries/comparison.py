"""Two runs, paired on the scenarios that both have scored."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from heapq import nlargest
from typing import Any, NamedTuple

from evalhub.engine.core.text import plural
from evalhub.engine.stats.flips import TIE, holm
from evalhub.engine.stats.paired import LEVEL, Paired, paired
from runs.models import Status
from runs.queries.figures import FEW_CLUSTERS, few_clusters
from runs.queries.kept import kept
from runs.queries.pairing import Side, Task, caveats, grading_method, pair_up, sides, tasks_of
from runs.queries.summary import find_run
from runs.requests import ComparisonRequest

MAX_SLICES = 100
MAX_FLIPPED = 100


class Comparison(NamedTuple):
    result: Paired
    fields: dict[str, Any]
    """The document that the CLI prints and the API returns."""


def compare_runs(request: ComparisonRequest) -> dict[str, Any]:
    return compare(*sides([find_run(request.base), find_run(request.candidate)], request.grading)).fields


class _Found(NamedTuple):
    result: Paired
    means: list[float | None]
    left_out: dict[str, int]
    slices: list[dict[str, Any]]
    flipped: list[dict[str, Any]]
    changed_targets: int


def compare(base: Side, candidate: Side) -> Comparison:
    both = (base, candidate)
    name = ("comparison", *(side.grading and side.grading.pk for side in both))
    found = kept(name, [side.run for side in both], lambda: _compare(base, candidate))
    fields = asdict(found.result) | {
        "base": _about(base) | {"mean": found.means[0]},
        "candidate": _about(candidate) | {"mean": found.means[1]},
        "left_out": found.left_out,
        "slices": found.slices,
        "flipped": found.flipped,
        "warnings": _warnings(base, candidate, found),
    }
    return Comparison(found.result, fields)


def _compare(base: Side, candidate: Side) -> _Found:
    pairs, left_out = pair_up(*tasks_of([base, candidate]))
    means = [math.fsum(pair[side].mean for pair in pairs) / len(pairs) if pairs else None for side in (0, 1)]
    changed = sum(a.target != b.target and bool(a.target and b.target) for a, b in pairs)
    return _Found(_paired(pairs), means, left_out, _slices(pairs), _flipped(pairs), changed)


def _flipped(pairs: Sequence[tuple[Task, Task]]) -> list[dict[str, Any]]:
    """The largest changes, worse first, each with the two rollouts that show it best."""
    largest = nlargest(MAX_FLIPPED, pairs, key=lambda pair: abs(pair[1].mean - pair[0].mean))
    changed = [(a, b) for a, b in largest if abs(b.mean - a.mean) > TIE]
    flips = []
    for a, b in sorted(changed, key=lambda pair: pair[1].mean - pair[0].mean):
        before, after = (min, max) if b.mean > a.mean else (max, min)
        shown = {
            "base_rollout": a.rollouts[a.scores.index(before(a.scores))],
            "candidate_rollout": b.rollouts[b.scores.index(after(b.scores))],
        }
        flips.append({"scenario": b.name, "input": b.prompt, "base": a.mean, "candidate": b.mean, **shown})
    return flips


def _paired(pairs: Sequence[tuple[Task, Task]]) -> Paired:
    clusters = [b.cluster or a.cluster or None for a, b in pairs]
    return paired(
        [b.mean - a.mean for a, b in pairs],
        # With one cluster, the question is about that cluster alone, and its scenarios are the units.
        clusters if len(set(clusters)) > 1 else None,
        pass_fail={score for pair in pairs for task in pair for score in task.scores} <= {0, 1},
    )


def _about(side: Side) -> dict[str, Any]:
    return {name: side.summary[name] for name in ("id", "name", "model", "url", "grading", "grader")}


def _slices(pairs: Sequence[tuple[Task, Task]]) -> list[dict[str, Any]]:
    """The largest tags. One that every scenario has would only repeat the whole."""
    by_tag = defaultdict(list)
    for a, b in pairs:
        for tag in dict.fromkeys([*b.tags, *a.tags]):
            by_tag[tag].append((a, b))
    tags = sorted((tag for tag in by_tag if 1 < len(by_tag[tag]) < len(pairs)), key=lambda t: (-len(by_tag[t]), t))
    results = {tag: _paired(by_tag[tag]) for tag in tags[:MAX_SLICES]}
    adjusted = holm([result.p_value or 0.0 for result in results.values()])
    shown = ("pairs", "difference", "stderr", "low", "high", "p_value", "better", "worse")
    return [
        {"tag": tag, **{name: getattr(result, name) for name in shown}, "adjusted_p_value": p_value}
        for (tag, result), p_value in zip(results.items(), adjusted, strict=True)
    ]


def _warnings(base: Side, candidate: Side, found: _Found) -> list[str]:
    result, left_out, warnings = found.result, found.left_out, []
    for side in (base, candidate):
        if side.summary["status"] != Status.COMPLETED:
            warnings.append(f"Run {side.run.pk} is {side.summary['status']}, so its results may be incomplete.")
        if not side.summary["scored"]:
            warnings.append(f"Run {side.run.pk} has no scores.")
    warnings += caveats([base, candidate])
    if base.grading and candidate.grading and grading_method(base.grading) != grading_method(candidate.grading):
        how = f"{base.grading}, and {candidate.grading}" if str(base.grading) != str(candidate.grading) else "options"
        warnings.append(f"The runs were graded in different ways ({how}), and that may be a part of the difference.")
    if total := sum(left_out.values()):
        warnings.append(
            f"Left out: {plural(total, 'scenario')} ({left_out['base_only']:,} only in the base, "
            f"{left_out['candidate_only']:,} only in the candidate, {left_out['unscored']:,} not scored in both)."
        )
    if changed := found.changed_targets:
        warnings.append(f"The target differs in {plural(changed, 'pair')}. Do the ids name the same tasks in both?")
    if result.clusters and result.clusters < FEW_CLUSTERS:
        warnings.append(few_clusters(result.clusters))
    if result.clustered_p_value is not None and (result.p_value or 0) < LEVEL <= result.clustered_p_value:
        warnings.append(f"With whole clusters as the units, p is {result.clustered_p_value:.2g}: it may be chance.")
    if result.low is not None and result.low == result.high:
        warnings.append("Every pair differs by the same amount, so the interval has no width. Others might not.")
    return warnings
