"""Work that needs a sandbox: its queue, a machine that has none, and the doors that cannot do without one."""

import json
import re
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.engine.formats.suite_files import read_path
from evalhub.operations.runs import NewRun
from evalhub.operations.training_jobs import StartTraining
from runs.execution.control import cancel_run
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.jobs.processes import this_process
from runs.models import Grading, Run, Stage, Training
from runs.suites.storing import store_suite
from runs.training.starting import create_training
from runs.worker import BackgroundWorker
from tests.app.test_bundles import bundle, elsewhere
from tests.support.needs import eventually, need_bubblewrap
from tests.support.runs import finished, resume, rubric_from, start, subset, suite_of, summary_of, work
from tests.support.scripted import calling, sums
from tests.support.tasks import write_task

pytestmark = pytest.mark.usefixtures("stored")
ROW = {"input": "Write add(a, b).", "tests": ["assert add(2, 3) == 5"]}
RIGHT = "def add(a, b):\n    return a + b"
RUNS_TESTS, SAYS_DEF = {"text": "It adds.", "grader": "code"}, {"text": "Def", "grader": "contains", "target": "def"}
LOCAL, INSTALL, LOCAL_ONLY = Caller(owner=this_process()), "apt install bubblewrap", "only the local command line"


@pytest.fixture
def celery(settings, monkeypatch):
    """Work is left to workers on other machines."""
    settings.REDIS_URL = "redis://unused"
    monkeypatch.setattr("runs.jobs.stages.wake", lambda queue: None)


@pytest.fixture
def no_sandbox(monkeypatch):
    monkeypatch.setenv("PATH", "")


def post(api, route, **body):
    return api.post(f"/api/v1/{route}", body, "application/json")


def queues_of(run):
    return list(Stage.objects.filter(run=run).order_by("id").values_list("queue", flat=True))


def unconfined(model, **fields):
    """A finished run that was graded with no sandbox, from the local command line."""
    model.replies(RIGHT)
    run = create_run(NewRun.parse({"suite": suite_of([ROW]).pk, "model": "agent", "sandbox": "none"} | fields), LOCAL)
    with BackgroundWorker(own_work=True):
        eventually(lambda: summary_of(run)["status"] == "completed")
    return Run.objects.get(pk=run.pk)


@pytest.mark.parametrize(
    ("rows", "fields", "queues"),
    [
        (1, {}, ["default", "grading"]),
        ([ROW], {}, ["default", "sandbox"]),
        ([ROW | {"target": "def"}], {"graders": ["contains", "code"]}, ["default", "grading", "sandbox"]),
        ([ROW], {"rubric": "quality"}, ["default", "sandbox"]),
        (
            [ROW | {"rubric": [SAYS_DEF]}, ROW | {"rubric": [RUNS_TESTS]}],
            {"rubric": "scenario"},
            ["default", "sandbox"],
        ),
        (
            [ROW | {"rubric": [SAYS_DEF]}, ROW | {"rubric": [RUNS_TESTS]}],
            {"rubric": "scenario", "limit": 1},
            ["default", "grading"],
        ),
        ([ROW], {"strategy": "majority", "attempts": 3}, ["default", "sandbox"]),
        ([ROW], {"strategy": "retry", "attempts": 2}, ["sandbox", "sandbox"]),
    ],
)
def test_only_the_work_that_runs_a_models_code_is_on_the_sandbox_queue(celery, no_sandbox, rows, fields, queues):
    rubric_from(RUNS_TESTS)
    assert queues_of(start(rows, **fields)) == queues


@pytest.mark.parametrize("fields", [{"model": "agent"}, {"agent": "oracle"}])
def test_a_tasks_rollouts_are_on_the_sandbox_queue_and_its_grading_is_not(celery, no_sandbox, tmp_path, fields):
    suite = store_suite(read_path(write_task(tmp_path / "task")))
    assert queues_of(create_run(NewRun.parse({"suite": suite.pk} | fields), Caller())) == ["sandbox", "grading"]


def test_a_preview_of_a_draft_that_adds_tests_is_on_the_sandbox_queue(celery, api, model):
    rubric_from(SAYS_DEF)
    run = finished([ROW], rubric="quality")
    assert post(api, f"rubrics/{rubric_from(SAYS_DEF, RUNS_TESTS, draft=True).pk}/preview/").status_code == 201
    assert queues_of(run) == ["default", "grading", "sandbox"]


