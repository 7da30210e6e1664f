"""The table of models against suites."""

from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple

from evalhub import table_exports
from evalhub.engine.core.ordering import natural_key
from evalhub.engine.stats.many import beaten_by_best
from evalhub.engine.stats.paired import LEVEL
from evalhub.operations.base import Download
from evalhub.operations.overview import Cell, GetTable, Heading, MissingCell, Table, TableView
from runs.jobs.caller import Caller
from runs.models import Status
from runs.overview.entries import KEPT_VIEWS, LAST_RESORT, Entry, View, facets_in, names_of, qualifiers, view_of
from runs.overview.rows import Row, in_reading_order, rows_of
from runs.overview.standings import Standings
from runs.results.placement import NAME, Facets

MAX_UNSCORED = 0.02
"""A run with a larger share of rollouts unscored is the best only where every run is such: errors may flatter it."""
FEWEST_ROWS, FEWEST_COLUMNS = 10, 4
"""Under a limit on cells, there is room for this many of each."""
COMPLETED = Status.COMPLETED.value
_GIVEN_UP = frozenset([Status.CANCELLED.value, Status.FAILED.value])
_UNSAID = (NAME, "stored", "grader", "grader options", "judge", *LAST_RESORT)
"""The facets that a heading has only if its name does."""


class Grid(NamedTuple):
    """The rows and columns that a table shows, by name."""

    rows: dict[str, Row]
    columns: dict[str, str]
    hidden_rows: int
    hidden_columns: int


def get_table(request: GetTable, caller: Caller) -> Table | Download:
    table = table_of(request, view_of(request))
    return table if request.format == "json" else table_exports.download(table, request.format)


def table_of(request: TableView, view: View, standings: Standings | None = None) -> Table:
    grid, standings = grid_of(request, view), standings or Standings()
    shown = shown_runs(grid, standings)
    marks = _marks(
        [[shown[at][0].id for model in grid.rows if (at := (model, suite)) in shown] for suite in grid.columns],
        standings,
    )
    cells, missing = [], []
    for model, row in grid.rows.items():
        for suite, column in grid.columns.items():
            if found := shown.get((model, suite)):
                own: dict[str, Any] = {
                    "earlier": len(found) - 1,
                    "settings": list(facets_in(found[0].variant).values()),
                }
                cells.append(
                    Cell(model=model, suite=suite, **standings.figures(found[0].id), **marks[found[0].id], **own)
                )
            else:
                missing.append(missing_cell(model, suite, row.cells.get(column, [])))
    labels = [dict(row.labels) for row in grid.rows.values()]
    return Table(
        models=list(grid.rows),
        suites=list(grid.columns),
        cells=cells,
        missing=missing,
        rows=_headings(list(grid.rows), [row.facets for row in grid.rows.values()], labels),
        columns=_headings(list(grid.columns), list(map(facets_in, grid.columns.values())), [{}] * len(grid.columns)),
        hidden_models=grid.hidden_rows,
        hidden_suites=grid.hidden_columns,
        warnings=list(view.warnings),
    )


def grid_of(request: TableView, view: View) -> Grid:
    return _grid(view, request.limit, are_named=bool(request.run))


