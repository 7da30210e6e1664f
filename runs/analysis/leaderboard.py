"""Several runs together: which can be told apart, and what their scores cost."""

import json
from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np

from evalhub.display import strategy_name
from evalhub.engine.core.errors import InputError
from evalhub.engine.stats.flips import holm, sign_flip
from evalhub.engine.stats.gate import ROUNDING
from evalhub.engine.stats.paired import LEVEL, cluster_sums
from evalhub.engine.stats.tradeoffs import budget_curve, pareto
from evalhub.operations.analysis import LeaderboardRequest
from runs.analysis.arrays import Array, clusters_of, means_by
from runs.analysis.pairing import Side, Tasks, caveats, grading_method, pair_up, sides, tasks_of
from runs.analysis.scaling import scaling
from runs.analysis.tags import tag_scores
from runs.models import Run
from runs.results.cache import cached
from runs.results.filters import MEASURES
from runs.results.links import compare_url
from runs.results.lookup import find_runs
from runs.results.rollouts import pass_mark

MAX_TAGS = 24
DRAWS = 10_000
"""Fewer than for one comparison, since every pair of runs needs them."""
DIFFICULTIES = 5
LEAST_SHARED = 0.98
"""Two means are set against each other only if this share of each one's scenarios is in the other too."""
_SWEPT = (
    "reasoning_effort",
    "thinking_budget",
    "reasoning_tokens",
    "max_tokens",
    "temperature",
)
Entry = dict[str, Any]


def leaderboard(request: LeaderboardRequest) -> dict[str, Any]:
    runs = find_runs(request.run)
    board = cached(("leaderboard", request.spend, *request.grading), runs, lambda: _leaderboard(runs, request))
    return board | {"cheapest": _cheapest([entry for entry in board["runs"] if entry["comparable"]], request.within)}


def _leaderboard(runs: list[Run], request: LeaderboardRequest) -> dict[str, Any]:
    everyone = sides(runs, request.grading)
    everyone.sort(key=lambda side: (side.summary["score"]["mean"] is None, -(side.summary["score"]["mean"] or 0)))
    tasks = {side.run.pk: own for side, own in zip(everyone, tasks_of(everyone), strict=True)}
    entries = {side.run.pk: _entry(side, [other.run for other in everyone]) for side in everyone}
    shared = _rank(entries, tasks)
    unpaired, comparable = any(share < 1 for share in shared.values()), _comparable(entries, shared)
    for id_, entry in entries.items():
        entry["comparable"] = id_ in comparable
    if unpaired:  # a mean over other scenarios may be higher though the run was beaten
        entries = dict(sorted(entries.items(), key=lambda item: item[1]["rank"] or len(tasks) + 1))
    scored = {id_: entry for id_, entry in entries.items() if entry["comparable"]}
    for side, own, bands in zip(everyone, tasks.values(), _difficulties(list(tasks.values())), strict=True):
        entries[side.run.pk] |= {
            "budget_curves": {name: _curve(side, own.scored, name) for name in MEASURES},
            "tags": {row.pop("tag"): row for row in tag_scores(own.results, side.grading)},
            "effort": _effort(own, bands),
        }
    sizes = Counter[str]()
    for entry in entries.values():
        sizes.update({tag: row["scenarios"] for tag, row in entry["tags"].items()})
    warnings = [f"Run {id_} is {entry['status']}." for id_, entry in entries.items() if entry["status"] != "completed"]
    if unpaired:
        warnings.append(
            "Not all were scored on the same scenarios. Each score is its run's own; ranks use shared ones."
        )
    if apart := [str(id_) for id_, entry in entries.items() if entry["scored_scenarios"] and not entry["comparable"]]:
        warnings.append(
            f"Scored on other scenarios than run {comparable[0]}, and so on no frontier and never the cheapest: "
            f"run{'s' * (len(apart) > 1)} {', '.join(apart)}."
        )
    warnings += caveats(everyone)
    methods = [grading_method(side.grading) for side in everyone if side.grading]
    if any(method != methods[0] for method in methods):
        warnings.append("They were graded in different ways, and that may be a part of the differences.")
    return {
        "runs": list(entries.values()),
        "frontiers": {
            name: pareto(
                {id_: (e["each"][name], e["score"]["mean"]) for id_, e in scored.items() if e["each"][name] is not None}
            )
            for name in MEASURES
        },
        "scaling": scaling(everyone, request.spend),
        "tags": sorted(tag for tag, _ in sizes.most_common(MAX_TAGS)),
        "url": compare_url(list(entries)) + "".join(f"&grading={id_}" for id_ in request.grading),
        "warnings": warnings,
    }


def _entry(side: Side, runs: list[Run]) -> Entry:
    summary = side.summary
    return {
        **{name: summary[name] for name in ("reference_free", "id", "name", "grading", "model", "status", "score")},
        **{name: summary[name] for name in ("scored_scenarios", "each", "covers")},
        "url": summary["url"] + f"?grading={summary['grading']}" * (summary["grading"] != side.run.grading_id),
        "setting": _setting(side.run, runs),
    }


