import io
import json
import shutil
import tarfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.operations.imports import StartImport
from evalhub.operations.uploads import Upload
from runs.models import Event, Rollout
from runs.transfer.imports.jobs import claimable, import_local, import_result, work_on
from tests.support.needs import public_data
from tests.support.runs import import_files, subset
from tests.support.traces import harbor_trajectory, harbor_trial, saved


def import_folder(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    named = [Upload(path.relative_to(folder.parent).as_posix(), path) for path in files]
    return import_result(import_local(StartImport(file=named))).model_dump(mode="json")


def figures(job):
    return {run["name"]: (*subset(run, "scenarios", "rollouts", "errors"), run["score"]["mean"]) for run in job["runs"]}


def test_real_jobs_have_their_figures_as_a_folder_a_zip_and_a_tar(tmp_path, api):
    jobs = public_data("harbor/jobs")
    job = import_folder(jobs)
    assert figures(job) == {
        "nop": (5, 5, 0, 0),
        "oracle": (5, 5, 0, 0.8),
        "terminus-2-scripted": (1, 2, 0, 0.5),
        "verifier-timeout": (1, 1, 1, None),
    }
    nop, oracle, terminus, _ = job["runs"]
    assert subset(terminus["tokens"], "input", "cache_read", "output") == (2800, 3200, 300)
    assert (terminus["model"], terminus["warnings"]) == ("openai/scripted", [])
    assert api.get(f"/api/v1/compare/?base={nop['id']}&candidate={oracle['id']}").json()["pairs"] == 5
    for kind in ("zip", "gztar"):
        again = import_files(tmp_path / shutil.make_archive(tmp_path / "jobs", kind, jobs))
        assert (again["files"][0]["outcome"], again["runs"]) == ("known", job["runs"])


def test_a_reward_counts_beside_an_exception_unless_it_is_invalid(tmp_path):
    late = {"exception_type": "AgentTimeoutError", "exception_message": "Too slow"}
    harbor_trial(tmp_path / "job", "a", {"reward": 1, "style": 0.5}, exception_info=late)
    harbor_trial(tmp_path / "job", "b", {"reward": 0}, reward_valid=False)
    harbor_trial(tmp_path / "job", "c", None, exception_info=late)
    job = import_folder(tmp_path / "job")
    assert figures(job) == {"job": (3, 3, 2, 1)}
    assert dict(Rollout.objects.get(row__name="a").scores.values_list("grading__scorer", "value")) == {
        "reward": 1,
        "style": 0.5,
    }
    assert Rollout.objects.get(row__name="c").error == "AgentTimeoutError: Too slow"


def test_each_agent_of_a_job_is_a_run(tmp_path):
    for agent, reward in (("one", 1), ("two", 0)):
        harbor_trial(tmp_path / "job", "a", {"reward": reward}, mark=agent * 2 + "x", agent_info={"name": agent})
    assert figures(import_folder(tmp_path / "job")) == {"job: one": (1, 1, 0, 1), "job: two": (1, 1, 0, 0)}


def test_an_unfinished_job_counts_every_trial_that_began(tmp_path):
    folder = tmp_path / "job"
    harbor_trial(folder, "a", {"reward": 1}, config={"job_id": "j"})
    saved(folder, "{}", "b__1234567/config.json")
    saved(folder, [harbor_trajectory("Done")], "c__1234567/agent/trajectory.json")
    saved(folder, "0\n", "c__1234567/verifier/reward.txt")
    saved(folder, [{"n_total_trials": 4, "stats": {}, "finished_at": None}], "result.json")
    job = import_folder(folder)
    assert (figures(job), job["runs"][0]["status"]) == ({"job": (3, 3, 1, 0.5)}, "cancelled")


def test_a_tasks_steps_are_one_rollout_in_their_order(tmp_path):
    trial = harbor_trial(tmp_path / "job", "a", {"reward": 1}, step_results=[{"step_name": "z"}, {"step_name": "y"}])
    for step in "yz":
        saved(trial, [harbor_trajectory(step)], f"steps/{step}/agent/trajectory.json")
        saved(trial, "1", f"steps/{step}/verifier/reward.txt")
    assert figures(import_folder(tmp_path / "job")) == {"job": (1, 1, 0, 1)}
    assert list(Event.objects.filter(kind="model_call").order_by("seq").values_list("preview", flat=True)) == ["z", "y"]


@pytest.mark.parametrize("name", ["result.json", "agent/trajectory.json"])
def test_a_job_with_a_damaged_file_is_refused_whole(tmp_path, name):
    harbor_trial(tmp_path / "job", "a", {"reward": 1})
    saved(harbor_trial(tmp_path / "job", "b", {"reward": 0}), '{"task_name": "b', name)
    job = import_folder(tmp_path / "job")
    assert (job["status"], Rollout.objects.count()) == ("failed", 0)
    assert f"job/b__abcdefg/{name}: the JSON is cut short" in job["files"][0]["message"]


def test_a_tar_that_is_cut_short_and_a_summary_alone_are_refused(tmp_path):
    harbor_trial(tmp_path / "job", "a", {"reward": 1}, padding="x" * 9000)
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w", format=tarfile.USTAR_FORMAT) as tar:
        tar.add(tmp_path / "job", "job")
    cut = saved(tmp_path, data.getvalue()[:5000], "job.tar")
    summary = saved(tmp_path, [{"n_total_trials": 1, "stats": {}}], "result.json")
    first, second = (each["message"] for each in import_files(cut, summary)["files"])
    assert ("tar archive is cut short" in first, "Import the job's folder" in second) == (True, True)


@pytest.mark.parametrize("with_paths", [True, False])
def test_uploaded_files_are_joined_with_or_without_their_folders(tmp_path, api, with_paths):
    for task, reward in (("a", 1), ("b", 0)):
        trial = harbor_trial(tmp_path / "job", task, {"reward": reward})
        saved(trial, [harbor_trajectory(f"Did {task}", f"{trial.name}__agent")], "agent/trajectory.json")
        saved(trial, json.dumps(reward), "verifier/reward.txt")
    paths = sorted(path for path in tmp_path.glob("job/**/*") if path.is_file())
    fields = {"file": [SimpleUploadedFile(path.name, path.read_bytes()) for path in paths]}
    fields |= {"path": [path.relative_to(tmp_path).as_posix() for path in paths]} if with_paths else {}
    url = api.post("/api/v1/imports/", fields)["Location"]
    work_on(claimable()[0])
    job = api.get(url).json()
    assert (job["status"], list(figures(job).values())) == ("completed", [(2, 2, 0, 0.5)])
    assert dict(Rollout.objects.values_list("row__name", "preview")) == {"a": "Did a", "b": "Did b"}


@pytest.mark.parametrize("packed", ["", "zip", "gztar"])
def test_a_trial_has_each_steps_tests_and_a_damaged_report_costs_only_those(tmp_path, api, packed):
    steps = [{"step_name": name, "verifier_result": {"rewards": {"reward": n}}} for n, name in enumerate("zy")]
    job = tmp_path / "job"
    trial = harbor_trial(job, "a", {"reward": 0.5}, step_results=steps, verifier_environment_mode="shared")
    tests = [{"name": "adds", "status": "passed"}, {"name": "taxes", "status": "failed", "message": "10 != 12"}]
    saved(trial, [{"results": {"tool": {}, "tests": tests}}], "steps/z/verifier/ctrf-report.json")
    saved(trial, '{"results": {"too', "steps/y/verifier/ctrf.json")
    saved(trial, b"ran \xff\x00", "steps/y/verifier/test-stdout.txt")
    done = import_files(tmp_path / shutil.make_archive(job, packed, job)) if packed else import_folder(job)
    assert list(figures(done).values()) == [(1, 1, 0, 0.5)]
    first, second = api.get(f"/api/v1/rollouts/{Rollout.objects.get().pk}/").json()["verifications"]
    assert subset(first, "step", "rewards", "in_place") == ("z", {"reward": 0}, True)
    assert first["tests"] == [tests[1], tests[0] | {"message": ""}]
    assert subset(second, "step", "rewards", "tests", "output") == ("y", {"reward": 1}, [], "ran \ufffd\u2400")
