"""The filters of the Outputs grid. Each gives a mask of its rows, and those that read text are cached."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from decimal import Decimal

import numpy as np
from django.db.models import QuerySet

from evalhub.engine.core.messages import Message
from evalhub.engine.grading.grader import NO_ANSWER
from evalhub.operations.outputs import OutputChoice
from runs.analysis.arrays import Array
from runs.db.bulk import in_chunks
from runs.models import Rollout, RolloutStatus, Scenario, Score, SuiteRow, Verdict
from runs.outputs.layout import Column, Grid
from runs.outputs.texts import CUT, answers_in, replies_of
from runs.results.cache import cached
from runs.results.rollouts import ROUNDING

_NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?")
_RIGHT = object()
"""Stands for every answer that was graded as right, however it is spelled."""
Cells = dict[int, list[list[int]]]
"""By a row's index, the ids of its completed rollouts in each column that has some."""


def matching_rows(grid: Grid, request: OutputChoice) -> Array:
    """The indexes of the rows that pass a request's filters, in the order in which they are shown."""
    wanted = np.ones(len(grid), bool)
    if request.only:
        wanted &= _KINDS[request.only](grid)
    if request.tag:
        tagged = (np.array([request.tag in tags for tags in each.results.tags], bool) for each in grid.columns)
        wanted &= grid.where_row(
            [has[each.results.rows["tags"]] for has, each in zip(tagged, grid.columns, strict=True)]
        )
    if text := _plain(request.text):
        wanted &= _cached(("text", text), grid, lambda: _having(grid, text))
    rows = np.flatnonzero(wanted)
    if request.first:
        is_first = _with_row_ids(grid, _rows_of(grid).filter(name=request.first).values_list("id", flat=True))
        return rows[np.argsort(~is_first[rows], kind="stable")]
    return rows


def _cached(name: Hashable, grid: Grid, compute: Callable[[], Array]) -> Array:
    """A cached mask. Its name has the grid's size, since a run of live traces may have grown since it was stored."""
    sides = [each.side for each in grid.columns]
    gradings = tuple(side.grading and side.grading.pk for side in sides)
    return cached(("outputs", name, gradings, len(grid)), [side.run for side in sides], compute)


def _scores_differ(grid: Grid) -> Array:
    """The runs' means differ. With one run, its samples' scores do."""
    low, high = np.full(len(grid), np.nan), np.full(len(grid), np.nan)
    for each in grid.columns:
        rows, scores = (np.arange(len(grid)), each.means) if grid.columns[1:] else (each.rows, each.rollouts["score"])
        np.fmin.at(low, rows, scores)
        np.fmax.at(high, rows, scores)
    return np.greater(high - low, ROUNDING)


def _all_fail(grid: Grid) -> Array:
    """Every graded run has a score, and no sample passed."""
    graded = [each for each in grid.columns if each.side.grading]
    failing = [(each.count(each.is_scored) > 0) & (each.count(each.has_passed) == 0) for each in graded]
    return np.asarray(np.all(failing, axis=0)) if failing else np.zeros(len(grid), bool)


def _errors(grid: Grid) -> Array:
    def failed(column: Column) -> list[int]:
        run, grading, _ = column.side
        ungraded = Score.objects.filter(grading=grading.pk if grading else 0, value=None).exclude(error="")
        broken = Rollout.objects.filter(run=run, status=RolloutStatus.ERROR)
        return [*broken.values_list("id", flat=True), *ungraded.values_list("rollout", flat=True)]

    return _cached("errors", grid, lambda: np.any([each.rows_with(failed(each)) for each in grid.columns], axis=0))