def test_without_a_sandbox_each_door_says_what_to_install_before_anything_is_paid_for(
    no_sandbox, api, model, judge, tmp_path
):
    rubric_from(SAYS_DEF)
    run, task = finished([ROW], rubric="quality"), store_suite(read_path(write_task(tmp_path / "task")))
    rubric_from(RUNS_TESTS, {"text": "It is kind."}, name="judged")
    item = {"prompt": ROW["input"], "completion": RIGHT, "tests": ROW["tests"]}
    asked = [
        ("runs/", {"suite": run.suite_id, "model": "agent"}),
        ("runs/", {"suite": task.pk, "model": "agent"}),
        ("sweeps/", {"suite": run.suite_id, "models": ["agent", "judge"]}),
        (f"runs/{run.pk}/grade/", {"grader": "code"}),
        (f"rubrics/{rubric_from(RUNS_TESTS, draft=True).pk}/preview/", {}),
        ("rewards/", {"rubric": "judged", "judge": "judge", "items": [item]}),
        ("trainings/", {"suite": run.suite_id, "model": f"local/{tmp_path}"}),
    ]
    for route, body in asked:
        answer = post(api, route, **body)
        assert (answer.status_code, INSTALL in answer.text) == (400, True), (route, answer.text)
    assert (Stage.objects.count(), Training.objects.count(), len(model.calls), judge.calls) == (2, 0, 1, [])


@pytest.mark.parametrize("kind", ["code", "task"])
def test_a_worker_without_a_sandbox_pauses_the_run_and_a_resume_finishes_it(celery, kind, model, monkeypatch, tmp_path):
    need_bubblewrap()
    model.replies(
        *([RIGHT] if kind == "code" else [calling("bash", '{"command": "echo hello > answer.txt"}'), "Done."])
    )
    suite = suite_of([ROW]) if kind == "code" else store_suite(read_path(write_task(tmp_path / "task")))
    run = create_run(NewRun.parse({"suite": suite.pk, "model": "agent"}), Caller())
    with monkeypatch.context() as patched:
        patched.setenv("PATH", "")
        work()
    paused = summary_of(run)
    assert (subset(paused, "status", "scored", "errors", "grading_errors"), INSTALL in paused["reason"]) == (
        ("paused", 0, 0, 0),
        True,
    )
    done = resume(run)
    assert (done["status"], done["score"]["mean"], len(model.calls)) == ("completed", 1, 1 if kind == "code" else 2)


@pytest.mark.parametrize("opening", [{"sandbox": "none"}, {"pass_env": ["HOME"]}])
def test_not_even_an_admin_can_open_a_server_to_a_models_code(api, opening, tmp_path, model):
    run, task = finished(sums(1)), store_suite(read_path(write_task(tmp_path / "task")))
    code, item = suite_of([ROW]).pk, {"prompt": "Add.", "completion": RIGHT, "tests": ROW["tests"]}
    asked = [
        ("runs/", {"suite": code, "model": "agent"}),
        ("runs/", {"suite": task.pk, "agent": "oracle"}),
        ("sweeps/", {"suite": code, "models": ["agent"]}),
        ("trainings/", {"suite": code, "model": f"local/{tmp_path}"}),
        (f"suites/{task.pk}/validation/", {}),
        (f"runs/{run.pk}/grade/", {"grader": "answer"}),
        ("rewards/", {"grader": "code", "items": [item]}),
    ]
    for route, body in asked:
        as_option = {"grader": "code", "grader_options": opening}
        for answer in (post(api, route, **body, **opening), post(api, route, **body | as_option)):
            assert answer.status_code in (400, 403), (route, answer.text)
            assert LOCAL_ONLY in answer.text or re.search(r"sandbox|pass_env|grader", answer.text), (route, answer.text)
    assert (Stage.objects.count(), Training.objects.count(), len(model.calls)) == (2, 0, 1)


@pytest.mark.parametrize("opening", [{"sandbox": "none"}, {"pass_env": ["HOME"]}])
def test_no_uploaded_file_can_open_it(api, opening):
    rubric = {"name": "own", "criteria": [RUNS_TESTS | {"grader_options": opening}]}
    answer = api.post("/api/v1/rubrics/", {"file": SimpleUploadedFile("own.json", json.dumps(rubric).encode())})
    assert (answer.status_code, next(iter(opening)) in answer.text) == (400, True)
    for fields in (opening, {"grader_options": opening}):
        file = {"benchmark": {"name": "own", "source": {"path": "a.jsonl"}, "grader": "code"} | fields}
        uploads = {"file": ("own.yaml", file), "data": ("a.jsonl", ROW)}
        answer = api.post(
            "/api/v1/benchmarks/",
            {key: SimpleUploadedFile(name, json.dumps(body).encode()) for key, (name, body) in uploads.items()},
        )
        if answer.status_code < 300:
            answer = post(api, "runs/", suite=answer.json()["id"], model="agent")
        assert (answer.status_code, next(iter(opening)) in answer.text) == (400, True), answer.text


