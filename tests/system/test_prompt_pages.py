"""Prompt work in a browser: from a failure to a trial, to the run on all rows, and to a diff."""

from playwright.sync_api import expect

from tests.support.browser import serious_violations
from tests.support.scripted import add_up


def careful(call):
    """With a system prompt it is right on the rows that `add_up` fails, and wrong on the first."""
    if len(call.body["messages"]) == 1:
        return add_up(call)
    number = int(call.prompt.split()[2])
    return "Step by step. " * 40 + f"It is {number + 100 + (number == 1)}."


def test_edit_a_failures_prompt_try_it_run_it_on_all_and_diff_two_replies(hub, model, page):
    model.script = careful
    link = hub.serve("--no-demo")[1]
    hub.json(*hub.run_on(model, 8, "--price", "2,0.5,8"))
    page.goto(link)
    page.goto(f"{hub.url}/rollouts/4/")
    page.get_by_role("link", name="Try a prompt").click()
    page.get_by_label("System prompt").fill("Check your sums.")
    page.get_by_label("Other rows").fill("2")
    expect(page.get_by_role("button", name="Try on this row and 2 others")).to_be_visible()
    expect(page.locator("#preview pre")).to_have_text(["Check your sums.", "What is 4 + 100?"])
    expect(page.locator("#cost")).to_contain_text("About $")
    assert len(model.calls) == 8

    page.get_by_role("button", name="Try on this row").click()
    expect(page.get_by_role("button", name="Run on all")).to_be_visible()
    expect(page.locator("tbody tr").first.locator(".outcome")).to_have_text(["✗ Failed", "✓ Passed"])
    assert serious_violations(page) == []

    page.get_by_role("button", name="Run on all").click()
    page.get_by_role("link", name="Outputs", exact=True).click()
    expect(page.locator("thead")).to_contain_text("87.5%")
    page.get_by_role("link", name="Scores differ").click()
    expect(page.locator("tbody th a")).to_have_text(["s1", "s4", "s8"])
    assert len(model.calls) == 16
    page.get_by_text("All 570 characters").first.click()
    expect(page.locator("details[open] .said")).to_contain_text("It is 102.")
    for box in page.get_by_role("checkbox").all()[1:4]:  # the third takes the first one's place
        box.check()
    page.get_by_role("button", name="Diff two ticked replies").click()
    expect(page.locator("main")).to_contain_text("It is 105.")
