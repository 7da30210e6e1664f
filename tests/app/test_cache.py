"""Figures that are kept between views."""

import pytest
from django.db.models import F

from runs.models import Run, Score
from runs.results import cache
from tests.app.test_live_traces import send
from tests.app.test_pages import queries_for
from tests.support.runs import imported
from tests.support.traces import saved, scored_rows, span

NOTICE = "some figures here are"


@pytest.fixture
def two(tmp_path):
    return [imported(saved(tmp_path, scored_rows(scores, tags=["a"])))["id"] for scores in ([1, 0, 0, 0], [1, 1, 1, 0])]


def trace(api, name, score):
    send(api, span("root", trace=name, evalhub__score=score))


def renewed():
    cache._renewer.submit(int).result()


def test_a_second_view_reads_no_scores_in_bulk_and_a_change_shows_at_once(pages, two):
    urls = [
        f"/compare/?base={two[0]}&candidate={two[1]}",
        f"/runs/{two[0]}/breakdown/",
        f"/runs/{two[0]}/?outcome=failed",
    ]

    def shown():
        compare, breakdown, run = (pages.get(url).context for url in urls)
        return (
            compare["verdict"].comparison.difference,
            [entry.id for entry in compare["board"].runs],
            breakdown["tags"][0].score.mean,
            len(run["page"]),
        )

    assert shown() == shown() == (0.5, two[::-1], 0.25, 3)
    reads = [sql for url in urls for sql in queries_for(pages, url) if "runs_score" in sql]
    assert len(reads) == 2  # the cells of the grid, and the rows of the table
    Score.objects.filter(rollout__run=two[0]).update(value=1)
    Run.objects.filter(pk=two[0]).update(revision=F("revision") + 1)
    assert shown() == (-0.25, two, 1, 0)


def test_a_caller_that_changes_its_result_does_not_change_the_next_ones(two):
    runs = [Run.objects.get(pk=two[0])]
    cache.cached("letters", runs, lambda: ["a"]).append("b")
    assert cache.cached("letters", runs, list) == ["a"]


def test_the_least_recently_used_is_dropped(two, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 2500)
    runs = [Run.objects.get(pk=two[0])]
    for name in "abac":
        cache.cached(name, runs, (name * 1000).strip)
    assert [cache.cached(name, runs, str)[:1] for name in "acb"] == ["a", "c", ""]


def test_a_note_is_found_by_the_table_at_once(api, pages, two):
    url, rollout = f"/runs/{two[0]}/?note=*", Run.objects.get(pk=two[0]).rollouts.first()
    assert not pages.get(url).context["page"]
    pages.post(f"/rollouts/{rollout.pk}/notes/", {"text": "Odd"})
    assert list(pages.get(url).context["page"]) == [rollout]


@pytest.mark.parametrize("url", ["/runs/", "/runs/{}/", "/runs/{}/breakdown/", "/compare/?run={}"])
def test_a_page_says_when_a_large_run_has_moved_on_and_the_api_never_lags(api, pages, monkeypatch, url):
    monkeypatch.setattr(cache, "LARGE", 2)
    monkeypatch.setattr(cache, "REFRESH_FACTOR", 0)
    trace(api, "t1", 1)
    run = Run.objects.get().pk

    def seen(percent):
        text = pages.get(url.format(run)).text
        renewed()
        return f">{percent}<" in text, NOTICE in text

    assert seen("100.0%") == (True, False)
    trace(api, "t2", 0)
    assert (seen("100.0%"), seen("50.0%")) == ((True, True), (True, False))
    trace(api, "t3", 0)
    trace(api, "t4", 0)
    assert api.get(f"/api/v1/runs/{run}/").json()["score"]["mean"] == 0.25
    assert api.get("/api/v1/leaderboard/", {"run": run}).json()["runs"][0]["score"]["mean"] == 0.25


@pytest.mark.parametrize("limits", [{}, {"LARGE": 2, "OLDEST_SECONDS": 0}])
def test_a_small_run_or_an_old_result_does_not_lag(api, pages, monkeypatch, limits):
    for name, value in limits.items():
        monkeypatch.setattr(cache, name, value)
    for name, score, mean in (("t1", 1, 1), ("t2", 0, 0.5)):
        trace(api, name, score)
        assert pages.get("/runs/").context["rows"][0][1].score.mean == mean


def test_runs_and_rollouts_sort_with_unknown_figures_last(pages, two, tmp_path, monkeypatch):
    monkeypatch.setattr("frontend.listing.PAGE", 3)
    unscored = imported(saved(tmp_path, [{"input": "Go", "output": "No"}]))["id"]
    Run.objects.filter(pk=two[0]).update(figures="")
    for sort, expected in (("score", two), ("-score", two[::-1])):
        assert [run.pk for run, _ in pages.get("/runs/", {"sort": sort}).context["rows"]] == [*expected, unscored]
    for query, expected in (({"page": 2}, [0]), ({"sort": "score"}, [0, 1, 1]), ({"sort": "score", "page": 9}, [1])):
        page = pages.get(f"/runs/{two[1]}/", query).context["page"]
        assert ([rollout.score for rollout in page], page.paginator.count) == (expected, 4)
