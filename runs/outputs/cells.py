"""Fills some rows of the Outputs grid with their texts and verdicts."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from evalhub.engine.core.text import as_text
from evalhub.operations.outputs import Output, OutputCell, OutputRow
from runs.analysis.arrays import Array
from runs.db.bulk import in_chunks
from runs.models import Rollout, SuiteRow
from runs.outputs.layout import Column, Grid
from runs.outputs.texts import answers_in, replies_of
from runs.results.rollouts import grader_reasons, pass_mark, verdicts_on


def filled_rows(grid: Grid, rows: Array, samples: int, characters: int | None) -> list[OutputRow]:
    """These rows of a grid, with at most `samples` replies in a cell, and `characters` of each text."""
    cells = [_cells(column, rows, samples, characters) for column in grid.columns]
    stored = SuiteRow.objects.select_related("scenario").in_bulk(ids := grid.rows["id"][rows].tolist())
    return [
        _row(stored[id_], [each.get(row) for each in cells], characters)
        for row, id_ in zip(rows.tolist(), ids, strict=True)
        if id_ in stored  # late spans may have just replaced a live trace's row
    ]


def _row(row: SuiteRow, cells: list[OutputCell | None], characters: int | None) -> OutputRow:
    scenario = row.as_value().scenario
    question = "\n\n".join([scenario.question, *scenario.later_turns])
    return OutputRow(
        scenario=row.name,
        input=question[:characters],
        characters=len(question),
        target=None if scenario.target is None else as_text(scenario.target)[:characters],
        tags=row.tags,
        images=len(scenario.images),
        url=f"/suites/{row.suite_id}/rows/{row.position}/",
        cells=cells,
    )


def _cells(column: Column, rows: Array, samples: int, characters: int | None) -> dict[int, OutputCell]:
    members = defaultdict[int, list[int]](list)
    for place in np.flatnonzero(np.isin(column.rows, rows)).tolist():
        members[int(column.rows[place])].append(place)
    shown = {row: column.rollouts["id"][_chosen(column, own, samples)].tolist() for row, own in members.items()}
    wanted = [id_ for ids in shown.values() for id_ in ids]
    outputs = {each.id: each for chunk in in_chunks(wanted, 500) for each in _outputs(column, chunk, characters)}
    row_ids = {row: int(column.results.rows["id"][column.rollouts["row"][own[0]]]) for row, own in members.items()}
    names = dict(SuiteRow.objects.filter(pk__in=row_ids.values()).values_list("id", "name"))
    return {
        row: OutputCell(
            run=column.side.run.pk,
            scenario=names.get(row_ids[row], ""),
            score=None if np.isnan(column.means[row]) else float(column.means[row]),
            samples=len(own),
            scored=int(column.is_scored[own].sum()),
            passed=int(column.has_passed[own].sum()),
            rollouts=sorted((outputs[id_] for id_ in shown[row] if id_ in outputs), key=lambda each: each.sample),
        )
        for row, own in members.items()
    }


def _chosen(column: Column, places: list[int], most: int) -> list[int]:
    """The first of a cell's rollouts, among which is the first with each outcome: passed, failed, and unscored."""
    firsts = {(bool(column.is_scored[n]), bool(column.has_passed[n])): n for n in reversed(places)}
    telling = [firsts[outcome] for outcome in sorted(firsts, key=lambda each: (not each[0], firsts[each]))]
    return list(dict.fromkeys([*telling, *places]))[:most]


def _outputs(column: Column, ids: list[int], characters: int | None) -> Iterator[Output]:
    run, grading, _ = column.side
    grading_id, mark = grading.pk if grading else 0, pass_mark(grading)
    replies = {id_: (text[:characters], len(text)) for id_, text in replies_of(ids)}
    answers, reasons = answers_in(verdicts_on(ids, grading_id)), grader_reasons(grading_id, ids)
    scores: dict[int, Any] = (
        {each.rollout_id: each for each in grading.scores.filter(rollout__in=ids)} if grading else {}
    )
    query = f"?grading={grading_id}" * (grading_id != (run.grading_id or 0))
    for rollout in Rollout.objects.filter(pk__in=ids).only("sample", "status", "error", "stop_reason"):
        score = scores.get(rollout.pk)
        value, (reply, length) = score.value if score else None, replies.get(rollout.pk, ("", 0))
        yield Output(
            id=rollout.pk,
            url=rollout.get_absolute_url() + query,
            sample=rollout.sample,
            status=rollout.status,
            reply=reply,
            characters=length,
            answer=answers.get(rollout.pk),
            score=value,
            passed=None if value is None else value >= mark,
            reason=reasons.get(rollout.pk) or None if value is not None and value < max(mark, 1 - 1e-9) else None,
            stop_reason=rollout.stop_reason or None,
            error=rollout.error or None,
            grading_error=(score and score.error) or None,
        )
