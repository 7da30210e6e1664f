"""Training from the command line and the browser, as a worker's job."""

import json
from importlib.util import find_spec

import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_violations
from tests.support.forking import WITH_TORCH
from tests.support.needs import need
from tests.support.strategies import ROWS, drawn
from tests.support.tiny import save_tiny_model


def test_the_commands_show_the_signal_and_export_it_here_and_through_a_server(hub, model):
    model.script = drawn(A=["10", "9"], B=["20", "20"])
    hub.json(*hub.run_on(model, ROWS[:2], "--samples", 2, "--seed", 0, "--temperature", 1))
    hub.serve("--no-demo")
    (hub.folder / "said.csv").write_text("Prompt,Completion,Answer\nSum?,It is 5,5\nSum?,6,5\n")
    for door in ([], ["--server", hub.url, "--token", hub.token]):
        assert "+0.71 -0.71" in hub.text("signal", 1, *door)[0]
        output, messages = hub.text("export", 1, "--format", "grpo", "--mixed", *door)
        assert json.loads(output)["rewards"] == [1, 0]
        assert messages == "1 line from 2 rollouts. Left out: 2 of a scenario whose rewards are equal.\n"
    assert hub.json("reward", "said.csv", "--grader", "numeric", *door)["rewards"] == [1, 0]


@pytest.fixture
def tiny(tmp_path):
    need(find_spec("trl") and find_spec("peft"), 'the "train" extra')
    return WITH_TORCH.call(save_tiny_model, tmp_path / "tiny")


def test_train_on_the_gpu_queue_and_go_from_a_curve_to_a_turns_advantage(cluster, page, tiny):
    rows = [{"input": f"Task {n}", "target": "7", "tools": [{"name": "look", "result": "found 7"}]} for n in range(10)]
    page.goto(cluster.serve("--no-demo")[1])
    cluster.api("suites/", {"name": "sevens", "grader": "contains", "rows": rows})
    page.get_by_role("link", name="Training").click()
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("Model", exact=True).fill(f"local/{tiny}")
    page.locator("[name=recipe][value=turns]").check()
    for label, value in {"Steps": "2", "Max tokens": "6", "Samples": "300"}.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_contain_text("should be at most 256")
    page.get_by_label("Samples", exact=True).fill("8")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("It waits for a worker on the gpu queue")).to_be_visible()

    cluster.start("worker", "--queues", "gpu,grading", log=True)
    expect(page.locator("#results").get_by_role("link", name="Compare")).to_be_visible(timeout=300_000)
    expect(page.locator("#results .status")).to_have_count(0, timeout=300_000)
    assert serious_violations(page) == []
    page.locator("[data-curve=reward] .point").first.click(force=True)
    expect(page.get_by_role("heading", name="Groups")).to_be_visible()
    page.get_by_text("Export as training data").click()
    expect(page.locator("#data .notice")).to_contain_text("failed")
    assert serious_violations(page) == []
    page.locator(".sample.up").first.click()
    expect(page.locator("#timeline .names")).to_contain_text("advantage")
    assert "sevens held out" in cluster.text("training", "show", 1)[0]


def test_the_command_trains_and_evaluates_in_its_own_process(hub, tiny):
    rows = [{"input": f"Task {n}", "target": "7"} for n in range(10)]
    flags = ["--model", f"local/{tiny}", "--grader", "contains", "--steps", 2, "--max-tokens", 6]
    report = hub.json("train", hub.suite(rows), *flags)
    assert (report["status"], report["step"], [each["pairs"] for each in report["evaluations"]]) == (
        "completed",
        2,
        [1],
    )
    assert "give --yes" in hub.text("training", "delete", 1, status=2)[1]
    assert hub.json("training", "delete", 1, "--yes") == {"deleted": 1}
