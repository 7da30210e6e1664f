"""Real processes are stopped in the middle of a long rollout."""

import json
import signal

import pytest
from playwright.sync_api import expect

from tests.support.resuming import LOOKING, looking, step_of

HUNDRED_STEPS = ("--max-steps", 100, "--price", "100,100,100", "--json")
TASK = [{"input": "Look until you know.", "target": "done"}]


def stop_at(model, steps, stop):
    """Call `stop` when the model is first asked for each of these steps, and hold that call's reply back."""
    script, left = model.script, set(steps)

    def stopping(call):
        if step_of(call) in left:
            left.remove(step_of(call))
            stop()
            model.released.wait()
        return script(call)

    model.script = stopping


def assert_is_whole(hub, model, summary, interruptions=1):
    assert len(model.calls) == 100 + interruptions
    assert (summary["status"], summary["score"]["mean"], summary["tokens"]["total"]) == ("completed", 1, 10_000)
    [rollout] = hub.export(summary["id"])
    assert (rollout["cost_usd"], rollout["model_calls"], len(rollout["messages"])) == (pytest.approx(1), 100, 200)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_rollout_that_is_stopped_at_step_90_of_100_repeats_only_the_call_in_flight(hub, model, number):
    model.script = looking(100)
    stop_at(model, [90], lambda: command.send_signal(number))
    command = hub.start(*hub.run_on(model, LOOKING, *HUNDRED_STEPS))
    command.communicate()
    assert_is_whole(hub, model, hub.json("resume", 1))


def test_a_celery_worker_takes_over_at_step_90_of_100_from_one_that_was_killed(cluster, model):
    model.script = looking(100)
    stop_at(model, [90], lambda: doomed.kill())
    doomed = cluster.start("worker")
    command = cluster.start(*cluster.run_on(model, LOOKING, *HUNDRED_STEPS))
    doomed.communicate()
    cluster.start("worker")
    assert_is_whole(cluster, model, json.loads(cluster.finish(command)[0]))


def test_a_rollout_outlasts_a_stop_and_three_kills_of_the_server(hub, model):
    model.script, numbers = looking(100), [signal.SIGKILL] * 3 + [signal.SIGTERM]
    stop_at(model, [20, 40, 60, 90], lambda: server.send_signal(numbers.pop(0)))
    server, _ = hub.serve("--no-demo")
    hub.text("suite", "add", hub.suite(LOOKING, "looking.jsonl"))
    price = {"input": 100, "output": 100}
    fields = {"model": "openai-compatible/scripted", "base_url": model.url, "price": price, "max_steps": 100}
    hub.api("runs/", {"suite": "looking"} | fields)
    for _ in range(4):
        server.communicate()
        server = hub.start("serve", "--port", 0, "--no-demo")
    assert_is_whole(hub, model, hub.json("wait", 1), interruptions=4)


def test_a_worker_that_is_started_before_postgresql_waits_for_it(cluster, postgres, model):
    postgres.stop()
    try:
        worker = cluster.start("worker")
        assert "Waiting for it" in worker.stderr.readline()
    finally:
        postgres.start()
    assert (cluster.json(*cluster.run_on(model, 1))["scored"], worker.poll()) == (1, None)
    cluster.environment["DATABASE_URL"] += "-typo"
    assert "does not exist" in cluster.text("worker", status=2)[1]


OWN_CODE = """
import os, signal
from pathlib import Path

def look():
    with Path("effects").open("a") as file:
        file.write("x")
    if Path("effects").read_text() == "xxx":
        os.kill(os.getpid(), signal.SIGKILL)

def _solve(task):
    look(), look(), look()
    return "done"
"""


def effects(hub):
    return len((hub.folder / "effects").read_text())


def test_a_tool_call_that_a_kill_cut_off_is_made_again_only_by_a_retry_and_the_pages_say_so(hub, model, page):
    (hub.folder / "own.py").write_text(OWN_CODE)
    model.script = looking(6)
    hub.start(*hub.run_on(model, TASK, "--tools", "own.py")).communicate()
    assert (hub.json("resume", 1, status=3)["errors"], effects(hub)) == (1, 3)
    assert 'the tool "look", which may or may not have taken effect' in hub.export(1)[0]["error"]
    summary = hub.json("resume", 1, "--retry-errors")
    assert (summary["score"]["mean"], effects(hub), len(model.calls)) == (1, 6, 6)
    page.goto(hub.serve("--no-demo")[1])
    for path in ("runs/1/", "rollouts/1/"):
        page.goto(f"{hub.url}/{path}")
        expect(page.get_by_text("may have taken effect twice").first).to_be_visible()


def test_the_users_own_agent_is_started_again_only_by_a_retry(hub):
    (hub.folder / "own.py").write_text(OWN_CODE)
    hub.start("run", hub.suite(TASK), "--agent", "own.py:_solve").communicate()
    assert (hub.json("resume", 1, status=3)["errors"], effects(hub)) == (1, 3)
    summary = hub.json("resume", 1, "--retry-errors")
    assert (summary["score"]["mean"], effects(hub), len(hub.export(1)[0]["messages"])) == (1, 6, 2)
    assert any("started again from the beginning" in warning for warning in summary["warnings"])
