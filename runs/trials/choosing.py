"""Chooses the rows that a trial asks besides those that are named."""

import random
from collections.abc import Sequence
from itertools import chain, zip_longest

from django.db.models import Min

from evalhub.operations.run_changes import Mix
from runs.execution.grading_plans import rows_of
from runs.models import Run, Score
from runs.results.rollouts import pass_mark


def with_others(run: Run, named: Sequence[str], count: int, mix: Mix = "mixed") -> list[str]:
    """These scenarios' ids, and then `count` others of the run's. The choice is seeded, so each edit meets the same.

    A mix takes a row that passed and one that failed in turn, so that harm shows too, and then those with no score.
    """
    if not count:
        return list(named)
    scores = Score.objects.filter(grading=run.grading_id or 0, value__isnull=False).values_list("rollout__row")
    worst: dict[int, float] = dict(scores.annotate(Min("value")))
    rows = list(rows_of(run.suite, run.scenarios).exclude(scenario__preview="").values_list("id", "name"))
    random.Random(run.pk).shuffle(rows)
    passed, failed, unscored, mark = list[str](), list[str](), list[str](), pass_mark(run.grading)
    for id_, name in (each for each in rows if each[1] not in named):
        (unscored if id_ not in worst else passed if worst[id_] >= mark else failed).append(name)
    in_turn = filter(None, chain.from_iterable(zip_longest(passed, failed)))
    others = {"passed": passed, "failed": failed, "mixed": [*in_turn, *unscored]}[mix]
    return [*named, *list(dict.fromkeys(others))[:count]]
