"""Ranks several runs: which can be told apart, and what their scores cost."""

import json
from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np

from evalhub.display import agent_label, strategy_name
from evalhub.engine.core.credentials import keys_hidden
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.excerpts import own_words
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.traces.loose import as_dict
from evalhub.engine.stats.gate import ROUNDING
from evalhub.operations.analysis import (
    CheapestRun,
    DifficultyBand,
    GroupScore,
    Leaderboard,
    RankedRun,
    Ranking,
    RankRuns,
)
from evalhub.operations.run_labels import label_texts
from runs.analysis.arrays import Array, means_by
from runs.analysis.pairing import Side, Tasks, caveats, grading_method, sides, tasks_of
from runs.analysis.ranks import PairTests
from runs.analysis.scaling import scaling
from runs.analysis.served_by import endpoint_names
from runs.analysis.tags import tag_scores
from runs.jobs.caller import Caller
from runs.models import Run
from runs.results.cache import cached
from runs.results.filters import MEASURES
from runs.results.links import compare_url
from runs.results.lookup import find_runs
from runs.results.rollouts import pass_mark

MAX_TAGS = 24
CURVE_POINTS = 60
DIFFICULTIES = 5
_SWEPT = ("reasoning_effort", "thinking_budget", "reasoning_tokens", "max_tokens", "temperature")


def rank_runs(request: RankRuns, caller: Caller) -> Leaderboard:
    runs = find_runs(request.run)
    labels = {run.pk: run.labels for run in runs}
    name = ("leaderboard", request.spend, *request.grading, *((run.name, *labels[run.pk].items()) for run in runs))
    ranking, is_split = cached(name, runs, lambda: _ranking(runs, request))
    return Leaderboard.of(ranking, cheapest=_cheapest(ranking.runs, request.within, is_split))


def _ranking(runs: list[Run], request: RankRuns) -> tuple[Ranking, bool]:
    """The ranking, and whether no one suite has the most of its runs."""
    everyone = sides(runs, request.grading)
    everyone.sort(key=lambda side: (side.summary.score.mean is None, -(side.summary.score.mean or 0)))
    tasks = dict(zip((side.run.pk for side in everyone), tasks_of(everyone), strict=True))
    scored = {side.run.pk: side.summary.scored_scenarios for side in everyone if side.summary.score.mean is not None}
    apart = {
        frozenset((a.run.pk, b.run.pk))
        for a, b in combinations(everyone, 2)
        if a.summary.protocol_differences(b.summary)
    }
    tests = PairTests({id_: tasks[id_] for id_ in scored}, apart)
    overlaps, completed = tests.overlaps, {side.run.pk for side in everyone if side.summary.status == "completed"}
    comparable, is_split = tests.comparable(scored, completed)
    endpoints, settings = endpoint_names(runs), {run.pk: as_dict(json.loads(run.settings)) for run in runs}
    entries = [
        RankedRun.of(
            side.summary,
            url=side.summary.url + f"?grading={side.summary.grading}" * (side.summary.grading != side.run.grading_id),
            endpoint=endpoints.get(id_),
            setting=_setting(side.run, runs, settings, endpoints.get(id_)) or _own_labels(side, everyone),
            rank=tests.standings[id_].rank,
            tied_with=tests.standings[id_].tied_with,
            tied_by_correction=tests.standings[id_].tied_by_correction,
            comparable=id_ in comparable,
            budget_curves={name: _budget_curve(side, own.scored, name) for name in MEASURES},
            tags={row.tag: GroupScore.of(row) for row in tag_scores(own.results, side.grading)},
            effort=_effort(own, bands),
        )
        for side, (id_, own), bands in zip(everyone, tasks.items(), _difficulties(list(tasks.values())), strict=True)
    ]
    if any(share < 1 for share in overlaps.values()):
        # A mean over other scenarios may be higher though the run was beaten.
        entries.sort(key=lambda entry: entry.rank or len(tasks) + 1)
    sizes = Counter[str]()
    for entry in entries:
        sizes.update({tag: row.scenarios for tag, row in entry.tags.items()})
    ranking = Ranking(
        runs=entries,
        tests=tests.count,
        frontiers={name: _frontier(entries, name) for name in MEASURES},
        scaling=scaling(everyone, request.spend),
        tags=sorted(tag for tag, _ in sizes.most_common(MAX_TAGS)),
        url=compare_url([entry.id for entry in entries]) + "".join(f"&grading={id_}" for id_ in request.grading),
        warnings=_warnings(everyone, entries, comparable, any(overlaps[pair] < 1 for pair in overlaps.keys() - apart)),
    )
    return ranking, is_split


