"""Runs side by side: a leaderboard, what their scores cost, and the paired difference between two."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from pydantic_core import to_jsonable_python

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import share_in, shorten
from evalhub.operations.analysis import Leaderboard, RankedRun, RankRuns
from evalhub.operations.comparisons import GateRun
from evalhub.operations.strategies import Scaling
from frontend.charts import looks_of
from frontend.views.common import caller_of, csv_response
from runs.analysis.gate import PROTOCOLS_FLAG, UNSCORED_FLAG, gate
from runs.analysis.leaderboard import rank_runs
from runs.http import whole_number
from runs.models import ACTIVE, Grading, without_steps
from runs.results.cache import lagging
from runs.results.lookup import all_runs

CHOICES = 200


class Entry(RankedRun):
    """A leaderboard's run, as the page's tables and charts label it."""

    series: int
    short: str
    """A label with only what tells this run from the others."""
    shown_id: str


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
                entries = _labelled(board.runs)
                context = _board_context(board, entries)
                context |= _pair(request, entries)
        except InputError as error:
            context["problem"] = str(error)
    runs = all_runs().values_list("id", "name")
    choices = dict((*runs.filter(pk__in=entries), *without_steps(runs).exclude(grading=None)[:CHOICES]))
    return render(request, "frontend/compare.html", context | {"choices": choices, "entries": entries, "lag": lag})


def _labelled(runs: list[RankedRun]) -> dict[int, Entry]:
    looks, alike = looks_of(run.model for run in runs), Counter((run.model, run.setting) for run in runs)
    is_one_name, entries = len(looks) == len({run.name for run in runs}) == 1, {}
    for run in runs:
        short = "" if len(looks) == 1 and run.setting else looks[run.model]["short"]
        if alike[run.model, run.setting] > 1:
            short = "" if is_one_name else shorten(run.name, 24)
        shown_id = str(run.id) if short or run.setting else f"Run {run.id}"
        entries[run.id] = Entry.of(run, series=looks[run.model]["series"], short=short, shown_id=shown_id)
    return entries


def _board_context(board: Leaderboard, entries: dict[int, Entry]) -> dict[str, Any]:
    charts = {"runs": list(entries.values()), "frontiers": board.frontiers, "scaling": board.scaling}
    return {
        "board": board,
        "points": f"{board.cheapest.within * 100:.6g}",
        "charts": to_jsonable_python(charts),
        "cheapest": entries.get(board.cheapest.run or 0),
        "heat": [(tag, [(entry, entry.tags.get(tag)) for entry in entries.values()]) for tag in board.tags],
        "is_live": any(entry.status in ACTIVE for entry in entries.values()),
    }


def _pair(request: HttpRequest, entries: dict[int, Entry]) -> dict[str, Any]:
    """The gate between two runs, by default the two best.

    The newer one is the candidate, whichever is better, or the gate could never fail.
    """
    base = whole_number(request.GET, "base")
    candidate = whole_number(request.GET, "candidate")
    others = [id_ for id_ in entries if id_ not in (base, candidate)]
    candidate = candidate or max(others[: 1 if base else 2], default=base or 0)
    base = base or next((id_ for id_ in others if id_ != candidate), None)
    name = "max_drop" if base else "min_score"
    pair: dict[str, Any] = {"base": base, "candidate": candidate}
    gradings = [entries[id_].grading for id_ in (base, candidate) if id_ and entries[id_].grading]
    try:
        rule: dict[str, Any] = {name: share_in(request.GET[name])} if request.GET.get(name) else {}
        if not base and not rule:
            return pair
        verdict = gate(GateRun.parse(rule | {"run": candidate, "baseline": base, "grading": gradings}))
        verdict.reason = verdict.reason.replace(UNSCORED_FLAG, "").replace(PROTOCOLS_FLAG, "")
        return pair | {"verdict": verdict}
    except InputError as error:
        return pair | {"gate_problem": str(error)}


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