def test_what_was_run_without_a_sandbox_cannot_be_repeated_from_a_server(celery, api, api_as, model, tmp_path):
    rubric_from(RUNS_TESTS)
    run = unconfined(model, rubric="quality")
    assert summary_of(run)["score"]["mean"] == 1
    asked = [
        (f"runs/{run.pk}/grade/", {"like": run.grading_id, "rubric": "quality"}, 403),
        (f"runs/{run.pk}/resume/", {}, 403),
        (f"runs/{run.pk}/audit/", {"paid_probes": True}, 403),
        (f"rollouts/{run.rollouts.get().pk}/fork/", {"event": 1}, 409),
    ]
    assert [post(api, route, **body).status_code for route, body, _ in asked] == [status for _, _, status in asked]
    assert post(api, f"rubrics/{rubric_from(RUNS_TESTS, SAYS_DEF, draft=True).pk}/preview/").status_code == 201
    assert Grading.with_previews.latest("id").settings["sandbox"] is None
    work()
    copy = elsewhere(tmp_path, bundle(run.pk))
    api = api_as("researcher")
    for route, body in (("resume/", {}), ("grade/", {"like": Run.objects.get(pk=copy["id"]).grading_id})):
        assert post(api, f"runs/{copy['id']}/{route}", **body).status_code == 409


def test_a_run_with_passed_variables_cannot_be_resumed_from_a_server(api, tmp_path):
    need_bubblewrap()
    suite = store_suite(read_path(write_task(tmp_path / "task")))
    run = create_run(NewRun.parse({"suite": suite.pk, "agent": "oracle", "pass_env": ["HOME"]}), LOCAL)
    cancel_run(run.pk, LOCAL)
    assert LOCAL_ONLY in post(api, f"runs/{run.pk}/resume/").text


def test_a_training_without_a_sandbox_cannot_be_carried_on_from_a_server(api, tmp_path, monkeypatch):
    monkeypatch.setattr("runs.training.starting.is_installed", lambda: True)
    monkeypatch.setattr("evalhub.engine.providers.local.provider.LocalProvider.check_ready", lambda self: None)
    fields = {"suite": suite_of([ROW]).pk, "model": f"local/{tmp_path}", "sandbox": "none"}
    training = create_training(StartTraining.parse(fields), LOCAL)
    Training.objects.update(status="paused", worker="")
    for action in ("resume", "evaluate"):
        assert LOCAL_ONLY in post(api, f"trainings/{training.pk}/{action}/").text


def test_a_worker_refuses_such_work_if_it_reaches_a_queue_all_the_same(model):
    run = create_run(NewRun.parse({"suite": suite_of([ROW]).pk, "model": "agent", "sandbox": "none"}), LOCAL)
    run.stages.update(owner="")
    work()
    assert (summary_of(run)["status"], LOCAL_ONLY in summary_of(run)["reason"], model.calls) == ("paused", True, [])


@pytest.mark.parametrize("path", ["/runs/new/", "/trainings/new/"])
def test_a_form_has_each_control_once_and_none_that_is_local_only(pages, path):
    suite_of([ROW])
    html = pages.get(path).text
    controls = re.findall(r"<(?:input|select|textarea)\b[^>]*>", html)
    names = Counter(
        name
        for each in controls
        if not re.search("checkbox|radio", each)
        for name in re.findall(r' name="(\w+)"', each)
    )
    for repeatable in ("csrfmiddlewaretoken", "system", "template"):  # a sweep may have several prompts
        del names[repeatable]
    assert ([name for name, count in names.items() if count > 1], names["sandbox"], names["pass_env"]) == ([], 1, 0)
    assert 'value="none"' not in re.search(r'name="sandbox".*?</select>', html, re.DOTALL)[0]


def test_a_forged_form_is_refused(pages):
    pages.post("/runs/new/", {"suite": suite_of([ROW]).pk, "models": ["agent"], "sandbox": "none"})
    assert not Run.objects.exists()


def test_a_reply_with_no_code_gets_no_advice_to_use_an_extractor(model):
    model.replies("I cannot.")
    summary = summary_of(finished([ROW], sandbox=need_bubblewrap().name))
    assert summary["warnings"] == ["No answer was found in 1 rollout, which counts as 0."]
