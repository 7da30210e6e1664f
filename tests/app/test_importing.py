import gzip

import pytest
from django.apps import apps

from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.operations.imports import StartImport
from evalhub.operations.runs import NewRun
from evalhub.operations.uploads import Upload
from runs.execution.control import delete_run
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.models import Import, Rollout, Run, Suite, Unindexed
from runs.results.lookup import all_runs, find_run
from runs.transfer.imports import jobs, runs
from runs.transfer.imports.jobs import claimable, start_import, work_on
from runs.worker import Worker
from tests.support.runs import import_files, imported, regrade, resume, subset, suite_of
from tests.support.traces import FIXTURES, saved, scored_rows

RIVERS = next(FIXTURES.glob("inspect/rivers-*.eval"))


def stored():
    """How many rows each table of results has."""
    models = (model for model in apps.get_app_config("runs").get_models() if model not in (Import, Unindexed))
    return {model.__name__: count for model in models if (count := model._base_manager.count())}


def uploaded(path):
    with path.open("rb") as stream:
        return start_import(StartImport(file=[Upload(path.name, stream)]), Caller())


def test_an_inspect_log_becomes_a_run_with_a_grading_for_each_scorer():
    summary = imported(RIVERS)
    assert subset(summary, "scenarios", "rollouts", "scored", "errors", "grader") == (4, 8, 6, 2, "includes")
    assert (summary["score"]["mean"], summary["tokens"]["total"]) == (pytest.approx(1 / 3), 228)
    assert not any("source" in warning for warning in summary["warnings"])
    assert sorted(map(str, find_run(summary["id"]).gradings.all())) == [
        "includes",
        "model_graded_fact",
        "style/polite",
        "style/short",
    ]


def test_the_same_content_adds_nothing_however_it_is_saved_or_named(tmp_path):
    path = saved(tmp_path, scored_rows([1, 0, 1]))
    first, before = imported(path), stored()
    for again in (path, saved(tmp_path, gzip.compress(path.read_text().encode("utf-16")), "copy.gz")):
        job = import_files(again)
        assert (job["runs"], job["files"][0]["outcome"], stored()) == ([first], "known", before)


def test_a_file_that_breaks_late_leaves_nothing_and_the_others_are_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "BATCH_ROLLOUTS", 2)
    broken = saved(tmp_path, saved(tmp_path, scored_rows([1] * 9)).read_text()[:-9], "broken.jsonl")
    job = import_files(broken)
    assert (job["status"], stored()) == ("failed", {})
    assert "broken.jsonl, line 9: the JSON is cut short" in job["files"][0]["message"]
    assert [each["outcome"] for each in import_files(broken, RIVERS)["files"]] == ["refused", "imported"]


def test_a_run_is_seen_by_nobody_until_it_is_whole(tmp_path, monkeypatch, api):
    monkeypatch.setattr(runs, "BATCH_ROLLOUTS", 2)
    seen = []

    def look(progress):
        routes = ("runs", "suites", "rollouts", "events", "gradings", "verdicts")
        seen.append(
            (Rollout.objects.count(), [row for r in routes for row in api.get(f"/api/v1/{r}/").json()["results"]])
        )

    path = saved(tmp_path, f"[{saved(tmp_path, scored_rows([1] * 5)).read_text().strip().replace(chr(10), ',')}]")
    jobs.import_local(StartImport(file=[Upload.at(path)]).reporting_to(look))
    assert (4, []) in seen[:-1]
    assert all(rows == [] for _, rows in seen[:-1])


def test_rows_with_one_task_are_samples_and_each_model_is_a_run(tmp_path):
    rows = [row for model in "ab" for _ in range(3) for row in scored_rows([1, 0], model=model)]
    first, second = import_files(saved(tmp_path, rows))["runs"]
    assert subset(first, "model", "scenarios", "rollouts") == ("a", 2, 6)
    assert (first["score"]["stderr"], second["model"], Suite.objects.count()) == (0.5, "b", 1)


def test_a_score_that_is_not_a_number_is_left_out_of_the_mean(tmp_path):
    summary = imported(saved(tmp_path, scored_rows([1, float("nan"), 0, None])))
    assert (summary["score"]["mean"], *subset(summary, "scored", "grading_errors", "status")) == (
        0.5,
        2,
        1,
        "completed",
    )
    assert "The source has no score for 1 rollout." in summary["warnings"]


