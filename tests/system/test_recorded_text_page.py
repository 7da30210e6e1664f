"""What a browser shows of a trace: its text as recorded, its errors, its inputs, a long diff, and what search finds."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_violations
from tests.support.hub import Hub
from tests.support.page_text import AWKWARD, PATCH, chat_with, texts_in
from tests.support.traces import FIXTURES, otlp, saved, span

STACK = 'Traceback (most recent call last):\n  File "fares.py", line 7\nKeyError: zone\n'
LONG = "\n" + "a line\r\n" * 2600


@pytest.fixture(scope="module")
def site(tmp_path_factory, migrated):
    hub = Hub(tmp_path_factory.mktemp("site")).starting_from(migrated)
    raised = {"events": [{"name": "exception", "attributes": {"exception.stacktrace": STACK}}]}
    query = [{"role": "user", "content": "A demonstration of egrets"}, {"role": "user", "content": "Fix it"}]
    steps = [{"action": "python a.py", "response": "Run it", "observation": "SyntaxError: plover", "query": query}]
    files = {
        "texts.jsonl": [chat_with(*AWKWARD, LONG, id="texts", reply=f"Fixed in C:\\new\\_a\\:\n{PATCH}")],
        "long.jsonl": [chat_with(*["ok"] * 2010, last, id="long") for last in ("heron", "goose")],
        "spans.json": json.dumps(otlp(span("quote") | raised)),
        "fix.traj": json.dumps({"trajectory": steps, "history": query[1:]}),
    }
    paths = [saved(hub.folder, content, name) for name, content in files.items()]
    hub.json("import", *paths, *sorted((FIXTURES / "traces").glob("*.jsonl")))
    hub.serve("--no-demo")
    yield hub
    hub.close()


@pytest.fixture
def rollouts(site, page):
    """Signs in, and gives the addresses of a scenario's rollouts."""
    page.goto(site.url + site.api("users/1/link/", {})["sign_in"])
    return lambda name: [site.url + each["url"] for each in site.api(f"rollouts/?scenario={name}")["results"]]


def open_first_hit(site, page, words):
    page.goto(f"{site.url}/search/?q={words}")
    page.locator(".hits mark").first.click()
    page.wait_for_selector("#timeline[data-drawn]")


def test_the_browser_shows_each_result_as_stored_and_as_the_property_test_reads_it(rollouts, page):
    [url] = rollouts("texts")
    page.goto(url)
    page.wait_for_selector("#timeline[data-drawn]")
    result = page.locator("#detail .tool-result")
    for number, text in enumerate([*AWKWARD, LONG]):
        seq = 3 + 2 * number
        page.locator(f'#steps [data-seq="{seq}"] a').click()
        expect(page.locator("#detail h2")).to_contain_text(f"{seq}. Tool call")
        if text == LONG:
            page.get_by_role("button", name="Load all").click()
            expect(page.locator("[data-folded]")).to_have_count(0)
        [read] = texts_in(page.request.get(f"{url}events/{seq}/?whole").text(), "tool-result")
        assert (result.text_content(), result.inner_text(), read) == (text, text, text)


def test_a_patch_is_a_diff_json_is_indented_and_a_bidi_override_is_named_and_has_no_effect(rollouts, page):
    [url] = rollouts("texts")

    def open_result(part):
        page.goto(f"{url}?event={3 + 2 * next(n for n, text in enumerate(AWKWARD) if part in text)}")
        return page.locator("#detail .tool-result")

    result = open_result("1.10")
    assert page.locator("#brief .prose").last.inner_text() == f"Fixed in C:\\new\\_a\\:\n{PATCH}"
    expect(page.locator("#brief .patch-added")).to_have_text("+    return '\\t'")
    indented = result.bounding_box()["height"]
    page.keyboard.press("r")
    assert indented > 3 * result.bounding_box()["height"]
    signs = open_result("\u202e").locator(".invisible")
    assert signs.first.get_attribute("data-name") == "RLO"
    lefts = [sign.bounding_box()["x"] for sign in signs.all()[:3]]
    assert lefts == sorted(lefts)
    assert serious_violations(page) == []


def test_a_search_leads_to_a_stack_trace_a_failed_step_and_the_input_of_a_call(site, rollouts, page):
    open_first_hit(site, page, "fares.py")
    expect(page.locator("#detail .outcome").first).to_contain_text("Failed")
    assert page.locator("#detail .recorded").inner_text() == STACK
    open_first_hit(site, page, "plover")
    expect(page.locator("#steps [aria-current]")).to_contain_text("Failed")
    open_first_hit(site, page, "egrets")
    expect(page.locator("#detail .message")).to_have_text(["userA demonstration of egrets", "userFix it"])
    expect(page.locator("#detail")).to_contain_text("2 messages, as sent")
    page.goto(rollouts("ko")[0])
    page.get_by_text("The input of this call").click()
    expect(page.locator("#detail")).to_contain_text("Rebuilt from the steps before it")


def test_words_in_other_scripts_and_in_notes_are_found_and_highlighted(site, rollouts, page):
    for words in ("서울", "الحجز", "Zürich", "订单取消", "secondword", "1250.75"):
        open_first_hit(site, page, words)
        expect(page.locator("#find output")).to_have_text("1 of 1")
        page.wait_for_function("() => CSS.highlights.get('in-detail')?.size")
    site.api("notes/", {"rollout": int(rollouts("ru")[0].split("/")[-2]), "text": "Invents a curlew."})
    open_first_hit(site, page, "curlew")
    expect(page.get_by_text("Invents a curlew.")).to_be_visible()


def test_a_diff_marks_a_retry_loops_third_call_and_a_divergence_after_step_2000(site, rollouts, page):
    page.goto(rollouts("loop")[0])
    page.get_by_role("link", name="Diff with a failure").click()
    expect(page.locator(".divide + .pair")).to_have_id("step-3")
    left, right = rollouts("long")
    page.goto(f"{left}diff/?other={right.split('/')[-2]}")
    expect(page.locator(".divide + .pair ins", has_text="goose")).to_be_visible()
    expect(page.locator(".divide")).to_be_in_viewport()
    page.get_by_role("link", name="Earlier").first.click()
    page.get_by_role("link", name="First difference").click()
    expect(page.locator("#step-2011")).to_be_in_viewport()
    lines = site.text("diff", *(url.split("/")[-2] for url in (left, right)))[0].splitlines()
    assert (len(lines), lines[-2].split()) == (25, "~ run → heron run → goose first difference".split())
