"""The list of runs in a browser, while it refreshes itself."""

from playwright.sync_api import expect

from tests.support.browser import MARKUP, serious_violations

LONG = "a run of the checkpoint at step 4000 with the revised system prompt and no examples"


def test_ticks_typing_and_a_slow_click_on_cancel_outlast_a_refresh(hub, model, page):
    hub.json(*hub.run_on(model, 4, "--name", LONG, "--label", f"note={MARKUP}"))
    page.set_viewport_size({"width": 1280, "height": 900})
    page.goto(hub.serve("--no-demo")[1])
    model.hold_after(0)
    hub.api("runs/1/rerun/", {"name": "held"})
    page.goto(f"{hub.url}/runs/")
    name = page.get_by_role("link", name=LONG)
    assert name.evaluate("link => link.closest('td').scrollWidth <= link.closest('td').clientWidth")
    expect(page.locator("tbody")).to_contain_text(MARKUP)

    def refreshed():
        page.evaluate("new Promise(done => document.addEventListener('htmx:beforeSwap', () => setTimeout(done)))")

    page.get_by_label(f"Tick {LONG}").check()
    page.get_by_label("Filter runs").fill("half a wo")
    page.locator("table.runs").evaluate("table => table.dataset.old = 'yes'")
    expect(page.locator("table.runs[data-old]")).to_have_count(0)
    expect(page.get_by_label(f"Tick {LONG}")).to_be_checked()
    expect(page.get_by_label("Filter runs")).to_have_value("half a wo")
    assert serious_violations(page) == []

    page.get_by_role("button", name="Cancel held").hover()
    page.mouse.down()
    refreshed()
    page.mouse.up()
    expect(page.get_by_role("row", name="held")).to_contain_text("cancelled")
    model.released.set()

    page.get_by_label("Tick all on this page").check()
    page.get_by_role("button", name="Label", exact=True).click()
    page.get_by_label("Labels").fill("step=4000")
    page.get_by_role("button", name="Save the labels").click()
    expect(page.get_by_role("link", name="step=4000")).to_have_count(2)
    page.set_viewport_size({"width": 390, "height": 844})
    expect(page.get_by_text("75.0%", exact=True)).to_be_in_viewport(ratio=1)
