"""Runs side by side: a leaderboard, what their scores cost, and the paired difference between two."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from pydantic_core import to_jsonable_python

from evalhub import display
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import share_in
from evalhub.engine.stats.paired import LEVEL
from evalhub.operations.analysis import Leaderboard, RankedRun, RankRuns
from evalhub.operations.base import MAX_COMPARED
from evalhub.operations.comparisons import Comparison, GateRun
from evalhub.operations.strategies import Scaling
from frontend.charts import Entry, heat_context, labelled
from frontend.views.common import caller_of, csv_response
from runs.analysis.gate import PROTOCOLS_FLAG, UNSCORED_FLAG, gate
from runs.analysis.leaderboard import rank_runs
from runs.http import whole_number
from runs.models import ACTIVE, Grading
from runs.results.cache import lagging
from runs.results.run_filters import listed_runs

CHOICES = 200


def _board(request: HttpRequest) -> Leaderboard | None:
    chosen = [*request.GET.getlist("run"), *filter(None, map(request.GET.get, ("base", "candidate")))]
    try:
        within = {"within": float(request.GET["points"]) / 100} if request.GET.get("points") else {}
    except ValueError:
        raise InputError('"points" should be a number, such as 2.') from None
    fields: dict[str, Any] = {"run": list(dict.fromkeys(chosen)), "spend": request.GET.get("spend") or None, **within}
    if not chosen:
        return None
    asked = RankRuns.parse(fields | {"grading": list(filter(None, request.GET.getlist("grading")))})
    # The form that chooses the runs also sends the gradings of those that were just unticked.
    dropped = Grading.objects.filter(pk__in=asked.grading).exclude(run__in=asked.run).values_list("id", flat=True)
    gradings = [id_ for id_ in asked.grading if id_ not in dropped]
    return rank_runs(asked.model_copy(update={"grading": gradings}), caller_of(request))


def compare_page(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {}
    entries: dict[int, Entry] = {}
    with lagging() as lag:
        try:
            if board := _board(request):
                entries = labelled(board.runs)
                context = _board_context(board, entries)
                context |= _pair(request, entries, board.tests)
        except InputError as error:
            context["problem"] = str(error)
    listed = listed_runs().exclude(grading=None).values_list("id", "name")[:CHOICES]
    choices = {id_: entries[id_].name for id_ in sorted(entries, reverse=True)} | dict(listed)
    context |= {"choices": choices, "entries": entries, "lag": lag, "most": MAX_COMPARED}
    return render(request, "frontend/compare.html", context)


def _board_context(board: Leaderboard, entries: dict[int, Entry]) -> dict[str, Any]:
    charts = {"runs": list(entries.values()), "frontiers": board.frontiers, "scaling": board.scaling}
    return {
        "board": board,
        "points": f"{board.cheapest.within * 100:.6g}",
        "charts": to_jsonable_python(charts),
        "cheapest": entries.get(board.cheapest.run or 0),
        **heat_context(board.tags, list(entries.values())),
        "ties_note": any(each.tied_by_correction for each in board.runs) and display.ties_by_correction(board.tests),
        "is_live": any(entry.status in ACTIVE for entry in entries.values()),
    }


def _pair(request: HttpRequest, entries: dict[int, Entry], tests: int) -> dict[str, Any]:
    """The gate between two runs, by default the two best.

    The newer one is the candidate, whichever is better, or the gate could never fail.
    """
    base = whole_number(request.GET, "base")
    candidate = whole_number(request.GET, "candidate")
    others = [id_ for id_ in entries if id_ not in (base, candidate)]
    candidate = candidate or max(others[: 1 if base else 2], default=base or 0)
    base = base or next((id_ for id_ in others if id_ != candidate), None)
    name = "max_drop" if base else "min_score"
    # A page that refreshes itself keeps its pair, which its menus name, though the two best may change meanwhile.
    query = request.GET.copy()
    if base:
        query["base"], query["candidate"] = str(base), str(candidate)
    pair: dict[str, Any] = {"base": base, "candidate": candidate, "refresh_url": f"{request.path}?{query.urlencode()}"}
    gradings = [entries[id_].grading for id_ in (base, candidate) if id_ and entries[id_].grading]
    try:
        rule: dict[str, Any] = {name: share_in(request.GET[name])} if request.GET.get(name) else {}
        if not base and not rule:
            return pair
        verdict = gate(GateRun.parse(rule | {"run": candidate, "baseline": base, "grading": gradings}))
        verdict.reason = verdict.reason.replace(UNSCORED_FLAG, "").replace(PROTOCOLS_FLAG, "")
        if found := verdict.comparison:
            asked, roles = request.GET.getlist("grading"), {"base": found.base, "candidate": found.candidate}
            pair["named"] = {role: side.grading for role, side in roles.items() if str(side.grading) in asked}
            pair["against_ranks"] = _against_ranks(found, entries[found.base.id], entries[found.candidate.id], tests)
        return pair | {"verdict": verdict, "found": found, "shares": found and found.scores_are_shares}
    except InputError as error:
        return pair | {"gate_problem": str(error)}


def _against_ranks(found: Comparison, base: Entry, candidate: Entry, tests: int) -> str:
    """Why the ranks and a pair's own test seem to disagree, or "" if they do not."""
    p_value = found.p_value if found.clustered_p_value is None else found.clustered_p_value
    if p_value is None or found.protocol_differences or base is candidate:
        return ""
    differs, is_tied = p_value < LEVEL, candidate.id in base.tied_with
    if differs and is_tied:
        return (
            f"This pair's own test finds a difference, and the ranks do not. They test all {tests:,} pairs of runs, so "
            "they ask more of each (Holm's correction). If you chose this pair before you saw the scores, go by its "
            "own test. If you chose it for its scores, go by the ranks."
        )
    if differs and base.rank == candidate.rank:
        return "These two differ, and share a rank only because each is beaten by the same number of runs."
    if not differs and base.rank != candidate.rank:
        return "These two cannot be told apart. Their ranks differ because more of the other runs beat one of them."
    return ""


def compare_csv(request: HttpRequest) -> StreamingHttpResponse:
    rows = [["run", "name", "table", "x", "value"]]
    if board := _board(request):
        rows += [*_rows(board.runs), *_scaling_rows(board.scaling)]
    return csv_response("compare.csv", rows)


def _rows(entries: list[RankedRun]) -> Iterator[list[Any]]:
    for entry in entries:
        tables: dict[str, Iterable[tuple[Any, Any]]] = {
            "reference-free score" if entry.reference_free else "score": [
                *entry.score,
                ("rank", entry.rank),
                ("scenarios", entry.scored_scenarios),
            ],
            "per rollout": entry.each,
            "score by tag": [(tag, row.score.mean) for tag, row in entry.tags.items()],
            "output tokens by difficulty": [(band.difficulty, band.output_tokens) for band in entry.effort],
            **{f"passed within {name}": curve or [] for name, curve in entry.budget_curves.items()},
        }
        yield from ([entry.id, entry.name, table, *pair] for table, pairs in tables.items() for pair in pairs)


def _scaling_rows(scaling: Scaling | None) -> Iterator[list[Any]]:
    for line in scaling.lines + scaling.ceilings if scaling else ():
        for point in line.points:
            for name, value in (*point.score, *point.each, ("scenarios", point.scenarios)):
                yield [point.run, line.name, f"{name} by attempts", point.attempts, value]
