"""New run in a browser, with and without scripts."""

from playwright.sync_api import expect

from tests.support.browser import MARKUP, serious_violations

QUIZ = [{"input": MARKUP, "choices": ["Oslo", "Bergen"], "target": "A"}]


def test_the_form_fits_one_screen_follows_the_typing_and_works_without_scripts(hub, model, page, chromium):
    link = hub.serve("--no-demo")[1]
    hub.api("models/", {"name": "qwen2.5-7b", "model": "openai-compatible/m", "base_url": model.url, "price": "2,,8"})
    hub.api("suites/", {"name": "quiz", "rows": QUIZ})
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(link)
    page.goto(f"{hub.url}/runs/new/")
    expect(page.locator("#group-likelihood")).to_be_hidden()
    page.get_by_label("quiz").check()
    page.get_by_label("qwen2.5-7b").check()
    expect(page.locator("#total")).to_contain_text("About $")
    expect(page.locator("#first-prompt")).to_contain_text(f"{MARKUP} A. Oslo B. Bergen")
    expect(page.locator("#group-likelihood")).to_be_visible()
    expect(page.locator("#group-rest")).to_be_in_viewport(ratio=1)

    page.locator("#group-grading > summary").click()
    page.get_by_label("Grade with", exact=True).select_option("simpleqa")
    expect(page.get_by_label("Judge", exact=True)).to_be_visible()
    expect(page.locator("#state-grading")).to_have_text("Changed: Grade with")
    expect(page.get_by_role("alert")).to_contain_text("Name one (“Judge”).")
    assert serious_violations(page) == []

    plain = chromium.new_context(java_script_enabled=False, storage_state=page.context.storage_state()).new_page()
    plain.goto(f"{hub.url}/runs/new/?suite=quiz&model=qwen2.5-7b")
    plain.locator("#group-prompt > summary").click()
    plain.get_by_label("System prompt", exact=True).fill("Be brief.")
    plain.get_by_role("button", name="Preview").click()
    expect(plain.locator("#first-prompt")).to_contain_text("Be brief.")
    plain.get_by_role("button", name="Start").click()
    expect(plain).to_have_url(f"{hub.url}/runs/1/")
    assert hub.api("runs/1/record/")["settings"]["system"] == "Be brief."
    plain.context.close()