def _setting(run: Run, runs: list[Run]) -> str:
    """What tells it from the other runs of its model."""
    own, siblings = json.loads(run.settings), [json.loads(other.settings) for other in runs if other.model == run.model]
    varied = [name for name in _SWEPT if own.get(name) is not None and any(s.get(name) != own[name] for s in siblings)]
    said = [f"{name.replace('_', ' ').removeprefix('reasoning ')} {own[name]}" for name in varied]
    if not run.source and any(other.get("attempts") for other in siblings):
        said.append(f"{strategy_name(own)} {own.get('attempts') or ''}".strip())
    return ", ".join(said)


def _curve(side: Side, scored: Array, name: str) -> list[tuple[float, float]] | None:
    if not len(scored) or np.isnan(scored[name]).any() or side.summary["cached_calls"]:
        return None
    passing = np.sort(scored[name][scored["score"] >= pass_mark(side.grading)])
    kind = int if name == "tokens" else float
    return [(kind(budget), share) for budget, share in budget_curve(passing, len(scored))]


def _rank(entries: dict[int, Entry], tasks: dict[int, Tasks]) -> dict[frozenset[int], float]:
    """A run's rank is one more than the number that beat it.

    Returns, for every two with scores, the share of the larger one's scored scenarios that both have.
    """
    tests, shared = {}, {}
    scored = [id_ for id_, entry in entries.items() if entry["score"]["mean"] is not None]
    for a, b in combinations(scored, 2):
        pairing = pair_up(tasks[a], tasks[b])
        differences, clusters = pairing.differences, clusters_of(pairing.clusters)
        # Counted after pairing, which may pool repeats of one task.
        most = max(np.count_nonzero(~np.isnan(own.means)) for own in (pairing.base, pairing.candidate))
        shared[frozenset((a, b))] = len(differences) / max(int(most), 1)
        if len(differences):
            units = cluster_sums(differences.tolist(), clusters) if clusters else differences
            tests[(b, a) if differences.sum() > 0 else (a, b)] = sign_flip(units, DRAWS).p_value
    adjusted = dict(zip(tests, holm(list(tests.values())), strict=True))
    for id_, entry in entries.items():
        beaten_by = [winner for (winner, loser), p in adjusted.items() if loser == id_ and p < LEVEL]
        is_comparable = len(scored) == 1 or any(id_ in pair for pair in adjusted)
        entry["rank"] = len(beaten_by) + 1 if id_ in scored and is_comparable else None
        entry["tied_with"] = [
            other for pair, p in adjusted.items() if id_ in pair and p >= LEVEL for other in pair if other != id_
        ]
    return shared


def _comparable(entries: dict[int, Entry], shared: dict[frozenset[int], float]) -> list[int]:
    """The run with the most scored scenarios, and then those that were scored on the same."""
    scored = [id_ for id_, entry in entries.items() if entry["score"]["mean"] is not None]
    groups = [[a, *(b for b in scored if b != a and shared[frozenset((a, b))] >= LEAST_SHARED)] for a in scored]
    return max(groups, key=lambda group: (entries[group[0]]["scored_scenarios"], len(group)), default=[])


def _difficulties(everyone: list[Tasks]) -> list[Array]:
    """For each, its tasks' bands. A scenario's difficulty is one less its mean score over these runs."""
    keys, means = np.concatenate([tasks.rows["key"] for tasks in everyone]), np.concatenate([t.means for t in everyone])
    distinct, places = np.unique(keys, return_inverse=True)
    overall = means_by(places[~np.isnan(means)], means[~np.isnan(means)], len(distinct))
    bands = ((1 - np.nan_to_num(overall)) * DIFFICULTIES + ROUNDING).clip(0, DIFFICULTIES - 1).astype(int)
    return np.split(bands[places], np.cumsum([len(tasks.rows) for tasks in everyone])[:-1])


def _effort(tasks: Tasks, bands: Array) -> list[dict[str, float]]:
    counted = ~np.isnan(tokens := tasks.scored["output_tokens"])
    of_task = means_by(tasks.owners[counted], tokens[counted], len(bands))
    bands, of_task = bands[~np.isnan(of_task)], of_task[~np.isnan(of_task)]
    sizes, means = np.bincount(bands).tolist(), means_by(bands, of_task, DIFFICULTIES).tolist()
    return [
        {"difficulty": (n + 0.5) / DIFFICULTIES, "scenarios": size, "output_tokens": means[n]}
        for n, size in enumerate(sizes)
        if size
    ]


def _cheapest(scored: list[Entry], within: float) -> dict[str, Any]:
    if within >= 1 and scored and all(0 <= entry["score"]["mean"] <= 1 for entry in scored):
        raise InputError(f"Every run is within {within * 100:g} points of the best. Two points is 0.02, or 2%.")
    best = max((entry["score"]["mean"] for entry in scored), default=0)
    near = [entry for entry in scored if entry["score"]["mean"] >= best - within - ROUNDING]
    priced = [entry for entry in near if entry["each"]["cost"] is not None]
    return {
        "within": within,
        "run": min(priced, key=lambda entry: entry["each"]["cost"])["id"] if priced else None,
        "unpriced": [entry["id"] for entry in near if entry["each"]["cost"] is None],
    }
