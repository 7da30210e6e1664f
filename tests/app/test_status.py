import random

import pytest
from django.db import connection

from runs.db.space import database_bytes
from runs.execution.control import delete_run
from runs.jobs.caller import Caller
from runs.jobs.workers import live_workers
from runs.models import Training
from runs.operations.models import Heartbeat
from runs.results.progress import progress_of
from runs.search.indexing import catch_up
from runs.worker import Worker
from tests.support.runs import imported, start, suite_of, summary_of, work
from tests.support.services import free_port
from tests.support.traces import saved


def queues(api):
    found = api.get("/api/v1/status/").json()
    return found["ok"], {each["name"]: (each["waiting"], each["workers"]) for each in found["queues"]}


def test_a_run_on_a_queue_with_no_worker_says_so_until_one_comes(stored, api, pages):
    run = start(3)
    assert "evalhub worker --queues default" in summary_of(run)["reason"]
    assert queues(api) == (False, {"default": (3, 0), "grading": (0, 0), "sandbox": (0, 0), "gpu": (0, 0)})
    work(["default"])
    waiting = "Work is waiting on the grading queue, which no worker serves. Start one: evalhub worker --queues grading"
    assert (summary_of(run)["warnings"], progress_of(run.pk, None).reason) == ([waiting], waiting)
    on_a_page = waiting.replace("Start one", "Only the command line can start one")
    assert all(on_a_page in pages.get(path).text for path in (run.get_absolute_url(), "/status/"))
    Heartbeat.objects.create(process="far", host="far", pid=1, queues=["grading"], seen_at=0, alive_until=1e12)
    assert summary_of(run)["reason"] is None
    assert queues(api) == (True, {"default": (0, 1), "grading": (3, 1), "sandbox": (0, 0), "gpu": (0, 0)})
    Heartbeat.objects.filter(process="far").update(alive_until=1)
    assert summary_of(run)["reason"] == waiting
    assert "Lost" in pages.get("/status/").text


def test_a_training_with_no_worker_needs_attention(api):
    specs = {name: {} for name in ("model_spec", "anchor_spec", "settings", "parts", "rows")}
    Training.objects.create(suite=suite_of(1), **specs)
    [problem] = api.get("/api/v1/status/").json()["problems"]
    assert problem.endswith("evalhub worker --queues gpu")
    Heartbeat.objects.create(process="far", host="far", pid=1, queues=["gpu"], seen_at=0, alive_until=1e12)
    assert '"train" extra' in api.get("/api/v1/status/").json()["problems"][0]
    Heartbeat.objects.update(can_train=True)
    assert api.get("/api/v1/status/").json()["ok"]


def test_a_server_with_no_queues_is_no_worker_but_a_restore_sees_it(api):
    Worker((), idle_seconds=0).run()
    assert ([each.queues for each in live_workers()], api.get("/api/v1/status/").json()["workers"]) == ([[]], [])


def test_a_broker_that_is_down_is_named_without_its_password(api, settings):
    settings.REDIS_URL = f"redis://:planted@127.0.0.1:{free_port()}/0"
    response = api.get("/api/v1/status/")
    assert response.json()["problems"][0].startswith("Redis cannot be reached")
    assert "planted" not in response.text


def test_deleting_a_run_shrinks_the_sqlite_file_and_its_word_index(tmp_path, api):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL keeps the space for new rows")

    def run_of(count):
        texts = [random.Random(n).randbytes(8000).hex(" ", 8) for n in range(count)]
        run = imported(saved(tmp_path, [{"input": f"Task of{count}", "output": text} for text in texts]))
        catch_up()
        return run["id"]

    run_of(1)
    delete_run(run_of(2), Caller())
    small, large = database_bytes(), run_of(100)
    assert database_bytes() > small + 4_000_000
    delete_run(large, Caller())
    assert database_bytes() < small + 100_000
    assert len(api.get("/api/v1/search/?q=of1").json()["rollouts"]) == 1
