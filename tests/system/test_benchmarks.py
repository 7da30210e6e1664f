"""Benchmarks by name at each door, from a stand-in Hub and from a local copy."""

import json
import re
from contextlib import closing

import pytest

from evalhub.engine.benchmarks.definition import shipped
from tests.support.browser import expect
from tests.support.hub import Hub
from tests.support.hub_server import HubServer, dataset
from tests.support.python_api import start_script


def questions(count):
    subjects = ["anatomy", "virology", "virology", "virology"]
    return [
        {
            "question": f"What is {n} + 1?",
            "subject": subjects[n % 4],
            "choices": [f"{n + k}" for k in range(4)],
            "answer": 1,
        }
        for n in range(count)
    ]


@pytest.fixture
def online(hub, model, tmp_path):
    """The installation, in processes that know the stand-in Hub's address from their start, and that Hub."""
    model.script = lambda call: "Answer: B"
    server = HubServer(tmp_path / "hf")
    files = dataset({"all": {"test": questions(16), "dev": questions(24)[16:]}})
    server.add("cais/mmlu", files, commit=shipped("mmlu").source.revision)
    with closing(Hub(hub.folder, hub.program, **server.environment)) as own:
        hub.json("model", "add", "mine", "openai-compatible/scripted", "--base-url", model.url, "--price", "2,0.5,8")
        yield own, server
    server.stop()


def test_from_the_catalogue_to_a_run_and_then_offline_by_name(online, hub, page):
    own, server = online
    page.goto(own.serve("--no-demo")[1])
    page.get_by_role("link", name="Suites", exact=True).click()
    page.get_by_role("link", name="Benchmarks", exact=True).click()
    page.get_by_label("Cost on").fill("mine")
    page.get_by_role("button", name="Estimate").click()
    expect(page.get_by_role("row").filter(has_text="mmlu-pro")).to_contain_text(
        re.compile(r"12,032.*5 shots.*\$", re.S)
    )
    page.get_by_role("button", name="Download and run mmlu", exact=True).click()

    page.get_by_label("mine").check()
    page.get_by_text("Subsets and shots").click()
    page.get_by_label("Shots").fill("2")
    page.get_by_label("Shuffle options").check()
    page.get_by_label("Samples").fill("2")
    expect(page.locator("#estimate")).to_contain_text("32 rollouts")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".status")).to_contain_text("completed")
    expect(page.locator("main")).to_contain_text("mmlu, 2 shots, options shuffled in 2 orders")
    expect(page.locator("main")).to_contain_text("100.0 points between the right option's letters")

    asked = len(server.requests)
    summary = hub.json("run", "mmlu", "--model", "mine", "--subset", "anatomy")
    assert (summary["scenarios"], summary["score"]["mean"], len(server.requests)) == (4, 1, asked)


def test_python_runs_a_local_copy_and_a_data_set_on_the_hub(online):
    own, _ = online
    (own.folder / "copy").mkdir()
    own.suite(questions(8), "copy/test.jsonl")
    own.suite(questions(16)[8:], "copy/dev.jsonl")
    code = """
        import json, evalhub
        copy = evalhub.run("mmlu", data="copy", model="mine", subset="virology", shots=1)
        plain = evalhub.run("hf:cais/mmlu", config="all", split="dev", model="mine")
        print(json.dumps([copy.scenarios, copy.protocol.shots, copy.score.mean, plain.scenarios, plain.score.mean]))
    """
    assert json.loads(own.finish(start_script(own, code))[0]) == [6, 1, 1, 8, 1]
