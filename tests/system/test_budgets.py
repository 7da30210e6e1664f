"""Budgets from the command line and the browser, and the spend of a process that is killed."""

import json
import signal
import threading

import pytest

from tests.support.browser import expect
from tests.support.needs import eventually
from tests.support.scripted import add_up, verdict

A_DIME_A_CALL = ("--price", "1000,,1000")


@pytest.fixture
def graded(hub, model, judge):
    """Run 1, of four rollouts, with a stored judge and a rubric."""
    judge.replies(verdict("met"))
    hub.json("model", "add", "mine", "openai-compatible/scripted", "--base-url", judge.url, *A_DIME_A_CALL)
    hub.json(*hub.run_on(model, 4))
    (hub.folder / "quality.json").write_text(json.dumps({"criteria": [{"text": "right"}]}))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_calls_in_flight_when_a_run_is_stopped_are_counted_at_an_estimate(hub, model, how):
    is_answering = threading.Event()
    model.script = lambda call: (
        len(model.calls) > 12 and not is_answering.is_set() and is_answering.wait(),
        add_up(call),
    )[1]
    process = hub.start(*hub.run_on(model, 20, *A_DIME_A_CALL, "--concurrency", 4))
    eventually(lambda: len(model.calls) > 12 and hub.json("show", 1)["finished"] == len(model.calls) - 4)
    process.send_signal(how)
    process.communicate()
    is_answering.set()
    summary = hub.json("resume", 1)
    assert len(model.calls) == 24
    assert [summary[name] for name in ("cost_usd", "estimated_usd", "spent_usd")] == pytest.approx([2, 0.4, 2.4])
    assert "The cost is incomplete" in summary["warnings"][0]


@pytest.mark.usefixtures("graded")
def test_each_command_stops_at_its_budget_and_says_how_to_go_on(hub, judge):
    judging = ("--rubric", "quality.json", "--judge", "mine", "--budget", 0.2)
    assert "--grading 2 --budget USD" in hub.text("grade", 1, *judging, status=3)[1]
    assert "a larger --budget" in hub.text("audit", 1, "--ask", "Cheated?", *judging[2:], status=3)[1]
    assert hub.json("suite", "validate", "suite", "--model", "mine", "--budget", 0.2, status=3)["checked"] == 2
    rows = hub.suite([{"prompt": f"Task {n}", "completion": "Done."} for n in range(1001)], "done.jsonl")
    assert hub.json("reward", rows, *judging, status=3)["rewards"] == [1, 1] + [None] * 999
    assert len(judge.calls) == 8


@pytest.mark.usefixtures("graded")
def test_a_regrading_and_an_audit_are_given_budgets_and_topped_up_in_the_browser(hub, judge, page):
    hub.json("rubric", "add", "quality.json")
    page.goto(hub.serve("--no-demo")[1])
    page.goto(f"{hub.url}/runs/1/grade/")
    page.get_by_label("Grade with").select_option("rubric:quality@1")
    page.get_by_label("Judge", exact=True).fill("mine")
    page.get_by_label("Budget").fill("0.25")
    page.get_by_role("button", name="Grade").click()
    expect(page.get_by_text("The next call may cost $0.1, and $0.05 is left.").first).to_be_visible()
    page.get_by_label("Budget").fill("1")
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text("$0.40 of $1.00")).to_be_visible()

    page.goto(f"{hub.url}/audits/new/?run=1")
    page.get_by_label("Your own questions").fill("Did it cheat?")
    page.get_by_label("Budget").fill("0.2")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Spent $0.20 of $0.20")).to_be_visible()
    assert len(judge.calls) == 6
