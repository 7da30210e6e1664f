"""In a browser, a double click starts one run or grading, and a changed form starts another."""

import re

from playwright.sync_api import expect

import tests.support.browser  # noqa: F401 (sets the timeout of `expect`)


def double_click(page, name):
    """The second click comes after the server has had the first post, and before the browser has its answer."""
    posts = []

    def lose_the_first_answer(route):
        posts.append(route.request.post_data)
        if len(posts) > 1:
            route.continue_()
        else:
            route.fetch(max_redirects=0)
            route.fulfill(status=204)

    page.route("**/*", lambda route: lose_the_first_answer(route) if is_form(route.request) else route.continue_())
    button = page.get_by_role("button", name=name)
    with page.expect_response(lambda response: response.status == 204):
        button.click()
    button.click()
    expect(page.get_by_role("status").filter(has_text="was carried out once")).to_be_visible()
    page.unroute_all()
    assert posts[0] == posts[1]


def is_form(request):
    return request.method == "POST" and request.is_navigation_request()


def test_start_grade_regrade_and_fork_each_start_one_thing(hub, model, judge, page):
    for name, server in (("mine", model), ("judge", judge)):
        hub.json("model", "add", name, "openai-compatible/scripted", "--base-url", server.url)
    suite = hub.json("suite", "add", hub.suite(2))["id"]
    page.goto(hub.serve("--no-demo")[1])

    def count(path):
        return len(hub.api(path)["results"])

    page.goto(f"{hub.url}/runs/new/?suite={suite}")
    page.get_by_label("mine").check()
    double_click(page, "Start")
    assert (page.url, count("runs/")) == (f"{hub.url}/runs/1/", 1)

    page.go_back()
    page.get_by_label("mine").check()
    page.get_by_label("Samples").fill("2")
    page.get_by_role("button", name="Start").dblclick()
    expect(page).to_have_url(f"{hub.url}/runs/2/")
    hub.json("wait", 2)
    assert count("runs/") == 2

    page.goto(f"{hub.url}/runs/1/grade/")
    double_click(page, "Grade")
    assert count("gradings/?run=1") == 2

    page.goto(f"{hub.url}/rollouts/1/events/2/fork/")
    double_click(page, "Fork")
    assert count("runs/") == 3

    rubric = hub.folder / "quality.yaml"
    rubric.write_text("criteria: [right]")
    hub.json("grade", 1, "--rubric", rubric, "--judge", "judge")
    rubric.write_text("criteria: [right, clear]")
    hub.json("rubric", "add", rubric)
    page.goto(f"{hub.url}/admin/rubrics/rubric/1/change/")
    double_click(page, re.compile("^Regrade"))
    assert count("gradings/?run=1") == 4
