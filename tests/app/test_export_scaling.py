"""The database's work for an export grows in line with the run, counted in the steps of SQLite's virtual machine."""

import pytest
from django.db import connection

from evalhub.engine.formats.dataset import datasets
from evalhub.engine.formats.exporter import exporters
from runs.results.rollouts import grader_reasons, verdicts_of
from runs.training import datasets as training_data
from runs.transfer import exports
from runs.transfer.bundles import writing
from tests.support.routes import body_of
from tests.support.runs import finished, rubric_from
from tests.support.scripted import by_criterion

pytestmark = [
    pytest.mark.usefixtures("stored"),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="it counts SQLite's steps"),
]
SMALL, LARGE = 8, 48


def steps_of(action):
    steps = []
    connection.ensure_connection()
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        action()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return len(steps)


@pytest.fixture(params=["a grader and a strategy", "a rubric"])
def runs(request, judge):
    rubric_from("right", "clear", verdicts="binary")
    judge.script = by_criterion(right="met", clear="not_met")
    fields = {"rubric": "quality", "judge": "judge"}
    if request.param != "a rubric":
        fields = {"strategy": "majority", "attempts": 2, "temperature": 1, "grader": "numeric"}
    return [finished(size, **fields) for size in (SMALL, LARGE)]


def test_six_times_the_rollouts_take_about_six_times_the_steps_in_every_format(api, runs, monkeypatch):
    for module, name in ((exports, "CHUNK"), (writing, "CHUNK"), (training_data, "GROUPS_AT_ONCE")):
        monkeypatch.setattr(module, name, 4)
    routes = [f"runs/{{run.pk}}/export/?format={name}" for name in ("bundle", *exporters.names(), *datasets.names())]
    routes.append("runs/{run.pk}/export/?format=csv&sort=score&outcome=failed")
    if runs[0].grading.is_reviewable:
        routes.append("labels/sheet/?grading={run.grading_id}&rollouts=1000")

    def export(route, run):
        response = api.get("/api/v1/" + route.format(run=run))
        assert response.status_code == 200, body_of(response)
        body_of(response)

    ratios = {}
    for route in routes:
        small, large = (steps_of(lambda: export(route, run)) for run in runs)  # noqa: B023
        ratios[route] = round(large / small, 1)
    assert {route: ratio for route, ratio in ratios.items() if ratio > 1.1 * LARGE / SMALL} == {}


def test_the_verdicts_of_a_few_rollouts_are_found_without_walking_the_others(runs):
    def read(run):
        ids = list(run.rollouts.filter(parent=None).values_list("id", flat=True))[:4]
        assert verdicts_of(ids, run.grading).exists()
        return steps_of(lambda: (list(verdicts_of(ids, run.grading)), grader_reasons(run.grading_id, ids)))

    assert read(runs[1]) <= 1.1 * read(runs[0])
