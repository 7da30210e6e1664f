"""Coding tasks in the database: who may store one, and what becomes of its files."""

import io
import json
import tarfile

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalhub.accounts.models import Project
from evalhub.accounts.scope import DEFAULT_ID
from evalhub.cli import check
from evalhub.client.benchmarks import benchmark_request
from evalhub.client.keywords import named_suite
from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.suite_files import read_path
from evalhub.engine.tasks.stored import task_of
from evalhub.operations.runs import NewRun
from evalhub.operations.suite_audits import SaveFromRun, SaveSubset
from runs.audit.suites import save_from_run, save_subset
from runs.dispatch import dispatch
from runs.execution.control import cancel_run, delete_run
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.models import Endpoint, Run, Scenario, Suite, TaskArchive
from runs.results.transcripts import load_rows
from runs.suites.storing import find_suite, store_suite
from runs.transfer.imports.jobs import claimable, work_on
from tests.app.test_backups import backup, restored
from tests.app.test_bundles import bundle, elsewhere
from tests.support.tasks import TEST, write_task, zipped

pytestmark = pytest.mark.usefixtures("stored")
REFUSED = (
    "Storing a coding task, whose Dockerfile and tests will be run, needs the admin role, and yours is researcher."
)


@pytest.fixture(autouse=True)
def has_sandbox(monkeypatch):
    """These runs are planned and never worked on."""
    monkeypatch.setattr("runs.execution.sandbox_plans.choose_backend", lambda *choice: None)


@pytest.fixture
def tasks(tmp_path):
    """Two tasks with the same tests, and each with its own solution."""
    for name in ("one", "two"):
        write_task(
            tmp_path / "set" / name, instruction=f"Say {name}.", solution=name, toml=f"metadata.tags = ['{name}']"
        )
    return tmp_path / "set"


def upload(client, folder, path="/api/v1/suites/", **fields):
    return client.post(path, {"file": SimpleUploadedFile("set.zip", zipped(folder)), **fields})


def post(client, path, **body):
    return client.post(f"/api/v1/{path}", body, content_type="application/json")


def planned(suite, **fields):
    return create_run(NewRun.parse({"suite": suite.pk, "model": "agent"} | fields), Caller())


def cancelled(suite):
    cancel_run((run := planned(suite)).pk, Caller())
    return run.pk


def scripts_of(suite):
    """Each task's tests, as a worker gets them."""
    rows = load_rows(list(suite.rows.values_list("id", flat=True))).values()
    archives = (io.BytesIO(task_of(row.scenario).steps[0].tests.data) for row in rows)
    return [tarfile.TarFile(fileobj=each).extractfile("test.sh").read().decode() for each in archives]


def uploaded_bundle(client, text):
    client.post("/api/v1/imports/", {"file": SimpleUploadedFile("run.jsonl", text.encode())})
    work_on(*claimable())
    return Run.objects.latest("id")


def assert_cannot_be_run(suite):
    with pytest.raises(InputError, match="files are not stored here, so it cannot be run"):
        planned(suite)
    with pytest.raises(InputError, match="files are not stored here"):
        scripts_of(suite)


def test_each_archive_is_stored_once_and_is_not_loaded_to_list_or_plan(api, pages, tasks):
    stored = upload(api, tasks).json()
    assert (stored["size"], stored["grader"], TaskArchive.objects.count()) == (2, "verifier", 3)
    assert store_suite(read_path(tasks)).pk == stored["id"]
    with CaptureQueriesContext(connection) as queries:
        rows, page = api.get(f"/api/v1/suites/{stored['id']}/rows/"), pages.get(stored["url"])
        planned(suite := find_suite("set"))
    assert not [each for each in queries if '"runs_taskarchive"' in each["sql"]]
    assert ("Say two." in page.text, len(rows.content) < 2000) == (True, True)
    assert (scripts_of(suite), TaskArchive.objects.count()) == ([TEST] * 2, 3)


def test_a_researcher_may_preview_and_run_tasks_and_may_store_none(api, api_as, signed_in_as, tasks):
    researcher, browser = api_as("researcher"), signed_in_as("researcher")
    assert upload(researcher, tasks, "/api/v1/suites/preview/").json()["problems"] == []
    assert REFUSED in upload(browser, tasks, "/suites/new/").text
    suite = upload(api, tasks).json()
    [row, _] = api.get(f"/api/v1/suites/{suite['id']}/rows/").json()["results"]
    rows = [{"input": "Mine.", "world": row["world"] | {"health_check": {"command": "mine"}}}]
    own = SimpleUploadedFile("own.yaml", b"benchmark: {name: own, source: {path: a.jsonl}}")
    refused = [
        upload(researcher, tasks),
        post(researcher, "suites/", name="mine", rows=rows),
        researcher.post(
            "/api/v1/benchmarks/", {"file": own, "data": SimpleUploadedFile("a.json", json.dumps(rows).encode())}
        ),
        researcher.post(
            "/api/v1/benchmarks/", {"name": "swe-bench-pro", "data": SimpleUploadedFile("a.zip", zipped(tasks))}
        ),
    ]
    assert [(each.status_code, each.json()["error"]["message"]) for each in refused] == [(403, REFUSED)] * 4
    assert (Suite.objects.count(), Scenario.objects.count()) == (1, 2)
    assert post(researcher, "runs/", suite=suite["id"], model="agent", budget=1).status_code == 201
    assert scripts_of(find_suite(post(api, "suites/", name="mine", rows=rows).json()["id"])) == [TEST]


