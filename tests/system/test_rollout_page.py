"""The timeline, the conversation and the detail pane. The tests share one server."""

import json
import re
import threading
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_violations
from tests.support.hub import Hub
from tests.support.needs import eventually
from tests.support.scripted import calling
from tests.support.traces import FIXTURES, chat_span, otlp, saved, span

LONG = 6000
NESTED = "/rollouts/1/"
"""Seconds 1 to 9: plan (1) holds a prompt (2), a call (3) and a failed step (4); then comes tidy (5)."""


@pytest.fixture(scope="module")
def site(tmp_path_factory, migrated):
    hub = Hub(tmp_path_factory.mktemp("site")).starting_from(migrated)
    plan = span("plan") | {"endTimeUnixNano": str(6 * 10**9)}
    spans = (plan, chat_span("ask", "plan", start=2, said="A heron."), span("fetch", "plan", start=4, error="Gone"))
    traces = {
        "a.json": otlp(*spans, span("tidy", start=8)),
        "b.json": otlp(*(span(f"step{n}", trace="t2", start=n) for n in range(1, LONG + 1)), service="long"),
    }
    files = [saved(hub.folder, json.dumps(trace), name) for name, trace in traces.items()]
    hub.json("import", *files, *FIXTURES.glob("inspect/rivers-*.eval"))
    hub.serve("--no-demo")
    yield hub
    hub.close()


@pytest.fixture
def visit(site, page):
    page.goto(site.url + site.api("users/1/link/", {})["sign_in"])

    def go(path):
        page.goto(site.url + path)
        if re.match(r"/rollouts/\d+/(\?|$)", path):
            page.wait_for_selector("#timeline[data-drawn]")

    return go


def point(page, second, row, last=9):
    """Where a time is on the lanes, when they are not zoomed."""
    box = page.locator(".lanes").bounding_box()
    return box["x"] + 8 + (box["width"] - 16) * (second - 1) / (last - 1), box["y"] + 16 * row + 8


def test_the_lanes_the_conversation_and_the_detail_share_a_selection_that_a_link_restores(visit, page):
    visit(NESTED)
    page.mouse.click(*point(page, 8.5, row=2))
    expect(page.locator("#detail h2")).to_contain_text("5. Span tidy")
    page.keyboard.press("e")
    expect(page.locator("#detail")).to_contain_text("Gone")
    page.reload()
    expect(page.locator("#steps [aria-current]")).to_contain_text("fetch")
    page.get_by_role("link", name="A heron.").click()
    expect(page.locator("#steps [aria-current] .tokens")).to_have_text("100")
    expect(page.locator("#detail h2")).to_contain_text("3. Model call")


def test_the_wheel_a_drag_and_the_minimap_move_the_view(visit, page):
    def zoom_after(action):
        before = page.url
        action()
        page.wait_for_url(lambda url: url != before)
        return [float(time) for time in re.search("zoom=(.*)%2C(.*)", page.url).groups()]

    def drag(start, end):
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end)
        page.mouse.up()

    visit(NESTED)
    height = page.locator(".map").bounding_box()["y"] + 8
    marked = zoom_after(lambda: drag((point(page, 3, 0)[0], height), (point(page, 7, 0)[0], height)))
    assert marked == pytest.approx([2, 6], abs=0.02)
    assert zoom_after(lambda: drag(point(page, 5, 0), point(page, 3, 0))) == pytest.approx([3, 7], abs=0.02)
    start, end = zoom_after(lambda: page.mouse.wheel(0, -200))
    assert 3 < start < 4 < end < 7
    far = page.url.partition("?")[0] + "?event=5&zoom=0%2C1"
    page.goto(far)
    page.wait_for_selector("#timeline[data-drawn]")
    assert page.locator(".frame").bounding_box()["x"] == pytest.approx(point(page, 1, 0)[0], abs=2)
    page.keyboard.press("0")
    page.wait_for_url(lambda url: "zoom" not in url)


