"""The one writer of rollouts, events and scores, for generating, grading, importing and training.

Call it in a transaction. It takes column values (`runs/db/columns.py`), which can be worked out before that begins.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from evalhub import __version__
from evalhub.engine.core.text import clean_text, dumps
from evalhub.engine.grading.decision import Marked
from rubrics.models import Criterion
from runs.db import bulk
from runs.db.columns import EVENT_COLUMNS, RESULT_COLUMNS, VERDICT_COLUMNS, Values, verdict_values
from runs.models import Grading, Queue, Rollout, Run, Score, Stage, StageKind, Status, Verdict
from runs.search.indexing import store_events

_ROLLOUT_COLUMNS = ("run_id", "row_id", "sample", "parent_id", "step", "role", "starts", "facts", *RESULT_COLUMNS)


class NewRollout(NamedTuple):
    """A rollout that is stored whole, with its events."""

    row: int
    sample: int
    result: Values
    events: Sequence[Values]
    parent: int | None = None
    step: int = 0
    role: str = ""
    starts: int = 0
    facts: dict[str, Any] | None = None

    def values(self) -> Values:
        facts = None if self.facts is None else dumps(self.facts)
        return self.row, self.sample, self.parent, self.step, self.role, self.starts, facts, *self.result


class NewScore(NamedTuple):
    """A rollout's score under a grading, with the verdicts that it comes from."""

    grading: int
    rollout: int
    marked: Marked
    criteria: Sequence[Criterion] = ()
    """The stored criteria that the decisions name by index."""
    steps: str | None = None


def add_rollouts(run: Run, rollouts: Sequence[NewRollout], event_columns: Sequence[str] = EVENT_COLUMNS) -> list[int]:
    """Store new rollouts of a run that nobody else is adding to. Returns their ids."""
    ids = bulk.insert_new(Rollout, _ROLLOUT_COLUMNS, [(run.pk, *each.values()) for each in rollouts])
    add_events(((id_, event) for id_, each in zip(ids, rollouts, strict=True) for event in each.events), event_columns)
    return ids


def add_events(events: Iterable[tuple[int, Values]], columns: Sequence[str] = EVENT_COLUMNS) -> None:
    """Store events, each given with its rollout's id, and queue them for the word index."""
    store_events(columns, [(rollout_id, *values) for rollout_id, values in events])


def update_results(results: Iterable[tuple[int, Values]]) -> None:
    """Set the results of stored rollouts, each given with its rollout's id."""
    bulk.update(Rollout, RESULT_COLUMNS, ((*values, rollout_id) for rollout_id, values in results))


def add_scores(scores: Sequence[NewScore]) -> None:
    verdicts = (
        (grading, rollout, None if each.criterion is None else criteria[each.criterion].pk, *verdict_values(each))
        for grading, rollout, marked, criteria, _ in scores
        for each in marked.decisions
    )
    bulk.insert(Verdict, VERDICT_COLUMNS, verdicts)
    rows = (
        (grading, rollout, marked.value, marked.mistake, clean_text(marked.error), steps, _metrics_column(marked))
        for grading, rollout, marked, _, steps in scores
    )
    bulk.insert(Score, ("grading_id", "rollout_id", "value", "mistake", "error", "steps", "metrics"), rows)


def _metrics_column(marked: Marked) -> str | None:
    return dumps(marked.metrics) if marked.metrics else None


def finished_stage(run: Run, grading: Grading | None, status: str = Status.COMPLETED, reason: str = "") -> Stage:
    """Add the stage of a generation or grading that was done elsewhere, and is stored whole."""
    kind = (grading.purpose or StageKind.GRADE) if grading else StageKind.GENERATE
    queue = Queue.GRADING if grading else Queue.DEFAULT
    return Stage.objects.create(run=run, grading=grading, kind=kind, queue=queue, status=status, reason=reason)


def finished_grading(run: Run, grading: Grading) -> Grading:
    grading.run, grading.package_version = run, __version__
    grading.save()
    finished_stage(run, grading)
    return grading
