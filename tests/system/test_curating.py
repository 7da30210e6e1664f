"""From writing a rubric to knowing how far its judge can be trusted, in a browser and from another machine."""

import csv
import re

from playwright.sync_api import expect

from tests.support.browser import MARKUP, serious_violations
from tests.support.hub import Hub
from tests.support.scripted import by_criterion, verdict


def inert_and_accessible(page):
    expect(page.locator("main img, main script, [href^=javascript]")).to_have_count(0)
    assert serious_violations(page) == []


def test_write_a_rubric_edit_preview_publish_regrade_label_and_read_the_calibration(hub, model, judge, page):
    answers = {"It is right.": "met", "It shows its work.": "not_met", "It shows its work, or its answer.": "met"}
    judge.script = lambda call: verdict(answers.get(call.prompt.rpartition("Criterion: ")[2], "not_met"), [1])
    page.goto(hub.serve("--no-demo")[1])
    hub.api("models/", {"name": "judge", "model": "openai-compatible/j", "base_url": judge.url})
    hub.json(*hub.run_on(model, 4))

    page.get_by_role("link", name="Rubrics").click()
    page.get_by_role("link", name="New rubric").click()
    page.get_by_label("Name").fill("quality")
    for number, (text, weight) in enumerate((("It shows its work.", "3"), ("It is right.", "1"), (MARKUP, "-1"))):
        page.get_by_label("Criterion").nth(number).fill(text)
        page.get_by_label("Weight").nth(number).fill(weight)
        page.get_by_role("button", name="Add a criterion").click()
    page.get_by_label("Move up").nth(1).click()
    page.get_by_role("button", name="Save and publish").click()
    expect(page.get_by_label("Criterion").first).to_have_value("It is right.")
    editor = page.url

    page.goto(f"{hub.url}/runs/1/grade/")
    page.get_by_label("Grade with").select_option("rubric:quality@1")
    page.get_by_label("Judge", exact=True).fill("judge")
    page.get_by_role("button", name="Grade").click()
    expect(page.locator("#run-head .status")).to_have_text("completed")
    expect(page.locator(".big")).to_have_text("25.0%")
    first = hub.api("runs/1/"), hub.api("verdicts/?grading=2")

    page.goto(editor)
    expect(page.locator(".health").first).to_contain_text("met 100.0% of 4")
    inert_and_accessible(page)
    page.get_by_label("Criterion").nth(1).fill("It shows its work, or its answer.")
    page.get_by_role("button", name="Save and preview").click()
    expect(page.locator("#found")).to_contain_text("4 verdicts flip")
    expect(page.locator(".changes ins")).to_contain_text("or its answer")
    inert_and_accessible(page)
    page.get_by_role("button", name="Publish").click()
    page.get_by_role("button", name="Regrade").click()
    expect(page.locator("#run-head .status")).to_have_text("completed")
    expect(page.locator(".big")).to_have_text("100.0%")
    assert len(judge.calls) == 12 + 4 * 5  # the preview checks each flip twice in each wording

    page.get_by_role("link", name="Criteria").click()
    inert_and_accessible(page)
    page.get_by_label("Criterion 1: Met").first.click()
    expect(page.locator("#detail")).to_contain_text("1. Message")

    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name="Label at random").first.click()
    inert_and_accessible(page)
    for given, key in ((0, "2"), (1, "u")):
        expect(page.locator("#review:not(.htmx-settling) #progress")).to_contain_text(f"given {given} label")
        page.keyboard.press(key)
    for given in range(12):
        expect(page.locator("#review:not(.htmx-settling) #progress")).to_contain_text(f"given {given} label")
        is_wrong = "105" in page.locator(".evidence").inner_text()
        page.keyboard.press("3" if given % 3 == 2 or (is_wrong and given % 3 == 0) else "1")
    page.get_by_role("link", name="See the calibration").click()
    expect(page.locator("#corrected .big")).to_have_text("93.8%")
    expect(page.locator(".matrix td.number")).to_have_text(list("701000004"))
    expect(page.locator("#disagreements")).to_contain_text("s4")
    inert_and_accessible(page)
    assert (hub.api("runs/1/?grading=2")["score"], hub.api("verdicts/?grading=2")) == (first[0]["score"], first[1])


def test_the_same_from_a_command_line_against_a_server(hub, model, judge, tmp_path):
    hub.serve("--no-demo")
    ci = Hub(tmp_path / "ci", EVALHUB_SERVER=hub.url, EVALHUB_TOKEN=hub.token)
    judge.script = by_criterion(right="met", kind="not_met")
    (ci.folder / "q.yaml").write_text("criteria: [right, kind]")
    panel = ("--judge", "openai-compatible/a", "--judge", "openai-compatible/b", "--judge-base-url", judge.url)
    assert ci.json(*ci.run_on(model, 2, "--rubric", "q.yaml", *panel))["score"]["mean"] == 0.5
    (ci.folder / "q.yaml").write_text(re.sub("weight: 1", "weight: 3", ci.text("rubric", "export", "q")[0], count=1))
    ci.text("rubric", "add", "q.yaml", "--draft")
    assert "weight 1 → 3" in ci.text("rubric", "diff", "q")[0]
    assert "75.0%" in hub.text("rubric", "preview", "q")[0]
    ci.text("rubric", "publish", "q")
    assert (ci.json("grade", 1, "--rubric", "q", "--like", 1)["score"]["mean"], len(judge.calls)) == (0.75, 8)

    ci.text("review", "sheet", 1, "-o", "sheet.csv")
    header, *rows = csv.reader((ci.folder / "sheet.csv").read_text("utf-8-sig").splitlines(keepends=True))
    with (ci.folder / "sheet.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *([*row[:6], "yes", *row[7:]] for row in rows)])
    assert ci.json("review", "import", 1, "sheet.csv")["random"] == 4
    for reading, expected in (
        (("calibration", 1), "100.0% ("),
        (("criteria", 1), "25.0"),
        (("rubric", "health", "q"), "kind"),
    ):
        assert expected in (text := ci.text(*reading)[0])
        assert hub.text(*reading)[0] == text