def _warnings(everyone: list[Side], entries: list[RankedRun], comparable: list[int], is_unpaired: bool) -> list[str]:
    warnings = [f"Run {entry.id} is {entry.status}." for entry in entries if entry.status != "completed"]
    if differences := dict.fromkeys(
        each for a, b in combinations(everyone, 2) for each in a.summary.protocol_differences(b.summary)
    ):
        warnings.append(
            f"Their protocols differ in {' and '.join(differences)}. Only runs of one protocol are ranked together."
        )
    if is_unpaired:
        warnings.append(
            "Not all were scored on the same scenarios. Each score is its run's own; ranks use shared ones."
        )
    if apart := [str(entry.id) for entry in entries if entry.scored_scenarios and not entry.comparable]:
        warnings.append(
            f"Scored on other scenarios{' or by another protocol' * bool(differences)} than run {comparable[0]}, "
            f"and so on no frontier and never the cheapest: run{'s' * (len(apart) > 1)} {', '.join(apart)}."
        )
    warnings += caveats(everyone)
    methods = [grading_method(side.grading) for side in everyone if side.grading]
    if any(method != methods[0] for method in methods):
        warnings.append("They were graded in different ways, and that may be a part of the differences.")
    return warnings


def _is_contender(entry: RankedRun) -> bool:
    """Whether a run can be on a frontier or the cheapest. An unfinished one may have only its quick rollouts."""
    return entry.comparable and entry.status == "completed"


def _frontier(entries: list[RankedRun], measure: str) -> list[int]:
    """The Pareto frontier, cheapest first: the runs that none beats in spend or score without losing in the other."""
    known = [entry for entry in entries if _is_contender(entry) and getattr(entry.each, measure) is not None]
    points = {entry.id: (getattr(entry.each, measure), entry.score.mean or 0) for entry in known}
    best = [
        id_
        for id_, (cost, score) in points.items()
        if not any((c, s) != (cost, score) and c <= cost and s >= score for c, s in points.values())
    ]
    return sorted(best, key=points.__getitem__)


def _setting(run: Run, runs: list[Run], settings: dict[int, dict[str, Any]], endpoint: str | None) -> str:
    """The settings that tell a run from the other runs of its model."""
    own, siblings = settings[run.pk], [settings[other.pk] for other in runs if other.model == run.model]
    varied = [name for name in _SWEPT if own.get(name) is not None and any(s.get(name) != own[name] for s in siblings)]
    said = [f"{name.replace('_', ' ').removeprefix('reasoning ')} {own[name]}" for name in varied]
    for name, noun in (("system", "system prompt"), ("template", "template")):
        texts = {as_text(each.get(name)) for each in siblings}
        if len(texts) > 1:
            words = own_words(keys_hidden(as_text(own.get(name))), texts, 24)
            said.append(f'{name} "{words}"' if words else f"no {noun}")
    if run.model_spec and own.get("agent"):
        said.insert(0, f"in {agent_label(own['agent'])}")
    if endpoint:
        said.insert(0, f"at {endpoint}")
    if not run.source and any(other.get("attempts") for other in siblings):
        said.append(f"{strategy_name(own)} {own.get('attempts') or ''}".strip())
    return ", ".join(said)