def _answers_differ(grid: Grid) -> Array:
    """The answers that the graders read differ. In a row where one read none, the whole replies are compared."""
    previews = {id_: text for each in grid.columns for id_, text in _previews(each).items()}
    answers = {id_: answer for each in grid.columns for id_, answer in _answers(each).items()}
    cells: Cells = defaultdict(list)
    for column in grid.columns:
        own = defaultdict[int, list[int]](list)
        for row, id_ in zip(column.rows.tolist(), column.rollouts["id"].tolist(), strict=True):
            own[row] += [id_] * (id_ in previews)
        for row, ids in own.items():
            cells[row] += ([ids] if grid.columns[1:] else [[id_] for id_ in ids]) if ids else []
    differs, unsure = np.zeros(len(grid), bool), dict[int, list[int]]()
    for row, cell in cells.items():
        ids = [id_ for each in cell for id_ in each]
        is_read = all(id_ in answers for id_ in ids)
        differs[row] = _differ(cell, answers if is_read else previews)
        if cell[1:] and not is_read and not differs[row] and any(previews[id_].endswith(CUT) for id_ in ids):
            unsure[row] = ids
    whole = defaultdict[int, int](int)
    whole |= {id_: hash(tuple(text.split())) for id_, text in replies_of(i for ids in unsure.values() for i in ids)}
    differs[list(unsure)] = [_differ(cells[row], whole) for row in unsure]
    return differs


def _differ(cells: list[list[int]], said: Mapping[int, object]) -> bool:
    return len({frozenset(said[id_] for id_ in ids) for ids in cells}) > 1


def _previews(column: Column) -> dict[int, str]:
    return dict(column.side.run.completed.values_list("id", "preview"))


def _answers(column: Column) -> dict[int, object]:
    """By rollout, a value that is equal for equal answers. It is None where the grader found no answer."""
    grading = column.side.grading
    if not grading or not (read := answers_in(Verdict.objects.filter(grading=grading))):
        return {}
    right = set(column.rollouts["id"][column.rollouts["score"] >= 1].tolist())
    unread = Score.objects.filter(grading=grading, mistake=NO_ANSWER).values_list("rollout", flat=True)
    return dict.fromkeys(unread) | {id_: _RIGHT if id_ in right else _spelled(words) for id_, words in read.items()}


def _spelled(words: str) -> str | Decimal:
    """An answer without its letter case, its emphasis and brackets, and the way in which its number is written."""
    text = _plain(words).strip("*_`$\"'()[] ").rstrip(".*)")
    return Decimal(text.replace(",", "")) if _NUMBER.fullmatch(text) else text


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _rows_of(grid: Grid) -> QuerySet[SuiteRow]:
    runs = [each.side.run for each in grid.columns]
    return SuiteRow.objects.filter(suite__in={run.suite_id for run in runs}, position__lte=max(r.reach for r in runs))


def _with_row_ids(grid: Grid, row_ids: Iterable[int]) -> Array:
    ids = list(row_ids)
    return grid.where_row([np.isin(each.results.rows["id"], ids) for each in grid.columns])


def _having(grid: Grid, text: str) -> Array:
    """The rows with a text in their id, their input or a reply. A long text is read only if its start lacks it."""
    rows = list(_rows_of(grid).values_list("id", "name", "scenario__preview"))
    found = _with_row_ids(grid, (id_ for id_, name, start in rows if text in _plain(name) or text in _plain(start)))
    previews = list(map(_previews, grid.columns))
    for column, starts in zip(grid.columns, previews, strict=True):
        found |= column.rows_with([id_ for id_, start in starts.items() if text in _plain(start)])
    found |= np.isin(grid.rows["scenario"], _inputs_having(grid.rows["scenario"][~found].tolist(), text))
    for column, starts in zip(grid.columns, previews, strict=True):
        long = (id_ for id_ in column.rollouts["id"][~found[column.rows]].tolist() if starts.get(id_, "").endswith(CUT))
        found |= column.rows_with([id_ for id_, reply in replies_of(long) if text in _plain(reply)])
    return found


def _inputs_having(scenario_ids: list[int], text: str) -> list[int]:
    chunks = (Scenario.objects.filter(pk__in=chunk, preview__endswith=CUT) for chunk in in_chunks(scenario_ids))
    bodies = ((id_, json.loads(body)) for chunk in chunks for id_, body in chunk.values_list("id", "body"))
    return [id_ for id_, body in bodies if any(text in _plain(Message.from_dict(m).content) for m in body["input"])]


_KINDS: dict[str, Callable[[Grid], Array]] = {
    "scores-differ": _scores_differ,
    "answers-differ": lambda grid: _cached("answers", grid, lambda: _answers_differ(grid)),
    "all-fail": _all_fail,
    "errors": _errors,
}