@lru_cache(maxsize=KEPT_VIEWS)
def _grid(view: View, limit: int | None, are_named: bool) -> Grid:
    """A run that was cancelled or failed makes no row or column of its own, unless it is named."""

    given_up = set() if are_named else {entry.id for entry in view.entries if entry.status in _GIVEN_UP}

    def columns_of(row: Row) -> list[str]:
        return [
            key
            for key, runs in row.cells.items()
            if runs[0].id not in given_up or any(run.id not in given_up for run in runs)
        ]

    every = [(row, own) for row in rows_of(view.entries) if (own := columns_of(row))]
    all_columns = {column for _, own in every for column in own}
    kept, columns = every, list(all_columns)
    if limit and len(every) * len(columns) > limit:
        recent = every[: max(limit // min(len(columns), FEWEST_COLUMNS), 1)]
        counts = Counter(column for _, own in recent for column in own)
        columns = [column for column, _ in counts.most_common(max(limit // min(len(recent), FEWEST_ROWS), 1))]
        kept = [(row, own) for row, own in recent if not set(own).isdisjoint(columns)][: limit // len(columns)]
    rows = in_reading_order([row for row, _ in kept])
    named = dict(zip(names_of([row.facets for row in rows]), rows, strict=True))
    return Grid(named, named_columns(columns), len(every) - len(rows), len(all_columns) - len(columns))


def named_columns(columns: list[str]) -> dict[str, str]:
    """Columns by their names, in the order of those."""
    named = dict(zip(names_of([facets_in(column) for column in sorted(columns)]), sorted(columns), strict=True))
    return {name: named[name] for name in sorted(named, key=lambda name: (natural_key(name), name))}


def shown_runs(grid: Grid, standings: Standings) -> dict[tuple[str, str], list[Entry]]:
    """Each filled cell's completed runs, from the newest that has a score on."""
    cells = {
        (model, suite): runs
        for model, row in grid.rows.items()
        for suite, column in grid.columns.items()
        if (runs := [run for run in row.cells.get(column, ()) if run.status == COMPLETED])
    }
    while unscored := standings.load(runs[0] for runs in cells.values()):
        cells = {at: left for at, runs in cells.items() if (left := runs[runs[0].id in unscored :])}
    return cells


def missing_cell(model: str, suite: str, runs: list[Entry]) -> MissingCell:
    """A cell with no score. A run that is under way comes before a newer one that is over."""
    run = next((run for run in runs if run.status not in (*_GIVEN_UP, COMPLETED)), runs[0] if runs else None)
    return MissingCell.model_validate(
        {"model": model, "suite": suite, "run": run and run.id, "status": run and run.status}
    )


def _marks(columns: list[list[int]], standings: Standings) -> dict[int, dict[str, Any]]:
    """For each run, whether it is the best of its column, or how it stands to that."""

    def merit(run: int) -> tuple[bool, float, int]:
        return standings.figures(run)["unscored"] <= MAX_UNSCORED, standings.mean(run), run

    bests = [(max(runs, key=merit), runs) for runs in columns if runs]
    changes = standings.test([(best, run) for best, runs in bests for run in runs if run != best])
    marks: dict[int, dict[str, Any]] = {}
    for best, runs in bests:
        marks[best] = {"best": True, "tied": False, "difference": None, "adjusted_p_value": None}
        own = {(best, run): changes[best, run] for run in runs if run != best}
        for (_, run), p_value in beaten_by_best(own).items():
            is_paired = own[best, run].pairs > 0
            against = {"difference": own[best, run].difference, "adjusted_p_value": p_value}
            marks[run] = {"best": False, "tied": is_paired and p_value >= LEVEL}
            marks[run] |= against if is_paired else dict.fromkeys(against)
    return marks


def details_of(facets: Facets) -> list[str]:
    """The phrases that bear on reading a row's or a column's scores, whatever stands beside it."""
    return [phrase for key, phrase in facets.items() if key not in _UNSAID or "(reference-free)" in phrase]


def _headings(names: list[str], everyone: list[Facets], labels: list[dict[str, str]]) -> list[Heading]:
    counts = Counter(phrase for facets in everyone for key, phrase in facets.items() if key.startswith("label "))
    common = {phrase for phrase, count in counts.items() if count == len(everyone) > 1}
    headings = []
    for name, facets, own, its_labels in zip(names, everyone, qualifiers(everyone), labels, strict=True):
        said = [phrase for phrase in details_of(facets) if phrase not in common]
        details = list(dict.fromkeys([*own, *said]))
        headings.append(Heading(name=name, base=facets[NAME], details=details, labels=its_labels))
    return headings