def _own_labels(side: Side, everyone: list[Side]) -> str:
    """The first two labels that tell a run from the other runs of its model, as a checkpoint's step does."""
    siblings = [each.summary.labels for each in everyone if each.run.model == side.run.model]
    own = {key: value for key, value in side.summary.labels.items() if any(s.get(key) != value for s in siblings)}
    return ", ".join(label_texts(own)[:2])


def _budget_curve(side: Side, scored: Array, name: str) -> list[tuple[float, float]] | None:
    """(budget, the share of all rollouts that passed within it). Each point is exact, and the last is the pass rate."""
    if not len(scored) or np.isnan(scored[name]).any() or side.summary.cached_calls:
        return None
    passing = np.sort(scored[name][scored["score"] >= pass_mark(side.grading)])
    count = min(len(passing), CURVE_POINTS)
    budgets = np.unique([passing[(len(passing) - 1) * n // max(count - 1, 1)] for n in range(count)])
    shares = np.searchsorted(passing, budgets, "right") / len(scored)
    return list(zip(budgets.astype(int if name == "tokens" else float).tolist(), shares.tolist(), strict=True))


def _difficulties(everyone: list[Tasks]) -> list[Array]:
    """Each run's tasks' difficulty bands. A scenario's difficulty is one less its mean score over these runs."""
    keys, means = np.concatenate([tasks.rows["key"] for tasks in everyone]), np.concatenate([t.means for t in everyone])
    distinct, places = np.unique(keys, return_inverse=True)
    overall = means_by(places[~np.isnan(means)], means[~np.isnan(means)], len(distinct))
    bands = ((1 - np.nan_to_num(overall)) * DIFFICULTIES + ROUNDING).clip(0, DIFFICULTIES - 1).astype(int)
    return np.split(bands[places], np.cumsum([len(tasks.rows) for tasks in everyone])[:-1])


def _effort(tasks: Tasks, bands: Array) -> list[DifficultyBand]:
    """The mean output tokens in each band of difficulty."""
    counted = ~np.isnan(tokens := tasks.scored["output_tokens"])
    of_task = means_by(tasks.owners[counted], tokens[counted], len(bands))
    bands, of_task = bands[~np.isnan(of_task)], of_task[~np.isnan(of_task)]
    sizes, means = np.bincount(bands).tolist(), means_by(bands, of_task, DIFFICULTIES).tolist()
    return [
        DifficultyBand(difficulty=(n + 0.5) / DIFFICULTIES, scenarios=size, output_tokens=means[n])
        for n, size in enumerate(sizes)
        if size
    ]


def _cheapest(entries: list[RankedRun], within: float, is_split: bool) -> CheapestRun:
    scored = list(filter(_is_contender, entries))
    means = [entry.score.mean or 0 for entry in scored]
    if within >= 1 and means and all(0 <= mean <= 1 for mean in means):
        raise InputError(f"Every run is within {within * 100:g} points of the best. Two points is 0.02, or 2%.")
    if is_split or not scored:
        why = "The runs have different suites or protocols." if scored else "No run has completed with a score."
        return CheapestRun(within=within, run=None, unpriced=[], reason=why)
    near = [entry for entry, mean in zip(scored, means, strict=True) if mean >= max(means) - within - ROUNDING]
    costs = {entry.id: entry.each.cost for entry in near if entry.each.cost is not None}
    unpriced = [entry.id for entry in near if entry.id not in costs]
    others = [str(entry.id) for entry in entries if not _is_contender(entry)]
    left_out = f"Left out, as unfinished or on other scenarios: run{'s' * (len(others) > 1)} {', '.join(others)}."
    cheapest = min(costs, key=costs.__getitem__, default=None)
    return CheapestRun(within=within, run=cheapest, unpriced=unpriced, reason=left_out if others else None)
