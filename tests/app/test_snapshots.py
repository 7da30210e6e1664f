"""A large run's results, added up by a worker before anyone asks."""

import random

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from runs.analysis import snapshots
from runs.models import Rollout, Run, Snapshot, Status
from runs.results import cache
from runs.worker import BackgroundWorker
from tests.app.test_live_traces import send
from tests.support.needs import eventually
from tests.support.runs import imported
from tests.support.traces import saved, scored_rows, span


@pytest.fixture(autouse=True)
def _all_runs_are_large(monkeypatch):
    monkeypatch.setattr(cache, "LARGE", 2)
    monkeypatch.setattr(snapshots, "QUIET_SECONDS", -1)


def take_all():
    while run_id := snapshots.due():
        snapshots.take(run_id)
    cache._results.clear()


@pytest.fixture
def two(tmp_path):
    chance = random.Random(0)
    scores = [[chance.choice([0, 0.5, 1, 1, None]) for _ in range(30)] for _ in range(2)]
    ids = [imported(saved(tmp_path, scored_rows(each, tags=["a"])))["id"] for each in scores]
    for rollout in Rollout.objects.all():
        rollout.latency, rollout.cost_usd, rollout.output_tokens = (chance.choice([None, 1, 2, 3]) for _ in range(3))
        rollout.save()
    Run.objects.update(revision=F("revision") + 1)
    return ids


def test_a_snapshot_gives_what_the_tables_give(api, pages, two):
    def seen():
        tables = [
            [
                rollout.pk
                for rollout in pages.get(f"/runs/{two[0]}/", {"sort": sort, "outcome": outcome}).context["page"]
            ]
            for sort in ("", "score", "-score", "tokens", "-cost", "latency")
            for outcome in ("", "passed", "failed", "unscored")
        ]
        documents = [
            api.get(f"/api/v1/runs/{two[0]}/breakdown/"),
            api.get("/api/v1/leaderboard/", {"run": two}),
            api.get("/api/v1/compare/", {"base": two[0], "candidate": two[1]}),
        ]
        assert all(tables) and {each.status_code for each in documents} == {200}
        return tables, [each.json() for each in documents]

    before = seen()
    take_all()
    assert Snapshot.objects.count() == 2
    assert seen() == before


def test_a_first_view_then_reads_only_the_scores_that_it_shows(pages, two):
    take_all()
    urls = [
        "/runs/",
        f"/compare/?run={two[0]}&run={two[1]}",
        f"/runs/{two[0]}/breakdown/",
        f"/runs/{two[0]}/?sort=cost",
    ]
    with CaptureQueriesContext(connection) as captured:
        assert {pages.get(url).status_code for url in urls} == {200}
    assert sum("runs_score" in query["sql"] for query in captured) == 2  # the grid's cells, and the table's rows


def test_one_that_is_out_of_date_is_not_used_and_is_taken_again(api):
    def curves():
        return api.get("/api/v1/leaderboard/", {"run": Run.objects.get().pk}).json()["runs"][0]["budget_curves"]

    for name in ("t1", "t2"):
        send(api, span("root", trace=name, evalhub__score=1))
    take_all()
    assert curves()["latency"][-1][1] == 1
    for name in ("t3", "t4"):
        send(api, span("root", trace=name, evalhub__score=0))
    assert curves()["latency"][-1][1] == 0.5
    take_all()
    assert Snapshot.objects.get().revision == Run.objects.get().revision
    Snapshot.objects.update(layout="of another release", rollouts=b"?")
    assert curves()["latency"][-1][1] == 0.5
    assert snapshots.due()


def test_a_run_that_is_small_at_work_or_has_just_changed_is_left_alone(api, monkeypatch):
    send(api, span("root", trace="t1"))
    assert snapshots.due() is None
    send(api, span("root", trace="t2"))
    assert snapshots.due() == Run.objects.get().pk
    Run.objects.update(status=Status.RUNNING)
    assert snapshots.due() is None
    Run.objects.update(status=Status.COMPLETED)
    monkeypatch.setattr(snapshots, "QUIET_SECONDS", 600)
    assert snapshots.due() is None


def test_a_worker_takes_them_and_they_go_with_their_runs(api, two):
    with BackgroundWorker(own_work=False):
        eventually(lambda: Snapshot.objects.count() == 2)
    assert api.delete(f"/api/v1/runs/{two[0]}/").status_code == 204
    assert list(Snapshot.objects.values_list("run", flat=True)) == two[1:]
