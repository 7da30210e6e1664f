"""Earlier answers that a recipe goes on from, out of a stored run."""

from collections.abc import Iterator, Sequence

from evalhub.engine.training.samples import History, Pick
from evalhub.operations.training import RewardQuery
from runs.analysis.step_trees import trees_of
from runs.analysis.strategy import buffer_of, settings_with_strategy
from runs.db import bulk
from runs.models import Rollout, Run, SuiteRow
from runs.results.rollouts import marks_in
from runs.results.transcripts import load_steps
from runs.training.signal import Rewarder

MAX_HISTORIES = 20_000


def stored_histories(run: Run, kind: str, rows: Sequence[int]) -> dict[Pick, float]:
    """A run's histories with their rewards' variance. They match `rows` by key, so its suite may be another."""
    row_of: dict[str, int] = {}
    for ids in bulk.in_chunks(rows):
        row_of |= dict(SuiteRow.objects.filter(pk__in=ids).values_list("key", "id"))
    found: dict[Pick, float] = {}
    for chunk in bulk.in_chunks(_failures(run) if kind == "failures" else _buffered(run), 200):
        rollouts = Rollout.objects.filter(pk__in=[id_ for id_, _, _ in chunk])
        keys, steps = dict(rollouts.values_list("id", "row__key")), load_steps(rollouts, by="id")
        for id_, score, variance in chunk:
            [step] = steps[id_]
            if (row := row_of.get(keys[id_])) and step.transcript.last_said:
                found[Pick(row, History(step.story, score))] = variance
        if len(found) >= MAX_HISTORIES:
            break
    return found


def _failures(run: Run) -> Iterator[tuple[int, float, float]]:
    rewarder = Rewarder(run, RewardQuery())
    for chunk in bulk.in_chunks(list(rewarder.groups()), 100):
        tries = (each for group in rewarder.first_tries(chunk) for each in group)
        yield from ((each.id, each.score, 0.0) for each in tries if each.score is not None and not each.passed)


def _buffered(run: Run) -> Iterator[tuple[int, float, float]]:
    settings_with_strategy(run)
    for each in buffer_of(trees_of(run, run.grading), MAX_HISTORIES):
        step = Rollout.objects.get(pk=each.rollout)
        assert step.parent
        marks = marks_in(step.parent.scores.filter(grading=run.grading_id).values_list("steps", flat=True).first())
        if (mark := marks.get(step.step)) and mark.value is not None:
            yield step.pk, mark.value, each.variance