def test_rows_that_name_files_which_are_not_here_are_refused(api, tasks):
    rows = [{"input": "Mine.", "world": read_path(tasks).rows[0].scenario.world}]
    assert "names files that are not stored here" in post(api, "suites/", name="mine", rows=rows).text
    assert not Suite.objects.exists()


def test_a_researchers_subsets_of_stored_tasks_can_be_run(api_as, tasks, django_user_model):
    api_as("researcher")
    suite, caller = store_suite(read_path(tasks)), Caller(django_user_model.objects.get(role="researcher"))
    parts = [
        find_suite(save_subset(SaveSubset(suite=suite.pk, tag="two", name="tagged"), caller).id),
        find_suite(save_from_run(SaveFromRun(run=cancelled(suite), name="again"), caller).id),
        planned(suite, subsets=["one"]).suite,
    ]
    assert [scripts_of(planned(part).suite) for part in parts] == [[TEST], [TEST] * 2, [TEST]]


def test_bundles_and_backups_carry_the_files_and_the_last_use_takes_them(tasks, tmp_path):
    text = bundle(cancelled(store_suite(read_path(tasks))))
    run_id = elsewhere(tmp_path, text)["id"]
    assert (scripts_of(find_suite("set")), bundle(run_id)) == ([TEST] * 2, text)
    restored(backup())
    assert (scripts_of(find_suite("set")), bundle(run_id)) == ([TEST] * 2, text)
    delete_run(run_id, Caller())
    assert not TaskArchive.objects.exists()


def test_tasks_in_a_researchers_bundle_can_be_run_only_once_an_admin_stores_them(api_as, tasks, tmp_path):
    text, agent = bundle(cancelled(store_suite(read_path(tasks)))), Endpoint.objects.get(name="agent")
    call_command("flush", interactive=False)
    Project.objects.get_or_create(pk=DEFAULT_ID, name="default", is_private=False)
    run = uploaded_bundle(api_as("researcher"), text)
    assert (run.suite.size, TaskArchive.objects.count()) == (2, 0)
    agent.save()
    for suite in (run.suite, find_suite(save_subset(SaveSubset(suite=run.suite_id, name="all"), Caller()).id)):
        assert_cannot_be_run(suite)
    assert store_suite(read_path(tasks)) == run.suite
    assert scripts_of(run.suite) == [TEST] * 2


@pytest.mark.parametrize(("role", "has_archives"), [("researcher", True), ("admin", False)])
def test_a_bundle_cannot_borrow_the_files_of_stored_tasks(api_as, tasks, role, has_archives):
    lines = bundle(cancelled(store_suite(read_path(tasks)))).splitlines(keepends=True)
    text = "".join(line for line in lines if has_archives or not line.startswith('{"archive"'))
    changed = text.replace(r"\"sandbox\":{}", r"\"sandbox\":{\"image\":\"theirs\"}")
    assert_cannot_be_run(uploaded_bundle(api_as(role), changed).suite)


@pytest.mark.parametrize("reference", ["set", "swe-bench-pro"])
def test_a_server_gets_the_suite_that_the_local_command_stores(api, tasks, monkeypatch, reference):
    write_task(tasks / "gpu", toml="environment.gpus = 1")
    monkeypatch.chdir(tasks.parent)
    fields = {"skip_unsupported": True}
    request = (
        named_suite("set", fields) if reference == "set" else benchmark_request(reference, fields | {"data": "set"})
    )
    sent = request.for_sending()
    name, file = ("file", sent.file) if reference == "set" else ("data", sent.data[0])
    form = {name: SimpleUploadedFile(file.name, file.content.read())} | ({"name": sent.name} if sent.name else {})
    remote = api.post(f"/api/v1/{request.route.path}", form).json()
    assert remote == dispatch(request, Caller()).model_dump(mode="json")
    assert (remote["size"], remote["notes"][0][:14]) == (2, "Left out gpu: ")


def test_the_upload_page_lists_what_it_cannot_use_and_can_go_on_without(pages, tasks):
    write_task(tasks / "<b>", toml="environment.gpus = 1")
    assert "&lt;b&gt;: task.toml, environment.gpus" in upload(pages, tasks, "/suites/new/preview/").text
    assert "Left out &lt;b&gt;" in pages.get(upload(pages, tasks, "/suites/new/", skip_unsupported="true").url).text


def test_check_lists_each_task_that_cannot_be_used(tasks):
    for name in ("gpu-1", "gpu-2"):
        write_task(tasks / name, toml="environment.gpus = 1")
    result = CliRunner().invoke(check.command, [str(tasks)])
    refused = [f"{tasks}, gpu-{n}: task.toml, environment.gpus: GPUs are not supported." for n in (1, 2)]
    assert result.output.splitlines() == [*refused, "4 scenarios, 2 problems."]
