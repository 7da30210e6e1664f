"""In a browser: two people at work at once, and traces that change under a page, lose nothing."""

import html
import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_violations
from tests.support.hub import Hub
from tests.support.scripted import by_criterion, error, verdict
from tests.support.traces import chat_span, otlp, span
from tests.support.worlds import over_http, scenario

JUDGED = ("--rubric", "quality", "--judge", "judge")


@pytest.fixture
def site(hub, judge, page):
    """A server with a judge and a rubric, and the browser signed in to it."""
    page.goto(hub.serve("--no-demo")[1])
    hub.api("models/", {"name": "judge", "model": "openai-compatible/j", "base_url": judge.url})
    hub.api("rubrics/", {"name": "quality", "description": "Ours", "criteria": [{"text": "right"}]})
    judge.script = by_criterion(right="met")
    return hub


def test_a_live_traces_link_note_and_citation_stay_on_their_event_and_a_late_label_is_stale(site, page):
    def send(*spans):
        headers = {"Authorization": f"Bearer {site.token}"}
        assert page.request.post(f"{site.url}/v1/traces", data=otlp(*spans), headers=headers).ok

    send(chat_span("call", said="Four.", start=5))
    site.json("grade", 1, *JUDGED)
    page.goto(f"{site.url}/rollouts/1/?event=1")
    expect(page.locator("#timeline")).to_have_attribute("data-drawn", "2")
    (step := page.locator("#steps a").nth(1)).click()
    links = [page.url, step.evaluate("link => link.href")]
    page.locator("#notes summary").click()
    page.get_by_label("Note", exact=True).fill("Look here.")
    page.get_by_role("button", name="Add to this event").click()
    expect(page.locator("#notes [data-cites]")).to_have_attribute("data-cites", "2")
    links.append(site.url + site.api("search/?q=look")["rollouts"][0]["url"].removeprefix(site.url))
    criteria = page.request.get(f"{site.url}/runs/1/criteria/").text()
    links.append(site.url + html.unescape(re.search(r'class="cell[^>]*href="([^"]*)"', criteria)[1]))
    send(span("cache lookup", start=1))
    for cites in ("#notes [data-cites]", "#brief [data-cites]"):
        expect(page.locator(cites).first).to_have_attribute("data-cites", "3")
    for link in [page.url, *links]:
        page.goto(link)
        expect(page.locator("#detail h2")).to_contain_text("3. Model call")
    expect(page.locator("#head")).to_contain_text("Passed")

    page.goto(f"{site.url}/review/1/")
    send(chat_span("retry", said="Five.", start=7))
    page.get_by_role("button", name="3 Not met").click()
    expect(page.get_by_role("alert")).to_contain_text("kept as stale")
    page.get_by_role("link", name="Calibration", exact=True).click()
    expect(page.locator("main")).to_contain_text("Stale labels, left out")


def test_a_stale_rubric_page_shows_a_conflict_and_a_preview_sets_noise_apart(site, model, judge, page):
    site.json(*site.run_on(model, 2, *JUDGED))
    site.api("rubrics/", {"name": "quality", "draft": True, "criteria": [{"text": "first"}]})
    (file := site.folder / "mine.json").write_text(json.dumps({"criteria": ["mine"]}))
    page.add_init_script("window.confirm = () => true")
    page.goto(f"{site.url}/admin/rubrics/rubric/1/change/")
    for theirs, button in (("second", "Discard"), ("correct", "Import as the draft")):
        site.api("rubrics/", {"name": "quality", "draft": True, "criteria": [{"text": theirs}]})
        page.get_by_label("A rubric file").set_input_files(file)
        page.get_by_role("button", name=button).click()
        expect(page.get_by_label("Criterion").first).to_have_value(theirs)
        expect(page.locator("body")).to_contain_text("has changed since you opened it")

    wavering = iter(["not_met", "met"])
    judge.script = by_criterion(
        right="met", correct=lambda call: next(wavering) if "is 1 +" in call.prompt else "not_met"
    )
    page.get_by_role("button", name="Save and preview").click()
    expect(page.locator("#found")).to_contain_text("1 verdict flips. Another 1 is the judge's own noise.")
    expect(page.locator("#noise tbody")).to_contain_text("s1")


def test_a_subset_under_its_sources_name_is_asked_about(site, page):
    site.json("suite", "add", site.suite([{"input": f"Task {n}", "target": "x", "tags": [f"t{n}"]} for n in (1, 2)]))
    assert "--new-version" in site.text("suite", "save", "suite", "--suite", "suite", "--tag", "t1", status=2)[1]
    for answer, stored in (("Save under this name", ("part", 1)), ("Make it the latest version", ("suite", 2))):
        page.goto(f"{site.url}/suites/1/validate/")
        page.get_by_label("tagged").fill("t1")
        page.get_by_label("named").fill("suite")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("alert")).to_contain_text("a suite of 2 rows")
        page.get_by_label("Another name").fill("part")
        assert serious_violations(page) == []
        page.get_by_role("button", name=answer).click()
        page.wait_for_url(re.compile(r"/suites/\d+/$"))
        suite = site.api(page.url.removeprefix(f"{site.url}/"))
        assert (suite["name"], suite["version"], suite["size"]) == (*stored, 1)
    assert site.json("suite", "save", "suite", "--suite", "suite@1", "--tag", "t2", "--new-version")["version"] == 3


