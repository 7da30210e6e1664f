"""Gives a new run the rollouts that trials have already made with its settings, so that they are not paid for twice."""

import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from evalhub.engine.core.text import dumps, plural
from evalhub.operations.settings import CallSettings
from runs.db import bulk
from runs.db.columns import RESULT_COLUMNS, Values, event_values
from runs.execution.writer import NewRollout, add_events, add_rollouts, update_results
from runs.models import JudgeAnswer, Rollout, Run
from runs.models.settings import run_settings
from runs.results.transcripts import events_of

FRESH = timedelta(hours=24)
"""An older trial's rollouts are not taken, since the model behind its name may have changed."""
_CHOOSE_ROWS = ("limit", "run_protocol", "attempts_from")
_SAME_ROW = ("row__scenario", "row__key", "row__name", "row__metadata", "row__hint", "sample")


def recent_trials(trial: Run) -> list[Run]:
    """The recent trials of the same run as this one, oldest first."""
    siblings = Q(pk=trial.pk) | Q(rerun_of=trial.rerun_of_id or trial.pk)
    found = Run.objects.filter(siblings, is_trial=True, origin=None, created_at__gt=timezone.now() - FRESH)
    return list(found.order_by("id"))


def take_tried_rollouts(run: Run, trials: Sequence[Run]) -> None:
    """Finish those of a new run's rollouts that an equal trial has completed. Call it before the run has jobs.

    A row that was tried several times gives its first rollout, so that trying until it passes gains nothing.
    """
    if run_settings(run).uses_own_code:  # its files may have been edited since
        return
    equal, tried = [each.pk for each in trials if _made_with(each) == _made_with(run)], dict[Values, int]()
    completed = Rollout.objects.filter(run__in=equal, parent=None, status="completed").order_by("id")
    for id_, *row in completed.values_list("id", *_SAME_ROW):
        tried.setdefault(tuple(row), id_)
    waiting = run.rollouts.filter(row__key__in=completed.values("row__key")).values_list("id", "row", *_SAME_ROW)
    taken = [(id_, row_id, source) for id_, row_id, *row in waiting if (source := tried.pop(tuple(row), None))]
    for id_, row_id, source in taken:
        _copy(Rollout.objects.get(pk=source), run, id_, row_id)
    if taken:
        run.notes += [
            f"Taken from trials, and not paid for again: {len(taken):,} of {plural(run.size, 'rollout')}. The tokens "
            "and cost include them. The prompt was chosen on those rows, so it may suit them better than the others."
        ]
        run.save(update_fields=["notes"])


def _made_with(run: Run) -> Any:
    """A value that is equal for two runs whose rollouts of one row are drawn alike."""
    ignored = {*_CHOOSE_ROWS, *CallSettings.model_fields}
    settings = {name: value for name, value in json.loads(run.settings).items() if name not in ignored}
    return dumps(settings), run.model_spec, run.package_version


def _copy(source: Rollout, run: Run, rollout_id: int, row_id: int) -> None:
    """Copy a rollout with its strategy's steps, and its judges' answers, which an equal grading then reuses."""
    update_results([(rollout_id, _result(source))])
    Rollout.objects.filter(pk=rollout_id).update(starts=1, facts=source.facts)
    add_events((rollout_id, values) for values in _events(source))
    steps: QuerySet[Rollout] = source.attempts.order_by("step")
    copies = (
        NewRollout(row_id, each.sample, _result(each), _events(each), rollout_id, each.step, each.role, 1, each.facts)
        for each in steps
    )
    add_rollouts(run, list(copies))
    answers = JudgeAnswer.objects.filter(rollout=source).order_by("id").values_list("key", "body", "paid_by")
    bulk.insert(JudgeAnswer, ("rollout_id", "key", "body", "paid_by"), [(rollout_id, *each) for each in answers])


def _result(rollout: Rollout) -> Values:
    return tuple(getattr(rollout, name) for name in RESULT_COLUMNS)


def _events(rollout: Rollout) -> list[Values]:
    return [event_values(each.as_metered_value()) for each in events_of(rollout)]
