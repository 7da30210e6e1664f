import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import MARKUP
from tests.support.needs import public_data, small_model
from tests.support.scripted import calling
from tests.support.traces import FIXTURES


def test_upload_a_suite_start_a_run_watch_it_and_open_a_failure(hub, model, page):
    hub.json("model", "add", "mine", "openai-compatible/scripted", "--base-url", model.url, "--price", "2,0.5,8")
    page.goto(hub.serve("--no-demo")[1])
    expect(page.get_by_text("No runs yet")).to_be_visible()

    page.get_by_role("link", name="Suites").click()
    page.get_by_role("link", name="Upload a suite").click()
    page.get_by_label("File", exact=True).set_input_files(hub.folder / hub.suite([{"target": "1"}], "bad.jsonl"))
    expect(page.get_by_role("alert")).to_contain_text("line 1: there is no input")
    page.get_by_label("File", exact=True).set_input_files(hub.folder / hub.suite(32))
    expect(page.locator("#preview")).to_contain_text("What is 1 + 100?")
    page.get_by_role("button", name="Save the suite").click()

    model.hold_after(2)
    page.get_by_role("link", name="Run it").click()
    page.get_by_label("mine").check()
    expect(page.locator("#estimate")).to_contain_text("about $")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("2 of 32 finished")).to_be_visible()
    page.get_by_role("link", name="Runs").first.click()
    expect(page.locator("tbody")).to_contain_text("2 / 32")
    model.released.set()
    expect(page.locator("tbody")).to_contain_text(re.compile(r"completed\s+32\s+75\.0%"))

    page.get_by_role("link", name="suite on mine").click()
    expect(page.locator("#chart .xtitle")).to_contain_text("Cost per rollout")
    page.get_by_role("button", name="Tokens").click()
    expect(page.locator("#chart .xtitle")).to_contain_text("Tokens per rollout")
    expect(page.locator(".rollouts tbody tr").nth(19)).to_be_in_viewport()
    page.get_by_role("link", name="Failed").click()
    page.get_by_role("link", name="s4", exact=True).click()
    expect(page.get_by_label("Verdicts")).to_contain_text("The answer is 105, not 104.")
    page.get_by_text("The input of this call").click()
    expect(page.locator("#detail pre")).to_have_text("What is 4 + 100?")
    page.keyboard.press("k")
    expect(page.locator("#detail h2")).to_contain_text("1. Message")
    assert page.url.endswith("&event=1")
    page.keyboard.press("n")
    expect(page.locator("h1")).to_contain_text("s8")  # the next that failed


def test_markup_in_any_field_stays_text(hub, model, page):
    model.replies(calling("look", MARKUP), MARKUP)
    row = {"id": MARKUP, "input": MARKUP, "target": MARKUP, "tags": [MARKUP], "tools": [{"name": "look"}]}
    hub.json(
        "run", hub.suite([row]), "--model", "openai-compatible/<a href='x'>m", "--base-url", model.url, "--name", MARKUP
    )
    page.goto(hub.serve("--no-demo")[1])
    hub.api("notes/", {"rollout": 1, "text": MARKUP, "tags": ["<img src=x onerror=alert(5)>"]})
    rollout = [f"/rollouts/1/{rest}" for rest in ("?event=1", "?event=2&find=alert", "diff/?other=1")]
    for path in ("/runs/", "/suites/1/", "/search/?q=onerror", *rollout, "/runs/1/breakdown/", "/runs/1/"):
        page.goto(hub.url + path)
        expect(page.locator("main")).to_contain_text("<script>alert(2)</script>")
        expect(page.locator("main img, main script, [href^=javascript]")).to_have_count(0)
    expect(page.locator("#chart .annotation-text")).to_contain_text("<a href='x'>m")
    page.goto(f"{hub.url}/compare/?run=1")
    expect(page.locator("#tradeoff .annotation-text")).to_contain_text("<a href='x'>m")
    expect(page.locator("main img, main script, svg a, a[href^=javascript]")).to_have_count(0)
    page.goto(f"{hub.url}/api/v1/docs/")
    expect(page.locator(".opblock").first).to_be_visible()


