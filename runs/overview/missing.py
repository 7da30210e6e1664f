"""Runs a table's missing cells: each is its column's run again, with its row's model, prompts and labels."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db import transaction

from evalhub.engine.core.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from evalhub.engine.core.text import digest, shorten
from evalhub.operations.overview import (
    EstimateMissing,
    MissingChoice,
    MissingEstimate,
    PlannedCell,
    RunMissing,
    StartedCells,
)
from evalhub.operations.runs import MAX_SWEPT, NewRun
from evalhub.operations.settings import ModelSettings
from runs.execution.estimates import estimate_cost
from runs.execution.gradings import planned_grading
from runs.execution.run_requests import request_of, why_not_repeatable
from runs.execution.starting import RunPlan, plan_run, planned_run, start_run
from runs.jobs.caller import Caller
from runs.models import Run
from runs.overview.entries import Entry, facets_in, view_of
from runs.overview.rows import Row
from runs.overview.standings import Standings
from runs.overview.table import Grid, grid_of, missing_cell, shown_runs
from runs.results.lookup import find_run
from runs.results.placement import LIMITS, NAME, SAMPLING, place_of
from runs.results.summary import summary_of

OF_THE_ROW = {
    *("model", *ModelSettings.model_fields, "agent", "protocol", "reasoning_effort", "thinking_budget", *SAMPLING),
    *("system", "template", "strategy", "attempts", "strategy_options", "prompts", "logprobs", "seed"),
    *("helper_model", "helper_base_url", "helper_api_key_env", "helper_price", "concurrency", "max_retries", "timeout"),
}
"""The settings that a new run takes from its row. Its limits may come from either, and the rest from its column."""
_NOT_CARRIED = ("attempts_from", "labels", "cache")
"""Cached replies may be those of another checkpoint that was served under the same name."""
SERVED_SINCE = "A later checkpoint has this model's name and address. Make sure that this one is being served."


class _Planned(NamedTuple):
    cell: PlannedCell
    plan: RunPlan | None


def estimate_missing(request: EstimateMissing, caller: Caller) -> MissingEstimate:
    cells = [cell for cell, _ in _plans(request, caller)]
    ready = [cell for cell in cells if not cell.problem]
    costs = [cell.cost_usd for cell in ready if cell.cost_usd is not None]
    return MissingEstimate(
        cells=cells,
        runs=len(ready),
        rollouts=sum(cell.rollouts or 0 for cell in ready),
        cost_usd=sum(costs) if costs else None,
        unpriced=len(ready) - len(costs),
    )


def run_missing(request: RunMissing, caller: Caller) -> StartedCells:
    planned, started = _plans(request, caller), []
    with transaction.atomic():
        for plan in (plan for _, plan in planned if plan):
            plan.request = plan.request.model_copy(update={"git": request.git})
            started.append(start_run(plan, _keeping(plan.request, caller)))
    return StartedCells(runs=[summary_of(run.pk) for run in started], skipped=[c for c, plan in planned if not plan])


def _keeping(request: NewRun, caller: Caller) -> Caller:
    return caller.keeping_work(request.runs_code or request.grades_with_code)


def _plans(request: MissingChoice, caller: Caller) -> list[_Planned]:
    view = view_of(request)
    grid = grid_of(request, view)
    wanted = list(_wanted(request, grid))
    if len(wanted) > MAX_SWEPT:
        raise InputError(
            f"{len(wanted):,} cells are missing, and at most {MAX_SWEPT} start at once. Choose some rows or columns."
        )
    planner = _Planner(view.entries, request.budget, caller)
    return [planner.plan(key, model, grid.rows[model], suite, grid.columns[suite]) for key, model, suite in wanted]


def _wanted(request: MissingChoice, grid: Grid) -> Iterator[tuple[str, str, str]]:
    """The key, the row and the column of each chosen cell that has no score, and no run under way."""
    models = _chosen(request.models, {name: row.system for name, row in grid.rows.items()}, "row")
    suites, filled = _chosen(request.suites, grid.columns, "column"), shown_runs(grid, Standings())
    for model, suite in ((model, suite) for model in models for suite in suites if (model, suite) not in filled):
        row, column = grid.rows[model], grid.columns[suite]
        key = digest([row.facets, column])[:16]
        is_chosen = key in request.cells or not request.cells
        if is_chosen and not missing_cell(model, suite, row.cells.get(column, [])).is_under_way:
            yield key, model, suite


def _chosen(asked: list[str], headings: dict[str, str], noun: str) -> list[str]:
    bases = {name: facets_in(text)[NAME] for name, text in headings.items()}
    for unknown in set(asked) - {*bases, *bases.values()}:
        raise NotFoundError(f'The table has no {noun} "{shorten(unknown)}". It has: {shorten("; ".join(bases), 1000)}.')
    meant = [each for each in asked if each not in bases]
    return [name for name, base in bases.items() if not asked or name in asked or base in meant]


class _Planner:
    def __init__(self, entries: list[Entry], budget: float | None, caller: Caller) -> None:
        self._entries, self._budget, self._caller = entries, budget, caller
        self._requests: dict[int, dict[str, Any] | str] = {}

    def plan(self, key: str, model: str, row: Row, suite: str, column: str) -> _Planned:
        about: dict[str, Any] = {"key": key, "model": model, "suite": suite, "labels": dict(row.labels)}
        try:
            plan = self._plan(row, column)
        except InputError as error:
            return _Planned(PlannedCell(**about, rollouts=None, cost_usd=None, notes=[], problem=str(error)), None)
        estimate, newest = estimate_cost(plan), next(each for each in self._entries if each.system == row.system)
        notes = [SERVED_SINCE] * (not set(row.labels) <= set(newest.labels)) + plan.notes
        notes += ["The judge's cost is extra."] * bool(plan.grading and plan.grading.judges)
        cell = PlannedCell(**about, rollouts=estimate.rollouts, cost_usd=estimate.usd, notes=notes, problem=None)
        return _Planned(cell, plan)

    def _plan(self, row: Row, column: str) -> RunPlan:
        of_row = sorted((runs[0] for runs in row.cells.values()), key=lambda each: -each.id)
        in_column = [each for each in self._entries if each.column == column]
        in_column.sort(key=lambda each: (each.status != "completed", each.system != row.system))
        own, like = self._request(of_row), self._request(in_column)
        fields = {name: value for name, value in like.items() if name not in (*OF_THE_ROW, *_NOT_CARRIED)}
        fields |= {name: own[name] for name in OF_THE_ROW & own.keys()}
        for name in LIMITS:
            values = {facets_in(each.variant).get(name) for each in of_row}
            if row.is_split and len(values) == 1:
                fields.pop(name, None)
            if name in own and len(values) == 1 and (len(of_row) > 1 or name not in fields):
                fields[name] = own[name]
        if "benchmark prompt" in facets_in(column) and "template" not in facets_in(row.system):
            fields.pop("template", None)  # at most it is the prompt of the row's own benchmark, spelled out
        labels = row.labels + (row.variants[0][1] if row.is_split and len(row.variants) == 1 else ())
        request = NewRun.parse(fields | {"labels": dict(labels), "budget": self._budget or like.get("budget")})
        try:
            plan = plan_run(request, _keeping(request, self._caller))
        except ForbiddenError as error:
            raise ForbiddenError(f"{error} An admin can run this cell, or store its model for everyone.") from None
        self._require_place(plan, row, column)
        return plan

    def _request(self, entries: list[Entry]) -> dict[str, Any]:
        """The request of the first of these runs that can be repeated."""
        for entry in entries:
            if entry.id not in self._requests:
                run = find_run(entry.id)
                self._requests[entry.id] = why_not_repeatable(run) or request_of(run)
            if isinstance(found := self._requests[entry.id], dict):
                return found
        raise ConflictError(self._requests[entries[0].id])

    def _require_place(self, plan: RunPlan, row: Row, column: str) -> None:
        """Refuse a run that would leave its cell empty, as after a stored model has changed."""
        run: Run = planned_run(plan, self._caller)
        place = place_of(run, planned_grading(run, plan.grading, self._caller) if plan.grading else None)
        for noun, wanted, planned in (("row", row.system, place.system), ("column", column, place.column)):
            if wanted != planned:
                was, now = facets_in(wanted), json.loads(planned or "{}")
                name = next(name for name in was | now if was.get(name) != now.get(name))
                raise ConflictError(
                    f"A new run would not belong in this {noun}, which has {was.get(name, f'no {name}')} "
                    f"where the run would have {now.get(name, 'none')}."
                )