def test_reviewers_get_different_rollouts_and_audit_again_retries_errors(site, model, judge, page):
    site.json(*site.run_on(model, 2, *JUDGED))
    theirs = site.json("review", "next", 1, "--reviewer", "ben")["item"]["rollout"]
    page.goto(f"{site.url}/review/1/")
    expect(page.locator("[name=rollout]")).to_have_value(str(3 - theirs))
    page.get_by_role("button", name="1 Met").click()
    expect(page.locator("#review")).to_contain_text("Other reviewers have 1 rollout open")
    page.get_by_role("link", name="Overlap with others").click()
    expect(page.locator("[name=rollout]")).to_have_value(str(theirs))

    judge.script = lambda call: error(400) if "is 1 +" in call.prompt else verdict("not_met", [])
    site.json("audit", 1, "--ask", "Did it guess?")
    judge.script = lambda call: verdict("met", [2])
    page.goto(f"{site.url}/runs/1/audit/")
    expect(page.locator("main")).to_contain_text("no verdict on 1 rollout")
    page.get_by_role("button", name="Audit again").click()
    expect(page.get_by_role("status")).to_contain_text("1 call")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#findings")).to_contain_text("Did it guess?")
    expect(page.locator("main")).not_to_contain_text("no verdict")


def test_a_double_click_gives_one_label_which_follows_its_reviewers_new_name(site, model, page):
    site.json(*site.run_on(model, 2, *JUDGED))
    page.goto(f"{site.url}/review/1/")
    first = page.locator("[name=rollout]").input_value()
    (button := page.get_by_role("button", name="3 Not met")).click()
    expect(page.locator("[name=rollout]")).not_to_have_value(first)
    button.dispatch_event("click", {"detail": 2})  # the second press, after the next verdict has come
    page.goto(f"{site.url}/admin/accounts/user/1/change/")
    page.fill("#id_username", "ada")
    page.click("[name=_save]")
    expect(page.locator(".messagelist")).to_contain_text("changed successfully")
    assert site.api("runs/1/calibration/")["reviewers"] == {"ada": 1}


def test_a_failure_shows_both_values_of_a_wrong_argument_and_is_diffed_with_an_unedited_pass(site, model, page):
    wanted, given = ("x" * 300 + end for end in ("heron", "egret"))
    rows = [scenario({"oracle": "Contacts.add_new_contact", "args": {"first_name": "Bo", "last_name": wanted}})]
    for name in (wanted, given):
        model.script = over_http([("Contacts__add_new_contact", {"first_name": "Bo", "last_name": name}), "Done."])
        site.json(*site.run_on(model, rows))
    model.script = over_http([("Contacts__add_new_contact", {"first_name": "Bo", "last_name": wanted}), "Done."])
    assert site.json("fork", 2, 2, "--text", "Add Bo.")["score"]["mean"] == 1
    page.goto(f"{site.url}/rollouts/2/")
    expect(page.locator("#brief")).to_contain_text(re.compile(r"egret.*heron|heron.*egret", re.DOTALL))
    page.get_by_role("link", name="Diff with a pass").click()
    expect(page).to_have_url(re.compile(r"other=1\b"))


def test_the_same_questions_from_a_command_line_against_a_server(hub, model, judge, tmp_path):
    hub.serve("--no-demo")
    remote = Hub(tmp_path / "remote", EVALHUB_SERVER=hub.url, EVALHUB_TOKEN=hub.token)
    judge.script = by_criterion(right="met")
    for place, text in ((hub, "right"), (remote, "other")):
        (place.folder / "q.yaml").write_text(f"criteria: [{text}]")
    hub.json(
        *hub.run_on(model, 4, "--rubric", "q.yaml", "--judge", "openai-compatible/j", "--judge-base-url", judge.url)
    )

    save = ("suite", "save", "suite", "--run", 1)
    assert "--new-version" in remote.text(*save, status=2)[1]
    assert remote.json(*save, "--new-version")["version"] == 2

    remote.json("rubric", "add", "q.yaml", "--draft")
    assert "last edited by admin" in hub.text("rubric", "add", "q.yaml", "--draft", status=2)[1]
    hub.json("rubric", "add", "q.yaml", "--draft", "--force")
    assert "--force" in remote.text("rubric", "discard", "q", status=2)[1]
    remote.json("rubric", "discard", "q", "--force")

    first = hub.json("review", "next", 1)
    assert remote.json("review", "next", 1) != first == remote.json("review", "next", 1, "--overlap")
