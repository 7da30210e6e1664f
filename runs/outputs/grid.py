"""The handler of the Outputs grid: its column heads, a page of its rows, and all of them as CSV."""

import math
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlencode

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.excerpts import own_words
from evalhub.engine.formats.exporters.spreadsheet import BOM, csv_line
from evalhub.operations.base import Download
from evalhub.operations.outputs import (
    MAX_REPLIES,
    ColumnSetting,
    ExportOutputs,
    GetOutputs,
    Output,
    OutputChoice,
    OutputColumn,
    OutputRow,
    Outputs,
)
from evalhub.operations.summaries import Score
from runs.analysis.arrays import Array
from runs.analysis.pairing import Side, grading_method, sides
from runs.analysis.setup import setup_rows
from runs.analysis.tags import largest_tags
from runs.jobs.caller import Caller
from runs.outputs.cells import filled_rows
from runs.outputs.filters import matching_rows
from runs.outputs.layout import Column, Grid, grid_of
from runs.results.lookup import find_runs
from runs.results.rollouts import pass_mark

EXCERPT = 90
CSV_REPLIES = 2000
"""How many replies a CSV file reads at a time."""
_FIRST = ("model", "system", "template")
_NO_REPLY_DEPENDS_ON = ("package_version", "git", "concurrency", "max_retries", "timeout", "attempts_from")
_CHOOSE_ROWS = ("suite", "limit", "source", "run_protocol.")
_CSV_FIELDS = ("reply", "answer", "score", "error", "rollout")


def export_outputs(request: ExportOutputs, caller: Caller) -> Download:
    grid = grid_of(sides(find_runs(request.run), request.grading))
    return Download(_csv(grid, matching_rows(grid, request)), "text/csv", "outputs.csv")


def get_outputs(request: GetOutputs, caller: Caller) -> Outputs:
    grid = grid_of(everyone := sides(find_runs(request.run), request.grading))
    rows, start = matching_rows(grid, request), (request.page - 1) * request.limit
    shown = rows[start : start + request.limit]
    if (replies := sum(each.count()[shown].clip(max=request.samples).sum() for each in grid.columns)) > MAX_REPLIES:
        raise InputError(
            f"That is {replies:,} replies, and a page holds at most {MAX_REPLIES:,}. Ask for fewer rows (--limit)."
        )
    tags = (largest_tags(each.results.tags, each.results.rows["tags"][own[own >= 0]]) for each, own in _placed(grid))
    query = request.model_dump(include=set(OutputChoice.model_fields), exclude_defaults=True)
    return Outputs(
        columns=[_head(*pair) for pair in zip(grid.columns, _differences(everyone), strict=True)],
        rows=filled_rows(grid, shown, request.samples, request.characters),
        scenarios=len(grid),
        matching=len(rows),
        page=request.page,
        pages=max(math.ceil(len(rows) / request.limit), 1),
        tags=sorted({tag for own in tags for tag, _ in own}),
        warnings=_warnings(grid),
        url=f"/outputs/?{urlencode(query, doseq=True)}",
    )


def _placed(grid: Grid) -> Iterator[tuple[Column, Array]]:
    return zip(grid.columns, grid.places, strict=True)


def _head(column: Column, differs: list[ColumnSetting]) -> OutputColumn:
    run, grading, summary = column.side
    return OutputColumn.of(
        summary,
        run=run.pk,
        url=summary.url + f"?grading={summary.grading}" * (summary.grading != run.grading_id),
        pass_mark=pass_mark(grading),
        score=Score() if run.is_trial else summary.score,
        covers=summary.covers.get("score"),
        scored=int(column.is_scored.sum()),
        passed=int(column.has_passed.sum()),
        differs=differs,
    )


def _differences(everyone: Sequence[Side]) -> list[list[ColumnSetting]]:
    """For each run, its values of the settings that differ, with the model and the prompts first."""
    unsaid = (*_NO_REPLY_DEPENDS_ON, *(_CHOOSE_ROWS if any(side.run.is_trial for side in everyone) else ()))
    found: list[list[ColumnSetting]] = [[] for _ in everyone]
    rows = sorted(setup_rows(everyone), key=lambda row: _FIRST.index(row.name) if row.name in _FIRST else len(_FIRST))
    for row in rows:
        # Another tool's run has no such setting, so a prompt that is tried beside it would not count as differing.
        is_new_prompt = row.name in _FIRST and any(row.texts) and not all(row.known)
        if (row.differs or is_new_prompt) and not row.name.startswith(unsaid):
            for own, text in zip(found, row.cells, strict=True):
                excerpt = own_words(text, row.cells, EXCERPT)
                own.append(ColumnSetting(name=row.name, title=row.title, value=text, excerpt=excerpt))
    return found


def _warnings(grid: Grid) -> list[str]:
    everyone, said = [each.side for each in grid.columns], []
    ways = [grading_method(side.grading) for side in everyone if side.grading]
    if any(way != ways[0] for way in ways):
        said.append("The runs were graded in different ways, so verdicts may differ where the replies do not.")
    if everyone[1:] and len(grid) and (grid.places >= 0).sum(axis=0).max() < 2:
        said.append("The runs have no scenario in common, so each row has one run's reply.")
    if any(side.run.is_trial for side in everyone):
        said.append(
            "A trial's rows were chosen, so its passes are no score of the suite. "
            "A row that failed may pass by chance when it is asked again."
        )
    return said


def _csv(grid: Grid, rows: Array) -> Iterator[bytes]:
    names = (f"{each.side.run.name} (run {each.side.run.pk})" for each in grid.columns)
    header = ["scenario", "sample", "input", "target", "tags", *(f"{n}: {f}" for n in names for f in _CSV_FIELDS)]
    yield (BOM + csv_line(header)).encode()
    widest = sum(int(each.count().max(initial=0)) for each in grid.columns)
    step = max(min(CSV_REPLIES // max(widest, 1), 500), 1)
    for start in range(0, len(rows), step):
        filled = filled_rows(grid, rows[start : start + step], widest, None)
        yield "".join(csv_line(line) for row in filled for line in _lines(row)).encode()


def _lines(row: OutputRow) -> Iterator[list[Any]]:
    samples = [{each.sample: each for each in cell.rollouts} if cell else {} for cell in row.cells]
    for number in sorted({number for own in samples for number in own}):
        cells = (value for own in samples for value in _fields(own.get(number)))
        yield [row.scenario, number, row.input, row.target, ", ".join(row.tags), *cells]


def _fields(output: Output | None) -> list[Any]:
    if output is None:
        return [None] * len(_CSV_FIELDS)
    return [output.reply, output.answer, output.score, output.error or output.grading_error, output.id]