@pytest.mark.new_home
def test_first_start_runs_the_starter_suite_on_real_models_and_only_once(hub, page):
    small_model()
    server, link = hub.serve()
    assert [run["model"].split("-")[1] for run in hub.api("runs/")["results"]] == ["360M", "135M"]
    hub.api("runs/2/cancel/", {})  # spares the tests the larger model
    page.goto(link)
    page.get_by_role("link", name="starter on SmolLM2-135M").click()
    expect(page.get_by_role("row", name="facts-1")).to_contain_text("Passed", timeout=300_000)
    page.get_by_role("link", name="facts-1").click()
    expect(page.locator(".brief")).to_contain_text("The capital of Japan is Tokyo.")
    page.goto("about:blank")
    hub.api("runs/1/cancel/", {})
    server.terminate()
    hub.finish(server)
    hub.serve()
    assert len(hub.api("runs/")["results"]) == 2


def test_drop_a_log_watch_it_come_in_and_see_a_tools_image(hub, page):
    page.goto(hub.serve("--no-demo")[1])
    page.get_by_role("link", name="Import", exact=True).click()
    log = next(FIXTURES.glob("inspect/rivers-*.eval"))
    dropped = page.evaluate_handle(
        """([bytes, markup]) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], "rivers.eval"));
            data.items.add(new File(['{"input": "a'], markup));
            return data;
        }""",
        [list(log.read_bytes()), "<img src=x onerror=alert(1)>.json"],
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("tbody")).to_contain_text("<img src=x onerror=alert(1)>.json, line 1: the JSON is cut short")
    page.get_by_role("link", name="rivers on agent").click()
    page.get_by_role("link", name="cairo #1").click()
    page.locator("#steps .kind-tool_call a").last.click()
    expect(page.locator("#detail img")).to_have_js_property("naturalWidth", 1)


def test_find_a_tau_bench_task_that_passes_only_sometimes_and_diff_a_failure_against_a_pass(hub, page):
    hub.json("import", public_data("traces/tau_bench/gpt-4o-airline.json"))
    page.goto(hub.serve("--no-demo")[1])
    page.get_by_role("link", name="tau-bench airline on gpt-4o").click()
    page.get_by_role("link", name="Breakdown").click()
    page.get_by_role("link", name="Pass only sometimes").click()
    expect(page.locator(".grid li")).to_have_count(26)
    page.get_by_role("link", name="1, sample 1: Failed", exact=True).click()
    page.get_by_role("link", name="Diff with a pass").click()
    expect(page.locator(".heads")).to_contain_text(re.compile(r"sample 1.*Failed.*sample 2.*Passed", re.DOTALL))
    expect(page.locator(".right_only", has_text="cancel_reservation")).to_have_count(1)
    expect(page.locator(".divide")).to_have_text(["First difference", "First different tool call"])


def test_compare_the_wiki_search_runs_and_click_from_a_chart_down_to_a_rollout(hub, page):
    hub.json("import", *public_data("traces/verifiers").glob("wiki_search_*"))
    page.goto(hub.serve("--no-demo")[1])
    page.get_by_role("link", name="Runs", exact=True).click()
    for size in ("mini", "nano"):
        page.get_by_label(f"Tick wiki-search on gpt-4.1-{size}").check()
    page.get_by_role("button", name="Compare the ticked runs").click()
    expect(page.locator("#pair")).to_contain_text("p = 0.0135")
    page.get_by_role("button", name="Cost").click()
    expect(page.locator("#tradeoff-note")).to_contain_text("Not drawn, because their cost is not known")
    page.get_by_role("button", name="Latency").click()
    page.locator("#tradeoff .point").first.click(force=True)
    expect(page.locator("h1")).to_contain_text("wiki-search on gpt-4.1-mini")
    page.locator(".rollouts tbody a").first.click()
    expect(page.locator(".brief")).to_contain_text("Utsuro-bune")