def test_files_can_be_merged_into_one_run(tmp_path):
    paths = [saved(tmp_path, [{"input": f"Q{n}", "output": "A", "score": n % 2}], f"{n}.json") for n in range(4)]
    [summary] = import_files(*paths, merge=True, name="all", model="mine")["runs"]
    assert (*subset(summary, "name", "model", "rollouts"), summary["score"]["mean"]) == ("all", "mine", 4, 0.5)


def test_an_imported_run_can_be_graded_here_but_not_generated_again(tmp_path):
    rows = [{"input": f"Q{n}", "target": "4", "output": f"It is {n}."} for n in (4, 5)]
    run = find_run(imported(saved(tmp_path, rows))["id"])
    with pytest.raises(ConflictError, match="was imported"):
        resume(run, retry_errors=True)
    assert regrade(run, grader="numeric")["score"]["mean"] == 0.5


def test_an_import_does_not_become_the_next_version_of_a_suite_of_its_name(tmp_path):
    own = suite_of(2)
    assert imported(saved(tmp_path, scored_rows([1]), "suite.jsonl"))["suite"] == "suite (imported)"
    assert Suite.objects.get(name="suite") == own


def test_a_suite_with_no_inputs_cannot_be_run(tmp_path):
    summary = imported(saved(tmp_path, [{"instance_a__b-1": True}]))
    with pytest.raises(InputError, match="cannot be run"):
        create_run(NewRun(suite=summary["suite"], model="openai/gpt-5"), Caller())


def test_deleting_an_imported_run_leaves_nothing_and_it_can_be_imported_again():
    delete_run(imported(RIVERS)["id"], Caller())
    assert stored() == {}
    assert import_files(RIVERS)["files"][0]["outcome"] == "imported"


def test_a_worker_takes_an_upload_and_removes_it(tmp_path):
    job = uploaded(saved(tmp_path, scored_rows([1, 0])))
    Worker(idle_seconds=0).run()
    job.refresh_from_db()
    assert (job.status, job.progress, all_runs().get().size, job.folder.exists()) == ("completed", 1, 2, False)


def test_an_import_that_is_taken_over_writes_no_more_and_its_successor_stores_each_rollout_once(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "BATCH_ROLLOUTS", 2)
    job, flush = uploaded(saved(tmp_path, scored_rows([1] * 7))), runs.RunBuilder._flush

    def flush_and_fall_silent(drafts):
        flush(drafts)
        Import.objects.update(worker="elsewhere", lease_until=0)
        sweep()
        assert claimable() == [job]

    monkeypatch.setattr(runs.RunBuilder, "_flush", flush_and_fall_silent)
    work_on(claimable()[0])
    assert (Rollout.objects.count(), Run.objects.count()) == (2, 0)
    monkeypatch.setattr(runs.RunBuilder, "_flush", flush)
    work_on(claimable()[0])
    assert (Rollout.objects.count(), Run.with_drafts.get().size, Import.objects.get().losses) == (7, 7, 1)


def test_an_upload_that_keeps_killing_its_workers_is_given_up(tmp_path):
    uploaded(saved(tmp_path, scored_rows([1])))
    Import.objects.update(losses=3)
    work_on(claimable()[0])
    assert (Import.objects.get().status, stored()) == ("failed", {})


def test_several_runs_never_share_the_given_name(tmp_path):
    paths = [saved(tmp_path, scored_rows([score]), f"{score}.jsonl") for score in (0, 1)]
    assert [run["name"] for run in import_files(*paths, name="pr")["runs"]] == ["pr: 0", "pr: 1"]


def test_merging_counts_a_log_that_is_there_twice_once(tmp_path):
    paths = [saved(tmp_path, scored_rows([1, 0]) * 2, name) for name in ("a.jsonl", "copy.jsonl")]
    assert import_files(*paths, merge=True)["runs"][0]["rollouts"] == 4


def test_failed_calls_that_name_no_model_are_errors_of_the_same_run(tmp_path):
    asked = {"messages": [{"role": "user", "content": "Q"}]}
    answered = asked | {"response": {"model": "m", "choices": [{"message": {"content": "A"}}]}, "score": 1}
    failed = asked | {"response": None, "error": "429"}
    assert subset(imported(saved(tmp_path, [failed, answered, failed])), "model", "scored", "errors") == ("m", 1, 2)


def test_a_file_named_by_a_number_does_not_give_its_run_a_name_like_an_id(tmp_path):
    summary = imported(saved(tmp_path, scored_rows([1]), "2.jsonl"))
    assert find_run("Import of 2").pk == summary["id"]
