"""Stores imported rollouts under a run, a batch at a time. It keeps nothing in memory from one batch to the next."""

import dataclasses
import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import F, Max

from evalhub.engine.core.text import digest, dumps, shorten
from evalhub.engine.formats.importer import ImportedRollout, ImportedScore, mark_missing_reply
from evalhub.engine.formats.traces.totals import Ledger
from evalhub.engine.grading.decision import Decision, Marked
from rubrics.models import RubricVersion
from runs.db import bulk
from runs.db.columns import EVENT_COLUMNS, Values, event_values, result_values
from runs.execution.writer import NewRollout, NewScore, add_rollouts, add_scores, finished_grading
from runs.models import Grading, Rollout, Run, SuiteRow
from runs.suites.storing import KeyedRow, SuiteDigest, add_rows

MAX_SCORERS = 32
MAX_SAMPLE = 10**6
_SIZE = EVENT_COLUMNS.index("size") - 1


class Prepared(NamedTuple):
    """An imported rollout as column values. Making it is most of the work, and needs no transaction."""

    row: KeyedRow
    sample: int | None
    result: Values
    events: list[Values]
    scores: dict[str, ImportedScore]
    size: int
    columns: frozenset[str]
    """The keys of its row's metadata that may differ from one sample to the next."""


def prepare(rollout: ImportedRollout, ledger: Ledger) -> Prepared:
    mark_missing_reply(rollout)
    events = [event_values(event) for event in rollout.events]
    stop_reason, error = shorten(rollout.stop_reason), shorten(rollout.error, 2000)
    times = (rollout.started_at, rollout.finished_at)
    row, columns = rollout.row, frozenset(rollout.columns.keys() - rollout.row.metadata.keys())
    if columns:
        row = dataclasses.replace(row, metadata=rollout.columns | row.metadata)
    return Prepared(
        KeyedRow.of(row, "" if rollout.task is None else digest(rollout.task)),
        rollout.sample,
        result_values(rollout.events, ledger.add(rollout), stop_reason, error, times),
        events,
        {} if error else {shorten(name) or "score": score for name, score in rollout.scores.items()},
        size=sum(event[_SIZE] for event in events),
        columns=columns,
    )


class RunWriter:
    """Adds imported rollouts to a run, in a transaction. The caller saves the new `run.size` and `run.scenarios`."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.suite_digest = SuiteDigest()
        self.gradings = {grading.scorer: grading for grading in run.gradings.exclude(scorer="").order_by("id")}

    def add(self, batch: Sequence[Prepared]) -> list[int]:
        placed = zip(self.place(batch), batch, strict=True)
        ids = add_rollouts(self.run, [NewRollout(*place, each.result, each.events) for place, each in placed])
        self.run.size += len(ids)
        self.add_scores(zip(ids, batch, strict=True))
        return ids

    def place(self, batch: Sequence[Prepared]) -> list[tuple[int, int]]:
        """Give each rollout a suite row and a sample number. Rollouts with the same key are samples of one row."""
        run = self.run
        rows = dict(run.suite.rows.filter(key__in={each.row.key for each in batch}).values_list("key", "id"))
        taken = Rollout.objects.filter(run=run, parent=None, row__in=rows.values()).values_list("row")
        last: dict[int, int] = dict(taken.annotate(Max("sample"))) if rows else {}
        new: dict[str, KeyedRow] = {}
        _keep_agreed_metadata(rows, batch)
        for each in batch:
            if (keyed := each.row).key in new:
                first = new[keyed.key].row
                first.metadata = _agreed(first.metadata, each)
            elif keyed.key not in rows:
                name = shorten(keyed.row.id) or str(run.scenarios + len(new) + 1)
                row = dataclasses.replace(keyed.row, id=name, place=shorten(f"scenario {name}", 40))
                new[keyed.key] = keyed._replace(row=row)
        rows.update(zip(new, add_rows(run.suite, list(new.values()), run.scenarios + 1), strict=True))
        self.suite_digest.add(new.values())
        run.scenarios += len(new)
        places = []
        for each in batch:
            row_id = rows[each.row.key]
            last[row_id] = max(min(each.sample or 0, MAX_SAMPLE), last.get(row_id, 0) + 1)
            places.append((row_id, last[row_id]))
        return places

    def add_scores(self, rollouts: Iterable[tuple[int, Prepared]]) -> None:
        """Store the scores that these rollouts came with, and count what their judges cost."""
        scored = [
            (grading.pk, id_, score)
            for id_, each in rollouts
            for name, score in each.scores.items()
            if (grading := self._grading(name))
        ]
        add_scores([_new_score(*each) for each in scored])
        for grading in self.gradings.values() if scored else ():
            judged = [score for id_, _, score in scored if id_ == grading.pk and score.usage.total]
            if judged:
                spent = F("judge_spent_usd") + sum(score.cost.known for score in judged if score.cost)
                unknown = {} if all(score.cost for score in judged) else {"judge_cost_known": False}
                Grading.objects.filter(pk=grading.pk).update(judge_spent_usd=spent, **unknown)

    def _grading(self, scorer: str) -> Grading | None:
        if scorer not in self.gradings:
            if len(self.gradings) >= MAX_SCORERS:
                note = f"Only the first {MAX_SCORERS} kinds of score were kept."
                self.run.notes += [] if note in self.run.notes else [note]
                return None
            self.gradings[scorer] = finished_grading(self.run, Grading(scorer=scorer, imported=True))
        return self.gradings[scorer]


def _agreed(metadata: dict[str, Any], sample: Prepared) -> dict[str, Any]:
    """A row's metadata, without the columns in which another of its samples differs."""
    own = sample.row.row.metadata
    return {key: value for key, value in metadata.items() if key not in sample.columns or own[key] == value}


def _keep_agreed_metadata(row_ids: dict[str, int], batch: Sequence[Prepared]) -> None:
    """Apply `_agreed` to the rows that earlier batches stored. `row_ids` has their ids by key."""
    samples = [(row_ids[each.row.key], each) for each in batch if each.columns and each.row.key in row_ids]
    stored = SuiteRow.objects.filter(pk__in={id_ for id_, _ in samples}).values_list("id", "metadata")
    before = {id_: json.loads(text) for id_, text in stored}
    after = dict(before)
    for id_, sample in samples:
        after[id_] = _agreed(after[id_], sample)
    bulk.update(SuiteRow, ("metadata",), ((dumps(kept), id_) for id_, kept in after.items() if kept != before[id_]))


def _new_score(grading_id: int, rollout_id: int, score: ImportedScore) -> NewScore:
    marked = Marked(score.value, score.decisions, error=score.reason if score.value is None else "")
    if not score.decisions:
        source = "model" if score.usage.total else "program"
        marked.decisions = [Decision(score.value, score.reason, "", source, usage=score.usage, cost=score.cost)]
        return NewScore(grading_id, rollout_id, marked)
    version = RubricVersion.objects.get(pk__in=Rollout.objects.filter(pk=rollout_id).values("row__rubric"))
    Grading.objects.filter(pk=grading_id).update(settings=dataclasses.asdict(version.rules))
    return NewScore(grading_id, rollout_id, marked, list(version.criteria.all()))
