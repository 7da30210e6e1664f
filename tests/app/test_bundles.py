import json

import pytest
from django.core.management import call_command

from evalhub.accounts.models import Project
from evalhub.accounts.scope import DEFAULT_ID
from evalhub.engine.core.errors import ConflictError
from rubrics.models import Rubric
from runs.models import Rollout, Run
from runs.results.lookup import find_run
from runs.transfer.bundles.fields import COLUMNS
from tests.support.runs import (
    export_text,
    finished,
    import_files,
    imported,
    regrade,
    resume,
    rubric_of,
    start,
    summary_of,
)
from tests.support.scripted import add_up, calling, error, sums, verdict
from tests.support.traces import FIXTURES, saved

pytestmark = pytest.mark.usefixtures("stored")
LOCAL = {
    "Run": {"suite", "endpoint", "grading", "origin", "file_digest", "file_runs", "drafts"}
    | {"selected_from", "revision", "revised_at", "figures", "archived", "rerun_of", "is_trial", "requested"}
    | {"git", "owner_name"},  # these two are in the head, beside the columns
    "Suite": {"benchmark", "examples", "digest", "imported"},
    "SuiteRow": {"suite", "scenario", "position", "rubric"},
    "Stage": {
        "kind",
        "run",
        "grading",
        "queue",
        "epoch",
        "owner",
        "owner_seen_at",
        "not_before",
        "postponements",
        "mean_call_usd",
        "dearest_call_usd",
        "after",
    },
    "Grading": {"row_rubrics", "lead", "budget", "run", "rubric", "judge_endpoint", "imported", "baseline"},
    "Rollout": {"run", "row", "parent"},
    "Event": {"rollout"},
    "Note": {"rollout"},
    "Score": {"grading", "rollout"},
    "Verdict": {"grading", "rollout", "criterion"},
}


def bundle(run_id):
    return export_text(find_run(run_id), "bundle")


def elsewhere(tmp_path, text):
    call_command("flush", interactive=False)
    Project.objects.get_or_create(pk=DEFAULT_ID, name="default", is_private=False)
    return imported(saved(tmp_path, text))


def without_ids(summary):
    return {name: value for name, value in summary.items() if name not in ("id", "url", "grading")}


@pytest.fixture
def rich(model, judge):
    """A run with tools, an error, an attempt, odd text, and three kinds of grading."""
    rows = [row | {"tags": ["é"], "cluster": row["id"], "z": 1, "a": 2, "rubric": ["Kind"]} for row in sums(3)]
    rows[0] |= {"input": "Look\u2028 \\u0000 up", "tools": [{"name": "look", "result": "5"}]}
    replies = {"Look": calling("look", '{"b": 1,  "a"'), "What is 3": error(400)}
    model.script = lambda call: next((r for text, r in replies.items() if call.prompt.startswith(text)), add_up(call))
    judge.replies(verdict("partial", [2]))
    run = finished(rows, samples=2, judge="judge", temperature=0.5)
    rubric_of(right=2, rude=-1)
    regrade(run, rubric="quality", judge="judge")
    regrade(run, grader="numeric", keep_primary=True)
    parent = run.rollouts.first()
    Rollout.objects.create(run=run, row=parent.row, sample=1, parent=parent, step=1, status="completed")
    return run


def test_every_column_is_in_the_bundle_or_is_known_to_belong_to_one_installation():
    for model, columns in COLUMNS.items():
        names = {field.name for field in model._meta.concrete_fields} - {"id", "created_by", "draft_of", "project"}
        assert names - set(columns) - {"created_at"} == LOCAL[model.__name__]


def test_a_run_comes_back_whole_in_another_installation(rich, tmp_path):
    text, summary = bundle(rich.pk), summary_of(rich)
    arrived = elsewhere(tmp_path, text)
    assert without_ids(arrived) == without_ids(summary)
    assert bundle(arrived["id"]) == text
    assert not Rubric.objects.filter(shared=True).exists()


def test_an_imported_run_comes_back_whole_too(tmp_path):
    summary = imported(next(FIXTURES.glob("inspect/rivers-*.eval")))
    text = bundle(summary["id"])
    arrived = elsewhere(tmp_path, text)
    assert (without_ids(arrived), bundle(arrived["id"])) == (without_ids(summary), text)


def test_further_graders_still_follow_the_first_in_another_installation(model, tmp_path):
    model.replies("10")
    text = bundle(finished(2, graders=["exact", "numeric"]).pk)
    arrived = find_run(elsewhere(tmp_path, text)["id"])
    assert [grading.grader for grading in arrived.grading.with_followers] == ["exact", "numeric"]
    assert bundle(arrived.pk) == text


def test_a_bundle_of_a_run_that_is_here_adds_nothing(rich, tmp_path):
    rubrics = Rubric.objects.count()
    assert imported(saved(tmp_path, bundle(rich.pk)))["id"] == rich.pk
    assert (Run.with_drafts.count(), Rubric.objects.count()) == (1, rubrics)


def test_a_bundle_of_the_first_format_version_still_opens():
    summary = imported(FIXTURES / "bundles" / "version-1.jsonl")
    assert (summary["rollouts"], summary["errors"], summary["score"]["mean"], summary["cost_usd"]) == (6, 2, 0.25, 0.6)


def test_a_bundle_cannot_make_this_installation_call_its_endpoint(model, tmp_path):
    text = bundle(finished(4, budget=0.1).pk)
    run = find_run(elsewhere(tmp_path, text)["id"])
    with pytest.raises(ConflictError, match="was imported"):
        resume(run, budget=5)
    assert regrade(run, grader="contains")["status"] == "paused"
    assert len(model.calls) == 1


def test_a_run_that_is_at_work_is_not_bundled():
    with pytest.raises(ConflictError, match="still at work"):
        bundle(start(1).pk)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines.pop(), "cut short"),
        (lambda lines: lines.pop(-2), "cut short"),
        (lambda lines: lines.insert(-1, lines[-2]), "damaged"),
        (lambda lines: lines[0].update(version=3), "format version 3"),
        (lambda lines: lines[0]["generation"].update(status="queued"), "still at work"),
        (lambda lines: lines[-2]["rollout"].update(cost_usd="free"), "cost_usd"),
        (lambda lines: lines[-2]["rollout"].update(cost_usd=10**30), "cost_usd"),
        (lambda lines: lines[0]["run"].update(finished_at=""), "damaged"),
        (lambda lines: lines[-2]["rollout"]["events"][0].update(body="[]"), "damaged"),
    ],
)
def test_a_damaged_or_later_bundle_is_refused_and_leaves_nothing(tmp_path, damage, message):
    lines = [json.loads(line) for line in bundle(finished(2).pk).splitlines()]
    damage(lines)
    [file] = import_files(saved(tmp_path, lines))["files"]
    assert (file["outcome"], Run.with_drafts.count(), Rollout.objects.count()) == ("refused", 1, 2)
    assert message in file["message"]