def test_folding_and_filtering_hide_steps_and_finding_one_shows_it_again(visit, page):
    visit(NESTED)
    page.get_by_label("What is inside event 1").click()
    expect(page.locator("#steps .seq")).to_have_text(["1", "5"])
    page.get_by_role("button", name="Model calls").click()
    page.reload()
    expect(page.locator("#shown")).to_have_text("2 of 5 events")
    page.keyboard.press("f")
    page.keyboard.type("HERON\n")
    expect(page.locator("#find output")).to_have_text("1 of 1")
    expect(page.locator("#steps .seq")).to_have_text(["1", "2", "3", "4", "5"])
    expect(page.locator("#detail")).to_contain_text("A heron.")


def has_scrolled_to(page, share, text):
    """The page may still be bringing its selected event into view, which undoes a scroll."""
    page.locator("#steps").evaluate("(list, share) => list.scrollTop = list.scrollHeight * share", share)
    page.wait_for_timeout(500)
    return page.locator("#steps").get_by_text(text, exact=True).count()


def test_a_long_rollout_opens_at_any_event_and_scrolls_with_few_rows(visit, page):
    visit("/rollouts/2/?event=4321")
    expect(page.locator("#steps [aria-current]")).to_be_in_viewport()
    for share, text in ((1, f"step{LONG}"), (0, "step1")):
        eventually(partial(has_scrolled_to, page, share, text))
        expect(page.locator("#steps").get_by_text(text, exact=True)).to_be_in_viewport()
        assert page.locator("#steps li").count() <= 200


def test_search_opens_at_the_event_and_a_note_on_it_leads_back(visit, page):
    visit("/runs/")
    page.keyboard.press("/")
    page.keyboard.type("hero*\n")
    page.locator("mark").click()
    expect(page.locator("#detail h2")).to_contain_text("3. Model call")
    expect(page.locator("#find output")).to_have_text("1 of 1")
    page.keyboard.press("a")
    page.get_by_label("Note", exact=True).fill("Which one?")
    page.get_by_label("Tags").fill("vague")
    page.get_by_role("button", name="Add to this event").click()
    expect(page.locator("#steps .noted")).to_contain_text("A heron.")
    page.get_by_role("link", name="vague").click()
    expect(page.locator(".hits li")).to_have_count(1)


def test_a_running_rollout_grows_and_gets_its_score(site, visit, page, model):
    turns = threading.Semaphore(1)
    model.replies(calling("look", "{}"), calling("look", '{"again": true}'), "It is 5.")
    script = model.script
    model.script = lambda call: turns.acquire(timeout=120) and script(call)
    rows = [{"input": "Well?", "target": "5", "tools": [{"name": "look", "result": "five"}]}]
    suite = site.api("suites/", {"name": "live", "rows": rows})["id"]
    run = site.api("runs/", {"suite": suite, "model": "openai-compatible/m", "base_url": model.url})["id"]
    visit(site.api(f"rollouts/?run={run}")["results"][0]["url"])
    for events in (3, 5, 6):
        expect(page.locator("#steps li")).to_have_count(events)
        expect(page.locator("#timeline")).to_have_attribute("data-drawn", str(events))
        turns.release()
    expect(page.locator("#head")).to_contain_text("Passed")


def test_a_live_trace_keeps_its_selection_when_a_late_span_renumbers_it(site, visit, page):
    def send(*spans):
        assert page.request.post(f"{site.url}/v1/traces", data=otlp(*spans, service="live"), headers=bearer).ok

    bearer = {"Authorization": f"Bearer {site.token}"}
    send(span("first", trace="t9"), span("third", trace="t9", start=5))
    visit(site.api("search/?q=third")["rollouts"][0]["url"])
    send(span("second", trace="t9", start=3))
    expect(page.locator("#steps [aria-current]")).to_contain_text(re.compile("3.*third"))
    expect(page.locator("#detail h2")).to_contain_text("3. Span third")


def test_axe_finds_nothing_serious_on_any_screen(visit, page):
    paths = ["/runs/", "/runs/new/", "/runs/3/", "/runs/3/breakdown/", "/compare/?run=3&run=1", "/search/?q=nile"]
    paths += [NESTED, "/rollouts/3/", "/rollouts/3/diff/?other=4", "/imports/", "/suites/", "/suites/3/", "/account/"]
    paths += ["/benchmarks/"]
    found = []
    for path in paths:
        visit(path)
        page.wait_for_load_state("networkidle")
        found += serious_violations(page)
    assert found == []
