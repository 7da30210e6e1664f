import re

from playwright.sync_api import expect

from tests.support.browser import MARKUP, serious_violations
from tests.support.needs import eventually
from tests.support.strategies import ROWS, drawn

ATTEMPTS = {"A": ["10", "10", "3"], "B": ["1", "1", f"{MARKUP} Answer: 20"], "C": ["1", "2", "2"], "D": ["5"] * 3}
SEEDED = ("--seed", 0, "--temperature", 1, "--grader", "numeric")


def test_from_a_strategy_sweep_to_one_synthesis_tree(hub, model, page):
    model.script = drawn(lambda call: "It is 20." if "onerror" in call.prompt else "10", **ATTEMPTS)
    hub.json("model", "add", "mine", "openai-compatible/scripted", "--base-url", model.url, "--price", "2,0.5,8")
    hub.json("suite", "add", hub.suite(ROWS))
    page.goto(hub.serve("--no-demo")[1])
    page.goto(f"{hub.url}/runs/new/")
    page.get_by_text("Strategies", exact=True).first.click()
    for name in ("suite", "mine", "single", "majority", "synthesis"):
        page.get_by_label(name, exact=True).check()
    page.get_by_label("Attempts", exact=True).fill("3")
    page.get_by_text("Sampling and reasoning").click()
    page.get_by_label("Seed", exact=True).fill("0")
    expect(page.locator("#estimate")).to_contain_text("synthesis with 3 attempts")
    page.get_by_role("button", name="Start").click()

    expect(page.locator("#equal-cost")).to_contain_text(
        re.compile(r"synthesis with 2.33 \(41.7%\) is best.*may be chance.*Not compared: single.*Over the 4 scenarios")
    )
    for chart in ("#by-attempts", "#by-spend"):
        expect(page.locator(f"{chart} .annotation")).to_have_count(4)
        expect(page.locator(chart)).to_contain_text("pass@k")
    assert len(model.calls) == 4 * 3 + 4
    assert serious_violations(page) == []

    page.locator("#equal-cost").get_by_role("link", name="synthesis").click()
    page.get_by_role("link", name="Strategy", exact=True).click()
    departs = page.get_by_role("row", name="Departs from the majority")
    expect(departs).to_contain_text("3 of 4")
    assert serious_violations(page) == []
    departs.get_by_role("link", name="B", exact=True).click()
    expect(page.locator("#tree .node")).to_have_count(4)
    expect(page.locator("#tree path")).to_have_count(3)
    expect(page.locator("#tree .node.fail")).to_have_count(2)
    assert serious_violations(page) == []
    page.locator("#tree .chosen").click()
    expect(page.locator("h1")).to_contain_text("4 synthesis")
    expect(page.locator("#steps")).to_contain_text("You are not shown the task")
    expect(page.locator("#steps")).not_to_contain_text("Task B")


def test_attempts_survive_a_kill_and_serve_another_strategy(hub, model):
    model.script = drawn(lambda call: "10", **ATTEMPTS)
    model.hold_after(3)
    (hub.folder / "own.txt").write_text("Join these: {attempts}", encoding="utf-8-sig")
    flags = (*SEEDED, "--strategy", "synthesis", "--attempts", 3, "--prompt", "synthesis=own.txt", "--name", "joined")
    killed = hub.start(*hub.run_on(model, ROWS[:1], *flags))
    eventually(lambda: len(model.calls) == 4)
    eventually(lambda: len(hub.json("strategy", "--rollout", 1)["steps"]) == 3)
    killed.kill()
    killed.communicate()
    model.released.set()
    assert hub.json("resume", 1)["score"]["mean"] == 1
    assert [call.prompt[:11] for call in model.calls] == ["Task A."] * 3 + ["Join these:"] * 2
    hub.json(
        *hub.run_on(model, ROWS[:1], *SEEDED, "--strategy", "majority", "--attempts", 3, "--attempts-from", "joined")
    )
    assert len(model.calls) == 5
    assert re.search(r"3 +100.0%.* 300 ", hub.text("strategy", 2)[0])
    assert "chosen, reused, 2 of 3 agree" in hub.text("strategy", "--rollout", hub.export(2)[0]["id"])[0]
