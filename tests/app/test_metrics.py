"""A grader's metrics, from its result to the summary, the page, bundles and backups."""

import json

import pytest

from evalhub.engine.grading.grader import Grader, Result, graders
from evalhub.engine.stats.estimate import estimate
from runs.models import Score
from tests.app.test_backups import backup, restored
from tests.app.test_bundles import bundle, elsewhere
from tests.support.runs import finished, import_files, regrade, summary_of
from tests.support.traces import saved

pytestmark = pytest.mark.usefixtures("stored")
ROWS = [
    {"input": "First", "target": "red fox", "cluster": "a", "given": {"parts": [1, 1], "exact_match": 0.5}},
    {"input": "Second", "target": "red hen", "cluster": "a", "given": {"parts": [0, 3], "f1": True}},
    {"input": "Third", "target": "owl", "cluster": "b", "given": {}},
]


class Given(Grader):
    def expect(self, row):
        return row.metadata["given"]

    async def grade(self, expected, transcript):
        return Result(1.0, metrics=expected)


@pytest.fixture(autouse=True)
def setting(model, monkeypatch):
    monkeypatch.setitem(graders._loaded, "given", Given)
    model.replies("red fox")


def means(summary):
    return {name: score["mean"] for name, score in summary["scores"].items()}


def test_a_metric_is_the_ratio_of_its_sums_and_takes_its_graders_name_where_two_clash(pages):
    run = finished(ROWS, graders=["f1", "given"], samples=2)
    summary = summary_of(run)
    assert means(summary) == pytest.approx(
        {"f1": 0.5, "given": 1, "exact_match": 1 / 3, "given.exact_match": 0.5, "given.f1": 1, "parts": 0.25}
    )
    assert summary["scores"]["exact_match"]["low"] == estimate([[1, 1], [0, 0], [0, 0]], "aab").low
    assert "parts 25.0%" in pages.get(run.get_absolute_url()).text


def test_an_unread_reply_counts_and_a_regrading_brings_its_own_metrics(model):
    model.script = lambda call: "red fox" if call.prompt == "First" else "<think>Hmm</think>"
    run = finished(ROWS, grader="exact")
    assert (list(means(summary_of(run))), Score.objects.exclude(metrics=None).count()) == (["exact"], 0)
    summary = regrade(run, grader="f1")
    assert (summary["unread"], means(summary)["exact_match"]) == (2, pytest.approx(1 / 3))


def test_under_a_strategy_the_chosen_answer_gives_the_metrics(model):
    model.replies("A hen", "red fox", "The red fox.")
    summary = summary_of(finished(ROWS[:1], grader="f1", strategy="majority", attempts=3))
    assert means(summary) == {"f1": 1, "exact_match": 1}


@pytest.mark.parametrize("given", [{"parts": [1, -1]}, {"parts": "1"}, {"parts": [1, 2, 3]}, {"": 1}, [1], {"x": 1e99}])
def test_a_metric_that_cannot_be_added_up_is_a_grading_error(given):
    summary = summary_of(finished([ROWS[0], ROWS[1] | {"given": given}], grader="given"))
    assert (summary["grading_errors"], means(summary)["parts"]) == (1, 1)
    assert "metric" in summary["warnings"][0]


def test_metrics_survive_a_backup_and_a_bundle_which_may_not_hold_broken_ones(tmp_path):
    run = finished(ROWS, grader="given")
    scores, text = summary_of(run)["scores"], bundle(run.pk)
    restored(backup())
    assert bundle(run.pk) == text
    arrived = elsewhere(tmp_path, text)
    assert (arrived["scores"], bundle(arrived["id"])) == (scores, text)
    records = [json.loads(line) for line in text.splitlines()]
    assert "metrics" not in records[-2]["rollout"]["scores"][0]
    records[-2]["rollout"]["scores"][0]["metrics"] = {"parts": 1}
    job = import_files(saved(tmp_path, "".join(f"{json.dumps(record)}\n" for record in records)))
    assert 'has a "metrics" that is not valid' in json.dumps(job["files"]).replace("\\", "")
