import json
import signal

import pytest

from tests.support.needs import eventually, need_bubblewrap, small_model
from tests.support.scripted import calling, verdict
from tests.support.tasks import write_task

VARYING = ("latency_s", "created_at")


def results(hub, summary):
    lines = [(line["scenario"], line["sample"], line["score"], line["messages"]) for line in hub.export(summary["id"])]
    steady = {name: value for name, value in summary.items() if name not in VARYING}
    return steady | {"each": summary["each"] | {"latency": None}}, lines


@pytest.mark.new_home
def test_a_run_gives_the_same_result_through_celery_as_embedded(hub, cluster, model, judge):
    cluster.start("worker", "--queues", "default")
    cluster.start("worker", "--queues", "grading")
    judge.script = lambda call: verdict("met" if "It is 105" in call.prompt else "partial")
    regrading = ("--rubric", "clear-answer", "--judge", "openai-compatible/j", "--judge-base-url", judge.url)
    found = [
        (
            results(each, each.json(*each.run_on(model, 12, "--samples", 2, "--price", "2,0.5,8"))),
            each.json("grade", 1, *regrading)["scored"],
            [line["score"] for line in each.export(1)],
        )
        for each in (hub, cluster)
    ]
    assert found[0] == found[1]
    assert (found[1][0][0]["score"]["mean"], found[1][1], len(model.calls)) == (0.75, 24, 48)


def test_the_real_local_model_gives_the_same_result_on_the_gpu_queue(hub, cluster):
    arguments = ("run", "starter", "--model", f"local/{small_model()}", "--limit", 4, "--max-tokens", 16)
    cluster.start("worker")
    embedded, queued = (results(each, each.json(*arguments)) for each in (hub, cluster))
    assert embedded == queued
    assert "Tokyo" in queued[1][0][3][-1]["content"]


def test_a_researcher_runs_an_admins_tasks_and_only_a_sandbox_worker_takes_them(cluster, model):
    need_bubblewrap()
    model.replies(calling("bash", '{"command": "echo hello > answer.txt"}'), "Done.")
    cluster.start("worker", "--queues", "default,grading")
    cluster.serve("--no-demo")
    admin = ("--server", cluster.url, "--token", cluster.token)
    suite = cluster.json("suite", "add", write_task(cluster.folder / "task"), *admin)["id"]
    cluster.json("model", "add", "m", "openai-compatible/m", "--base-url", model.url)
    cluster.api("users/", {"name": "ada", "role": "researcher"})
    cluster.token = cluster.api("tokens/", {"name": "tests", "user": "ada"})["token"]
    path = f"runs/{cluster.api('runs/', {'suite': suite, 'model': 'm'})['id']}/"
    eventually(lambda: any(each["workers"] for each in cluster.api("status/")["queues"]))
    assert ("evalhub worker --queues sandbox" in cluster.api(path)["reason"], model.calls) == (True, [])
    cluster.start("worker", "--queues", "sandbox")
    eventually(lambda: cluster.api(path)["status"] == "completed")
    assert (cluster.api(path)["score"]["mean"], len(model.calls)) == (1, 2)


def test_a_killed_workers_jobs_go_to_another_machine_when_their_leases_expire(cluster, model):
    cluster.environment["EVALHUB_LEASE_SECONDS"] = "3"
    model.hold_after(3)
    command = cluster.start(*cluster.run_on(model, 8, "--concurrency", 2, "--json"))
    cluster.environment["EVALHUB_HOME"] += "-elsewhere"
    doomed = cluster.start("worker")
    cluster.environment["EVALHUB_HOME"] += "-again"
    eventually(lambda: len(model.calls) == 5 and cluster.json("show", 1)["finished"] == 3)
    doomed.kill()
    model.released.set()
    cluster.start("worker")
    summary = json.loads(cluster.finish(command)[0])
    assert (summary["scored"], summary["tokens"]["total"], len(model.calls)) == (8, 800, 10)


def test_a_worker_that_is_told_to_stop_gives_its_jobs_back(cluster, model):
    cluster.environment["EVALHUB_LEASE_SECONDS"] = "100000"
    model.hold_after(0)
    worker = cluster.start("worker")
    command = cluster.start(*cluster.run_on(model, 2, "--json"))
    eventually(lambda: len(model.calls) == 2)
    worker.send_signal(signal.SIGTERM)
    cluster.finish(worker)
    assert [line["status"] for line in cluster.export(1)] == ["queued", "queued"]
    command.send_signal(signal.SIGINT)
    assert "goes on in its workers" in cluster.finish(command, 3)[1]
